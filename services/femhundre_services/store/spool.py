"""Holds a file's small parts on disk, so that none is loaded before its last line has been checked."""

import sqlite3
from collections.abc import Iterator
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple, TypeVar

from google.protobuf.message import Message

from femhundre.v1.archive_pb2 import ArchivedLog
from femhundre.v1.log_pb2 import Commit, PlayerRecord
from femhundre.v1.result_pb2 import GameResult
from femhundre_log.files.verifying import SoundGame
from femhundre_log.table.game import fold
from femhundre_log.table.result import result_of
from femhundre_services.store.errors import OperatorError

Record = TypeVar("Record", bound=Message)

GAMES_AT_ONCE = 100
_TABLES = """
CREATE TABLE games (id TEXT, whereabouts INTEGER, unrated INTEGER, end_time INTEGER, result BLOB, log BLOB);
CREATE INDEX games_by_id ON games (id);
CREATE TABLE results (game_id TEXT UNIQUE, result BLOB);
CREATE TABLE players (id TEXT, revision INTEGER, record BLOB, UNIQUE (id, revision));
CREATE TABLE others (kind TEXT, record BLOB);
"""


class Whereabouts(IntEnum):
    """Where the log of a file's game is."""

    LEFT_OUT = 0
    """Not in the file, which has only its result."""
    STAGED = 1
    STORED = 2
    """In the store already."""
    SPOOLED = 3


class Ended(NamedTuple):
    result: GameResult
    whereabouts: Whereabouts
    unrated: bool
    number: int
    """For `Spool.game`."""

    @property
    def game_id(self) -> str:
        return self.result.setup.game_id


class Spool:
    """SQLite keeps a database with no name in a temporary file that only this process can open."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_TABLES)
        self.size = 0

    def close(self) -> None:
        self._db.close()

    def _execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._db.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise OperatorError(f"cannot keep notes in the temporary folder (TMPDIR): {error}") from error

    def _insert(self, table: str, *values: object) -> None:
        self.size += 1
        self._execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(values))})", *values)

    def add(self, part: Message) -> None:
        if isinstance(part, GameResult):
            self._insert("results", part.setup.game_id, part.SerializeToString())
        elif isinstance(part, PlayerRecord):
            self._insert("players", part.player_id, part.revision, part.SerializeToString())
        else:
            self._insert("others", type(part).__name__, part.SerializeToString())

    def add_game(self, sound: SoundGame, whereabouts: Whereabouts) -> None:
        game, is_kept = sound.game, whereabouts is Whereabouts.SPOOLED
        result = result_of(game).SerializeToString() if game.state.ended else None
        log = ArchivedLog(commits=sound.serialised).SerializeToString() if is_kept else None
        self._insert(
            "games", sound.game_id, whereabouts, sound.unrated, game.time.ToMilliseconds(), result, log
        )

    def has_ended_game(self, game_id: str) -> bool:
        return bool(self._execute("SELECT 1 FROM games WHERE id = ? AND result NOT NULL", game_id).fetchone())

    def players(self) -> Iterator[tuple[PlayerRecord, PlayerRecord | None]]:
        """Each record in the file's order, with the same player's record before it."""
        for record, before in self._db.execute(
            "SELECT this.record, earlier.record FROM players AS this LEFT JOIN players AS earlier"
            " ON earlier.id = this.id AND earlier.revision = this.revision - 1 ORDER BY this.rowid"
        ):
            yield PlayerRecord.FromString(record), PlayerRecord.FromString(before) if before else None

    def records(self, kind: type[Record]) -> Iterator[Record]:
        query = "SELECT record FROM others WHERE kind = ? ORDER BY rowid"
        return (kind.FromString(stored) for (stored,) in self._db.execute(query, [kind.__name__]))

    def staged_ids(self) -> Iterator[list[str]]:
        for rows in self._pages("SELECT id FROM games WHERE whereabouts = ?", Whereabouts.STAGED):
            yield [game_id for (game_id,) in rows]

    def ended_with_results(self) -> Iterator[list[Ended]]:
        """In the order of the file's results, some at a time."""
        return self._ended(
            "SELECT results.result, whereabouts, unrated, games.rowid FROM results"
            " LEFT JOIN games ON id = game_id ORDER BY results.rowid"
        )

    def ended_with_no_results(self) -> Iterator[list[Ended]]:
        """In the order in which they ended, each with the result that follows from its log."""
        return self._ended(
            "SELECT result, whereabouts, unrated, rowid FROM games"
            " WHERE result NOT NULL AND id NOT IN (SELECT game_id FROM results) ORDER BY end_time, rowid"
        )

    def _ended(self, query: str) -> Iterator[list[Ended]]:
        for rows in self._pages(query):
            yield [
                Ended(GameResult.FromString(result), Whereabouts(whereabouts or 0), bool(unrated), number)
                for result, whereabouts, unrated, number in rows
            ]

    def _pages(self, query: str, *values: object) -> Iterator[list[Any]]:
        return iter(partial(self._execute(query, *values).fetchmany, GAMES_AT_ONCE), [])

    def unfinished(self) -> Iterator[SoundGame]:
        """Of two copies of a game, the one that has gone further comes first."""
        query = "SELECT rowid FROM games WHERE result IS NULL ORDER BY length(log) DESC"
        return (self.game(number) for (number,) in self._execute(query))

    def game(self, number: int) -> SoundGame:
        """One that is spooled."""
        unrated, log = self._execute("SELECT unrated, log FROM games WHERE rowid = ?", number).fetchone()
        serialised = ArchivedLog.FromString(log).commits[:]
        return SoundGame(fold(map(Commit.FromString, serialised)), serialised, bool(unrated))
