import asyncio
import re

from femhundre.v1.setup_pb2 import (
    BOT_LEVEL_EASY,
    BOT_LEVEL_SHARP,
    BOT_LEVEL_STEADY,
    ORIGIN_PRACTICE,
    ORIGIN_TABLE,
)
from femhundre.v1.table_pb2 import TABLE_STATE_CLOSED, TABLE_STATE_STARTED
from femhundre_services.store.shared.games import GameLogs
from tests.lobby.seating import players_at, setup_in
from tests.support.callers import reason_of, refused, rest_of


async def test_a_table_becomes_an_unrated_game_with_its_seats_rules_and_clock(ase, bjorn, store):
    table = await ase.create_table(seats=4, rules={"target": 200}, bots=[BOT_LEVEL_SHARP])
    watch = bjorn.WatchTable(table_id=table.table_id)
    assert (await watch.read()).table == table
    await bjorn.JoinTable(table_id=table.table_id)
    assert players_at((await watch.read()).table) == [ase.id, "", bjorn.id, ""]
    with refused("TABLE_NOT_FULL"):
        await ase.StartTable(table_id=table.table_id)
    started = (await ase.StartTable(table_id=table.table_id, fill_with=BOT_LEVEL_EASY)).table
    assert (await rest_of(watch))[-1].table == started
    assert started.state == TABLE_STATE_STARTED
    setup = await setup_in(store, started.game_id)
    assert [seat.bot for seat in setup.seats] == [0, BOT_LEVEL_SHARP, 0, BOT_LEVEL_EASY]
    assert len({seat.name for seat in setup.seats}) == 4
    assert (setup.rules.target, setup.rules.high_ace, setup.turn_seconds) == (200, 15, 60)
    assert (setup.origin, setup.rated, setup.private) == (ORIGIN_TABLE, False, False)
    with refused("TABLE_NOT_OPEN"):
        await bjorn.LeaveTable(table_id=table.table_id)


async def test_of_those_who_claim_the_last_seat_at_once_one_sits(pair, ase):
    guests = [await lobby.sign_up() for lobby in pair * 3]
    for _ in range(5):
        table = await ase.create_table(seats=2)
        claims = (guest.JoinTable(table_id=table.table_id) for guest in guests)
        answers = await asyncio.gather(*claims, return_exceptions=True)
        (winner,) = [guest for guest, a in zip(guests, answers, strict=True) if not isinstance(a, Exception)]
        assert {reason_of(answer) for answer in answers if isinstance(answer, Exception)} == {"TABLE_FULL"}
        assert players_at(await ase.get_table(table)) == [ase.id, winner.id]


async def test_a_private_table_is_found_only_by_its_code_however_that_is_typed(pair, ase, bjorn, kari):
    table = await ase.create_table(private=True)
    assert re.fullmatch(r"[A-Z2-9]{4}-[A-Z2-9]{4}", table.code)
    assert not (await ase.ListTables()).tables
    for call in (bjorn.GetTable, bjorn.JoinTable, bjorn.AddBot, bjorn.StartTable, pair[0].GetTable):
        with refused("TABLE_NOT_FOUND"):
            await call(table_id=table.table_id)
    with refused("TABLE_NOT_FOUND"):
        await bjorn.WatchTable(table_id=table.table_id).read()
    await bjorn.JoinTable(code=table.code.lower().replace("-", ""))
    joined = (await kari.JoinTable(code=" ".join(table.code))).table
    assert players_at(joined) == [ase.id, bjorn.id, kari.id, ""]
    assert list((await bjorn.ListTables(mine=True)).tables) == [joined]


async def test_public_tables_are_listed_newest_first_in_pages_until_they_start(pair, ase):
    tables = [await ase.create_table() for _ in range(6)]
    await ase.StartTable(table_id=tables.pop(2).table_id, fill_with=BOT_LEVEL_EASY)
    pages = [await pair[1].ListTables(page_size=2)]
    while token := pages[-1].next_page_token:
        pages.append(await pair[0].ListTables(page_size=2, page_token=token))
    listed = [table for page in pages for table in page.tables]
    assert [len(page.tables) for page in pages] == [2, 2, 1]
    assert {table.table_id for table in listed} == {table.table_id for table in tables}
    times = [table.create_time.ToMilliseconds() for table in listed]
    assert times == sorted(times, reverse=True)


