"""Holds a file's verified parts on disk, so that nothing is loaded before its last line has been checked."""

import pickle
import sqlite3
from collections.abc import Iterator
from typing import TypeVar

from google.protobuf.message import Message

from femhundre.v1.log_pb2 import Commit, PlayerRecord
from femhundre.v1.result_pb2 import GameResult
from femhundre_log.files.verifying import SoundGame
from femhundre_log.table.game import fold

Record = TypeVar("Record", bound=Message)

_TABLES = """
CREATE TABLE games (id TEXT, unrated INTEGER, commits BLOB);
CREATE INDEX games_by_id ON games (id);
CREATE TABLE results (game_id TEXT UNIQUE, result BLOB);
CREATE TABLE players (id TEXT, revision INTEGER, record BLOB, UNIQUE (id, revision));
CREATE TABLE others (kind TEXT, record BLOB);
"""


class Spool:
    """SQLite keeps a database with no name in a temporary file that only this process can open."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_TABLES)
        self.size = 0

    def close(self) -> None:
        self._db.close()

    def add(self, part: SoundGame | Message) -> None:
        self.size += 1
        if isinstance(part, SoundGame):
            commits = pickle.dumps(part.serialised)
            game = [part.game.setup.game_id, part.unrated, commits]
            self._db.execute("INSERT INTO games VALUES (?, ?, ?)", game)
        elif isinstance(part, GameResult):
            game_id = part.setup.game_id
            self._db.execute(
                "INSERT OR IGNORE INTO results VALUES (?, ?)", [game_id, part.SerializeToString()]
            )
        elif isinstance(part, PlayerRecord):
            player = [part.player_id, part.revision, part.SerializeToString()]
            self._db.execute("INSERT INTO players VALUES (?, ?, ?)", player)
        else:
            self._db.execute(
                "INSERT INTO others VALUES (?, ?)", [type(part).__name__, part.SerializeToString()]
            )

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

    def results(self) -> Iterator[tuple[GameResult, SoundGame | None]]:
        """Each result in the file's order, with its game unless that was left out."""
        for result, unrated, packed in self._db.execute(
            "SELECT result, unrated, commits FROM results LEFT JOIN games ON id = game_id"
            " ORDER BY results.rowid"
        ):
            yield GameResult.FromString(result), _unpacked(unrated, packed) if packed else None

    def games_with_no_result(self) -> Iterator[SoundGame]:
        query = (
            "SELECT unrated, commits FROM games WHERE id NOT IN (SELECT game_id FROM results) ORDER BY rowid"
        )
        for unrated, packed in self._db.execute(query):
            yield _unpacked(unrated, packed)


def _unpacked(unrated: int, packed: bytes) -> SoundGame:
    serialised = pickle.loads(packed)
    return SoundGame(fold(map(Commit.FromString, serialised)), serialised, bool(unrated))
