"""With an archive, reviews are kept there and not in Redis."""

import pytest

from tests.support.archiving import is_in_redis, move_all, on_both
from tests.support.callers import rest_of
from tests.support.games import store_ended_game
from tests.support.reviews import careless_game


@on_both
@pytest.mark.slow
async def test_a_review_outlasts_archiving_and_an_archived_game_can_be_reviewed(store, replica):
    game, stub = careless_game(), await replica()
    await store_ended_game(store, game.commits)
    made = (await rest_of(stub.ReviewGame(game_id=game.id, seat=0)))[-1]
    assert made.review.moments
    await move_all(store)
    assert not await is_in_redis(store, game.id)
    assert await rest_of(stub.ReviewGame(game_id=game.id, seat=0)) == [made]
    assert (await rest_of(stub.ReviewGame(game_id=game.id, seat=1)))[-1].review.decisions
    assert await store.call("KEYS", "*reviews*") == []
