"""What crashes, time, archiving, backups, erasure and rebuilding do with tournaments."""

import asyncio
import json
import math
from dataclasses import replace

import pytest
from sqlalchemy import text

from femhundre.v1.tournament_records_pb2 import TournamentEvent
from femhundre_services.accounts.erasure import erasing
from femhundre_services.lobby.tournaments import pads as table_pads
from femhundre_services.lobby.tournaments import runner
from femhundre_services.lobby.tournaments.logs import TournamentLogs
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.store.event_logs.moving import move_idle
from femhundre_services.store.shared.indexes import count_games
from femhundre_services.store.shared.pads import PadLogs
from tests.lobby.seating import pending_matches
from tests.support import operating, pads
from tests.support.archiving import ended_games, move_all, reopen_archive, sql
from tests.support.callers import rest_of
from tests.support.erasing import erase
from tests.support.games import add_player
from tests.support.inboxes import InboxWatch
from tests.support.tournaments import Cup, next_where, points_of, seating_of, state_of
from tests.support.waiting import eventually


async def archive_all(store):
    async def is_done():
        await move_idle(logs, math.inf)
        return not await logs.ids_in_redis()

    logs = TournamentLogs(store)
    await eventually(is_done)


@pytest.mark.slow
async def test_a_lobby_killed_while_a_heat_starts_leaves_each_game_made_once(mortal, lobbies, store):
    lobby, doomed = mortal
    organiser, *players = await pads.people(doomed, *"ABCDEFGHIJKLM")
    cup = await Cup.create(organiser, players)
    started = await cup.StartHeat(request_id="start")
    (position, _), *_ = await eventually(lambda: pending_matches(store))
    lobby.kill()
    await store.call("XDEL", "fh:{lobby}:matches", position)  # As if it had died before asking for that one.

    cup = cup.by(organiser.at((await lobbies())[0]))
    assert seating_of((await cup.StartHeat(request_id="start")).heats[-1]) == seating_of(started.heats[0])
    for table in await cup.opened():
        setup = (await operating.process_on(store).logs.read(table.game_id))[0].events[0].game_started.setup
        assert [who.player_id for who in setup.seats] == [player.id for player in cup.at(table)]
    assert await count_games(store) == 3


@pytest.mark.slow
async def test_a_large_field_gets_its_games_and_each_entrant_a_brief_view_with_their_own_place(
    replica, store
):
    visitor = await replica("game", "lobby", max_queue_seconds=math.inf)
    added = await asyncio.gather(*(add_player(store, f"Player {number}") for number in range(131)))
    organiser, *players = [replace(visitor, token=token, id=who.player_id) for who, token in added]
    inboxes = [InboxWatch(player.WatchInbox()) for player in players]
    await asyncio.gather(*(inbox.read() for inbox in inboxes))
    cup = await Cup.create(organiser)
    entered = await asyncio.gather(*(cup.by(player).EnterTournament() for player in players))
    by_number = {shown.your_number: player for shown, player in zip(entered, players, strict=True)}
    tables = await cup.start()
    told = await asyncio.gather(*(inbox.notice("GAME_BEGAN") for inbox in inboxes))
    games = {by_number[seat.entrant].id: table.game_id for table in tables for seat in table.seats}
    assert [notice.game_id for notice in told] == [games[player.id] for player in players]
    last, table = max((seat.entrant, table.number) for table in tables[30:] for seat in table.seats)
    shown = await next_where(by_number[last].WatchTournament(tournament_id=cup.id), bool)
    assert (shown.brief, shown.entrant_count, shown.heats[0].table_count) == (True, 130, 33)
    assert [each.number for each in shown.entrants] == sorted({*range(1, 61), last})
    assert [each.number for each in shown.heats[0].tables] == [*range(1, 31), table]


async def test_a_pad_that_nobody_finishes_and_a_tournament_that_is_forgotten_end_by_themselves(
    organiser, monkeypatch
):
    monkeypatch.setattr(table_pads, "_IDLE", -1)
    cup = await Cup.create(organiser)
    for name in ("Per", "Pål"):
        await cup.AddEntrant(name=name)
    await cup.StartHeat()
    assert points_of(await cup.until(lambda now: state_of(now) == "BETWEEN_HEATS")) == {"Per": 50, "Pål": 50}
    monkeypatch.setattr(runner, "FORGOTTEN_AFTER", 100)
    await cup.AddEntrant(name="Espen")
    await cup.until(lambda now: state_of(now) == "FINISHED")


async def test_a_damaged_game_stalls_no_heat(organiser, sign_up, store):
    cup = await Cup.create(organiser, await sign_up(2))
    (table,) = await cup.start()
    (key,) = await store.call("KEYS", f"fh:*:game:{table.game_id}")
    await store.call("SET", key, "damaged")
    assert state_of(await cup.EndHeatTable(heat=1, table=1)) == "BETWEEN_HEATS"