async def test_there_is_a_clock_by_default_only_where_strangers_meet(ase, bjorn, store):
    for fields, seconds in [
        ({}, 60),
        ({"turn_seconds": 0}, 0),
        ({"private": True}, 0),
        ({"private": True, "turn_seconds": 30}, 30),
        ({"bots": [BOT_LEVEL_EASY]}, 0),
        ({"start": True}, 0),
        ({"start": True, "turn_seconds": 30}, 30),
    ]:
        assert (await ase.create_table(**fields)).turn_seconds == seconds
    alone = (
        await bjorn.StartTable(table_id=(await bjorn.create_table()).table_id, fill_with=BOT_LEVEL_EASY)
    ).table
    assert (await setup_in(store, alone.game_id)).turn_seconds == 0


async def test_only_the_host_changes_or_starts_a_table(ase, bjorn):
    table = (await bjorn.JoinTable(table_id=(await ase.create_table()).table_id)).table
    for call in (bjorn.UpdateTable, bjorn.AddBot, bjorn.ClearSeat, bjorn.StartTable):
        with refused("NOT_HOST"):
            await call(table_id=table.table_id)
    assert await ase.get_table(table) == table


async def test_the_host_seats_bots_and_changes_the_table_without_unseating_anyone(ase):
    at = {"table_id": (await ase.create_table(seats=5, rules={"target": 100})).table_id}
    await ase.AddBot(**at)
    await ase.AddBot(**at, seat=4, level=BOT_LEVEL_EASY)
    await ase.AddBot(**at, seat=4, level=BOT_LEVEL_SHARP)
    with refused("INVALID_REQUEST", "3 that are taken"):
        await ase.UpdateTable(**at, seats=2)
    table = (await ase.UpdateTable(**at, seats=3, turn_seconds=20)).table
    assert [seat.occupant.bot for seat in table.seats] == [0, BOT_LEVEL_STEADY, BOT_LEVEL_SHARP]
    assert (table.rules.target, table.turn_seconds) == (100, 20)
    with refused("TABLE_FULL"):
        await ase.AddBot(**at)
    await ase.ClearSeat(**at, seat=1)
    table = (await ase.UpdateTable(**at, seats=4, rules={"open_pile": True})).table
    assert [seat.HasField("occupant") for seat in table.seats] == [True, False, True, False]
    assert (table.rules.target, table.rules.open_pile, table.turn_seconds) == (500, True, 20)


async def test_a_removed_player_is_told_and_cannot_come_back(ase, bjorn):
    table = await ase.create_table(private=True)
    await bjorn.JoinTable(code=table.code)
    watch = bjorn.WatchTable(table_id=table.table_id)
    await watch.read()
    await ase.ClearSeat(table_id=table.table_id, seat=1)
    with refused("REMOVED_FROM_TABLE"):
        await watch.read()
    with refused("REMOVED_FROM_TABLE"):
        await bjorn.JoinTable(code=table.code)
    assert not (await bjorn.ListTables(mine=True)).tables


async def test_the_hosts_role_passes_on_and_the_last_to_leave_closes_the_table(ase, bjorn, kari):
    table = await ase.create_table(private=True, seats=4, bots=[BOT_LEVEL_EASY])
    for guest in (bjorn, kari):
        await guest.JoinTable(code=table.code)
    watch = kari.WatchTable(table_id=table.table_id)
    await watch.read()
    for leaver, heir in ((ase, bjorn), (ase, bjorn), (bjorn, kari)):
        await leaver.LeaveTable(table_id=table.table_id)
        assert (await kari.get_table(table)).host_player_id == heir.id
    await kari.LeaveTable(table_id=table.table_id)
    assert (await rest_of(watch))[-1].table.state == TABLE_STATE_CLOSED
    with refused("TABLE_NOT_FOUND"):
        await ase.JoinTable(code=table.code)


async def test_an_idle_table_closes_and_its_watchers_get_heartbeats_until_then(lobbies):
    first, second = await lobbies(game=False, table_idle=1, heartbeat=0.1)
    ase = await first.sign_up()
    table = await ase.create_table()
    messages = await rest_of(second.WatchTable(table_id=table.table_id))
    assert not messages[1].HasField("table")
    assert messages[-1].table.state == TABLE_STATE_CLOSED
    assert not (await ase.ListTables()).tables
    assert not (await ase.ListTables(mine=True)).tables
    with refused("TABLE_NOT_OPEN"):
        await ase.JoinTable(table_id=table.table_id)


