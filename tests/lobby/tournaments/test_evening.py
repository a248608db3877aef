"""A tournament as its organiser and entrants see it, on real services."""

import asyncio
import re
import threading
from dataclasses import replace

import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.audit_pb2 import ACT_TAKE_OVER_TOURNAMENT
from femhundre.v1.event_pb2 import GAME_END_STOPPED
from femhundre.v1.setup_pb2 import ORIGIN_TOURNAMENT
from femhundre.v1.tournament_pb2 import ATTENDANCE_PRESENT
from femhundre_client import Client, play_bot
from femhundre_engine.bots import steady
from femhundre_services.lobby.tournaments import drawing, following
from femhundre_services.lobby.tournaments.calls import MOST_UNFINISHED
from femhundre_services.lobby.tournaments.logs import TournamentLogs
from femhundre_services.lobby.tournaments.runner import Runner
from femhundre_services.store.shared.pads import PadLogs
from tests.support import operating, pads
from tests.support.callers import refused, rest_of
from tests.support.games import add_player
from tests.support.inboxes import InboxWatch
from tests.support.tournaments import Cup, next_where, points_of, seating_of, state_of
from tests.support.waiting import eventually


async def inbox_of(player, after=""):
    await (inbox := InboxWatch(player.WatchInbox(after=after))).read()
    return inbox


async def test_an_evening_with_screens_and_real_cards_side_by_side(visitor, organiser, sign_up):
    players = await sign_up(6)
    inboxes = [await inbox_of(player) for player in players]
    cup = await Cup.create(
        organiser, players, heats=2, rules={"jokers": 1}, turn_seconds=45, time_limit_seconds=600
    )
    watch = visitor.WatchTournament(tournament_id=cup.id)
    await cup.AddEntrant(name="<b>Bestemor</b>")

    drawn = (await cup.DrawHeat()).next_heat
    assert sorted(map(len, seating_of(drawn))) == [3, 4]
    assert [table.real_cards for table in drawn.tables] == [7 in table for table in seating_of(drawn)]
    one, other = (next(number for number in table if number != 7) for table in seating_of(drawn))
    swapped = seating_of((await cup.SwapEntrants(entrant=one, other=other)).next_heat)
    assert (other in swapped[0], one in swapped[1]) == (True, True)
    screens, cards = sorted(await cup.start(), key=lambda table: table.real_cards)
    heat = (await cup.GetTournament()).heats[0]
    assert seating_of(heat) == swapped
    assert heat.limit_time.seconds - heat.start_time.seconds == 600

    for seat in screens.seats:
        inbox = inboxes[seat.entrant - 1]
        assert (await inbox.notice("GAME_BEGAN")).game_id == screens.game_id
        await inbox.until(lambda now: now.tournaments[0].game_id == screens.game_id)
    setup = inbox.inbox.games[0].setup
    assert (setup.origin, setup.tournament_id, setup.no_hints, setup.rated) == (
        ORIGIN_TOURNAMENT,
        cup.id,
        True,
        False,
    )
    assert (setup.rules.rounds, setup.rules.jokers, setup.turn_seconds) == (1, 1, 45)
    assert setup.last_round_time == heat.limit_time
    assert [who.name for who in setup.seats] == [seat.name for seat in screens.seats]

    writer = next(seat.entrant for seat in cards.seats if seat.entrant != 7)
    told = (await inboxes[writer - 1].notice("REAL_CARDS")).tournament
    assert (told.heat, told.table, told.pad_id) == (1, cards.number, cards.pad_id)
    pad = (await players[writer - 1].GetPad(pad_id=cards.pad_id)).pad
    assert pads.names_on(pad) == [seat.name for seat in cards.seats]
    assert pad.setup.last_round_time == heat.limit_time
    await pads.enter(players[writer - 1], pad, 1, *(90 * (seat.entrant == 7) for seat in cards.seats))
    shown = await next_where(watch, lambda now: now.entrants[0].points == 100)
    assert (shown.entrants[0].name, shown.heats[0].tables_playing) == ("<b>Bestemor</b>", 1)
    with refused("HEAT_NOT_OVER"):
        await cup.StartHeat()

    latecomer = await visitor.sign_up("Latecomer")
    assert (await cup.by(latecomer).EnterTournament()).your_number == 8
    await cup.at(screens)[0].Resign(game_id=screens.game_id)
    ended = (await cup.EndHeatTable(heat=1, table=screens.number)).heats[0].tables[screens.number - 1]
    assert [(seat.resigned, seat.points > 50) for seat in ended.seats[:2]] == [(True, False), (False, True)]
    assert (await inbox.notice("GAME_ENDED")).result.reason == GAME_END_STOPPED
    await cup.by(players[0]).WithdrawFromTournament()
    await inboxes[0].until(lambda now: not now.tournaments)

    await cup.StartHeat(heat=2)
    shown = await cup.StartHeat(heat=2)
    assert set().union(*seating_of(shown.heats[1])) == {2, 3, 4, 5, 6, 7, 8}
    await cup.enter_results()
    await cup.AdjustPoints(entrant=8, points=500, reason="Brought =cake")
    shown = await next_where(watch, lambda now: now.adjustments)
    assert (state_of(shown), shown.entrants[0].name, shown.adjustments[0].reason) == (
        "FINISHED",
        "Latecomer",
        "Brought =cake",
    )
    assert [each.HasField("points") for each in shown.entrants[0].heats] == [False, True]
    assert (await inboxes[1].notice("TOURNAMENT_ENDED")).tournament.tournament_id == cup.id
    await inboxes[1].until(lambda now: not now.games and not now.tournaments)


