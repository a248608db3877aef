"""Parses an export file, and checks its form and its seals. It knows nothing of the rules."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import Any, BinaryIO, NamedTuple, TypeVar

from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import Message

from femhundre.v1 import pad_records_pb2, tournament_records_pb2  # noqa: F401 (an event log names its types)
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
from femhundre_log.files.lines import Line, parse_line, read_lines
from femhundre_log.files.seal import Sealer, canonical
from femhundre_log.files.story import plain

M = TypeVar("M", bound=Message)
Record = dict[str, Any]

MOST_EVENTS = 500_000
_LONGEST_CACHED_EVENT = 100
_LINE_KEYS = {key for kind in ExportLine.DESCRIPTOR.fields for key in (kind.name, kind.json_name)}
# A line with no escape and none of those keys belongs to a game, and that is known without parsing it.
_MAY_END_A_GAME = re.compile(f'"(?:{"|".join(sorted(_LINE_KEYS))})"')
_MOST_UNPARSED_CHARACTERS = 4_000_000
_CUT_OFF = "the file is cut off: it ends with no footer"
# json_format names every enclosing field before it comes to the cause.
_OUTER_FIELDS = re.compile(r"^(Failed to parse \w+ field: )+(?=Failed to parse|Message type)")


@dataclass
class GameLines:
    """A game as a file holds it, up to the first malformed line."""

    game_id: str = ""
    unrated: bool = False
    start: int = 0
    """In a backup, the line that names the game."""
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

    def parsed(self) -> "GameLines":
        return self


class GameText(NamedTuple):
    """A game in a backup, cut out but not parsed, so that another process can do that."""

    start: int
    entry: ExportedGame
    lines: Iterable[Line]

    def parsed(self) -> GameLines:
        sealer, game = Sealer(), GameLines(self.entry.game_id, self.entry.unrated, self.start)
        for number, text in self.lines:
            if game.error is None:
                try:
                    if "event" not in (fields := _or_raise(parse_line(number, text))):
                        raise LineError(number, "expected an event")
                    sealer.add(fields)
                    game.add(number, fields)
                except LineError as error:
                    game.error = error
        try:
            game.close(self.start, sealer.mismatch(self.entry.seal, "events of this game"))
        except LineError as error:
            game.error = game.error or error
        return game


class ExportFile:
    """Raises LineError, from the start or while it is read, if the file as a whole cannot be trusted."""

    def __init__(self, stream: BinaryIO) -> None:
        self._lines = read_lines(stream)
        self._number = 0
        header = self._next("the file is empty")
        self.is_backup = _read_header(self._number, header) == EXPORT_CONTENT_BACKUP
        self._sealer = Sealer(_or_raise(header))
        self._ahead: Record | None = None
        """The line that ended the last game, until it is taken."""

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

    def games(self, only: str | None = None) -> Iterator[GameText | GameLines]:
        """A backup's games, or `only` one. It takes `records` to show that the file is whole."""
        while True:
            fields, line = self._next_of_backup()
            if not line.HasField("game"):
                self._ahead = fields
                return
            self._sealer.add(fields)
            wanted = only in (None, line.game.game_id)
            game = self._cut_out(line.game, wanted)
            if wanted:
                yield game

    def records(self) -> Iterator[tuple[int, ExportLine]]:
        """What follows a backup's games: results, players and the club's records, each with its line."""
        while True:
            fields, line = self._next_of_backup()
            if line.HasField("footer"):
                if mismatch := self._sealer.mismatch(line.footer, "games, results and players"):
                    raise LineError(self._number, mismatch)
                return self._check_end()
            if line.WhichOneof("kind") in (None, "header", "game"):
                raise LineError(self._number, "expected the games, then results and players, then the footer")
            self._sealer.add(fields)
            yield self._number, line

    def parsed_games(self, only: str | None = None) -> Iterator[GameLines]:
        """The games of any file, which is then read to its end so that no damage goes unnoticed."""
        if not self.is_backup:
            yield self.single_game()
            return
        yield from (game.parsed() for game in self.games(only))
        for _ in self.records():
            pass

    def _next_of_backup(self) -> tuple[Record, ExportLine]:
        fields, self._ahead = _or_raise(self._next()) if self._ahead is None else self._ahead, None
        if "event" in fields:
            raise LineError(self._number, "the event belongs to no game")
        return fields, _parsed(self._number, fields, ExportLine())

    def _cut_out(self, entry: ExportedGame, wanted: bool) -> GameText | GameLines:
        """A very long game is parsed as it is read, so that the memory for its text has a limit."""
        start, lines = self._number, self._lines_of_game(2 * entry.seal.count + 100)
        kept: list[Line] = []
        game: GameText | GameLines = GameText(start, entry, kept)
        size = 0
        for line in filter(lambda _: wanted, lines):
            kept.append(line)
            if (size := size + len(line[1])) > _MOST_UNPARSED_CHARACTERS:
                game = GameText(start, entry, chain(kept, lines)).parsed()
        if self._ahead is None:
            if (error := game.parsed().error) and error.line > start:
                raise error
            raise LineError(start, "the game has far more lines than its count")
        return game

    def _lines_of_game(self, at_most: int) -> Iterator[Line]:
        """An unreadable line counts as part of the game."""
        for _ in range(at_most):
            number, text = self._next_line()
            if "\\" in text or _MAY_END_A_GAME.search(text):
                record = parse_line(number, text)
                if isinstance(record, dict) and not _LINE_KEYS.isdisjoint(record):
                    self._ahead = record
                    return
            yield number, text

    def _next(self, at_end: str = _CUT_OFF) -> Record | LineError:
        return parse_line(*self._next_line(at_end))

    def _next_line(self, at_end: str = _CUT_OFF) -> Line:
        found = next(self._lines, None)
        if found is None:
            raise LineError(max(self._number, 1), at_end)
        self._number = found[0]
        return found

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
