"""One player's games and tables leave room for everybody else's."""

import asyncio

from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY
from femhundre_services.lobby.tables.feature import Tables
from femhundre_services.lobby.tables.records import TableRecords
from tests.support.callers import refused
from tests.support.indexes import records_read
from tests.support.operating import process_on
from tests.support.waiting import eventually


async def listed(visitor, **fields):
    """Every page's table ids."""
    ids, token = [], ""
    while True:
        page = await visitor.ListTables(page_token=token, **fields)
        ids += [table.table_id for table in page.tables]
        if not (token := page.next_page_token):
            return ids


async def test_a_real_table_stays_first_under_hundreds_of_newer_ones(replica):
    visitor = await replica("lobby", tables_per_player=70, max_queue_seconds=60)
    real = await (await visitor.sign_up()).create_table()
    hosts = [await visitor.sign_up(f"Troll {n}") for n in range(3)]
    others = await asyncio.gather(*(host.create_table() for host in hosts for _ in range(70)))
    first = (await visitor.ListTables(page_size=4)).tables
    assert first[0].table_id == real.table_id
    assert {table.host_player_id for table in first[1:]} == {host.id for host in hosts}
    assert sorted(await listed(visitor, page_size=60)) == sorted(t.table_id for t in (real, *others))

    await hosts[0].LeaveTable(table_id=others[0].table_id)
    assert others[0].table_id not in await listed(visitor)


async def test_a_page_reads_only_its_own_tables_and_a_table_moves_up_when_its_host_s_others_go(replica):
    visitor = await replica("lobby", tables_per_player=40)
    ase, kari = await visitor.sign_up(), await visitor.sign_up("Kari")
    real = await ase.create_table()
    *others, newest = [await kari.create_table() for _ in range(30)]
    with records_read(TableRecords) as read:
        first = (await visitor.ListTables(page_size=2)).tables
    assert ([table.table_id for table in first], len(read)) == ([real.table_id, newest.table_id], 3)

    await kari.LeaveTable(table_id=newest.table_id)
    assert (await listed(visitor))[:2] == [real.table_id, others[-1].table_id]
    await asyncio.gather(*(kari.LeaveTable(table_id=table.table_id) for table in others[1:]))
    assert await listed(visitor) == [others[0].table_id, real.table_id]


async def test_the_tables_of_an_older_store_get_their_ranks(replica, store):
    visitor = await replica("lobby")
    ase, kari = await visitor.sign_up(), await visitor.sign_up("Kari")
    for host in ase, kari, kari:
        await host.create_table()
    before = await listed(visitor)
    await store.call("DEL", *(f"{TableRecords.key}:{name}" for name in ("index", "ranking")))
    await process_on(store).one(Tables).upgrade()
    assert (await listed(visitor), len(before)) == (before, 3)


async def test_tables_that_are_full_or_deserted_come_after_one_where_somebody_waits(replica):
    visitor = await replica("lobby", away_after=1)
    ase, kari, ola = [await visitor.sign_up(name) for name in ("Åse", "Kari", "Ola")]
    waiting, deserted = await ase.create_table(), await kari.create_table()
    full = await ola.create_table(bots=[BOT_LEVEL_EASY])
    streams = [ase.WatchTable(table_id=waiting.table_id), ola.WatchTable(table_id=full.table_id)]

    async def is_ranked():
        return await listed(visitor) == [waiting.table_id, full.table_id, deserted.table_id]

    await eventually(is_ranked)
    streams.append(kari.WatchTable(table_id=deserted.table_id))
    await streams[-1].read()
    assert await listed(visitor) == [deserted.table_id, waiting.table_id, full.table_id]
    for stream in streams:
        stream.cancel()


async def test_a_player_with_too_many_open_games_takes_no_new_seat_until_one_ends(replica):
    visitor = await replica("lobby", "game", open_games_per_player=2)
    ase, kari = await visitor.sign_up(), await visitor.sign_up("Kari")
    ended = await ase.create_table(start=True)
    await ase.Resign(game_id=ended.game_id)
    sitting, karis = await kari.create_table(), await kari.create_table()
    await ase.JoinTable(table_id=sitting.table_id)
    games = [await ase.create_table(start=True, request_id=name) for name in "ab"]

    for ask in (
        ase.create_table,
        lambda: ase.JoinTable(table_id=karis.table_id),
        lambda: ase.Rematch(game_id=ended.game_id),
        ase.queue,
    ):
        with refused("TOO_MANY_GAMES", "2 open games"):
            await ask()
    assert (await ase.create_table(start=True, request_id="b")).game_id == games[1].game_id
    await ase.JoinTable(table_id=sitting.table_id)

    await ase.Resign(game_id=games[0].game_id)
    await ase.JoinTable(table_id=karis.table_id)