@pytest.mark.slow
async def test_with_no_organiser_there_heats_start_are_played_and_count(stack, connect, store):
    async def play(player, game_id):
        async with Client(stack.target, token=player.token) as client:
            return await play_bot(client.game(game_id), steady)

    organiser, *players = await pads.people(await connect(stack), "Organiser", "Åse", "Bjørn", "Kari")
    cup = await Cup.create(organiser, players)
    settings = {"name": "Alone", "heats": 2, "rounds": 9, "time_limit_seconds": 1, "pause_seconds": 1}
    await cup.UpdateTournament(settings=settings | {"start_time": {"seconds": 1}})
    for heat in (1, 2):
        (table,) = await cup.opened(heat)
        await cup.until(lambda now: now.server_time.seconds > now.heats[-1].limit_time.seconds)
        views = await asyncio.gather(*(play(player, table.game_id) for player in players))
        board = (await organiser.GetView(game_id=table.game_id)).view
        assert {view.round for view in views} == {1}
        shown = await cup.until(lambda now, heat=heat: not now.heats[heat - 1].tables_playing)
        assert [seat.total for seat in shown.heats[heat - 1].tables[0].seats] == [
            each.total for each in board.seats
        ]
    assert (state_of(shown), sum(points_of(shown).values())) == ("FINISHED", 300)
    assert not (await operating.check(store)).differences


@pytest.mark.slow
async def test_whoever_has_no_page_open_is_shown_as_absent_and_left_out(replica, monkeypatch):
    monkeypatch.setattr(following, "PATIENCE", 2)
    visitor = await replica("game", "lobby", away_after=0.5)
    other = await replica("lobby", away_after=0.5)
    organiser, *players = await pads.people(visitor, "Organiser", "Inbox", "Watching", "Gone", "Vouched for")
    cup = await Cup.create(organiser, players)
    streams = [await inbox_of(players[0].at(other)), players[1].WatchTournament(tournament_id=cup.id)]
    watch = organiser.WatchTournament(tournament_id=cup.id)
    await next_where(watch, lambda now: [each.absent for each in now.entrants] == [False, False, True, True])
    assert seating_of((await cup.DrawHeat()).next_heat) in ([[1, 2]], [[2, 1]])
    assert (await cup.SetAttendance(entrant=4, attendance=ATTENDANCE_PRESENT)).next_heat.outdated
    assert sorted(*seating_of((await cup.StartHeat()).heats[0])) == [1, 2, 4]
    assert points_of(await cup.enter_results()) == {"Inbox": 100, "Watching": 50, "Gone": 0, "Vouched for": 0}
    del streams


@pytest.mark.slow
async def test_a_heat_that_starts_by_itself_seats_those_whose_phones_are_locked(replica):
    visitor = await replica("game", "lobby", away_after=0.5)
    organiser, *players = await pads.people(visitor, "Organiser", "Åse", "Bjørn", "Kari")
    cup = await Cup.create(organiser, players, pause_seconds=1)
    await cup.start()
    await cup.EndHeatTable(heat=1, table=1)
    (table,) = await cup.opened(2)
    assert len(table.seats) == 3


async def test_many_watchers_hear_of_a_heat_once_its_games_exist(organiser, sign_up, monkeypatch):
    monkeypatch.setattr(following, "MANY_LISTENERS", 0)
    cup = await Cup.create(organiser, players := await sign_up(2))
    await (watch := players[0].WatchTournament(tournament_id=cup.id)).read()
    await cup.StartHeat()
    assert (await next_where(watch, lambda now: now.heats)).heats[0].tables[0].game_id


