"""Moves ended games from Redis to the archive, in the order of the log of results.

A game is written, committed and read back before its stream is deleted, so it is always in one store or
both. Every step can be repeated, so any process may be killed, and several may work at once.
"""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from sqlalchemy import Connection

from femhundre.v1.result_pb2 import GameResult
from femhundre_log import LogError
from femhundre_services.store import clock
from femhundre_services.store.archive import rows
from femhundre_services.store.archive.connection import Archive
from femhundre_services.store.archive.erasing import drop_old_pages
from femhundre_services.store.archive.marks import (
    archived_heads,
    archived_position,
    evict,
    results_after,
    save_archived_position,
)
from femhundre_services.store.archive.rows import EndedGame
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError
from femhundre_services.store.opening import ARCHIVE_KEY, check_archive
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import GAME_ID
from femhundre_services.store.redis.script import Script
from femhundre_services.store.replicas import live_replicas, raise_format
from femhundre_services.store.shared.games import GameLogs, GameSetAside, Head, decoded
from femhundre_services.store.shared.results import ResultLog

_BIND = Script(__package__, "bind_archive")
_GAMES_AT_ONCE = 32
_DUE_GAMES_AT_ONCE = 4  # few, since a game replica moves them between its players' moves
_WRITE_SECONDS = 20
_CLOCK_SLACK_SECONDS = 60

Results = Sequence[tuple[int, GameResult]]


class Archiver:
    def __init__(
        self, store: Store, archive: Archive, on_game: Callable[[str, LogError | None], None]
    ) -> None:
        """`on_game` is called with each moved game's id, and with the error of each that must stay."""
        self._store = store
        self._archive = archive
        self._on_game = on_game
        self._logs = GameLogs(store)
        self._results = ResultLog(store)

    async def move_due(self, after_seconds: float) -> int:
        """Move the next few games that ended at least so long ago. Gives the number of results passed."""
        checkpoint, now = await archived_position(self._store), clock.seconds()
        due = []
        for position, result in await results_after(self._store, checkpoint, _DUE_GAMES_AT_ONCE):
            # An imported game may claim to end in the future, and must not hold up those behind it.
            if now - after_seconds < result.end_time.ToMilliseconds() / 1000 < now + _CLOCK_SLACK_SECONDS:
                break
            due.append((position, result))
        if due:
            await self._move(due)
        return len(due)

    async def move_all(self, after: int = 0) -> int:
        """Move every game that has a result now, also any that was passed over. Gives the last position."""
        position, last = after, await self._results.last_position()
        while position < last and (page := await results_after(self._store, position, _GAMES_AT_ONCE)):
            await self._move(page)
            position = page[-1][0]
        return position

    async def _move(self, results: Results) -> None:
        named = [
            (position, result) for position, result in results if GAME_ID.fullmatch(result.setup.game_id)
        ]
        heads = await archived_heads(self._store, [result.setup.game_id for _, result in named])
        if waiting := [entry for entry, head in zip(named, heads, strict=True) if head is None]:
            await self._bind()
            if games := await self._read(waiting):
                await self._archive.run(partial(_put_and_read_back, games), _WRITE_SECONDS)
                await asyncio.gather(*map(self._evict, games))
        position, result = results[-1]
        await save_archived_position(self._store, position, result.setup.game_id)

    async def _bind(self) -> None:
        """Before the first move, record the archive in the store. From then on, the store needs it."""
        store, archive = self._store, self._archive
        await raise_format(store)
        archive_id = await archive.open()
        archive.expected_id = (await store.call("GET", ARCHIVE_KEY) or b"").decode()
        if not archive.expected_id:
            if others := {r.host for r in await live_replicas(store) if r.archive_id != archive_id}:
                raise OperatorError(
                    f"No game can move to {archive.place} until every replica has it as its archive. "
                    f"It is missing on {', '.join(sorted(others))}"
                )
            await check_archive(store, archive)
            # This puts the id in SQLite's main file, so a copy that lacks the -wal file is still recognised.
            await archive.run(drop_old_pages, _WRITE_SECONDS)
            archive.expected_id = (await store.run(_BIND, [ARCHIVE_KEY], [archive_id])).decode()

    async def _read(self, results: Results) -> list[EndedGame]:
        games = []
        for position, result in results:
            game_id = result.setup.game_id
            try:
                commits = await self._logs.serialised(game_id)
                if not commits:
                    raise LogError("its log is missing")
                if not any(event.HasField("game_ended") for event in decoded(commits[-1:])[0].events):
                    raise LogError("it has a result, and its log has no ending")
                if len(result.seats) != len(result.setup.seats):
                    raise LogError("its result is damaged")
                games.append(EndedGame(position, result, commits))
            except GameSetAside:
                continue
            except LogError as error:
                self._on_game(game_id, error)
        return games

    async def _evict(self, game: EndedGame) -> None:
        if await evict(self._store, game.game_id, Head.of(decoded(game.commits[-1:])[0]).entry_id()):
            self._on_game(game.game_id, None)


def _put_and_read_back(games: Sequence[EndedGame], connection: Connection) -> None:
    rows.put(connection, games)
    for game, stored in zip(games, rows.logs_of(connection, [game.game_id for game in games]), strict=True):
        if stored != game.log:
            raise ArchiveUnavailable(f"The archive did not give back game {game.game_id} as it was written")
