"""The promise Restorable: what a backup holds, so that it is never replaced by one with less in it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from google.protobuf.json_format import ParseDict, ParseError

from femhundre.v1.export_pb2 import ExportLine
from femhundre_log import LineError
from femhundre_log.files.lines import read_json_lines
from femhundre_services.operations.backup.lines import BACKUPS
from femhundre_services.store.errors import OperatorError

Lines = Iterator[tuple[int, dict[str, Any] | LineError]]
_FIRST_LINES = 10_000
"""A file that has shown nothing of a backup by then is something else, such as a large table."""


class Contents:
    def __init__(self) -> None:
        self._progress: dict[tuple[str, str], float] = {}
        """By kind and id, how far each thing has come."""
        self._given_up: set[str] = set()
        """By id alone, since a pad or a tournament is given up in the same way as a game."""
        self.is_whole = False
        """Whether it was read as far as its footer."""

    @staticmethod
    def of(lines: Lines) -> "Contents":
        """Reads up to the footer, and verifies nothing. A file that is no backup holds nothing."""
        contents = Contents()
        with suppress(LineError):  # What comes before the damage may still be the only copy.
            for count, (_, record) in enumerate(lines):
                if isinstance(record, dict) and "event" not in record:
                    contents.add(record)
                if contents.is_whole or (count == _FIRST_LINES and not contents._progress):
                    break
        return contents

    def add(self, record: dict[str, Any]) -> None:
        line = ExportLine()
        with suppress(ParseError):
            ParseDict(record, line, ignore_unknown_fields=True)
        self.is_whole |= line.HasField("footer")
        for kind, name, reached in filter(None, (part.progress_in(line) for part in BACKUPS)):
            if reached is None:
                self._given_up.add(name)
            else:
                self._progress[kind, name] = reached

    def beyond(self, other: "Contents") -> str:
        """In words, what this holds and the other lacks or has in an earlier state. Empty if nothing."""
        kinds = Counter(
            kind
            for (kind, name), progress in self._progress.items()
            if other._progress.get((kind, name), -1) < progress and name not in other._given_up
        )
        return ", ".join(f"{kind}: {count}" for kind, count in kinds.items())


def contents_of(path: Path | None) -> Contents:
    """Of a file that is about to be replaced, if there is one."""
    try:
        if path is None or not path.is_file():
            return Contents()
        with path.open("rb") as stream:
            return Contents.of(read_json_lines(stream))
    except OSError as error:
        raise OperatorError(f"cannot see what {path} holds, so it stays: {error.strerror}") from error