@pytest.mark.slow
async def test_an_entrant_at_their_limit_of_open_games_is_seated_but_guests_count_against_the_organiser(
    replica,
):
    visitor = await replica("game", "lobby", open_games_per_player=1, games_per_player=3)
    organiser, *players = await pads.people(visitor, "Organiser", "Åse", "Bjørn")
    await (await Cup.create(organiser, players)).start()
    with refused("TOO_MANY_GAMES"):
        await players[0].CreateTable()
    (table,) = await (await Cup.create(organiser, players)).start()
    assert (await players[0].GetView(game_id=table.game_id)).view.HasField("seat")

    cup = await Cup.create(organiser, pairs=True)
    for name in "ABCDEF":
        await cup.AddEntrant(name=name)
    await cup.start()
    await cup.enter_results()
    with refused("RATE_LIMITED", "score pads"):
        await cup.StartHeat()


async def test_whoever_was_away_is_told_once_that_a_tournament_has_ended(organiser, sign_up):
    (player,) = await sign_up(1)
    await (await Cup.create(organiser, [player])).EndTournament()
    (inbox := await inbox_of(player)).close()
    assert not inbox.notices
    cup, left = await Cup.create(organiser, [player]), await Cup.create(organiser, [player])
    await left.by(player).WithdrawFromTournament()
    for each in (cup, left):
        await each.EndTournament()
    inbox = await inbox_of(player, inbox.cursor)
    assert (await inbox.notice("TOURNAMENT_ENDED")).tournament.tournament_id == cup.id
    assert not inbox.notices
    cup = await Cup.create(organiser, [player])
    await inbox.until(lambda now: now.tournaments)
    await cup.EndTournament()
    await inbox.notice("TOURNAMENT_ENDED")
    assert not (await inbox_of(player, inbox.cursor)).notices


async def test_an_admin_takes_over_from_a_banned_organiser_with_their_pads(
    visitor, organiser, sign_up, store
):
    admin, player = await sign_up(2)
    await operating.set_role(store, admin.id, ROLE_ADMIN)
    admin = admin.with_token((await operating.issue_token(store, admin.id))[1])
    cup = await Cup.create(organiser, [player, organiser], private=True)
    await cup.DrawHeat()
    await cup.SetRealCards(table=1, real_cards=True)
    (table,) = await cup.start()
    await admin.BanMember(player_id=organiser.id)
    (listed,) = (await admin.ListTournaments(include_private=True)).tournaments
    cup = Cup(admin, listed.tournament_id)
    with refused("NOT_ORGANISER", "take it over"):
        await cup.EndHeatTable(heat=1, table=1)
    inbox = await inbox_of(admin)
    for _ in range(2):
        shown = await cup.TakeOverTournament(request_id="once")
    assert (shown.you_organise, [each.withdrawn for each in shown.entrants]) == (True, [False, True])
    await inbox.until(lambda now: now.tournaments and now.tournaments[0].you_organise)
    entries = [each.entry for each in (await admin.ListAuditLog()).entries]
    assert [each.player_id for each in entries if each.act == ACT_TAKE_OVER_TOURNAMENT] == [organiser.id]
    assert state_of(await cup.EndTournament()) == "FINISHED"
    assert (await player.GetPad(pad_id=table.pad_id)).pad.ended
    assert (await PadLogs(store).read(table.pad_id)).state.keeper == shown.organiser.player_id


@pytest.mark.slow
async def test_a_pads_correction_counts_but_a_late_one_only_once_it_is_vouched_for(
    organiser, sign_up, stack, store
):
    cup = await Cup.create(organiser, await sign_up(2))
    await cup.DrawHeat()
    await cup.SetRealCards(table=1, real_cards=True)
    (table,) = await cup.start()
    first, _ = cup.at(table)

    async def points_after(*points):
        pad = (await first.CorrectPadRound(pad_id=table.pad_id, round=1, written=pads.written(*points))).pad
        await Runner(process).act(await process.event_logs(TournamentLogs).read(cup.id))
        return pad, (await cup.GetTournament()).heats[0].tables[0].seats[0].points

    process = stack.process
    await first.EnterPadRound(pad_id=table.pad_id, round=1, written=pads.written(5, 5))
    assert (await points_after(0, 10))[1] == 0
    await cup.start()
    pad, points = await points_after(99, 10)
    assert points == 0
    await organiser.ConfirmPad(pad_id=table.pad_id, seen_version=pad.version)
    await cup.until(lambda now: now.heats[0].tables[0].seats[0].points == 100)
    await cup.SetTableResult(heat=1, table=1, totals=[7, 7])
    assert (await points_after(0, 10))[1] == 50


async def test_a_private_tournament_is_known_only_by_its_link_and_its_games_do_not_give_that(
    visitor, organiser, sign_up
):
    *players, stranger = await sign_up(3)
    public, cup = await Cup.create(organiser), await Cup.create(organiser, players, private=True)
    (table,) = await cup.start()
    for outsider in (visitor, stranger):
        assert [each.tournament_id for each in (await outsider.ListTournaments()).tournaments] == [public.id]
        seen = await outsider.GetView(game_id=table.game_id)
        assert (seen.view.setup.private, cup.id in str(seen)) == (True, False)
        assert not (await cup.by(outsider).GetTournament()).projector_key
    assert not (await stranger.ListTournaments(mine=True)).tournaments
    with refused("NOT_ADMIN"):
        await stranger.ListTournaments(include_private=True)
    first = await organiser.ListTournaments(mine=True, page_size=1)
    second = await organiser.ListTournaments(mine=True, page_token=first.next_page_token)
    assert [each.tournament_id for each in (*first.tournaments, *second.tournaments)] == [cup.id, public.id]


