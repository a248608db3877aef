"""Moves ended games from Redis to the archive.

A game is written, committed and read back before its stream is deleted, so it is always in one store or
both. Every step can be repeated, so any process may be killed, and several may work at once.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from femhundre_log import LogError
from femhundre_services.store.archive import log_rows
from femhundre_services.store.archive.binding import write_archive
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.games import GameLogs, GameSetAside, Head, decoded
from femhundre_services.store.shared.indexes import evict, game_ids_in_redis
from femhundre_services.store.shared.matches import pending_matches, reject_match
from femhundre_services.store.shared.recording import record_results, record_tail_again
from femhundre_services.store.shared.results import ResultLog

GAMES_AT_ONCE = 32


async def _no_rest(commits: int) -> None:
    pass


class Archiver:
    def __init__(
        self,
        store: Store,
        on_game: Callable[[str, LogError | None], None] = lambda game_id, error: None,
        rest: Callable[[int], Awaitable[None]] = _no_rest,
    ) -> None:
        """`on_game` is called with each moved game's id, and with the error of each that must stay.

        `rest` is awaited after each game is read, with the number of its commits.
        """
        self._store, self._on_game, self._rest = store, on_game, rest
        self._logs, self._results = GameLogs(store), ResultLog(store)

    async def move_all(self) -> None:
        """Move every game that has a result now, also one that a failover has brought back."""
        waiting = await self._results.waiting()
        others = [game_id for game_id in await game_ids_in_redis(self._store) if game_id not in waiting]
        game_ids = list(waiting)
        for start in range(0, len(others), 1000):
            game_ids += await self._results.positions(others[start : start + 1000])
        for start in range(0, len(game_ids), GAMES_AT_ONCE):
            await self.move(game_ids[start : start + GAMES_AT_ONCE])

    async def move(self, game_ids: Sequence[str]) -> list[str]:
        """Move games that have results, and gives those that must stay. A staged log counts as copied."""
        store, results = self._store, self._results
        await record_results(store)
        if len(positions := await results.positions(game_ids)) < len(game_ids):
            await record_tail_again(store)
            positions = await results.positions(game_ids)
        errors = {
            each: LogError("its result is damaged or lost") for each in game_ids if each not in positions
        }
        logs, copied = await self._read(list(positions), errors)
        unrated = await results.marked_in_redis(list(positions))
        if logs or unrated:
            await write_archive(store, partial(log_rows.put_logs, logs=logs, unrated=unrated))
        if positions:
            await results.log.move(max(positions.values()))
        async for position, match in pending_matches(store):
            if match.setup.game_id in positions.keys() - errors.keys():
                await reject_match(store, position, match.setup.game_id)
        heads = dict.fromkeys(copied, "") | {
            game_id: Head.of(decoded(commits[-1:])[0]).entry_id() for game_id, commits in logs.items()
        }
        evicted = await asyncio.gather(*(evict(store, game_id, head) for game_id, head in heads.items()))
        moved = [game_id for game_id, is_evicted in zip(heads, evicted, strict=True) if is_evicted]
        set_aside = [game_id for game_id, error in errors.items() if isinstance(error, GameSetAside)]
        await results.forget([*moved, *set_aside])
        for game_id in moved:
            if game_id in logs:
                self._on_game(game_id, None)
        stay = [game_id for game_id in errors if game_id not in set_aside]
        for game_id in stay:
            self._on_game(game_id, errors[game_id])
        return stay

    async def _read(
        self, game_ids: list[str], errors: dict[str, LogError]
    ) -> tuple[dict[str, list[bytes]], set[str]]:
        """The logs to copy, and the games whose logs are in the archive alone. The rest go into `errors`."""
        absent = await self._logs.not_in_redis(game_ids)
        copied = (
            await self._store.archive.run(partial(log_rows.held_logs, game_ids=absent)) if absent else set()
        )
        logs = {}
        for game_id in game_ids:
            if game_id not in copied:
                try:
                    logs[game_id] = _ended(await self._logs.serialised(game_id))
                    await self._rest(len(logs[game_id]))
                except LogError as error:
                    errors[game_id] = error
        return logs, copied


def _ended(commits: list[bytes]) -> list[bytes]:
    if not commits:
        raise LogError("its log is missing")
    if not any(event.HasField("game_ended") for event in decoded(commits[-1:])[0].events):
        raise LogError("it has a result, and its log has no ending")
    return commits
