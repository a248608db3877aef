"""From a command to the store: the change that is decided, its commit, and the write that appends it."""

import random
from collections.abc import Sequence
from copy import copy

from femhundre.v1.errors_pb2 import FIELD_NOT_ALLOWED, INVALID_REQUEST
from femhundre.v1.log_pb2 import Commit, Receipt
from femhundre_log.table.commands import Command, HandOver
from femhundre_log.table.decider import Change, decide
from femhundre_log.table.game import Game
from femhundre_log.table.refusals import Refused
from femhundre_log.table.schedule import set_time
from femhundre_log.table.slow import is_slow
from femhundre_services.game.deadlines import clock
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.shared.games import Append, Head
from femhundre_services.store.shared.live_index import live_owners

_markers = random.Random()  # Markers only tell histories apart. They guard no secret.


def decided(game: Game | None, command: Command, settings: Settings, now: int = 0) -> Change | None:
    """What `decide` gives, by default at the present time. A refusal is raised as ApiError."""
    change = decide(game, command, now or clock.now_in(game), int(1000 * settings.round_pause))
    if isinstance(change, Refused):
        if change.reason == INVALID_REQUEST:
            raise invalid("seat" if isinstance(command, HandOver) else "", FIELD_NOT_ALLOWED, change.message)
        raise ApiError(change.reason, change.message)
    return change


def new_commit(change: Change, before: Game | None, receipt: Receipt | None = None) -> Commit:
    commit = Commit()
    commit.version = (before.version if before else 0) + len(change.events)
    commit.marker = _markers.getrandbits(32) or 1
    commit.maker = change.maker
    commit.events.extend(change.events)
    set_time(commit.time, change.time)
    if receipt is not None:
        commit.receipt.CopyFrom(receipt)
    return commit


def as_imported(commits: Sequence[Commit], game: Game) -> Sequence[Commit]:
    """A file's commits as they are stored. The long waits for a player run from the import."""
    if game.state.ended or (game.setup.turn_seconds and not is_slow(game.setup)):
        return commits
    last = copy(commits[-1])
    last.imported_ms = clock.now()
    return [*commits[:-1], last]


def append_of(
    game_id: str,
    commits: Sequence[Commit],
    before: Game | None,
    after: Game,
    due: int | None,
    is_milestone: bool = True,
    activity: Sequence[bytes] = (),
) -> Append:
    """The write that takes the stored game from `before` (None for a new one) to `after`."""
    head = Head.of(before) if before else Head()
    if not is_milestone:
        return Append(game_id, head, commits, due, activity=activity)
    was_playing, playing = _playing(before) if before else set(), _playing(after)
    opened, closed = sorted(playing), sorted(was_playing - playing)
    if bool(was_playing) != bool(playing):
        (opened if playing else closed).extend(live_owners(after.setup, after.opening.time.ToMilliseconds()))
    return Append(game_id, head, commits, due, True, opened, closed, activity=activity)


def _playing(game: Game) -> set[str]:
    return {
        occupant.player_id
        for seat, occupant in enumerate(game.setup.seats)
        if occupant.player_id and not game.state.ended and seat not in game.state.resigned
    }