async def test_a_request_sent_again_to_any_replica_changes_nothing(pair, ase, bjorn, kari):
    async def twice(method, **fields):
        calls = (getattr(ase.at(lobby), method)(**fields) for lobby in pair)
        first, second = await asyncio.gather(*calls)
        assert first == second
        return first.table

    at = {"table_id": (await twice("CreateTable", request_id="{a} b")).table_id}
    assert (await bjorn.create_table(request_id="{a} b")).table_id != at["table_id"]
    assert sum(seat.occupant.bot > 0 for seat in (await twice("AddBot", **at, request_id="2")).seats) == 1
    await twice("ClearSeat", **at, seat=1, request_id="3")
    await kari.JoinTable(**at)
    assert kari.id in players_at(await twice("ClearSeat", **at, seat=1, request_id="3"))
    with refused("REQUEST_ID_REUSED"):
        await ase.ClearSeat(**at, seat=2, request_id="3")
    with refused("REQUEST_ID_REUSED"):
        await ase.CreateTable(seats=3, request_id="{a} b")
    started = await twice("StartTable", **at, fill_with=BOT_LEVEL_EASY)
    assert (await kari.JoinTable(**at)).table == started
    assert (await twice("CreateTable", start=True, request_id="4")).game_id


async def test_a_practice_table_is_marked_closed_to_others_and_deals_by_its_seed(ase, bjorn, store):
    async def deal(user, seed):
        table = await user.create_table(practice_seed=seed, seats=3, start=True)
        setup = await setup_in(store, table.game_id)
        assert (table.practice, table.private, table.code) == (True, True, "")
        assert (setup.origin, setup.rated) == (ORIGIN_PRACTICE, False)
        return (await GameLogs(store).read(table.game_id))[0].events[1].round_dealt

    assert await deal(ase, "en") == await deal(bjorn, "en") != await deal(ase, "to")
    at = {"table_id": (await ase.create_table(practice_seed="en")).table_id}
    with refused("TABLE_NOT_FOUND"):
        await bjorn.JoinTable(**at)
    with refused("INVALID_REQUEST", "practice"):
        await ase.ClearSeat(**at, seat=1)
    for seats in (2, 8):
        table = (await ase.UpdateTable(**at, seats=seats)).table
        assert [bool(seat.occupant.bot) for seat in table.seats] == [False] + [True] * (seats - 1)


async def test_a_field_out_of_range_is_refused_by_name_and_changes_nothing(lobbies):
    ase = await (await lobbies(game=False, shortest_turn_seconds=5))[0].sign_up()
    table = await ase.create_table()
    at = {"table_id": table.table_id}
    for call, fields, naming in [
        (ase.CreateTable, {"seats": 1}, "seats"),
        (ase.CreateTable, {"seats": 2**32 - 1}, "seats"),
        (ase.CreateTable, {"seats": 2, "bots": [1, 1]}, "bots"),
        (ase.CreateTable, {"bots": [1] * 8}, "bots"),
        (ase.CreateTable, {"bots": [9]}, "bots"),
        (ase.CreateTable, {"rules": {"target": 0}}, "target"),
        (ase.CreateTable, {"turn_seconds": 4}, "turn_seconds"),
        (ase.CreateTable, {"practice_seed": "x" * 257}, "practice_seed"),
        (ase.CreateTable, {"request_id": "x" * 129}, "request_id"),
        (ase.UpdateTable, at | {"seats": 0}, "seats"),
        (ase.UpdateTable, at | {"seats": 3, "turn_seconds": 14 * 86_400 + 1}, "turn_seconds"),
        (ase.AddBot, at | {"seat": 4}, "seat"),
        (ase.AddBot, at | {"seat": 0}, "seat"),
        (ase.ClearSeat, at | {"seat": 0}, "your own"),
        (ase.StartTable, at | {"fill_with": 9}, "fill_with"),
        (ase.GetTable, {"table_id": "*"}, "table_id"),
        (ase.JoinTable, {}, "code"),
        (ase.ListTables, {"page_size": 201}, "page_size"),
        (ase.ListTables, {"page_token": "x"}, "page_token"),
        (ase.Rematch, {"game_id": "x"}, "game_id"),
    ]:
        with refused("INVALID_REQUEST", naming):
            await call(**fields)
    assert list((await ase.ListTables(mine=True)).tables) == [table]