@pytest.mark.slow
async def test_heats_start_while_the_archive_is_down(organiser, sign_up, store):
    async def are_pads_archived():
        await move_idle(PadLogs(store), math.inf)
        return not await PadLogs(store).ids_in_redis()

    players = await sign_up(2)
    cup = await Cup.create(organiser, players)
    await cup.AddEntrant(name="Per")
    await cup.start()
    await cup.EndHeatTable(heat=1, table=1)
    await eventually(are_pads_archived)
    await ended_games(store, 1)
    await move_all(store)
    for table in ("logs", "event_logs"):
        await sql(store, text(f"ALTER TABLE {table} RENAME TO away_{table}"))
    await cup.RemoveEntrant(entrant=3)
    await cup.UpdateTournament(settings={"name": "Cup", "pause_seconds": 1})
    assert (await cup.opened(2))[0].game_id
    for table in ("logs", "event_logs"):
        await sql(store, text(f"ALTER TABLE away_{table} RENAME TO {table}"))


@pytest.mark.slow
async def test_rebuilding_finds_and_mends_a_result_that_does_not_follow_from_its_game(
    organiser, sign_up, store
):
    cup = await Cup.create(organiser, await sign_up(2), heats=1)
    (table,) = await cup.start()
    await cup.at(table)[0].Resign(game_id=table.game_id)
    right = points_of(await cup.EndHeatTable(heat=1, table=1))
    assert right[table.seats[0].name] == 0
    wrong = TournamentEvent(played={"heat": 1, "table": 1, "totals": [9, 0], "places": [1, 2]})
    await TournamentLogs(store).change(cup.id, lambda _: [wrong])

    async def differing():
        found = (await operating.check(store)).differences.first
        return [name for kind, name, _ in found if kind == "tournament"]

    assert await differing() == [cup.id]
    await operating.rebuild(store)
    assert (await differing(), points_of(await cup.GetTournament())) == ([], right)


@pytest.mark.slow
async def test_a_restored_tournament_goes_on_and_a_finished_one_takes_no_room_in_redis(
    settings, connect, store, femhundre, tmp_path
):
    async with hosting(settings(), ("game", "scoring", "lobby")) as stack:
        organiser, *players = await pads.people(await connect(stack), "Organiser", "Åse", "Bjørn")
        cup = await Cup.create(organiser, players, heats=2)
        await cup.AddEntrant(name="Gunnhild")
        (cards,) = await cup.start()
        await cup.SetAttendance(entrant=3, attendance="ATTENDANCE_ABSENT")
        await players[0].EnterPadRound(pad_id=cards.pad_id, round=1, written=pads.written(30, 20, 10))
        await cup.until(lambda now: state_of(now) == "BETWEEN_HEATS")
        (table,) = await cup.start()
        await femhundre("export", "--all", "-o", backup := tmp_path / "backup.jsonl")
        before = await cup.RemoveEntrant(entrant=3, erase_name=True)
    await femhundre("restore", backup, "--aside", tmp_path / "aside")
    reopen_archive(store)
    assert "Gunnhild" not in (await femhundre("export", "--all")).stdout
    async with hosting(settings(), ("game", "scoring", "lobby")) as stack:
        visitor = await connect(stack)
        cup = cup.by(organiser.at(visitor))
        assert (await cup.GetTournament()).heats == before.heats
        for player in players:
            await player.at(visitor).Resign(game_id=table.game_id)
        ended = await cup.until(lambda now: state_of(now) == "FINISHED")
        assert (await count_games(store), sum(points_of(ended).values())) == (1, 250)
        await archive_all(store)
        assert not await TournamentLogs(store).in_redis_under(organiser.id)
        assert (
            await next_where(visitor.WatchProjector(key=before.projector_key), bool)
        ).version == ended.version
        assert (await cup.AdjustPoints(entrant=1, points=900, reason="Late")).entrants[0].number == 1


@pytest.mark.slow
async def test_a_player_downloads_their_tournaments_and_erasure_takes_their_name_and_what_they_typed(
    visitor, store, femhundre, tmp_path, monkeypatch
):
    monkeypatch.setattr(erasing, "SETTLE_SECONDS", 0)
    she, bo = await pads.people(visitor, "Gunnhild", "Bo")
    hers, his = await Cup.create(she, [bo], name="Gunnhilds cup"), await Cup.create(bo, [she, bo], name="Bos")
    await hers.AddEntrant(name="Gunnhilds mor")
    await hers.start()
    await hers.EndTournament()
    await his.start()
    await his.AdjustPoints(entrant=1, points=-5, reason="Gunnhild came late")
    download = "".join(each.text for each in await rest_of(she.DownloadAccount()))
    assert [each["settings"]["name"] for each in json.loads(download)["tournaments"]] == [
        "Bos",
        "Gunnhilds cup",
    ]
    assert (await hers.GetTournament()).projector_key not in download
    await femhundre("export", "--all", "-o", backup := tmp_path / "backup.jsonl")
    await erase(store, she.id)
    await femhundre("import", backup)
    shown = await his.EndHeatTable(heat=1, table=1)
    assert [(each.name, each.withdrawn) for each in shown.entrants] == [("Bo", False), ("(erased)", True)]
    assert (
        "Gunnhild"
        not in f"{shown} {await hers.by(bo).GetTournament()} {(await femhundre('export', '--all')).stdout}"
    )
