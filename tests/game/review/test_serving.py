"""ReviewGame: who may ask, who pays for the work, and that it is done once."""

import asyncio

import pytest
from sqlalchemy import text

from femhundre.v1.setup_pb2 import Rules
from femhundre_client import blocking
from femhundre_log import Replay
from femhundre_services.game.review import feature as reviewing
from femhundre_services.game.review.kept import kept_review
from tests.support.archiving import sql
from tests.support.callers import refused, rest_of
from tests.support.reviews import Thoughts, careless, careless_game
from tests.support.waiting import eventually


@pytest.fixture
async def table(deal):
    return await deal(seed=1, rules=Rules(target=50), then=lambda game: game.play(choose=careless))


@pytest.fixture(scope="module")
def expected():
    """The review of a game with the same deal and moves as `table`."""
    review = Replay(careless_game(seed=1, target=50).commits).review(0)
    assert review.moments
    return review


@pytest.fixture
def thoughts(monkeypatch):
    return Thoughts(monkeypatch)


async def begun(stream):
    assert not (await stream.read()).HasField("review")
    return stream


async def test_progress_comes_first_and_then_the_review_that_the_file_gives(table, expected, replica):
    *progress, last = await rest_of(table.act(await replica(), "ReviewGame", 0))
    percents = [message.percent for message in progress]
    assert percents[0] == 0
    assert percents == sorted(percents)
    assert not any(message.HasField("review") for message in progress)
    assert (last.percent, last.review) == (100, expected)
    assert b"Player" not in last.SerializeToString()


async def test_the_asker_pays_and_another_replica_then_answers_with_no_work(table, replica, thoughts):
    made = (await rest_of(table.act(await replica(), "ReviewGame", 1, seat=0)))[-1]
    assert set(thoughts.askers) == {(await table.stored()).setup.seats[1].player_id}
    thoughts.askers.clear()
    assert await rest_of(table.act(await replica(), "ReviewGame", None, seat=0)) == [made]
    assert not thoughts.askers


async def test_two_who_ask_at_once_share_the_work_although_the_first_leaves(
    table, expected, replica, thoughts
):
    stub = await replica()
    thoughts.go.clear()
    first = await begun(table.act(stub, "ReviewGame", 0))
    second = await begun(table.act(stub, "ReviewGame", 1, seat=0))
    first.cancel()
    thoughts.go.set()
    assert (await rest_of(second))[-1].review == expected
    assert len(thoughts.askers) == (await table.stored()).state.round + expected.decisions


@pytest.mark.slow
async def test_a_review_is_finished_and_kept_when_nobody_waits(table, expected, replica, thoughts, store):
    thoughts.go.clear()
    (await begun(table.act(await replica(), "ReviewGame", None, seat=0))).cancel()
    thoughts.go.set()
    game = await table.stored()
    assert await eventually(lambda: kept_review(store, game, 0)) == expected
    assert set(thoughts.askers) == {"127.0.0.1"}


async def test_hanging_up_is_no_way_to_queue_more_reviews(table, replica, thoughts, monkeypatch):
    monkeypatch.setattr(reviewing, "MOST_FOR_AN_ASKER", 1)
    stub = await replica()
    thoughts.go.clear()
    (await begun(table.act(stub, "ReviewGame", 0))).cancel()
    with refused("RATE_LIMITED", "reviews in the making"):
        await table.act(stub, "ReviewGame", 0, seat=1).read()
    with monkeypatch.context() as patch, refused("OVERLOADED", "too many reviews"):
        patch.setattr(reviewing, "MOST_AT_ONCE", 1)
        await table.act(stub, "ReviewGame", 1).read()
    await begun(table.act(stub, "ReviewGame", 1))


async def test_a_review_that_cannot_be_kept_is_still_given(table, expected, replica, thoughts, store):
    stub = await replica()
    thoughts.go.clear()
    stream = await begun(table.act(stub, "ReviewGame", 0))
    refusal = "CREATE TRIGGER no_room BEFORE INSERT ON reviews BEGIN SELECT RAISE(ABORT, 'full'); END"
    await sql(store, text(refusal))
    thoughts.go.set()
    assert (await rest_of(stream))[-1].review == expected
    assert await kept_review(store, await table.stored(), 0) is None


async def test_a_request_that_cannot_be_met_names_its_cause(table, deal, replica):
    stub = await replica()
    with refused("GAME_NOT_OVER"):
        await (await deal(moves=20)).act(stub, "ReviewGame", 0).read()
    with refused("NOT_SEATED", "name one from 0 to 1"):
        await table.act(stub, "ReviewGame", None).read()
    with refused("INVALID_REQUEST", "seat must be from 0 to 1"):
        await table.act(stub, "ReviewGame", 0, seat=2).read()
    with refused("GAME_NOT_FOUND"):
        await stub.ReviewGame(game_id="0" * 32, seat=0).read()


async def test_a_game_that_ended_before_any_move_has_an_empty_review(deal, replica):
    table = await deal(then=lambda game: game.resign(1).resign(0))
    review = (await rest_of(table.act(await replica(), "ReviewGame", 1)))[-1].review
    assert (review.seat, review.decisions, list(review.moments)) == (1, 0, [])


async def test_both_python_clients_give_the_review_and_its_progress(table, expected, stack, server):
    percents = []
    game = server.sign_in(table.tokens[0]).game(table.game_id)
    assert await game.review(on_progress=percents.append) == expected
    assert (percents[0], percents[-1]) == (0, 100)

    def ask():
        with blocking.Client(stack.target) as client:
            return client.game(table.game_id).review(0)

    assert await asyncio.to_thread(ask) == expected
