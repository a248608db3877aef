"""Time travel in one game's log."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple

from femhundre.v1.event_pb2 import Event, Maker
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.view_pb2 import View
from femhundre_log.errors import LineError, LogError
from femhundre_log.game import fold
from femhundre_log.public import Publication, view_of
from femhundre_log.reading import ExportFile, GameLines
from femhundre_log.story import plain, tell
from femhundre_log.verifying import verified


class Told(NamedTuple):
    """One event of a story."""

    version: int
    time: datetime
    maker: str
    """One of player, clock, bot, server and operator."""
    event: Event
    text: str


class Replay:
    """A game's log, which can be looked at from any seat at any version. `read_game` makes one of a file."""

    def __init__(self, commits: Iterable[Commit]) -> None:
        self._commits = list(commits)
        self._game = fold(self._commits)

    def __repr__(self) -> str:
        return f"<Replay of game {self._game.setup.game_id}: {self.version} events>"

    @property
    def version(self) -> int:
        """The version of the last event."""
        return self._game.version

    def view(self, version: int | None = None, *, seat: int | None = None) -> View:
        """The table after an event, by default the last: as a seat saw it, or with all cards `revealed`."""
        self._check(version, seat)
        game = self._game if version is None else fold(self._commits, until=version)
        with _making_sense(game.version):
            return view_of(game, seat, reveal=seat is None)

    def story(self, version: int | None = None, *, seat: int | None = None) -> list[Told]:
        """Every event up to a version, by default the last: as a seat saw it, or with nothing hidden."""
        self._check(version, seat)
        names = [occupant.name for occupant in self._game.setup.seats]
        told: list[Told] = []
        for commit in self._commits:
            with _making_sense(commit.version):
                seen = commit if seat is None else Publication(commit, self._game).update_for(seat)
                time, maker = commit.time.ToDatetime(UTC), Maker.Name(commit.maker).removeprefix("MAKER_")
                for event in seen.events:
                    text = plain(tell(event, names, commit.maker))
                    told.append(Told(len(told) + 1, time, maker.lower(), event, text))
        return told[:version]

    def _check(self, version: int | None, seat: int | None) -> None:
        if version is not None and not 1 <= version <= self.version:
            raise ValueError(f"the game has versions 1 to {self.version}, not {version}")
        if seat is not None and not 0 <= seat < self._game.state.seats:
            raise ValueError(f"the game has seats 0 to {self._game.state.seats - 1}, not {seat}")


@contextmanager
def _making_sense(version: int) -> Iterator[None]:
    """Unless it is verified, a log may name any seat or card."""
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise LogError(f"the events up to version {version} make no sense: verify the log") from error


def read_game(
    file: str | PathLike[str] | BinaryIO, *, game_id: str | None = None, verify: bool = False
) -> Replay:
    """Read an exported game, or the one with `game_id` in a backup. Raises LineError for a damaged file.

    With `verify` every move goes through the rules again, and the first bad line raises LineError too.
    """
    with Path(file).open("rb") if isinstance(file, str | PathLike) else nullcontext(file) as stream:
        lines = _find(ExportFile(stream), game_id)
    if verify:
        verified(lines)
    if lines.error is not None:
        raise lines.error
    try:
        replay = Replay(lines.commits)
    except LogError as error:
        verified(lines)  # which can say where and why
        raise LineError(lines.lines[0], str(error)) from None
    if game_id not in (None, replay._game.setup.game_id):
        raise LogError("the file holds another game than the one named")
    return replay


def _find(file: ExportFile, game_id: str | None) -> GameLines:
    if not file.is_backup:
        return file.single_game()
    if game_id is None:
        raise LogError("the file is a backup of many games: name one of them")
    # Read on to the footer, or a damaged file could pass for whole.
    games = [part for _, part in file.backup_parts(game_id) if isinstance(part, GameLines)]
    if not games:
        raise LogError("the backup does not hold that game")
    return games[0]
