"""Writes export files: one game, or a backup of everything. Each line comes with its newline."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from femhundre.v1.event_pb2 import Event, Maker
from femhundre.v1.export_pb2 import (
    EXPORT_CONTENT_BACKUP,
    EXPORT_CONTENT_GAME,
    ExportContent,
    ExportedGame,
    ExportHeader,
    ExportLine,
)
from femhundre.v1.log_pb2 import Commit
from femhundre_log.files.formats import FORMAT_VERSION
from femhundre_log.files.seal import Sealer

# The output is pure ASCII, so that no shell's or editor's code page can change a name.
_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def game_lines(commits: Sequence[Commit]) -> Iterator[str]:
    file = ExportLines(EXPORT_CONTENT_GAME)
    yield file.header
    yield from _event_lines(commits, file._sealer)
    yield file.footer()


class ExportLines:
    """A file's lines, for a caller who gets the parts one by one: header, games, the rest, footer."""

    def __init__(self, content: ExportContent.ValueType = EXPORT_CONTENT_BACKUP) -> None:
        header = as_json(ExportLine(header=ExportHeader(format_version=FORMAT_VERSION, content=content)))
        self.header = _line(header)
        self._sealer = Sealer(header)

    def game(self, game_id: str, commits: Sequence[Commit], *, unrated: bool) -> str:
        sealer = Sealer()
        events = "".join(_event_lines(commits, sealer))
        game = ExportedGame(game_id=game_id, unrated=unrated, seal=sealer.seal())
        return self.line(ExportLine(game=game)) + events

    def line(self, line: ExportLine) -> str:
        record = as_json(line)
        self._sealer.add(record)
        return _line(record)

    def footer(self) -> str:
        return _line(as_json(ExportLine(footer=self._sealer.seal())))


def as_exported(commit: Commit) -> Commit:
    """A stored commit as a file gives it back, without the fields that only its own server needs."""
    return Commit(
        version=commit.version,
        marker=commit.marker,
        time=commit.time,
        maker=commit.maker,
        events=commit.events,
        receipt=commit.receipt if commit.HasField("receipt") else None,
    )


def as_json(message: Message) -> dict[str, Any]:
    """Protobuf's JSON form with zero values included, so that seat 0 is shown."""
    return MessageToDict(message, always_print_fields_with_no_presence=True)


def _line(record: dict[str, Any]) -> str:
    return f"{_json(record)}\n"


def _event_lines(commits: Iterable[Commit], sealer: Sealer) -> Iterator[str]:
    """EventLines, put together by hand around the events since json_format is slow."""
    for commit in commits:
        time, maker = commit.time.ToJsonString(), Maker.Name(commit.maker)
        for version, event in enumerate(commit.events, commit.version - len(commit.events) + 1):
            body = _event_json(event.SerializeToString())
            record: dict[str, Any] = {"version": version, "time": time, "maker": maker, "event": body}
            if version == commit.version:
                record["commit"] = {"marker": commit.marker}
                if commit.HasField("receipt"):
                    record["commit"]["receipt"] = as_json(commit.receipt)
            sealer.add(record)
            yield _line(record)


@lru_cache(maxsize=2048)
def _event_json(event: bytes) -> dict[str, Any]:
    """Cached, because most events are one of a few hundred draws and discards."""
    return as_json(Event.FromString(event))
