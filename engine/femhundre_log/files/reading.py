"""Parses an export file, and checks its form and its seals. It knows nothing of the rules."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, BinaryIO, TypeVar

from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import Message

from femhundre.v1.event_pb2 import Event
from femhundre.v1.export_pb2 import (
    EXPORT_CONTENT_BACKUP,
    EXPORT_CONTENT_GAME,
    EventLine,
    ExportedGame,
    ExportLine,
)
from femhundre.v1.log_pb2 import Commit
from femhundre_log.errors import LineError
from femhundre_log.files.formats import FORMAT_VERSION
from femhundre_log.files.lines import read_json_lines
from femhundre_log.files.seal import Sealer, canonical
from femhundre_log.files.story import plain

M = TypeVar("M", bound=Message)
Record = dict[str, Any]

MOST_EVENTS = 500_000
_LONGEST_CACHED_EVENT = 100
_LINE_KEYS = {key for kind in ExportLine.DESCRIPTOR.fields for key in (kind.name, kind.json_name)}
# json_format names every enclosing field before it comes to the cause.
_OUTER_FIELDS = re.compile(r"^(Failed to parse \w+ field: )+(?=Failed to parse|Message type)")


@dataclass
class GameLines:
    """A game as a file holds it, up to the first malformed line."""

    game_id: str = ""
    unrated: bool = False
    commits: list[Commit] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """The line of each event."""
    error: LineError | None = None
    _open_commit: Commit | None = None

    def add(self, number: int, record: Record) -> None:
        line = _parsed(number, {key: value for key, value in record.items() if key != "event"}, EventLine())
        event = _event(number, record["event"])
        if line.version != len(self.lines) + 1:
            raise LineError(number, f"expected version {len(self.lines) + 1}, not {line.version}")
        if line.version > MOST_EVENTS:
            raise LineError(number, f"the game has more than the limit of {MOST_EVENTS:,} events")
        if not line.HasField("time") or not line.maker:
            raise LineError(number, "an event needs a time and a maker")
        if self._open_commit is None:
            self._open_commit = Commit(time=line.time, maker=line.maker)
        elif (self._open_commit.time, self._open_commit.maker) != (line.time, line.maker):
            raise LineError(number, "the time or the maker changes before the commit has ended")
        commit = self._open_commit
        commit.events.append(event)
        self.lines.append(number)
        if line.HasField("commit"):
            commit.version, commit.marker = line.version, line.commit.marker
            if line.commit.HasField("receipt"):
                commit.receipt.CopyFrom(line.commit.receipt)
            self.commits.append(commit)
            self._open_commit = None

    def close(self, number: int, mismatch: str | None) -> None:
        """`number` is the line with the seal, and `mismatch` what is wrong with that."""
        if mismatch:
            raise LineError(number, mismatch)
        if self._open_commit is not None:
            raise LineError(self.lines[-1], "the game stops in the middle of a commit")
        if not self.commits:
            raise LineError(number, "the game has no events")


class ExportFile:
    """Raises LineError, from the start or while it is read, if the file as a whole cannot be trusted."""

    def __init__(self, stream: BinaryIO) -> None:
        self._lines = read_json_lines(stream)
        self._number = 0
        header = self._next("the file is empty")
        self.is_backup = _read_header(self._number, header) == EXPORT_CONTENT_BACKUP
        self._sealer = Sealer(_or_raise(header))

    def single_game(self) -> GameLines:
        """The game of a file that is not a backup. Any fault is in the result's `error`."""
        game = GameLines()
        try:
            while "event" in (record := _or_raise(self._next())):
                self._sealer.add(record)
                game.add(self._number, record)
            line = _parsed(self._number, record, ExportLine())
            if not line.HasField("footer"):
                raise LineError(self._number, "expected an event or the footer")
            game.close(self._number, self._sealer.mismatch(line.footer, "events"))
            self._check_end()
        except LineError as error:
            game.error = error
        return game

    def backup_parts(self, only: str | None = None) -> Iterator[tuple[int, GameLines | ExportLine]]:
        """The games, then the results, players and the club's records, each with its line.

        `only` skips other games.
        """
        record, past_games = self._next(), False
        while True:
            number, fields = self._number, _or_raise(record)
            if "event" in fields:
                raise LineError(number, "the event belongs to no game")
            line = _parsed(number, fields, ExportLine())
            kind = line.WhichOneof("kind")
            if kind == "footer":
                if mismatch := self._sealer.mismatch(line.footer, "games, results and players"):
                    raise LineError(number, mismatch)
                return self._check_end()
            self._sealer.add(fields)
            if kind == "game" and not past_games:
                wanted = only in (None, line.game.game_id)
                game, record = self._sealed_game(line.game, wanted)
                if wanted:
                    yield number, game
            elif kind not in (None, "header", "game"):
                yield number, line
                record, past_games = self._next(), True
            else:
                raise LineError(number, "expected the games, then results and players, then the footer")

    def _sealed_game(self, entry: ExportedGame, wanted: bool) -> tuple[GameLines, Record | LineError]:
        """The game, and the first line after it. An unreadable line counts as part of this game."""
        start, sealer, game = self._number, Sealer(), GameLines(entry.game_id, entry.unrated)
        for _ in range(2 * entry.seal.count + 100):
            record = self._next()
            if isinstance(record, dict) and not _LINE_KEYS.isdisjoint(record):
                break
            if wanted and game.error is None:
                try:
                    if "event" not in (fields := _or_raise(record)):
                        raise LineError(self._number, "expected an event")
                    sealer.add(fields)
                    game.add(self._number, fields)
                except LineError as error:
                    game.error = error
        else:
            raise game.error or LineError(start, "the game has far more lines than its count")
        try:
            game.close(start, sealer.mismatch(entry.seal, "events of this game"))
        except LineError as error:
            game.error = game.error or error
        return game, record

    def _next(self, at_end: str = "the file is cut off: it ends with no footer") -> Record | LineError:
        found = next(self._lines, None)
        if found is None:
            raise LineError(max(self._number, 1), at_end)
        self._number, record = found
        return record

    def _check_end(self) -> None:
        for number, _ in self._lines:
            raise LineError(number, "the file goes on after its footer")


