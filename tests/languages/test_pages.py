"""The pages for Java, Go and TypeScript: their commands build the example bot, which plays a whole game."""

import os
import re
import shutil
from pathlib import Path

import pytest

from femhundre_client import Client
from femhundre_services.operations.hosting.stack import whole_stack
from tests.client.seating import ROOT
from tests.client.test_manual import EXAMPLES, blocks, shell

DEBIAN_GO = Path("/usr/share/gocode")
GO_LIBRARIES = [DEBIAN_GO / "src/google.golang.org" / name for name in ("grpc", "protobuf")]
NODE_MODULES = EXAMPLES / "typescript/node_modules"
NEEDED = {
    "java": ["javac", "grpc_java_plugin", Path("/usr/share/java/grpc-netty.jar")],
    "go": ["go", "protoc-gen-go", "protoc-gen-go-grpc", *GO_LIBRARIES],
    "typescript": ["node", NODE_MODULES],
}


@pytest.mark.parametrize(("language", "suffix"), [("java", "java"), ("go", "go"), ("typescript", "ts")])
def test_the_code_on_the_page_is_part_of_the_example(language, suffix):
    shown = blocks(f"api/{language}.md", suffix)
    [example] = (EXAMPLES / language).glob(f"*.{suffix}")
    assert "makemoves" in shown.lower()
    assert " ".join(shown.split()) in " ".join(example.read_text().split())


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize("language", NEEDED)
async def test_the_commands_on_the_page_play_a_whole_game(language, settings, tmp_path):
    needed = ["curl", "unzip", "protoc", *NEEDED[language]]
    missing = [
        str(each) for each in needed if not (each.exists() if isinstance(each, Path) else shutil.which(each))
    ]
    if missing and os.environ.get("FEMHUNDRE_TEST_EXTRAS") != "required":
        pytest.skip(f"not installed: {', '.join(missing)} (see docs/api/{language}.md)")
    # Without modules, Go looks for a package by its name under GOPATH.
    folder = tmp_path / "src/example.com/bot"
    shutil.copytree(EXAMPLES / language, folder, ignore=shutil.ignore_patterns("node_modules"))
    if language == "typescript":
        (folder / "node_modules").symlink_to(NODE_MODULES)

    async with whole_stack(settings()) as stack, Client(stack.target) as server:
        out = await shell(
            'cd "$FOLDER"\n' + blocks(f"api/{language}.md", "sh"),
            FOLDER=str(folder),
            WEB=stack.page,
            SERVER=stack.target,
            GO111MODULE="off",
            GOPATH=f"{tmp_path}:{DEBIAN_GO}",
            no_proxy="127.0.0.1",
        )
        game_id, totals = re.search(r"Game (\w+) ended (.*)", out).groups()
        ended = (await server.game(game_id).view()).ended
    assert [int(total) for total in re.findall(r"-?\d+", totals)] == list(ended.totals)
    assert max(ended.totals) >= 500
    if language == "java":
        generated = "".join(path.read_text() for path in folder.glob("gen/**/*.java"))
        for getter in re.findall(r"`(get(?:Pile|Stock)\w+\(\))`", (ROOT / "docs/api/java.md").read_text()):
            assert getter in generated
