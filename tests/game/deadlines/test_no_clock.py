"""The server keeps the five minutes and the 24 hours of a game with no clock, and leaves out its outages."""

import asyncio

import pytest

from femhundre.v1.event_pb2 import MAKER_SERVER
from femhundre_log.table import schedule
from femhundre_log.table.schedule import millis
from femhundre_services.game.deadlines.clock import now
from femhundre_services.game.deadlines.uptime import Uptime
from tests.log.logs import read, text_of
from tests.support.callers import refused
from tests.support.tables import kinds, until_caught_up, until_event

HOUR, DAY = 3600_000, 24 * 3600_000


@pytest.fixture
def serving_since(monkeypatch):
    """`serving_since(time)` makes that the end of the replicas' last outage."""
    return lambda time: monkeypatch.setattr(Uptime, "since", lambda *_: time)


def begun_ago(seconds):
    return lambda game: game.begun_ago(seconds)


def left_ago(seconds):
    """The seat that is not to move got a stand-in that long ago."""

    def leave(game):
        game.begun_ago(seconds)
        return game.hand_to_bot(1 - game.game.state.turn, at=millis(game.game.time))

    return leave


async def next_presence(stream):
    async with asyncio.timeout(30):
        while not (message := await stream.read()).HasField("presence"):
            pass
    return message.presence


@pytest.mark.parametrize("rules_version", [1, 2, 3])
async def test_not_even_the_host_takes_the_seat_of_a_player_who_is_there(deal, stub, rules_version):
    table = await deal(3, rules_version=rules_version)
    for seat in (1, 2):
        with refused("PLAYER_IS_PRESENT"):
            await table.act(stub, "HandSeatToBot", 0, seat=seat)
    assert not (await table.act(stub, "GetView", 0)).HasField("presence")


@pytest.mark.parametrize("rules_version", [1, 2, 3])
async def test_anyone_takes_an_idle_hosts_seat_after_five_minutes(
    deal, replica, serving_since, rules_version
):
    serving_since(0)
    table = await deal(3, seed=1, rules_version=rules_version, then=begun_ago(301), host_seat=1)
    stub = await replica(bot_pause=60)
    assert await table.turn() == 1
    assert (await table.act(stub, "GetView", 2)).presence.replaceable_seats == [1]
    with refused("PLAYER_IS_PRESENT"):
        await table.act(stub, "HandSeatToBot", 2, seat=0)
    assert kinds((await table.act(stub, "HandSeatToBot", 2, seat=1)).update) == ["seat_handed_to_bot"]
    read(text_of(await table.logs.read(table.game_id)), verify=True)


async def test_a_watch_is_told_when_a_turn_becomes_overdue_and_when_it_has_passed(deal, stub, monkeypatch):
    monkeypatch.setattr(schedule, "OVERDUE_AFTER", 1000)
    table = await deal()
    turn = await table.turn()
    stream = table.watch(stub, 1 - turn, include_view=True, prefer_changes=True)
    assert (await next_presence(stream)).replaceable_seats == [turn]
    while await table.turn() == turn:
        await table.play(stub, 1)
    if replaceable := (await next_presence(stream)).replaceable_seats:  # only on a very busy machine
        assert replaceable == [1 - turn]
    else:
        assert (await next_presence(stream)).replaceable_seats == [1 - turn]
    stream.cancel()


async def test_a_game_with_a_clock_has_no_replaceable_seat(deal, stub, monkeypatch):
    monkeypatch.setattr(schedule, "OVERDUE_AFTER", 0)
    assert not (await (await deal(turn_seconds=600)).act(stub, "GetView", 0)).HasField("presence")


async def test_the_time_before_a_restart_does_not_make_a_turn_overdue(deal, replica):
    table, stub = await deal(then=begun_ago(3600)), await replica()
    turn = await table.turn()
    with refused("PLAYER_IS_PRESENT"):
        await table.act(stub, "HandSeatToBot", 1 - turn, seat=turn)


async def test_a_turn_becomes_overdue_although_the_clock_was_set_back_since_it_began(
    deal, replica, serving_since
):
    table, stub = await deal(then=begun_ago(-3600)), await replica(bot_pause=60)
    turn = await table.turn()
    with refused("PLAYER_IS_PRESENT"):
        await table.act(stub, "HandSeatToBot", 1 - turn, seat=turn)
    serving_since(now() - schedule.OVERDUE_AFTER)
    await table.act(stub, "HandSeatToBot", 1 - turn, seat=turn)
    read(text_of(await table.logs.read(table.game_id)), verify=True)


async def test_the_claim_comes_by_itself_when_the_day_has_passed(deal, replica, serving_since):
    serving_since(0)
    stub, table = await replica(), await deal(then=left_ago(24 * 3600 - 1))
    stayer = await table.turn()
    stream = table.watch(stub, stayer, include_view=True, prefer_changes=True)
    _, message = await until_caught_up(stream)
    async with asyncio.timeout(30):
        while not message.view.may_claim_win:
            message = await stream.read()
    *_, handed, left = await table.logs.read(table.game_id)
    assert (left.maker, kinds(left)) == (MAKER_SERVER, ["player_left"])
    assert millis(left.time) >= millis(handed.time) + DAY
    assert (await table.act(stub, "ClaimWin", stayer)).update.events[0].game_ended.winners == [stayer]


async def test_a_day_in_which_the_server_was_down_begins_again(deal, replica):
    table, restarted = await deal(then=left_ago(25 * 3600)), now()
    stub, stayer = await replica(), await table.turn()
    await until_event(table.watch(stub), "grace_extended")
    assert millis((await table.view(stub, stayer)).claim_time) >= restarted + DAY
    with refused("WIN_NOT_CLAIMABLE", "24 hours"):
        await table.act(stub, "ClaimWin", stayer)


async def test_a_restart_every_day_does_not_put_the_claim_off_for_ever(deal, replica, serving_since):
    def extended_by_an_hour(game):
        seat, _, end, _ = left_ago(27 * 3600)(game).game.attendance.graces[0]
        return game.extend_grace(seat, end + HOUR, at=end)

    serving_since(now() - HOUR)
    table, stub = await deal(then=extended_by_an_hour), await replica()
    await until_event(table.watch(stub), "player_left")
    assert (await table.view(stub, await table.turn())).may_claim_win


async def test_a_game_that_stands_still_for_less_than_a_grace_is_still_abandoned(deal, replica):
    table, stub = await deal(then=left_ago(0)), await replica(abandon_unclocked_after=0.5)
    await table.play(stub, 1)
    assert not (await until_event(table.watch(stub), "game_ended"))[-1].events[0].game_ended.winners
