"""Every Python example of the docs runs as it stands. A page's examples are one program."""

import re
import sys

import pytest

from femhundre_client import play_bot
from femhundre_engine import BOTS, Rules
from tests.client.seating import FEMHUNDRE, run
from tests.manual.pages import ROOT, pages_in, python_blocks

# As in a notebook, an example may use `await` outside a function.
_NOTEBOOK = """
import ast, asyncio, sys
cell = eval(compile(sys.stdin.read(), sys.argv[1], "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {})
if cell:
    asyncio.run(cell)
"""
# What an example with no import of its own may take for granted.
_GIVEN = """
import femhundre_log
from femhundre_client import Client
client, game_id = Client("127.0.0.1:50051"), femhundre_log.read_game("game.jsonl").game_id
"""
_DATA_FILE = re.compile(r"\w+\.(?:jsonl|csv|parquet)[.\w]*")


@pytest.fixture
def run_examples(stack, server, redis_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    async def write_files(text, names):
        """Play a game, and export it as the page's own commands do."""
        me = await server.sign_up("Åse")
        table = await me.tables.create(bots=["steady"], rules=Rules(target=200), start=True)
        game = me.game(table.game_id)
        await play_bot(game, BOTS["steady"])
        await anext(server.feed())
        (tmp_path / "game.jsonl").write_text(await game.download_log())
        for command in [
            *re.findall(r"^femhundre (export .*)", text, re.M),
            "export --all -o backup.jsonl.gz",
        ]:
            if any(name in command and not (tmp_path / name).exists() for name in names):
                status, _, err = await run(*FEMHUNDRE, *command.split(), FEMHUNDRE_REDIS=redis_url)
                assert status == 0, err

    async def run_page(page, text):
        blocks = python_blocks(text)
        for block in blocks:
            if named := re.match(r"# (\w+\.py)\n", block):
                (tmp_path / named[1]).write_text(block)
        source = "\n".join(blocks)
        if names := _DATA_FILE.findall(source):
            await write_files(text, names)
        source = (source if "import " in source else _GIVEN + source).replace("127.0.0.1:50051", stack.target)
        status, _, err = await run(sys.executable, "-c", _NOTEBOOK, page, typed=source)
        assert status == 0, f"{page}: {err}"

    return run_page


def with_examples(pages):
    return {page: text for page, text in pages.items() if python_blocks(text)}


@pytest.mark.parametrize(
    ("page", "text"),
    [
        pytest.param(
            page, text, id=page, marks=pytest.mark.slow if re.search("parquet|review\\(", text) else ()
        )
        for page, text in with_examples(pages_in(ROOT)).items()
    ],
)
async def test_a_pages_examples_run(run_examples, page, text):
    await run_examples(page, text)


@pytest.mark.slow
async def test_the_last_releases_examples_still_run(run_examples, released_pages):
    examples = with_examples(released_pages)
    assert examples
    for page, text in examples.items():
        await run_examples(page, text)
