"""The limits on taking new seats, at tables and through the queue alike."""

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.limits import HourlyLimit
from femhundre_services.store.shared.indexes import count_open_games


async def count_new_game(process: Process, player_id: str) -> None:
    await HourlyLimit(process.store, "new games", process.settings.games_per_player).spend(player_id)


async def too_many_games(process: Process, player_id: str) -> ApiError | None:
    """Why the player may take no new seat, if so. It is not raised, since a repeat must pass."""
    limit = process.settings.open_games_per_player
    if await count_open_games(process.store, player_id, limit) < limit:
        return None
    message = f"Finish or resign a game first: you may have {limit} open games at most"
    return ApiError(ErrorReason.TOO_MANY_GAMES, message)
