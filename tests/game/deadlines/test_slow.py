"""A slow game waits for its players, and gives back the time that outages took from a turn."""

import pytest

from femhundre.v1.event_pb2 import MAKER_CLOCK
from femhundre_log import LineError
from femhundre_log.table.commands import TimeOut
from femhundre_log.table.schedule import millis
from femhundre_services.game.deadlines import clock, served
from femhundre_services.game.deadlines.clock import now
from femhundre_services.game.deadlines.uptime import Uptime
from femhundre_services.operations.in_process import operator_client
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.shared.games import GameLogs
from tests.log.logs import read, text_of
from tests.support.callers import refused
from tests.support.games import GameBuilder
from tests.support.operating import process_on
from tests.support.tables import kinds, until_caught_up
from tests.support.waiting import eventually

HOUR, DAY = 3600, 24 * 3600


async def second_commit(store, game_id):
    """What the server does first. The log must verify."""

    async def later_commits():
        return (await GameLogs(store).read(game_id))[1:]

    commit, *_ = await eventually(later_commits)
    read(text_of(await GameLogs(store).read(game_id)), verify=True)
    return commit


def hours_given(commit):
    if commit.maker == MAKER_CLOCK:
        return None
    return round((millis(commit.events[0].deadline_moved.deadline) - millis(commit.time)) / 1000 / HOUR)


async def test_nobody_is_away_or_replaced_and_the_game_is_not_abandoned(deal, replica):
    stub = await replica(away_after=0.1, abandon_after=0.01)
    slow, quick = await deal(turn_seconds=DAY), await deal(turn_seconds=DAY - 1)

    async def away_seats(table):
        return (await table.act(stub, "GetView", None)).presence.away_seats

    await eventually(lambda: away_seats(quick))
    assert not await away_seats(slow)
    assert not (await until_caught_up(slow.watch(stub, 0)))[1].presence.away_seats
    with refused("GAME_HAS_CLOCK"):
        await slow.act(stub, "HandSeatToBot", 0, seat=1)
    assert len(await slow.logs.read(slow.game_id)) == 1


def test_a_game_that_everyone_has_left_waits_for_a_turns_time():
    game = GameBuilder(turn_seconds=7 * DAY).seat_stand_in(0).seat_stand_in(1).game
    assert game.attendance.paused
    assert clock.due(game, Settings()) == millis(game.time) + 7000 * DAY


@pytest.mark.parametrize(
    ("hours_served", "hours"),
    [
        pytest.param([(-80, -48), (-47.99, -24), (-23.99, 0)], None, id="two restarts"),
        pytest.param([(-72, -50), (-60, -40), (-30, 0)], 10, id="ten hours down, with two replicas"),
        pytest.param([(-72, -1), (0, 0)], 24, id="down at the deadline"),
        pytest.param([(-2, 0)], 70, id="restored two hours ago"),
    ],
)
async def test_a_turn_runs_out_once_the_server_has_been_up_for_all_of_it(
    deal, store, replica, monkeypatch, hours_served, hours
):
    *earlier, (since, _) = [[now() + int(1000 * HOUR * each) for each in period] for period in hours_served]
    for period in earlier:
        await served.note_period(store, *period)
    monkeypatch.setattr(Uptime, "since", lambda *_: since)
    table = await deal(turn_seconds=3 * DAY, then=lambda game: game.begun_ago(3 * DAY))
    await replica()
    assert hours_given(await second_commit(store, table.game_id)) == hours


async def test_a_restart_at_the_same_hour_each_night_extends_a_turn_only_once(store):
    built = GameBuilder(turn_seconds=DAY).begun_ago(2 * DAY).extend_turn(at=now() - 1000 * DAY)
    await served.note_period(store, now() - 2000 * DAY, now() - 60_000)
    assert await served.command_at_slow_deadline(store, built.game, now()) == TimeOut()


async def test_a_replica_notes_its_service_and_only_the_latest_periods_are_kept(store, replica, monkeypatch):
    monkeypatch.setattr(served, "_NOTE_SECONDS", 0.02)
    monkeypatch.setattr(served, "_PERIODS_KEPT", 1)
    await served.note_period(store, 1, 2)
    began = now()
    await replica()

    async def has_only_this_period():
        return [int(start) >= began for start in await store.call("ZRANGE", served.SERVED_KEY, 0, -1)] == [
            True
        ]

    await eventually(has_only_this_period)


async def test_a_turn_that_ran_out_in_a_file_begins_anew_at_once(femhundre, store, replica, monkeypatch):
    monkeypatch.setattr(Uptime, "since", lambda *_: 0)
    built = GameBuilder(turn_seconds=3 * DAY).begun_ago(10 * DAY)
    await femhundre("import", "-", input=text_of(built.commits))
    await replica()
    assert hours_given(await second_commit(store, built.id)) == 72


def test_only_a_slow_turn_is_extended_by_less_than_a_turn_and_none_is_cut_short():
    quick = GameBuilder(turn_seconds=2 * HOUR).extend_turn(by=1000 * HOUR)
    assert hours_given(quick.commits[-1]) == 2
    quick.commits[-1].events[0].deadline_moved.deadline.seconds -= HOUR
    with pytest.raises(LineError, match="7200 seconds"):
        read(text_of(quick.commits), verify=True)
    with pytest.raises(ApiError, match="never cut short"):
        GameBuilder(turn_seconds=DAY).extend_turn(at=now(), by=1000 * HOUR)


@pytest.mark.parametrize("turn_seconds", [600, DAY])
async def test_a_banned_players_seat_gets_its_stand_in_at_once(deal, store, replica, turn_seconds):
    table = await deal(turn_seconds=turn_seconds)
    game = await table.stored()
    await replica(bot_pause=0)
    await operator_client(process_on(store)).admin.ban(game.setup.seats[game.state.turn].player_id)
    assert kinds(await second_commit(store, table.game_id)) == ["seat_handed_to_bot"]

    async def the_bot_has_played():
        return await table.turn() != game.state.turn

    await eventually(the_bot_has_played)
    assert (await table.stored()).deadline is not None
