"""Puts games into the store directly. This setup is not measured."""

import asyncio
import secrets
from collections.abc import Sequence

from femhundre.v1.setup_pb2 import ORIGIN_MATCH, Occupant
from femhundre_log.table.result import result_of
from femhundre_services.game.play.commits import append_of
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import ResultLog
from tests.support.games import GameBuilder, add_player

SEATS = 4
# The clock runs, so each turn stores a deadline, but it outlasts the pauses between measurements.
_TURN_SECONDS = 3600


async def new_player(store: Store) -> tuple[Occupant, str]:
    return await add_player(store, f"Player {secrets.token_hex(2)}")


def _dealt(seats: Sequence[Occupant], target: int) -> GameBuilder:
    return GameBuilder(
        seats,
        seed=secrets.token_hex(16),
        rules={"target": target},
        turn_seconds=_TURN_SECONDS,
        origin=ORIGIN_MATCH,
        rated=not any(seat.bot for seat in seats),
    )


async def new_game(store: Store, seats: Sequence[Occupant], target: int = 500) -> str:
    built = _dealt(seats, target)
    await built.store(store)
    return built.id


async def ended_game(store: Store, target: int = 500) -> GameBuilder:
    """A whole game between new players. Only the players are stored."""
    built = _dealt([(await new_player(store))[0] for _ in range(SEATS)], target)
    while not built.game.state.ended:
        built.play(1, request_id=secrets.token_hex(8))
    return built


async def store_ended_games(store: Store, count: int, target: int = 500) -> list[str]:
    """Store that many ended games with their results: up to 20 that differ, each under many ids."""
    logs, results = GameLogs(store), ResultLog(store)

    async def store_copies(copies: int) -> list[str]:
        built = await ended_game(store, target)
        result, game_ids = result_of(built.game), [secrets.token_hex(16) for _ in range(copies)]
        for game_id in game_ids:
            built.commits[0].events[0].game_started.setup.game_id = result.setup.game_id = game_id
            await logs.append(append_of(game_id, built.commits, None, built.game, None))
            await results.add(result)
        return game_ids

    kinds = min(count, 20)
    return [
        game_id
        for ids in await asyncio.gather(*map(store_copies, [count // kinds] * kinds))
        for game_id in ids
    ]
