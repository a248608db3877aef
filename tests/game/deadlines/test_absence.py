"""The promise Live: clocks, bots, absence and resignation, with two replicas racing for each deadline."""

import asyncio
import time

import pytest

import femhundre_engine as engine
from femhundre.v1 import event_pb2 as events
from femhundre.v1.errors_pb2 import ErrorReason as Reason
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, BOT_LEVEL_SHARP, BOT_LEVEL_STEADY
from femhundre.v1.view_pb2 import CONTROL_PLAYER, CONTROL_RESIGNED, CONTROL_STAND_IN
from femhundre_engine.turn import decide_all
from femhundre_log.table.game import fold
from femhundre_log.table.schedule import millis
from femhundre_log.wire.codec import decode_move
from femhundre_log.wire.public import events_seen
from femhundre_services.game.deadlines.clock import now
from femhundre_services.game.deadlines.uptime import Uptime
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.store.shared.indexes import count_live_games
from femhundre_services.store.shared.results import ResultLog
from tests.support.callers import refused
from tests.support.tables import kinds, until_event
from tests.support.waiting import eventually


@pytest.fixture
async def stub(replica):
    await replica()
    return await replica()


async def play_own_turns(table, stub, seat, until):
    async for message in table.watch(stub, seat, include_view=True):
        if until(message.view):
            return message.view
        if message.view.legal_moves:
            await table.play(stub, 1)
    raise AssertionError("the game ended first")


@pytest.mark.slow
async def test_sleepers_are_moved_for_then_replaced_and_the_game_pauses_until_one_returns(deal, stub):
    table = await deal(turn_seconds=1)
    first = await table.turn()
    updates = await until_event(table.watch(stub), "game_paused")
    clocked = [update for update in updates if update.maker == events.MAKER_CLOCK]
    turn = ["drew", "discarded", "turn_began"]
    assert list(map(kinds, clocked)) == [
        turn,
        turn,
        [*turn, "seat_handed_to_bot"],
        [*turn, "seat_handed_to_bot", "game_paused"],
    ]
    drawn = fold(await table.logs.read(table.game_id), until=clocked[0].cursor.version - 2)
    assert clocked[0].events[1].discarded.card == engine.steady_discard(engine.view(drawn.state, first)).card
    assert millis(clocked[1].time) >= millis(clocked[0].events[2].turn_began.deadline)

    paused = await table.view(stub)
    assert paused.paused
    assert not paused.HasField("deadline")
    assert [seat.control for seat in paused.seats] == [CONTROL_STAND_IN] * 2
    back = (await table.act(stub, "ReturnToSeat", first)).update
    assert kinds(back) == ["player_returned", "game_resumed", "deadline_moved"]
    assert millis(back.events[2].deadline_moved.deadline) == millis(back.time) + 1000


def test_an_outage_of_one_cluster_node_extends_only_its_own_games_clocks():
    uptime = Uptime()
    started = uptime.since(1, [])
    time.sleep(0.002)
    uptime.note_outage(0)
    assert uptime.since(0, []) > uptime.since(1, []) == started


async def test_a_turn_shows_its_deadline_with_extra_time_after_a_round(deal, stub):
    table = await deal(turn_seconds=60)
    for answer in await table.play(stub, 80):
        if "turn_began" in kinds(answer.update):
            seconds = 68 if "round_ended" in kinds(answer.update) else 60
            assert millis(answer.view.deadline) == millis(answer.update.time) + 1000 * seconds
    assert answer.view.round > 1


async def test_a_deadline_survives_a_restart_and_the_outage_is_not_held_against_the_player(deal, replica):
    table = await deal(turn_seconds=1)
    deadline = millis((await table.stored()).deadline)
    await eventually(lambda: now() > deadline)
    restarted = now()
    _, extended, timed_out = await until_event(table.watch(await replica()), "discarded")
    assert (extended.maker, kinds(extended)) == (events.MAKER_SERVER, ["deadline_moved"])
    assert millis(timed_out.time) >= restarted + 1000


@pytest.mark.parametrize("level", [BOT_LEVEL_EASY, BOT_LEVEL_STEADY, BOT_LEVEL_SHARP])
async def test_each_bot_plays_its_own_game_from_what_its_seat_saw(deal, stub, level):
    table = await deal(1, bots=[level], rules={"target": 50})
    await play_own_turns(table, stub, 0, lambda view: view.HasField("ended"))
    bot = engine.BOTS[{BOT_LEVEL_EASY: "easy", BOT_LEVEL_STEADY: "steady", BOT_LEVEL_SHARP: "sharp"}[level]]
    commits = await table.logs.read(table.game_id)
    by_bot = [index for index, commit in enumerate(commits) if commit.maker == events.MAKER_BOT]
    assert by_bot
    for index in by_bot:
        game = fold(commits[:index])
        move = bot(engine.view(game.state, 1), events_seen(commits[:index], game, 1))
        assert decide_all(game.state, 1, [move])[1] == fold(commits[: index + 1]).state


