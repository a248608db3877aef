"""Changes games from outside the game service. Each change is an append, like any other."""

from collections.abc import Callable
from contextlib import suppress

from femhundre_engine import GameEnd
from femhundre_log import LogError
from femhundre_log.table.commands import Abandon
from femhundre_log.table.decider import Change
from femhundre_log.table.game import Game, fold
from femhundre_log.table.result import result_of
from femhundre_services.game.deadlines import clock
from femhundre_services.game.deadlines.uptime import Uptime
from femhundre_services.game.play.commits import decided
from femhundre_services.game.play.live import GameContext, LiveGame
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.indexes import due_game_ids
from femhundre_services.store.shared.results import ResultLog

_ATTEMPTS = 100_000  # Bots that do not pause can win the race for the log many times in a row.


def operators_context(store: Store, settings: Settings) -> GameContext:
    """For a process that leaves clocks and bots to the game service."""
    return GameContext(GameLogs(store), settings, Uptime(), act_at=lambda game_id, due: None)


async def change_game(
    store: Store, game_id: str, settings: Settings, decide: Callable[[Game], Change | None]
) -> Game | None:
    """The game after the change, or None if there was none to make."""
    context = operators_context(store, settings)
    live = LiveGame(game_id, context, on_load=lambda live: None, on_watch=lambda live: None)
    step = await live.change(decide, attempts=_ATTEMPTS)
    if step is not None and step.game.state.ended:
        await ResultLog(store).add(result_of(step.game))
    return step.game if step else None


async def abandon_game(store: Store, game_id: str, settings: Settings) -> bool:
    """End a game with no winner. False if it had ended already."""
    abandon = Abandon(GameEnd.OPERATOR)
    return bool(await change_game(store, game_id, settings, lambda game: decided(game, abandon, settings)))


async def report_ended_games(store: Store) -> None:
    """Store the results that no game replica has yet stored, as when it was stopped or Redis was full."""
    logs, results = GameLogs(store), []
    async for game_id in due_game_ids(store, clock.now() + clock.LEASE):
        with suppress(LogError):  # The game service reports an unreadable game at its deadline.
            if (game := fold(await logs.read(game_id))).state.ended:
                results.append(result_of(game))
    for result in sorted(results, key=lambda result: result.end_time.ToMilliseconds()):
        if not await ResultLog(store).has(result.setup.game_id):  # a full Redis refuses even a repeat
            await ResultLog(store).add(result)
