"""Changes games from outside the game service. Each change is an append, like any other."""

from collections.abc import Callable
from contextlib import suppress

from femhundre_log import LogError
from femhundre_log.table.commands import Command
from femhundre_log.table.game import Game
from femhundre_log.table.result import result_of
from femhundre_services.game.deadlines.uptime import Uptime
from femhundre_services.game.play.commits import decided
from femhundre_services.game.play.live import GameContext, LiveGame
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Process
from femhundre_services.store.shared.indexes import open_games_of
from femhundre_services.store.shared.results import ResultLog

_ATTEMPTS = 100_000  # Bots that do not pause can win the race for the log many times in a row.


def outside_context(process: Process) -> GameContext:
    """For a process that leaves clocks and bots to the game service."""
    return GameContext(process.logs, process.settings, Uptime(), act_at=lambda game_id, due: None)


async def change_game(process: Process, game_id: str, command: Callable[[Game], Command]) -> bool:
    """False if there was no change to make."""
    live = LiveGame(game_id, outside_context(process), on_load=lambda live: None, on_watch=lambda live: None)
    step = await live.change(lambda game: decided(game, command(game), process.settings), attempts=_ATTEMPTS)
    if step is not None and step.game.state.ended:
        await ResultLog(process.store).add(result_of(step.game))
    return step is not None


async def change_open_games(
    process: Process, player_id: str, command: Callable[[Game, int], Command]
) -> None:
    """`command` gets the game and their seat. A game that refuses it, or is damaged, stays as it is."""

    def for_seat(game: Game) -> Command:
        return command(game, [occupant.player_id for occupant in game.setup.seats].index(player_id))

    for game_id in await open_games_of(process.store, player_id):
        with suppress(ApiError, LogError):
            await change_game(process, game_id, for_seat)
