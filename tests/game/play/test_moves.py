"""Making moves: the promises Durable, Once and Rebuildable, on one replica and on two."""

import asyncio

import grpc
import pytest
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

from femhundre.v1 import game_pb2 as api
from femhundre.v1.errors_pb2 import ErrorReason as Reason
from femhundre.v1.move_pb2 import Move
from femhundre_log.wire.public import view_of
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.store.redis.keys import stream_key
from tests.support.callers import refused
from tests.support.games import add_player
from tests.support.tables import kinds, until_caught_up


async def test_a_move_is_in_the_log_when_it_is_answered(deal, stub):
    table = await deal()
    for _ in range(10):
        (answer,) = await table.play(stub, 1)
        stored = await table.stored()
        assert (answer.update.cursor.version, answer.update.cursor.marker) == (stored.version, stored.marker)


async def test_a_whole_game_is_rebuilt_from_its_stream_alone(deal, stub):
    table = await deal(3, rules={"target": 100})
    last = (await table.play(stub))[-1].view
    assert last.ended.winners
    assert view_of(await table.stored(), last.seat) == last


async def test_a_refusal_names_its_reason_and_changes_nothing(deal, stub):
    table = await deal()
    before = await table.stored()
    with refused(Reason.NOT_YOUR_TURN) as caught:
        await table.move(stub, 1 - before.state.turn, "draw")
    assert caught.value.code() == grpc.StatusCode.FAILED_PRECONDITION
    info = ErrorInfo()
    Status.FromString(caught.value.trailing_metadata()["grpc-status-details-bin"]).details[0].Unpack(info)
    assert (info.reason, info.domain) == ("NOT_YOUR_TURN", "femhundre")
    assert (await table.stored()).version == before.version


async def test_only_the_seats_own_token_can_move(deal, stub, store):
    table = await deal()
    table.tokens += [(await add_player(store))[1], "x" * 40]
    for caller, reason in ((None, Reason.TOKEN_MISSING), (2, Reason.NOT_SEATED), (3, Reason.TOKEN_INVALID)):
        with refused(reason):
            await table.move(stub, caller, "draw")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"moves": []}, "1 to 64 moves"),
        ({"moves": [Move(text="draw")] * 65}, "1 to 64 moves"),
        ({"moves": [Move()]}, "empty"),
        ({"moves": [Move(discard={"card": "11X"})]}, "11X"),
        ({"moves": [Move(text="dance " * 5000)]}, "cannot be read"),
        ({"request_id": "r" * 129}, "request_id"),
        ({"game_id": "{p1}*"}, "game_id"),
    ],
)
async def test_a_malformed_request_is_refused_with_its_cause(deal, stub, fields, cause):
    table = await deal()
    request = api.MakeMovesRequest(**{"game_id": table.game_id, "moves": [Move(text="draw")]} | fields)
    with refused(Reason.INVALID_REQUEST) as caught:
        await table.player(stub, await table.turn()).MakeMoves(request)
    assert cause in caught.value.details()


async def test_several_moves_are_accepted_together_or_not_at_all(deal, stub):
    table = await deal()
    view = await table.view(stub, await table.turn())
    with refused(Reason.PICKUP_NOT_ALONE):
        await table.move(stub, view.seat, "draw", f"discard {view.hand[0]}")
    while not (melds := [move.meld for move in view.legal_moves if move.HasField("meld")]):
        view = (await table.play(stub, 1))[0].view
    meld = f"meld {' '.join(melds[0].cards)}"
    discard = f"discard {next(card for card in view.hand if card not in melds[0].cards)}"
    with refused(Reason.CARD_NOT_IN_HAND):
        await table.move(stub, view.seat, meld, meld)
    with refused(Reason.MOVE_AFTER_TURN_END):
        await table.move(stub, view.seat, discard, meld)
    answer = await table.move(stub, view.seat, meld, discard, expected_version=view.cursor.version)
    assert kinds(answer.update) == ["melded", "discarded", "turn_began"]


async def test_an_expected_version_is_checked_against_the_log_and_not_the_cache(deal, replica):
    table, one, other = await deal(), await replica(), await replica()
    stale = (await table.view(one)).cursor.version
    view = (await table.play(other, 2))[-1].view
    with refused(Reason.VERSION_CONFLICT):
        await table.move(one, view.turn, "draw", expected_version=stale)
    view = (await table.play(other, 2))[-1].view
    assert await table.play(one, 1, expected_version=view.cursor.version)


async def test_an_expected_marker_tells_two_histories_at_one_version_apart(deal, stub):
    table = await deal()
    cursor = (await table.view(stub)).cursor
    with refused(Reason.VERSION_CONFLICT):
        await table.play(stub, 1, expected_version=cursor.version, expected_marker=cursor.marker ^ 2**31)
    assert await table.play(stub, 1, expected_version=cursor.version, expected_marker=cursor.marker)


