"""The promise Checkable: a file's games go through the rules again, and a backup is checked as a whole."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from google.protobuf.message import Message

from femhundre.v1.export_pb2 import ExportLine
from femhundre.v1.log_pb2 import Commit, PlayerRecord
from femhundre.v1.result_pb2 import GameResult
from femhundre_log.errors import LineError, LogError
from femhundre_log.files.checking import PLAYER_ID, Fault, check_commit
from femhundre_log.files.erased import erase_alike
from femhundre_log.files.reading import MOST_EVENTS, ExportFile, GameLines, GameText
from femhundre_log.files.story import plain
from femhundre_log.table.game import Game, fold
from femhundre_log.table.result import result_of

_TOKEN_HASH = re.compile(r"[0-9a-f]{64}")
_ID = re.compile(r"[0-9a-f]{32}")
_LEFT_OUT = "left out"


class SoundGame(NamedTuple):
    game: Game
    serialised: list[bytes]
    """Its commits, in the form that is cheap to pass between processes and to store."""
    unrated: bool

    @property
    def game_id(self) -> str:
        return self.game.setup.game_id

    def commits(self) -> list[Commit]:
        return list(map(Commit.FromString, self.serialised))


class Rejected(NamedTuple):
    """A part of a backup that fails. The rest of the file can still be used."""

    game_id: str
    error: LineError

    def __str__(self) -> str:
        return f"line {self.error.line}: game {plain(self.game_id[:32])}: {self.error.reason}"


Sound = SoundGame | Message
Part = Sound | Rejected
FaultIn = Callable[[Message], str]
"""Why a record of one of the server's features is unsound. Empty if it is not."""
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Like `map`. It may make the calls in other processes."""


def verified(lines: GameLines) -> Game:
    """The game after its last event. Raises LineError for the first line that is wrong."""
    game = None
    for commit in lines.commits:
        try:
            check_commit(commit, game)
        except Fault as fault:
            raise LineError(lines.lines[(game.version if game else 0) + fault.index], str(fault)) from None
        game = fold([commit], game)
    if lines.error is not None:
        raise lines.error
    assert game is not None  # a game with no events has an error
    return game


def verified_commits(commits: Sequence[Commit]) -> Game:
    """The same for a stored game, which has at least one commit. Raises LogError if its file would fail."""
    if commits[-1].version > MOST_EVENTS:
        raise LogError(f"it has more than the limit of {MOST_EVENTS:,} events")
    game = None
    for commit in commits:
        try:
            check_commit(commit, game)
        except Fault as fault:
            raise LogError(f"it breaks the rules by version {commit.version}") from fault
        game = fold([commit], game)
    assert game is not None
    return game


def verified_parts(
    file: ExportFile, fault_in: FaultIn = lambda record: "", map_: Map = map
) -> Iterator[Part]:
    """Each part as it is checked. Raises LineError, at the end too, if the whole file cannot be trusted."""
    if not file.is_backup:
        yield sound_game(file.single_game(), unrated=True)
        return
    with closing(sqlite3.connect("")) as db:
        ledger = _Ledger(db)
        for number, game in map_(_checked, file.games()):
            yield ledger.check_game(number, game)
        for number, line in file.records():
            yield from ledger.check_line(number, line, fault_in)


def sound_game(lines: GameLines, unrated: bool) -> SoundGame:
    return SoundGame(verified(lines), [commit.SerializeToString() for commit in lines.commits], unrated)


def _checked(game: GameText | GameLines) -> tuple[int, SoundGame | Rejected]:
    """A backup's game by itself, with its line. This is nearly all the work."""
    lines = game.parsed()
    try:
        sound = sound_game(lines, lines.unrated)
        if sound.game_id != lines.game_id:
            raise LineError(lines.lines[0], "the events are those of another game")
    except LineError as error:
        return lines.start, Rejected(lines.game_id, error)
    return lines.start, sound


def _is_same(of_game: GameResult, claimed: GameResult) -> bool:
    """A backup that was made during an erasure may have a name in one of the two only."""
    erase_alike(of_game.setup, claimed.setup)
    return of_game == claimed


def has_id_and_tokens(record: PlayerRecord) -> bool:
    hashes = [device.token_hash for device in record.account.devices]
    if record.token_hash or not record.HasField("account"):
        hashes.append(record.token_hash)
    return bool(PLAYER_ID.fullmatch(record.player_id)) and all(map(_TOKEN_HASH.fullmatch, hashes))


class _Ledger:
    """What a backup's earlier lines have said. It is kept on disk, since a backup may have any size."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        # A game's result is empty while the game goes on, null if it was rejected, and else may be _LEFT_OUT.
        self._db.execute("CREATE TABLE games (id TEXT PRIMARY KEY, result BLOB)")
        self._db.execute("CREATE TABLE players (id TEXT PRIMARY KEY, revision INTEGER)")

    def check_game(self, number: int, found: SoundGame | Rejected) -> SoundGame | Rejected:
        stored = None if isinstance(found, Rejected) else b""
        if isinstance(found, SoundGame) and found.game.state.ended:
            result = result_of(found.game)
            result.rated &= not found.unrated
            stored = result.SerializeToString()
        if self._db.execute("INSERT OR IGNORE INTO games VALUES (?, ?)", [found.game_id, stored]).rowcount:
            return found
        return Rejected(found.game_id, LineError(number, "the game is in the file twice"))

    def check_line(self, number: int, line: ExportLine, fault_in: FaultIn) -> Iterator[Part]:
        if line.HasField("player"):
            self._check_player(number, line.player)
            yield line.player
            return
        if line.HasField("left_out"):
            if not _ID.fullmatch(line.left_out.game_id):
                raise LineError(number, "a game that is left out needs an id")
            self._db.execute("INSERT OR IGNORE INTO games VALUES (?, ?)", [line.left_out.game_id, _LEFT_OUT])
            yield line.left_out
            return
        if not line.HasField("result"):
            record = line.ListFields()[0][1]
            if fault := fault_in(record):
                raise LineError(number, fault)
            yield record
            return
        game_id = line.result.setup.game_id
        match self._db.execute("SELECT result FROM games WHERE id = ?", [game_id]).fetchone():
            case None:
                yield Rejected(game_id, LineError(number, "the file has its result, but not the game"))
            case (None,):
                pass  # the game has been reported, and its result goes with it
            case (stored,) if stored == _LEFT_OUT or (
                stored and _is_same(GameResult.FromString(stored), line.result)
            ):
                yield line.result
            case _:
                yield Rejected(game_id, LineError(number, "this is not the result that the game gives"))

    def _check_player(self, number: int, record: PlayerRecord) -> None:
        if not has_id_and_tokens(record):
            raise LineError(number, "a player needs an id and the hash of a token")
        found = self._db.execute("SELECT revision FROM players WHERE id = ?", [record.player_id]).fetchone()
        if record.revision != (expected := found[0] + 1 if found else 1):
            raise LineError(number, f"expected revision {expected} of this player, not {record.revision}")
        self._db.execute("REPLACE INTO players VALUES (?, ?)", [record.player_id, record.revision])
