"""Writes the present format's samples through the real services: `python -m tests.formats.make REDIS_SERVER`.

Name a Redis 7.0 (conda-forge has one), so that every supported Redis can open the data folder.
It needs libfaketime: the samples are made in the past, so a test that time would break fails at once.
Once a format has been released, its samples are never written again.
"""

import asyncio
import gzip
import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from femhundre_client import Client
from femhundre_log.files.writing import FORMAT_VERSION as FILE_FORMAT
from femhundre_services.operations.backup.lines import backup
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.operations.in_process import operator_client
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.operations.local.redis_program import OLDEST, version_of
from femhundre_services.runtime.backup import Export
from femhundre_services.runtime.projector import projection_lag
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.archive.finding import ARCHIVE_KEY, URL_KEY, local_archive
from femhundre_services.store.opening import FORMAT_VERSION as STORE_FORMAT
from femhundre_services.store.opening import open_store
from tests.formats.answers import TIMELESS
from tests.formats.club import club_shown, found_club
from tests.formats.evening import evening_shown, hold_evening
from tests.formats.stage import FIRST_DAY
from tests.log.service import finish, play_a_little, shown, start_game
from tests.support.operating import process_on
from tests.support.push_service import push_service
from tests.support.waiting import eventually
from tests.support.wall_clock import WallClock


async def fill(server, store, pushes, data):
    aase, bo, cato = players = [await server.sign_up(name) for name in ("Åse", "Bo", "C")]
    await cato.rename("Cato")
    for number, player in enumerate(players):
        await player.replace_token(f"a-token-for-these-samples-only-{number}")
    rated, resigned = await start_game([aase, bo], rated=True), await start_game(players)
    await finish(rated, [aase, bo])
    await cato.game(resigned).resign()
    await finish(resigned, [aase, bo])
    abandoned, unfinished = await start_game([bo]), await start_game([aase, cato])
    await operator_client(process_on(store)).admin.abandon(abandoned)
    await cato.game(unfinished).hand_seat_to_bot((await cato.game(unfinished).view()).seat)
    await cato.game(unfinished).return_to_seat()
    await play_a_little(unfinished, [aase, cato], 3)
    claimed = await found_club(server, store, aase)
    evening = await hold_evening(server, store, aase, pushes, data / "tokens.json")
    onlooker = await server.sign_up("Dag")
    table = await bo.tables.create(seats=3, private=True)
    tables = {rated: [aase, bo], resigned: players, abandoned: [bo], unfinished: [aase, cato]}
    tables[claimed] = [aase]
    seated = {game_id: [player.token for player in table] for game_id, table in tables.items()}
    await eventually(lambda: caught_up(store))
    return {
        "seated": seated,
        "unfinished": unfinished,
        "code": table.code,
        "onlooker": onlooker.token,
        "shown": await shown(server, seated),
        "club": {"token": aase.token, "shown": await club_shown(server, aase.token)},
        "evening": evening | {"shown": await evening_shown(server, evening)},
    }


async def caught_up(store):
    return await projection_lag(process_on(store)) == 0


async def record(url, data):
    """The files other than the data folder, by name."""
    archive = local_archive(data)
    async with open_store(url, archive=archive) as store, push_service() as pushes:
        settings = Settings(
            redis=url, archive=archive, port=0, bot_pause=0, push_services=[pushes.origin], **TIMELESS
        )

        async def rewritten():
            info = await store.call("INFO", "persistence")
            return not info["aof_rewrite_in_progress"] and not info["aof_rewrite_scheduled"]

        async with hosting(settings, ("game", "scoring", "lobby")) as stack, Client(stack.target) as server:
            expected = await fill(server, store, pushes, data)
            game = await server.game(list(expected["seated"])[1]).download_log()
        async with hosting(settings.model_copy(update={"access": "members"}), ("lobby",)):
            pass  # The start closes the club.
        # These two would hold this machine's paths.
        await store.call("SET", URL_KEY, "sqlite:////srv/femhundre/archive.sqlite")
        await store.call("SET", f"{ARCHIVE_KEY}:redis", "/srv/femhundre/redis.sock")
        await store.call("BGREWRITEAOF")
        await eventually(rewritten)
        everything = "".join([text async for text in backup(process_on(store), Export())])
    return {
        "game.jsonl": game.encode(),
        "tokens.json": (data / "tokens.json").read_bytes(),
        "backup.jsonl.gz": gzip.compress(everything.encode(), mtime=0),
        "expected.json.gz": gzip.compress(json.dumps(expected).encode(), mtime=0),
    }


def main(program):
    if version_of(program)[:2] != OLDEST[:2] or program.name != "redis-server":
        sys.exit(f"{program} is not a redis-server of version 7.0")
    os.environ["PATH"] = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
    samples = Path(__file__).parent / f"store-{STORE_FORMAT}-file-{FILE_FORMAT}"
    with tempfile.TemporaryDirectory() as data:
        clock = WallClock(Path(data), int(FIRST_DAY.timestamp() - time.time()))
        os.environ.update(clock.environment)  # for Redis, by whose clock the services go
        with local_redis(Path(data)) as url:
            del os.environ["LD_PRELOAD"]
            files = asyncio.run(record(url, Path(data)))
        shutil.rmtree(samples, ignore_errors=True)
        shutil.copytree(Path(data, "redis/appendonlydir"), samples / "data/redis/appendonlydir")
        shutil.copy(Path(data, "redis/version"), samples / "data/redis")
        shutil.copy(Path(data, "archive.sqlite"), samples / "data")
    for name, content in files.items():
        (samples / name).write_bytes(content)
    print(f"Wrote {samples}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute()) if len(sys.argv) == 2 else sys.exit(__doc__)
