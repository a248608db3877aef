"""Moves ended games from Redis to the archive, in the order of the log of results.

A game is written, committed and read back before its stream is deleted, so it is always in one store or
both. Every step can be repeated, so any process may be killed, and several may work at once.
"""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from time import perf_counter

import structlog
from sqlalchemy import Connection

from femhundre.v1.result_pb2 import GameResult
from femhundre_log import LogError
from femhundre_services.runtime.process import Process
from femhundre_services.store import clock
from femhundre_services.store.archive import rows
from femhundre_services.store.archive.connection import Archive
from femhundre_services.store.archive.erasing import drop_old_pages
from femhundre_services.store.archive.marks import (
    archived_heads,
    archived_position,
    evict,
    save_archived_position,
)
from femhundre_services.store.archive.rows import EndedGame
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError
from femhundre_services.store.log import Entry, Follower
from femhundre_services.store.opening import ARCHIVE_KEY, check_archive
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.replicas import live_replicas
from femhundre_services.store.shared.games import GameLogs, GameSetAside, Head, decoded
from femhundre_services.store.shared.results import ResultLog, parsed
from femhundre_services.store.transaction import SET_WHEN_FULL
from femhundre_services.store.wakeups import News

_GAMES_AT_ONCE = 32
# A backlog is worked off at a pace that leaves the event loop to the moves.
_REST_PER_SECOND_OF_WORK, _LONGEST_REST_SECONDS = 7, 1
_WRITE_SECONDS = 20
_CLOCK_SLACK_SECONDS = 60

Results = Sequence[tuple[int, GameResult | None]]
"""A damaged result is passed over, so that it holds up no other."""
_log = structlog.get_logger()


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

    async def move_all(self, after: int = 0) -> int:
        """Move every game that has a result now, also any that was passed over. Gives the last position."""
        position, last = after, await self._results.last_position()
        while position < last and (page := await self._results.page(position, _GAMES_AT_ONCE)):
            await self.move(page)
            position = page[-1][0]
        return position

    async def move(self, results: Results) -> None:
        named = [(at, result) for at, result in results if result and HEX_ID.fullmatch(result.setup.game_id)]
        heads = await archived_heads(self._store, [result.setup.game_id for _, result in named])
        if waiting := [entry for entry, head in zip(named, heads, strict=True) if head is None]:
            await self._bind()
            if games := await self._read(waiting):
                await self._archive.run(partial(_put_and_read_back, games), _WRITE_SECONDS)
                await asyncio.gather(*map(self._evict, games))
        position, result = results[-1]
        await save_archived_position(self._store, position, result.setup.game_id if result else "")

    async def _bind(self) -> None:
        """Before the first move, record the archive in the store. From then on, the store needs it."""
        store, archive = self._store, self._archive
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
            archive.expected_id = (await store.run(SET_WHEN_FULL, [ARCHIVE_KEY], [archive_id, "NX"])).decode()

    async def _read(self, results: Sequence[tuple[int, GameResult]]) -> list[EndedGame]:
        games = []
        for position, result in results:
            game_id = result.setup.game_id
            try:
                commits = await self._logs.serialised(game_id)
                if not commits:
                    raise LogError("its log is missing")
                if not any(event.HasField("game_ended") for event in decoded(commits[-1:])[0].events):
                    raise LogError("it has a result, and its log has no ending")
                games.append(EndedGame(position, result, commits))
            except GameSetAside:
                continue
            except LogError as error:
                self._on_game(game_id, error)
        return games

    async def _evict(self, game: EndedGame) -> None:
        if await evict(self._store, game.game_id, Head.of(decoded(game.commits[-1:])[0]).entry_id()):
            self._on_game(game.game_id, None)


class DueGames(Follower):
    """Moves each game when it has been over for long enough, on one game replica at a time."""

    page_size = 4  # few, since they are moved between the players' moves

    def __init__(self, process: Process, archive: Archive) -> None:
        super().__init__(ResultLog(process.store).log)
        self._process, self._archiver = process, Archiver(process.store, archive, _report)

    async def checkpoint(self, news: News) -> str | None:
        is_ours = self._process.replicas.holds(able=lambda r: "game" in r.services and r.archive_id)
        return str(await archived_position(self.log.store)) if is_ours else None

    async def handle(self, entries: list[Entry]) -> bool:
        began, now = perf_counter(), clock.seconds()
        # An imported game may claim to end in the future, and must not hold up those behind it.
        since, until = now - self._process.settings.archive_after, now + _CLOCK_SLACK_SECONDS
        due = list(
            takewhile(
                lambda r: not (r[1] and since < r[1].end_time.ToMilliseconds() / 1000 < until),
                map(parsed, entries),
            )
        )
        if due:
            try:
                await self._archiver.move(due)
            except OperatorError as error:
                raise ArchiveUnavailable(str(error)) from error
            await asyncio.sleep(
                min(_REST_PER_SECOND_OF_WORK * (perf_counter() - began), _LONGEST_REST_SECONDS)
            )
        return len(due) == len(entries)


def _report(game_id: str, error: LogError | None) -> None:
    if error is None:
        _log.debug("game archived", game_id=game_id)
    else:
        _log.error("unreadable game", game_id=game_id, cause=f"it cannot be archived: {error}")


def _put_and_read_back(games: Sequence[EndedGame], connection: Connection) -> None:
    rows.put(connection, games)
    for game, stored in zip(games, rows.logs_of(connection, [game.game_id for game in games]), strict=True):
        if stored != game.log:
            raise ArchiveUnavailable(f"The archive did not give back game {game.game_id} as it was written")
