"""The commands and examples of the manual, run as they stand there."""

import json
import re
import shutil
import sys

import pytest

from femhundre_services.operations.hosting.stack import whole_stack
from tests.client.seating import ROOT, run

EXAMPLES = ROOT / "clients/examples"


def blocks(page, language, heading=""):
    text = (ROOT / "docs" / page).read_text()
    if heading:
        text = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not on PATH: {', '.join(missing)}")


async def shell(script, **env):
    status, out, err = await run("bash", "-euo", "pipefail", "-c", script, **env)
    assert status == 0, err
    return out


@needs("grpcurl", "jq")
async def test_the_grpcurl_commands_play_a_turn(stack):
    out = await shell(blocks("api/guide.md", "sh", "A turn with grpcurl"), SERVER=stack.target)
    assert "femhundre.v1.ScoringService" in out
    assert '"discarded"' in out


@needs("curl", "jq")
async def test_the_curl_commands_play_a_turn(settings):
    async with whole_stack(settings()) as stack:
        out = await shell(
            blocks("api/gateway.md", "sh", "A turn with curl"), WEB=stack.page, no_proxy="127.0.0.1"
        )
    assert '"discarded"' in out
    assert "TOKEN_MISSING" in out


async def test_the_terminal_script_plays_its_moves(stack, tmp_path):
    script = f'femhundre() {{ "{sys.executable}" -m femhundre_services "$@"; }}\n' + blocks(
        "playing/terminal.md", "sh"
    )
    out = await shell(
        script, FEMHUNDRE_SERVER=stack.target, FEMHUNDRE_TOKEN_FILE=str(tmp_path / "tokens.json")
    )
    assert re.search("Åse drew .*Hint: .*Åse (discarded|melded)", out, re.DOTALL)
    assert "✗" not in out


@pytest.mark.slow
async def test_the_python_bot_plays_a_whole_game(stack, server):
    status, out, err = await run(sys.executable, EXAMPLES / "bot.py", stack.target)
    assert (status, err) == (0, "")
    ended = (await server.game(out.split()[1]).view()).ended
    assert max(ended.totals) >= 500
    assert str(list(ended.totals)) in out


@needs("node")
@pytest.mark.skipif(
    not (EXAMPLES / "node/node_modules").is_dir(), reason="run `npm install` in clients/examples/node first"
)
@pytest.mark.slow
async def test_the_node_bot_plays_a_whole_game(stack, server):
    status, out, err = await run("node", EXAMPLES / "node/bot.js", stack.target)
    assert status == 0, err
    result = json.loads(out)
    assert result["totals"] == list((await server.game(result["gameId"]).view()).ended.totals)
    assert max(result["totals"]) >= 500