async def test_of_two_moves_at_once_on_two_replicas_one_is_accepted(deal, replica):
    stubs = [await replica(), await replica()]
    for _ in range(10):
        table = await deal()
        seat = await table.turn()
        await asyncio.gather(*(table.view(stub) for stub in stubs))
        outcomes = await asyncio.gather(*(table.move(s, seat, "draw") for s in stubs), return_exceptions=True)
        (loser,) = [outcome for outcome in outcomes if isinstance(outcome, Exception)]
        assert loser.trailing_metadata()["femhundre-reason"] == "ALREADY_DRAWN"
        assert len((await table.stored()).state.hands[seat]) == 8


async def test_a_repeated_request_gets_the_first_answer_from_any_replica(deal, replica):
    table, one, stale = await deal(), await replica(), await replica()
    seat = await table.turn()
    await table.view(stale)
    asked = {"request_id": "first", "include_view": True, "expected_version": 3}
    first = await table.move(one, seat, "draw", **asked)
    assert await table.move(stale, seat, "draw", **asked) == first
    for n in range(60):
        await table.play(one, 1, request_id=f"later {n}")
    version = (await table.stored()).version
    for stub in (one, stale, await replica()):
        assert await table.move(stub, seat, "draw", **asked) == first
    assert (await table.stored()).version == version


async def test_a_request_id_belongs_to_its_caller_and_its_body(deal, stub):
    table = await deal()
    seat = await table.turn()
    card = (await table.move(stub, seat, "draw", request_id="same")).update.events[0].drew.card
    with refused(Reason.REQUEST_ID_REUSED):
        await table.move(stub, seat, f"discard {card}", request_id="same")
    await table.move(stub, seat, f"discard {card}")
    assert (await table.move(stub, 1 - seat, "draw", request_id="same")).update.events[
        0
    ].drew.seat == 1 - seat


async def test_a_game_goes_on_from_the_same_version_after_a_restart(deal, settings, connect):
    table = await deal()
    async with hosting(settings(), ["game"]) as before:
        view = (await table.play(await connect(before), 9))[-1].view
    async with hosting(settings(), ["game"]) as after:
        stub = await connect(after)
        assert await table.view(stub, view.seat) == view
        assert await table.play(stub, 1)


async def test_a_game_that_left_the_cache_plays_on(deal, replica):
    stub, tables = await replica(cached_games=1), [await deal(), await deal()]
    for table in tables * 4:
        (answer,) = await table.play(stub, 1)
        assert answer.view.cursor.version == (await table.stored()).version


async def test_a_damaged_game_is_reported_and_spoils_no_other(deal, stub, store):
    damaged, sound = await deal(), await deal()
    await store.call("XADD", stream_key(damaged.game_id, store.partitions), "9-1", "c", b"\xff\xff")
    with refused(Reason.GAME_UNREADABLE):
        await damaged.view(stub)
    assert await sound.play(stub, 1)
    with refused(Reason.GAME_NOT_FOUND):
        await stub.GetView(game_id="0" * 32)


async def test_a_stream_answers_each_request_in_order_with_its_update(deal, stub):
    table = await deal()
    seat = await table.turn()
    stream = table.player(stub, seat).Play()
    await stream.write(api.PlayRequest(watch={"game_id": table.game_id, "include_view": True}))
    await until_caught_up(stream)
    answers = []
    for request_id in ("a", "b", "a"):
        await stream.write(api.PlayRequest(moves=table.moves("draw", request_id=request_id)))
        answers.append(await stream.read())
    accepted, second_draw, repeat = answers
    assert accepted.answer.version == accepted.update.cursor.version == accepted.view.cursor.version
    assert second_draw.answer.refusal.reason == Reason.ALREADY_DRAWN
    assert repeat.answer == accepted.answer
    assert (await table.move(stub, seat, "draw", request_id="a")).update == accepted.update


async def test_a_stream_takes_one_watch_and_then_only_moves(deal, stub):
    table = await deal()
    watch = api.PlayRequest(watch={"game_id": table.game_id})
    for requests in ([], [api.PlayRequest(moves=table.moves("draw"))], [watch, watch]):
        with refused(Reason.INVALID_REQUEST):
            _ = [message async for message in table.player(stub, 0).Play(iter(requests))]


async def test_a_stream_on_an_ended_game_still_answers_and_then_ends(deal, stub):
    table = await deal(moves=None, rules={"target": 50})
    requests = [api.PlayRequest(watch={"game_id": table.game_id}), api.PlayRequest(moves=table.moves("draw"))]
    messages = [message async for message in table.player(stub, 0).Play(iter(requests))]
    assert [m.answer.refusal.reason for m in messages if m.HasField("answer")] == [Reason.GAME_OVER]
