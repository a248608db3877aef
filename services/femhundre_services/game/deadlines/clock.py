"""A game's own time, and when the service next acts in it. Times are Unix milliseconds.

A game's time is the store's. But the times in a log never go back, so once the store's clock has been set
back, a game that was under way stays ahead of it by a fixed amount, which each of its commits records.
"""

from femhundre.v1.setup_pb2 import ORIGIN_TOURNAMENT
from femhundre_log.table import schedule
from femhundre_log.table.game import Game, Grace
from femhundre_log.table.schedule import is_servers_turn, millis
from femhundre_log.table.slow import is_slow
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.clock import STEP
from femhundre_services.store.clock import now as now

_TOURNAMENT_PATIENCE_SECONDS = 300  # The next heat waits for every table.
LEASE = 1200
"""How long a replica has for a deadline before another may take it."""


def ahead(game: Game) -> int:
    """By how much the game's time is ahead of the store's. Nearly always 0."""
    gap = game.time.seconds * 1000 - now()
    return gap + game.time.nanos // 1_000_000 if gap > game.clock_ahead + STEP else game.clock_ahead


def now_in(game: Game | None) -> int:
    return now() + ahead(game) if game else now()


def was_set_back(game: Game) -> bool:
    """Whether the store's clock went back after the last commit. Until the next, the game's stands still."""
    return ahead(game) != game.clock_ahead


def patience(game: Game, settings: Settings) -> int:
    """For how long the game may stand still before it is abandoned. A slow one waits a turn at least."""
    if is_slow(game.setup):
        return int(1000 * max(settings.abandon_after, game.setup.turn_seconds))
    if game.setup.origin == ORIGIN_TOURNAMENT:
        return int(1000 * min(settings.abandon_after, _TOURNAMENT_PATIENCE_SECONDS))
    return int(
        1000 * (settings.abandon_after if game.setup.turn_seconds else settings.abandon_unclocked_after)
    )


def overdue_in(game: Game, served_since: int) -> int:
    """In how long the present turn is overdue. Only the time since `served_since` (store time) counts."""
    began = served_since if was_set_back(game) else max(served_since, millis(game.turn_time) - ahead(game))
    return began + schedule.OVERDUE_AFTER - now()


def next_grace(game: Game) -> Grace:
    return min(game.attendance.graces, key=lambda grace: grace.end)


def grace_due(game: Game) -> int:
    """When the next grace runs out, or at once if it takes a commit to set the game's time going again."""
    return now() if was_set_back(game) else next_grace(game).end - ahead(game)


def due(game: Game, settings: Settings) -> int:
    """When the clock or a grace runs out, a bot moves, the result is reported or the game is abandoned.

    It is given in the store's time.
    """
    lead = ahead(game)
    if game.deadline is None and not is_servers_turn(game):
        idle = millis(game.time) - lead + patience(game, settings)
        return min(idle, grace_due(game)) if game.attendance.graces else idle
    if lead != game.clock_ahead:
        return now()  # It takes a commit to set the game's time going again.
    if game.deadline is not None:
        return millis(game.deadline) - lead
    pause = 0 if game.state.ended else settings.bot_pause
    if pause and game.state.history and game.version == game.round_version + 1:
        pause += settings.round_pause / 2  # time to read the last round's score
    return millis(game.time) - lead + int(1000 * pause)
