"""How much memory Redis needs to restore a backup, over what the store took that it was made of."""

import asyncio
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.figures import Figure
from bench.games import SEATS, new_player
from bench.servers import Servers, servers
from femhundre_log.table.result import result_of
from femhundre_services.game.play.commits import append_of
from femhundre_services.store.opening import used_memory
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.archiver import Archiver
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import ResultLog
from tests.support.games import GameBuilder

_TABLES = 50


async def _short_game(store: Store) -> GameBuilder:
    """The logs never pass through Redis, so longer games would only take longer to verify."""
    seats = [(await new_player(store))[0] for _ in range(SEATS)]
    built = GameBuilder(seats, secrets.token_hex(16), rated=True)
    built.play(until=lambda game: not game.attendance.yet_to_play)
    for seat in range(1, SEATS):
        built.resign(seat)
    return built


async def _play(store: Store, count: int) -> None:
    """The same tables play again and again, and each game moves to the archive."""
    logs, results = GameLogs(store), ResultLog(store)

    async def store_copy(built: GameBuilder) -> None:
        result = result_of(built.game)
        built.commits[0].events[0].game_started.setup.game_id = result.setup.game_id = secrets.token_hex(16)
        await logs.append(append_of(result.setup.game_id, built.commits, None, built.game, None))
        await results.add(result)

    tables = [await _short_game(store) for _ in range(_TABLES)]
    for done in range(0, count, _TABLES):
        await asyncio.gather(*map(store_copy, tables[: count - done]))
        await Archiver(store).move_all()


async def _count_results(running: Servers) -> None:
    await running.start("scoring")
    await running.settle()


async def _femhundre(running: Servers, *arguments: str | Path) -> None:
    store = ["--redis", running.url, "--archive", running.store.archive.url]
    command = [sys.executable, "-m", "femhundre_services", *arguments, *store]
    await asyncio.to_thread(subprocess.run, command, stdout=sys.stderr, check=True)


async def restore(turns: int, games: int) -> list[Figure]:
    """It is measured once, since memory does not swing as time does."""
    with tempfile.TemporaryDirectory(prefix="femhundre-bench-") as folder:
        backup = Path(folder, "backup.jsonl.gz")
        async with servers(archive=f"sqlite:///{folder}/original.sqlite") as original:
            await _play(original.store, games)
            await _count_results(original)
            own = await used_memory(original.store)
            await _femhundre(original, "export", "--all", "-o", backup)
        async with servers(archive=f"sqlite:///{folder}/restored.sqlite") as restored:
            began = time.monotonic()
            await _femhundre(restored, "restore", backup)
            seconds = time.monotonic() - began
            await _count_results(restored)
            (info,) = await restored.store.ask_primaries("INFO", "memory")
            if (count := await ResultLog(restored.store).count_moved()) != games:
                raise RuntimeError(f"{count} of {games} games came back")
    peak = info["used_memory_peak"]
    detail = f"{peak / 1e6:.2f} over {own / 1e6:.2f} MB; {games:,} games in {seconds:.0f} s"
    return [Figure("restore_memory", peak / own, detail)]
