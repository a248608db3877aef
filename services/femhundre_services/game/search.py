"""Finds games in the store, for an operator."""

from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime
from typing import Any

from femhundre.v1.log_pb2 import Commit
from femhundre_log import LogError
from femhundre_log.table.game import Game
from femhundre_services.game.stored import UnreadableGame, stored_game
from femhundre_services.runtime.names import is_called
from femhundre_services.runtime.process import Process
from femhundre_services.store.shared.indexes import all_game_ids, due_game_ids


async def find_games(
    process: Process,
    player: str | None,
    since: datetime | None,
    on_game: Callable[[UnreadableGame | None], None],
    *,
    live: bool = False,
) -> AsyncIterator[dict[str, Any]]:
    """The games started since a time. `player` matches an id, a current name or the name used in a game."""
    store, logs, ids = process.store, process.logs, set()
    if player:
        records = process.players.scan()
        ids = {
            r.player_id async for r in records if is_called(player, r.player_id, r.name, r.account.user_name)
        }

    def is_wanted(first: Commit) -> bool:
        seats = first.events[0].game_started.setup.seats
        if player and not any(
            who.player_id in ids or is_called(player, who.player_id, who.name) for who in seats
        ):
            return False
        return since is None or first.time.ToDatetime(UTC) >= since

    async for game_id in due_game_ids(store) if live else all_game_ids(store):
        try:
            skip = (player or since) and not is_wanted((await logs.page(game_id, count=1))[0])
        except (LogError, IndexError):
            skip = False  # reading the whole game below reports the damage
        try:
            game = None if skip else (await stored_game(logs, game_id))[0]
        except UnreadableGame as error:
            on_game(error)
            continue
        on_game(None)
        if game is not None and not (live and game.state.ended):
            yield _summary(game)


def _summary(game: Game) -> dict[str, Any]:
    """A game as `femhundre games --json` prints it."""
    if ended := game.state.ended:
        status = "abandoned" if ended.reason.abandoned else "ended"
    else:
        status = "paused" if game.attendance.paused else "playing"
    return {
        "game_id": game.setup.game_id,
        "started": game.opening.time.ToDatetime().isoformat(timespec="milliseconds") + "Z",
        "status": status,
        "players": [occupant.name for occupant in game.setup.seats],
        "totals": list(game.state.totals),
        "winners": list(ended.winners) if ended else [],
        "events": game.version,
    }
