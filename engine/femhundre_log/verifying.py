"""The promise Checkable: a file's games go through the rules again, and a backup is checked as a whole."""

import hashlib
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from femhundre.v1.export_pb2 import ExportLine
from femhundre.v1.log_pb2 import Commit, PlayerRecord
from femhundre.v1.result_pb2 import GameResult
from femhundre_log.comparison import Fault
from femhundre_log.errors import LineError
from femhundre_log.game import Game, fold
from femhundre_log.judging import PLAYER_ID, judge
from femhundre_log.reading import ExportFile, GameLines
from femhundre_log.result import result_of
from femhundre_log.story import plain

_TOKEN_HASH = re.compile(r"[0-9a-f]{64}")


class SoundGame(NamedTuple):
    game: Game
    commits: list[Commit]
    unrated: bool


class Rejected(NamedTuple):
    """A part of a backup that fails. The rest of the file is none the worse for it."""

    game_id: str
    error: LineError

    def __str__(self) -> str:
        return f"line {self.error.line}: game {plain(self.game_id[:32])}: {self.error.reason}"


Part = SoundGame | Rejected | GameResult | PlayerRecord


def verified(lines: GameLines) -> Game:
    """The game after its last event. Raises LineError for the first line that is wrong."""
    game = None
    for commit in lines.commits:
        try:
            judge(commit, game)
        except Fault as fault:
            raise LineError(lines.lines[(game.version if game else 0) + fault.index], str(fault)) from None
        game = fold([commit], game)
    if lines.error is not None:
        raise lines.error
    assert game is not None  # a game with no events has an error
    return game


def verified_parts(file: ExportFile) -> Iterator[Part]:
    """Each part as it is checked. Raises LineError, at the end too, if the whole file cannot be trusted."""
    if not file.is_backup:
        lines = file.single_game()
        yield SoundGame(verified(lines), lines.commits, unrated=True)
        return
    with closing(_Ledger()) as ledger:
        for number, part in file.backup_parts():
            if isinstance(part, ExportLine):
                yield from ledger.check_line(number, part)
            else:
                yield ledger.check_game(number, part)


class _Ledger:
    """What a backup's earlier lines have said. It is kept on disk, since a backup may have any size."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        # A game's result is a digest, empty while the game goes on, and null if the game was rejected.
        self._db.execute("CREATE TABLE games (id TEXT PRIMARY KEY, result BLOB)")
        self._db.execute("CREATE TABLE players (id TEXT PRIMARY KEY, revision INTEGER)")

    def close(self) -> None:
        self._db.close()

    def check_game(self, number: int, lines: GameLines) -> SoundGame | Rejected:
        try:
            if not self._db.execute("INSERT OR IGNORE INTO games (id) VALUES (?)", [lines.game_id]).rowcount:
                raise LineError(number, "the game is in the file twice")
            game = verified(lines)
            if game.setup.game_id != lines.game_id:
                raise LineError(lines.lines[0], "the events are those of another game")
        except LineError as error:
            return Rejected(lines.game_id, error)
        digest = b""
        if game.state.ended:
            result = result_of(game)
            result.rated &= not lines.unrated
            digest = _digest(result)
        self._db.execute("UPDATE games SET result = ? WHERE id = ?", [digest, lines.game_id])
        return SoundGame(game, lines.commits, lines.unrated)

    def check_line(self, number: int, line: ExportLine) -> Iterator[Part]:
        if line.HasField("player"):
            self._check_player(number, line.player)
            yield line.player
            return
        game_id = line.result.setup.game_id
        match self._db.execute("SELECT result FROM games WHERE id = ?", [game_id]).fetchone():
            case None:
                yield Rejected(game_id, LineError(number, "the file has its result, but not the game"))
            case (None,):
                pass  # the game has been reported, and its result goes with it
            case (digest,) if digest == _digest(line.result):
                yield line.result
            case _:
                yield Rejected(game_id, LineError(number, "this is not the result that the game gives"))

    def _check_player(self, number: int, record: PlayerRecord) -> None:
        if not PLAYER_ID.fullmatch(record.player_id) or not _TOKEN_HASH.fullmatch(record.token_hash):
            raise LineError(number, "a player needs an id and the hash of a token")
        found = self._db.execute("SELECT revision FROM players WHERE id = ?", [record.player_id]).fetchone()
        if record.revision != (expected := found[0] + 1 if found else 1):
            raise LineError(number, f"expected revision {expected} of this player, not {record.revision}")
        self._db.execute("REPLACE INTO players VALUES (?, ?)", [record.player_id, record.revision])


def _digest(result: GameResult) -> bytes:
    return hashlib.sha256(result.SerializeToString(deterministic=True)).digest()
