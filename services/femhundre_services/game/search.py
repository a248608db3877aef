"""Finds games in the store, for an operator."""

from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp

from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log import LogError
from femhundre_log.table.game import Game
from femhundre_services.game.stored import UnreadableGame, stored_game
from femhundre_services.runtime.names import is_called
from femhundre_services.runtime.process import Process
from femhundre_services.store.shared.indexes import all_game_ids, due_game_ids
from femhundre_services.store.shared.pads import PadLogs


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

    def is_wanted(setup: GameSetup, start_time: Timestamp) -> bool:
        if player and not any(
            who.player_id in ids or is_called(player, who.player_id, who.name) for who in setup.seats
        ):
            return False
        return since is None or start_time.ToDatetime(UTC) >= since

    async for game_id in due_game_ids(store) if live else all_game_ids(store):
        try:
            first = (await logs.page(game_id, count=1))[0] if player or since else None
            skip = first and not is_wanted(first.events[0].game_started.setup, first.time)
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
    if not live:
        pads = process.event_logs(PadLogs)
        async for _, result in pads.with_results(
            process.players, lambda cause: on_game(UnreadableGame(cause))
        ):
            if is_wanted(result.setup, result.start_time):
                yield pad_summary(result)


def pad_summary(result: GameResult) -> dict[str, Any]:
    return {
        "game_id": result.setup.game_id,
        "started": result.start_time.ToDatetime().isoformat(timespec="milliseconds") + "Z",
        "status": "ended",
        "players": [who.name or f"Player {seat}" for seat, who in enumerate(result.setup.seats, 1)],
        "totals": [seat.total for seat in result.seats],
        "winners": [number for number, seat in enumerate(result.seats) if seat.won],
        "real_cards": True,
        "confirmed": result.confirmed,
    }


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
