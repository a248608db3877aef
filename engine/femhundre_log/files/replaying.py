"""Shows a game's log from any seat, at any version."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple

from femhundre.v1.event_pb2 import Event, Maker
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.review_pb2 import Review
from femhundre.v1.view_pb2 import View
from femhundre_log.errors import GameNotNamed, LineError, LogError
from femhundre_log.files.names import seat_names
from femhundre_log.files.reading import ExportFile, GameLines
from femhundre_log.files.reviewing import mistake_in, steps_of, summed_up
from femhundre_log.files.story import plain, tell
from femhundre_log.files.verifying import verified
from femhundre_log.table.game import fold
from femhundre_log.wire.public import Publication, view_of


class Told(NamedTuple):
    """One event of a story."""

    version: int
    time: datetime
    maker: str
    """One of player, clock, bot, server and operator."""
    event: Event
    text: str


class Replay:
    """A game's log, which can be viewed from any seat at any version. `read_game` makes one from a file."""

    def __init__(self, commits: Iterable[Commit]) -> None:
        self._commits = list(commits)
        self._game = fold(self._commits)

    def __repr__(self) -> str:
        return f"<Replay of game {self._game.setup.game_id}: {self.version} events>"

    @property
    def game_id(self) -> str:
        return self._game.setup.game_id

    @property
    def version(self) -> int:
        """The version of the last event."""
        return self._game.version

    def view(self, version: int | None = None, *, seat: int | None = None) -> View:
        """The table after an event, by default the last: as a seat saw it, or with all cards `revealed`."""
        self._check(version, seat)
        game = self._game if version is None else fold(self._commits, until=version)
        with _as_log_error(game.version):
            return view_of(game, seat, reveal=seat is None)

    def story(self, version: int | None = None, *, seat: int | None = None) -> list[Told]:
        """Every event up to a version, by default the last: as a seat saw it, or with nothing hidden."""
        self._check(version, seat)
        names = seat_names(self._game.setup.seats)
        told: list[Told] = []
        for commit in self._commits:
            with _as_log_error(commit.version):
                seen = commit if seat is None else Publication(commit, self._game).update_for(seat)
                time, maker = commit.time.ToDatetime(UTC), Maker.Name(commit.maker).removeprefix("MAKER_")
                for event in seen.events:
                    text = plain(tell(event, names, commit.maker))
                    told.append(Told(len(told) + 1, time, maker.lower(), event, text))
        return told[:version]

    def review(self, seat: int, *, on_progress: Callable[[int], object] | None = None) -> Review:
        """The seat's costliest decisions, as a server would give them. `on_progress` gets a percentage."""
        self._check(None, seat)
        if not self._game.state.ended:
            raise ValueError("only a game that has ended can be reviewed")
        verdicts = []
        with _as_log_error(self.version):
            for step in steps_of(self._commits, seat):
                verdicts.append(mistake_in(step))
                if on_progress:
                    on_progress(100 * step.version // self.version)
        return summed_up(seat, verdicts)

    def _check(self, version: int | None, seat: int | None) -> None:
        if version is not None and not 1 <= version <= self.version:
            raise ValueError(f"the game has versions 1 to {self.version}, not {version}")
        if seat is not None and not 0 <= seat < self._game.state.seats:
            raise ValueError(f"the game has seats 0 to {self._game.state.seats - 1}, not {seat}")


@contextmanager
def _as_log_error(version: int) -> Iterator[None]:
    """A log that is not verified may name a seat or card that does not exist."""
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
    with _opened(file) as stream:
        replay = _replay(_find(ExportFile(stream), game_id), verify)
    if game_id not in (None, replay.game_id):
        raise LogError("the file holds another game than the one named")
    return replay


def read_games(
    file: str | PathLike[str] | BinaryIO,
    *,
    verify: bool = False,
    on_error: Callable[[LineError], object] | None = None,
) -> Iterator[Replay]:
    """Yield the games of a backup one at a time, unfinished ones included, or the one game of an export.

    A damaged game raises LineError, or is passed to `on_error` and skipped. Damage to the file as a whole
    always raises, after the games that come before it.
    """
    with _opened(file) as stream:
        for lines in ExportFile(stream).parsed_games():
            try:
                replay = _replay(lines, verify)
            except LineError as error:
                if on_error is None:
                    raise
                on_error(error)
            else:
                yield replay


def _opened(file: str | PathLike[str] | BinaryIO) -> AbstractContextManager[BinaryIO]:
    return Path(file).open("rb") if isinstance(file, str | PathLike) else nullcontext(file)


def _replay(lines: GameLines, verify: bool) -> Replay:
    if verify:
        verified(lines)
    if lines.error is not None:
        raise lines.error
    try:
        return Replay(lines.commits)
    except LogError as error:
        verified(lines)  # raises an error with the exact line and cause, if it finds one
        raise LineError(lines.lines[0], str(error)) from None


def _find(file: ExportFile, game_id: str | None) -> GameLines:
    if not file.is_backup:
        return file.single_game()
    if game_id is None:
        raise GameNotNamed("the file is a backup of many games: name one of them")
    games = list(file.parsed_games(game_id))
    if not games:
        raise LogError("the backup does not hold that game")
    return games[0]
