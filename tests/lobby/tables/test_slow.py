"""A slow table waits for days, with nobody present."""

import pytest

from femhundre.v1.table_pb2 import TABLE_STATE_CLOSED, TABLE_STATE_OPEN, TABLE_STATE_STARTED
from femhundre_services.lobby.tables.records import TableRecords
from femhundre_services.operations.in_process import operator_client
from femhundre_services.store.clock import now
from tests.lobby.seating import players_at, setup_in
from tests.support import operating
from tests.support.callers import refused, rest_of

DAY = 24 * 3600


@pytest.fixture
def tables(store):
    return TableRecords(operating.process_on(store))


async def days_left(tables, table):
    return round(
        (float(await tables.store.call("ZSCORE", tables.due_key, table.table_id)) - now()) / DAY / 1000
    )


async def test_it_outlasts_other_tables_keeps_its_host_and_starts_when_it_fills(replica, store, tables):
    lobby = await replica("lobby", "game", table_idle=0.3, away_after=0.1)
    ase, bjorn, kari = [await lobby.sign_up(name) for name in ("Åse", "Bjørn", "Kari")]
    table = await ase.create_table(seats=3, turn_seconds=14 * DAY, private=True)
    await bjorn.JoinTable(code=table.code)
    quick = await kari.create_table(turn_seconds=DAY - 1)
    assert (await rest_of(kari.WatchTable(table_id=quick.table_id)))[-1].table.state == TABLE_STATE_CLOSED

    seen = await bjorn.get_table(table)
    assert (seen.state, seen.host_player_id, await days_left(tables, table)) == (TABLE_STATE_OPEN, ase.id, 14)
    assert not any(seat.away for seat in seen.seats)
    with refused("NOT_HOST"):
        await bjorn.ClearSeat(table_id=table.table_id, seat=0)
    await ase.RenamePlayer(name="Åsa")
    await operator_client(operating.process_on(store)).admin.rename(bjorn.id, "Bjarne")
    await kari.JoinTable(code=table.code)
    started = (await rest_of(kari.WatchTable(table_id=table.table_id)))[-1].table
    assert started.state == TABLE_STATE_STARTED
    setup = await setup_in(store, started.game_id)
    assert (setup.turn_seconds, [seat.name for seat in setup.seats]) == (14 * DAY, ["Åsa", "Bjarne", "Kari"])


async def test_the_offer_of_a_rematch_waits_as_long(deal, replica, tables):
    game = await deal(turn_seconds=DAY, then=lambda game: game.abandon())
    offered = (await game.act(await replica("lobby"), "Rematch", 0)).table
    assert await days_left(tables, offered) == 14


@pytest.mark.parametrize(("days_down", "days"), [(0.5, 3), (2, 14)])
async def test_only_a_long_outage_starts_the_wait_anew(replica, store, tables, days_down, days):
    table = await (await (await replica("lobby")).sign_up("Åse")).create_table(turn_seconds=DAY)
    await store.call("ZADD", tables.due_key, now() + 3000 * DAY, table.table_id)
    await tables._start_lifetimes_afresh(1000 * DAY * days_down)
    assert await days_left(tables, table) == days


@pytest.mark.slow
async def test_a_backup_brings_it_back_with_its_code_but_not_its_banned_or_erased(
    replica, store, tables, femhundre
):
    lobby = await replica("lobby")
    ase, bjorn, kari, ola = [await lobby.sign_up(name) for name in ("Åse", "Bjørn", "Kari", "Ola")]
    table = await ase.create_table(seats=4, turn_seconds=DAY, private=True)
    quick = await ase.create_table()
    for guest in (bjorn, kari):
        await guest.JoinTable(code=table.code)
    backup = (await femhundre("export", "--all")).stdout
    assert quick.table_id not in backup
    await tables.change(table.table_id, lambda _: None)
    await operating.ban(store, ase.id)
    await operating.change(store, kari.id, lambda record: setattr(record.account, "erased", True))
    await femhundre("import", "-", input=backup)
    joined = (await ola.JoinTable(code=table.code)).table
    assert (players_at(joined), joined.host_player_id) == ([ola.id, bjorn.id, "", ""], bjorn.id)
    await femhundre("import", "-", input=backup)
    assert (await ola.get_table(table), await days_left(tables, table)) == (joined, 14)