def _or_raise(record: Record | LineError) -> Record:
    if isinstance(record, LineError):
        raise record
    return record


def _read_header(number: int, record: Record | LineError) -> int:
    if isinstance(record, LineError):
        raise LineError(number, f"this is not a Fem hundre export: {record.reason}")
    if not isinstance(fields := record.get("header"), dict):
        raise LineError(number, "this is not a Fem hundre export, which begins with a header")
    # The version is looked at alone first, since a newer header may have fields that we do not know.
    versions = {key: fields[key] for key in ("formatVersion", "format_version") if key in fields}
    version = _parsed(number, {"header": versions}, ExportLine()).header.format_version
    if version > FORMAT_VERSION:
        newer = f"the file has format {version}, and this program knows only up to {FORMAT_VERSION}"
        raise LineError(number, f"{newer}: upgrade femhundre")
    content = _parsed(number, record, ExportLine()).header.content
    if not version or content not in (EXPORT_CONTENT_GAME, EXPORT_CONTENT_BACKUP):
        raise LineError(number, "the header must give a format version and the content")
    return content


def _parsed(number: int, record: Record, into: M) -> M:
    try:
        return ParseDict(record, into)
    except ParseError as error:
        cause = _OUTER_FIELDS.sub("", str(error).partition("\n")[0])
        advice = ": if a newer program wrote the file, upgrade femhundre" * ("has no field named" in cause)
        raise LineError(number, plain(cause.rstrip(".")[:200]) + advice) from None
    except SystemError:  # how protobuf fails on a key that holds half a surrogate pair
        raise LineError(number, "a key is not valid text") from None
    except OverflowError:  # and on an enum's value such as 1e999
        raise LineError(number, "a number is too large") from None


def _event(number: int, body: object) -> Event:
    text = canonical(body)
    event = _short_event(text) if len(text) <= _LONGEST_CACHED_EVENT else None
    if event is None:
        event = _parsed(number, {"event": body}, EventLine()).event
    if event.WhichOneof("kind") is None:
        raise LineError(number, "the event is empty")
    return event


@lru_cache(maxsize=2048)
def _short_event(text: str) -> Event | None:
    """Most events are one of a few hundred draws and discards, and json_format is slow."""
    try:
        return _parsed(0, {"event": json.loads(text)}, EventLine()).event
    except LineError:
        return None
