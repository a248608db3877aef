"""The limits that every service shares. The lobby's own are in tests/lobby/test_limits.py."""

import asyncio
from dataclasses import replace

import grpc
import pytest
from google.rpc import error_details_pb2, status_pb2

from femhundre.v1 import game_pb2 as api
from femhundre.v1.errors_pb2 import ErrorReason as Reason
from femhundre_client import Client, FemhundreError, Patience
from tests.support.callers import refused
from tests.support.tables import until_caught_up
from tests.support.waiting import eventually


def retry_delay(error):
    (detail,) = status_pb2.Status.FromString(error.trailing_metadata()["grpc-status-details-bin"]).details[1:]
    retry = error_details_pb2.RetryInfo()
    assert detail.Unpack(retry)
    return retry.retry_delay.ToMilliseconds() / 1000


async def test_a_message_over_the_size_limit_is_refused(deal, replica):
    table, stub = await deal(), await replica(max_message_bytes=1000)
    seat = await table.turn()
    with pytest.raises(grpc.aio.AioRpcError) as caught:
        await table.move(stub, seat, "draw" + " " * 1000)
    assert caught.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    await table.move(stub, seat, "draw")


async def test_a_request_holds_a_limited_number_of_moves(deal, replica):
    table, stub = await deal(), await replica(max_moves_per_request=2)
    seat = await table.turn()
    with refused(Reason.INVALID_REQUEST) as caught:
        await table.move(stub, seat, *["discard 2S"] * 3)
    assert "1 to 2 moves" in caught.value.details()
    with refused(Reason.MUST_DRAW_FIRST):
        await table.move(stub, seat, *["discard 2S"] * 2)


async def test_a_page_has_a_limited_size(deal, replica):
    table, stub = await deal(moves=10), await replica(max_page_size=3)
    with refused(Reason.INVALID_REQUEST):
        await table.act(stub, "ListEvents", None, page_size=4)
    assert [len((await table.act(stub, "ListEvents", None, page_size=n)).updates) for n in (0, 3)] == [3, 3]


@pytest.mark.parametrize(
    ("limit", "caller", "other", "reason"),
    [
        ("streams_per_player", 0, 1, Reason.TOO_MANY_STREAMS),
        ("streams_per_address", None, None, Reason.TOO_MANY_STREAMS),
        ("streams_per_address", 0, None, Reason.TOO_MANY_STREAMS),
        ("max_streams", 0, None, Reason.OVERLOADED),
    ],
)
async def test_streams_are_limited_and_closing_one_makes_room(
    deal, host, connect, limit, caller, other, reason
):
    table, hosted = await deal(), await host("game", **{limit: 2})
    stub = await connect(hosted)
    streams = [table.watch(stub, caller) for _ in range(2)]
    await asyncio.gather(*map(until_caught_up, streams))
    with refused(reason):
        await table.watch(stub, caller).read()
    streams[0].cancel()
    await eventually(lambda: hosted.process.admission.open_streams == 1)
    await until_caught_up(third := table.watch(stub, caller))
    if other is not None:
        await until_caught_up(table.watch(stub, other))
    third.cancel()


@pytest.mark.parametrize(("limit", "caller"), [("calls_per_player", 0), ("calls_per_address", None)])
async def test_a_caller_past_the_rate_is_told_how_long_to_wait_and_others_go_on(deal, replica, limit, caller):
    table, stub = await deal(), await replica(**{limit: 1})
    for _ in range(10):
        await table.view(stub, caller)
    with refused(Reason.RATE_LIMITED) as caught:
        for _ in range(60):
            await table.view(stub, caller)
    await table.view(stub, 1)
    delay = retry_delay(caught.value)
    assert 0 < delay <= 2.01
    await asyncio.sleep(delay)
    await table.view(stub, caller)


async def test_moves_on_a_stream_count_towards_the_rate(deal, replica):
    table, stub = await deal(), await replica(calls_per_player=0.1)
    stream = table.player(stub, 0).Play()
    await stream.write(api.PlayRequest(watch=api.WatchGameRequest(game_id=table.game_id)))
    await until_caught_up(stream)
    refusals = []
    for _ in range(3):
        await stream.write(api.PlayRequest(moves=table.moves("discard 2S")))
        refusals.append((await stream.read()).answer.refusal)
    assert refusals[-1].reason == Reason.RATE_LIMITED
    assert refusals[-1].retry_after_ms > 0


async def test_guessing_tokens_counts_against_the_address(deal, replica):
    table, stub = await deal(), await replica(calls_per_address=0.1)
    table.tokens.append("wrong")
    errors = await asyncio.gather(*(table.view(stub, 2) for _ in range(4)), return_exceptions=True)
    reasons = {error.trailing_metadata()["femhundre-reason"] for error in errors}
    assert reasons == {"TOKEN_INVALID", "RATE_LIMITED"}
    await table.view(stub, 0)


@pytest.mark.parametrize(("proxies", "believed"), [("", False), ("10.0.0.0/8", False), ("127.0.0.1", True)])
async def test_a_forwarded_address_counts_only_from_our_own_proxy(deal, replica, proxies, believed):
    table, stub = await deal(), await replica(streams_per_address=1, trusted_proxies=proxies)

    def watch_from(addresses):
        return table.watch(replace(stub, address=addresses))

    await until_caught_up(first := watch_from("2001:db8::1"))
    # A proxy adds the last address, and one household has a whole /64.
    with refused(Reason.TOO_MANY_STREAMS):
        await watch_from("192.0.2.7, 2001:db8::2").read()
    if believed:
        await until_caught_up(watch_from("192.0.2.7"))
    else:
        with refused(Reason.TOO_MANY_STREAMS):
            await watch_from("192.0.2.7").read()
    first.cancel()


async def test_calls_beyond_max_calls_are_refused_at_once(deal, host, connect, store):
    table, hosted = await deal(), await host("game", max_calls=2, redis_timeout=30)
    stub, seat = await connect(hosted), await table.turn()
    await store.call("CLIENT", "PAUSE", 30_000, "WRITE")
    try:
        held = [asyncio.create_task(table.move(stub, seat, "draw", request_id="held")) for _ in range(2)]
        await eventually(lambda: hosted.process.admission.open_calls == 2)
        with refused(Reason.OVERLOADED) as caught:
            await table.view(stub)
        assert retry_delay(caught.value) > 0
    finally:
        await store.call("CLIENT", "UNPAUSE")
    await asyncio.gather(*held)
    await table.view(stub)


@pytest.mark.slow
async def test_a_club_of_fifty_behind_one_router_meets_no_limit(stack):
    async with Client(stack.target, patience=Patience(overall=0, attempt=60)) as router:
        members = [await router.sign_up(f"Member {n}") for n in range(50)]
        streams = []
        for host, guest in zip(members[::2], members[1::2], strict=True):
            table = await host.tables.create(seats=2, private=True)
            for typo in ("AAAA-AAAA", "BBBB-BBBB"):
                with pytest.raises(FemhundreError, match="TABLE_NOT_FOUND"):
                    await guest.tables.join(code=typo)
            await guest.tables.join(code=table.code)
            game_id = (await host.tables.start(table.table_id)).id
            for viewer in (host, guest, router, router):
                streams += [viewer.game(game_id).watch(), viewer.game(game_id).watch_scoreboard()]
        for stream in streams:
            await anext(stream)
        assert stack.process.admission.open_streams == 200
        for stream in streams:
            await stream.aclose()
