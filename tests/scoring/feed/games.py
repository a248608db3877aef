"""Ended games that are quick to make."""

from tests.support.games import GameBuilder, store_ended_game


async def end_game(store, seats=2, at=0, **setup):
    """Store a game that was abandoned at once, and give its id. `at` is its end, in Unix milliseconds."""
    built = GameBuilder(seats, **setup).abandon(at=at)
    await store_ended_game(store, built.commits)
    return built.id


async def end_games(store, count):
    return [await end_game(store) for _ in range(count)]
