"""The promise Restorable: what a backup holds, so that it is never replaced by one with less in it."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from google.protobuf.json_format import ParseDict, ParseError

from femhundre.v1.export_pb2 import ExportLine
from femhundre_log import LineError
from femhundre_log.files.lines import read_json_lines
from femhundre_services.store.errors import OperatorError

Lines = Iterator[tuple[int, dict[str, Any] | LineError]]
_FIRST_LINES = 10_000
"""A file that has shown nothing of a backup by then is something else, such as a large table."""


class Contents:
    """Games, players, invitations and seasons are never removed, so a later backup has each of them."""

    def __init__(self) -> None:
        self._progress: dict[tuple[str, str], float] = {}
        """By kind and id, a game's number of events or a record's revision."""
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
        match line.WhichOneof("kind"):
            case "game":
                self._progress["games", line.game.game_id] = line.game.seal.count
            case "left_out" if line.left_out.set_aside:  # The operator has given this game up.
                self._progress.setdefault(("games", line.left_out.game_id), math.inf)
            case "player":
                revision = math.inf if line.player.account.erased else line.player.revision
                self._progress["players", line.player.player_id] = revision
            case "invitation":
                self._progress["invitations", line.invitation.invitation_id] = 1
            case "season":
                self._progress["seasons", line.season.season.season_id] = line.season.revision
            case "footer":
                self.is_whole = True

    def beyond(self, other: "Contents") -> str:
        """In words, what this holds and the other lacks or has in an earlier state. Empty if nothing."""
        kinds = Counter(
            kind
            for (kind, name), progress in self._progress.items()
            if other._progress.get((kind, name), -1) < progress and (kind, progress) != ("games", math.inf)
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
