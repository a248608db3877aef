"""Short games for tests, and the command as a process."""

import asyncio
import os
import sys
from asyncio.subprocess import PIPE
from contextlib import asynccontextmanager
from pathlib import Path

from femhundre_engine import Rules
from tests.support.games import add_player
from tests.support.operating import set_role

ROOT = Path(__file__).parents[2]
SHORT = Rules(target=50)
FEMHUNDRE = (sys.executable, "-m", "femhundre_services")


async def two_players(server):
    """One game as each of its players has it, the one to move first."""
    host, guest = await server.sign_up("Åse"), await server.sign_up("Bjørn")
    table = await host.tables.create(seats=2, private=True, rules=SHORT)
    await guest.tables.join(code=table.code)
    game = await host.tables.start(table.table_id)
    both = [game, guest.game(game.id)]
    return both if (await game.view()).turn == 0 else both[::-1]


async def against_a_bot(me, seed="test"):
    table = await me.tables.create(bots=["steady"], rules=SHORT, practice_seed=seed, start=True)
    return me.game(table.game_id)


async def new_admin(server, store, name):
    occupant, token = await add_player(store, name)
    await set_role(store, occupant.player_id)
    return server.sign_in(token)


async def kinds_in_log(game):
    return [event.WhichOneof("kind") async for update in game.updates() for event in update.events]


@asynccontextmanager
async def running(*command, **env):
    environment = os.environ | {"COLUMNS": "100"} | env
    process = await asyncio.create_subprocess_exec(
        *map(str, command), stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def run(*command, typed="", **env):
    """The exit status, stdout and stderr."""
    async with running(*command, **env) as process:
        out, err = await process.communicate(typed.encode())
    return process.returncode, out.decode(), err.decode()