async def test_bots_pause_and_another_replica_takes_over_their_turn(deal, settings, connect, replica):
    table = await deal(1, bots=[BOT_LEVEL_STEADY], seed=1)
    async with hosting(settings(bot_pause=0.5), ["game"]) as leaving:
        await play_own_turns(table, await connect(leaving), 0, lambda view: view.turn == 1 and view.turns)
    stub = await replica(bot_pause=0.5)
    await play_own_turns(table, stub, 0, lambda view: view.legal_moves)
    *_, before, last = await table.logs.read(table.game_id)
    assert last.maker == events.MAKER_BOT
    assert millis(last.time) >= millis(before.time) + 500


async def test_in_version_1_a_player_hands_their_seat_to_a_bot_and_a_move_takes_it_back(deal, replica):
    table, stub = await deal(3, rules_version=1), await replica(bot_pause=60)
    await table.play(stub, 1)
    while await table.turn() != 2:
        await table.play(stub, 1)
    assert not (await table.view(stub)).HasField("deadline")
    assert kinds((await table.act(stub, "HandSeatToBot", 0, seat=0)).update) == ["seat_handed_to_bot"]
    assert (await table.view(stub)).host_seat == 1
    handed = await table.act(stub, "HandSeatToBot", 2, seat=2, request_id="once")
    assert kinds((await table.play(stub, 1))[0].update)[0] == "player_returned"
    assert await table.act(stub, "HandSeatToBot", 2, seat=2, request_id="once") == handed
    assert (await table.view(stub)).seats[2].control == CONTROL_PLAYER
    with refused(Reason.GAME_HAS_CLOCK):
        await (await deal(turn_seconds=60)).act(stub, "HandSeatToBot", 0, seat=1)


async def test_a_bot_plays_on_for_a_player_who_resigns_and_the_result_is_reported_once(deal, stub, store):
    table = await deal(rules={"target": 50})
    await table.act(stub, "Resign", 1)
    assert not (await table.act(stub, "Resign", 1)).HasField("update")
    with refused(Reason.SEAT_RESIGNED):
        await table.act(stub, "ReturnToSeat", 1)
    view = await play_own_turns(table, stub, 0, lambda view: view.HasField("ended"))
    assert (view.seats[1].control, view.ended.places, view.ended.winners) == (CONTROL_RESIGNED, [1, 2], [0])

    async def settled():
        return await count_live_games(store) == 0

    await eventually(settled)
    ((_, result),) = await ResultLog(store).page(0, 10)
    assert result.seats[0].won
    assert [(seat.total, seat.resigned) for seat in result.seats] == list(
        zip(view.ended.totals, (False, True), strict=True)
    )


async def test_a_game_is_abandoned_when_all_have_resigned(deal, stub):
    table = await deal(2, bots=[BOT_LEVEL_STEADY])
    await asyncio.gather(*(table.act(stub, "Resign", seat) for seat in (0, 1)))
    ended = (await table.view(stub)).ended
    assert (ended.reason, ended.winners) == (events.GAME_END_ALL_RESIGNED, [])


async def test_a_game_that_stands_still_is_abandoned(deal, replica):
    table, stub = await deal(), await replica(abandon_unclocked_after=0.5, abandon_after=1000)
    (answer,) = await table.play(stub, 1)
    last = (await until_event(table.watch(stub), "game_ended"))[-1]
    assert last.events[0].game_ended.reason == events.GAME_END_IDLE
    assert millis(last.time) >= millis(answer.update.time) + 500


async def test_a_hint_is_sharps_move_and_only_for_ones_own_turn_in_an_unrated_game(deal, stub):
    table = await deal(moves=9)
    commits = await table.logs.read(table.game_id)
    game = fold(commits)
    seat = game.state.turn
    hint = await table.act(stub, "GetHint", seat)
    sharps = engine.BOTS["sharp"](engine.view(game.state, seat), events_seen(commits, game, seat))
    assert (decode_move(hint.move), hint.version) == (sharps, (await table.stored()).version)
    with refused(Reason.NOT_YOUR_TURN):
        await table.act(stub, "GetHint", 1 - seat)
    with refused(Reason.GAME_IS_RATED):
        await (await deal(rated=True)).act(stub, "GetHint", 0)
