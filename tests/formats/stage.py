"""What the makers of the releases' samples share. All but `main` runs under the released program."""

import asyncio
import json
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

from femhundre_client import Client
from tests.formats.answers import as_json
from tests.formats.scenes import Scene
from tests.support.released import released_program
from tests.support.waiting import eventually

# The games are played in the past, so that their deadlines have passed on every machine that opens them.
FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC)


def released(module):
    """A module by the name that it had in the release."""
    return import_module(f"femhundre_services.{module}")


class Stage(AsyncExitStack):
    """The released services, their players by name and their games by title. The keywords are settings."""

    def __init__(self, **settings):
        super().__init__()
        self.tokens, self.scenes, self.request = {}, {}, None
        self.settings = released("runtime.settings").Settings(port=0, bot_pause=0, **settings)

    async def serve(self, services=("game", "scoring", "lobby")):
        hosting = released("operations.hosting").hosting(self.settings, services)
        self.stack = await self.enter_async_context(hosting)
        self.server = await self.enter_async_context(Client(self.stack.target))

    def player(self, name):
        return self.server.sign_in(self.tokens[name])

    async def start(self, title, *names, bots=(), clock=0, **options):
        host, *guests = map(self.player, names)
        seats = len(names) + len(bots)
        table = await host.tables.create(seats=seats, bots=bots, turn_seconds=clock, **options)
        for guest in guests:
            await (guest.tables.join(code=table.code) if table.private else guest.tables.join(table.table_id))
        self.scenes[title] = Scene(self, (await host.tables.start(table.table_id)).id, names)
        return self.scenes[title]

    async def match(self, title, *names):
        games = await asyncio.gather(*(self.player(name).find_match(sizes=[len(names)]) for name in names))
        self.scenes[title] = Scene(self, games[0].id, names)
        return self.scenes[title]

    async def keep_request(self, scene, name, move):
        """Make a move whose request a test can send again."""
        self.request = {"game": scene.id, "player": name, "move": move, "id": "sent-to-the-release"}
        self.request["update"] = as_json((await scene[name].move(move, request_id=self.request["id"])).update)

    async def games(self):
        """What a test needs to know of each game, once the server has nothing more to do in it."""
        games = {}
        for title, scene in self.scenes.items():
            _, view = await scene.settled()
            assert view.HasField("ended") == title.startswith("ended"), title
            games[title] = {"id": scene.id, "players": scene.names, "version": view.cursor.version}
            games[title]["clock_runs"] = view.HasField("deadline")
        return games


async def compact_journal(url, **options):
    async with released("store.opening").open_store(url, **options) as store:

        async def rewritten():
            info = await store.call("INFO", "persistence")
            return not info["aof_rewrite_in_progress"] and not info["aof_rewrite_scheduled"]

        await eventually(rewritten)
        await store.call("BGREWRITEAOF")
        await eventually(rewritten)


def save(samples, data, known):
    """Keep the expected answers, and the data folder's Redis without its locks and its log."""
    (samples / "expected.json.xz").write_bytes(lzma.compress(json.dumps(known).encode()))
    shutil.copytree(data / "redis/appendonlydir", samples / "data/redis/appendonlydir")
    shutil.copy(data / "redis/version", samples / "data/redis")


def main(commit, usage):
    """Run `record` of the module make_COMMIT under that commit's program."""
    if len(sys.argv) != 3:
        sys.exit(usage)
    program, samples = (Path(argument).absolute() for argument in sys.argv[1:])
    if b" v=7.0." not in subprocess.run([program, "--version"], capture_output=True).stdout:
        sys.exit(f"{program} is not a redis-server of version 7.0")
    if samples.exists():
        sys.exit(f"{samples} exists, and samples are never written again: name a new folder")
    os.environ["PATH"] = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        script = f"from tests.formats.make_{commit} import Path, record; record(Path({str(samples)!r}))"
        released_program(Path(folder), commit).python("-c", script)
    print(f"Wrote {samples}")