async def test_the_projector_needs_no_sign_in_in_a_closed_club_and_its_key_opens_nothing_else(replica, store):
    visitor = await replica("game", "lobby", access="members", heartbeat=0.2)
    organiser, *players = [
        replace(visitor, token=token, id=who.player_id)
        for who, token in [await add_player(store, name) for name in ("Organiser", "Åse", "Bjørn")]
    ]
    cup = await Cup.create(organiser, players, time_limit_seconds=60)
    stream = visitor.WatchProjector(key=(key := (await cup.GetTournament()).projector_key))
    await cup.start()
    await players[0].RenamePlayer(name="Åse Marie")
    shown = await next_where(stream, lambda now: now.heats and now.entrants[0].name == "Åse Marie")
    assert shown.heats[0].limit_time.seconds > shown.server_time.seconds
    assert not re.search("[0-9a-f]{32}", str(shown))
    while (await stream.read()).HasField("tournament"):
        pass
    with refused("MEMBERS_ONLY"):
        await cup.by(visitor).GetTournament()
    with refused("TOURNAMENT_NOT_FOUND"):
        await players[0].GetTournament(tournament_id=key)
    new = (await cup.ReplaceProjectorKey()).projector_key
    for old in (stream, visitor.WatchProjector(key=key)):
        with refused("TOURNAMENT_NOT_FOUND"):
            await rest_of(old)
    assert (await visitor.WatchProjector(key=new).read()).tournament.settings.name == "Club night"


async def test_bad_input_is_refused_by_name_and_a_repeated_request_acts_once(organiser, sign_up):
    for field, value in {
        "name": "\x1b[2J",
        "heats": 21,
        "rounds": 101,
        "turn_seconds": 0,
        "time_limit_seconds": 10**6,
        "pause_seconds": 10**6,
        "rules": {"jokers": 9},
        "start_time": {"seconds": 10**11},
    }.items():
        with refused("INVALID_REQUEST") as caught:
            await organiser.CreateTournament(settings={"name": "Cup", field: value})
        assert f"settings.{field}" in caught.value.trailing_metadata()["femhundre-field-error"]
    made = [await organiser.CreateTournament(settings={"name": "Cup"}, request_id="c") for _ in range(2)]
    assert made[0].tournament.projector_key == made[1].tournament.projector_key
    cup = Cup(organiser, made[0].tournament.tournament_id)
    for _ in range(2):
        await cup.AddEntrant(name="Per", request_id="p")
        shown = await cup.AdjustPoints(entrant=1, points=-5, reason="Late", request_id="a")
    assert (points_of(shown), shown.settings.heats, shown.settings.rules.rounds) == ({"Per": -5}, 3, 3)
    with refused("REQUEST_ID_REUSED"):
        await cup.AddEntrant(name="Pål", request_id="p")
    with refused("INVALID_REQUEST", "(erased)"):
        await cup.AddEntrant(name="(erased)")
    with refused("INVALID_REQUEST", "reason"):
        await cup.AdjustPoints(entrant=1, points=5, reason=" ")
    with refused("TOO_FEW_ENTRANTS"):
        await cup.StartHeat()
    assert [(each.name, each.removed) for each in (await cup.RemoveEntrant(entrant=1)).former_entrants] == [
        ("Per", True)
    ]
    for _ in range(MOST_UNFINISHED - 1):
        await Cup.create(organiser)
    with refused("TOO_MANY_TOURNAMENTS"):
        await Cup.create(organiser)
    await cup.EndTournament()
    await Cup.create(organiser)


async def test_a_draw_that_outlasts_its_call_serves_the_retry(organiser, sign_up, store, monkeypatch):
    cup, process = await Cup.create(organiser, await sign_up(2)), operating.process_on(store)
    log, runner = await process.event_logs(TournamentLogs).read(cup.id), process.one(Runner)
    begun, may_finish, new_draw = [], threading.Event(), drawing.new_draw

    def slow_draw(*arguments):
        begun.append(arguments)
        may_finish.wait(60)
        return new_draw(*arguments)

    monkeypatch.setattr(drawing, "new_draw", slow_draw)
    timed_out = asyncio.create_task(runner.seating(log, start=True))
    await eventually(lambda: begun)
    timed_out.cancel()
    may_finish.set()
    assert len((await runner.seating(log, start=True)).draw.tables) == len(begun) == 1
