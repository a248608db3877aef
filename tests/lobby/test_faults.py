import asyncio

import pytest

from femhundre.v1.lobby_records_pb2 import TICKET_STATE_PARKED
from femhundre.v1.table_pb2 import TABLE_STATE_STARTING
from femhundre_client import Client
from femhundre_services.lobby.queue import tickets as stored_tickets
from femhundre_services.lobby.tables import records as tables
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.store import transaction
from femhundre_services.store.opening import open_store
from femhundre_services.store.shared.indexes import all_game_ids, count_games
from femhundre_services.store.shared.matches import MATCHES_KEY
from tests.lobby.seating import matched, pending_matches, setup_in
from tests.support.callers import refused, rest_of
from tests.support.games import player_records
from tests.support.operating import process_on
from tests.support.relay import Relay
from tests.support.topologies import Cluster
from tests.support.waiting import eventually


async def is_parked(store, user):
    return (await stored_tickets.Tickets(process_on(store)).get(user.id)).state == TICKET_STATE_PARKED


@pytest.mark.slow
async def test_a_lobby_killed_between_matching_and_creation_loses_and_doubles_nobody(
    mortal, lobbies, host, store
):
    lobby, doomed = mortal
    ase, bjorn, kari = [await doomed.sign_up() for _ in range(3)]
    tickets = [await user.queue(request_id="1") for user in (ase, bjorn)]
    ((_, match),) = await eventually(lambda: pending_matches(store))
    for ticket in tickets:
        assert (await ticket.read()).HasField("waiting")
    lobby.kill()

    pair = await lobbies(game=False)
    # Åse resumes her ticket. Bjørn's client has forgotten his, and Kari would make him a second game.
    tickets = [await ase.at(pair[0]).queue(request_id="1"), await bjorn.at(pair[1]).queue()]
    bystander = await kari.at(pair[0]).queue()
    await host("game")
    assert [(await matched(ticket)).game_id for ticket in tickets] == [match.setup.game_id] * 2
    assert {seat.player_id for seat in (await setup_in(store, match.setup.game_id)).seats} == {
        ase.id,
        bjorn.id,
    }
    assert (await kari.at(pair[1]).CancelTicket()).cancelled
    await rest_of(bystander)
    assert await count_games(store) == 1

    async def is_handed_over():
        return not await pending_matches(store)

    await eventually(is_handed_over)


@pytest.mark.slow
async def test_a_frozen_replicas_tickets_expire_and_come_back_when_it_thaws(mortal, pair, bjorn, kari, store):
    lobby, frozen = mortal
    ase = await frozen.sign_up()
    ghost = await ase.queue()
    lobby.freeze()
    await eventually(lambda: is_parked(store, ase))
    first, second = await asyncio.gather(matched(bjorn.FindMatch()), matched(kari.FindMatch()))
    assert first.game_id == second.game_id
    lobby.thaw()
    assert (await matched(kari.FindMatch())).game_id == (await matched(ghost)).game_id


@pytest.mark.slow
async def test_a_replica_that_stops_parks_its_tickets_and_sends_their_players_elsewhere(mortal, store):
    lobby, stopping = mortal
    ase = await stopping.sign_up()
    ticket = await ase.queue()
    lobby.process.terminate()
    with refused("DRAINING"):
        await rest_of(ticket)
    assert await is_parked(store, ase)


async def test_a_starting_table_shows_its_game_only_once_that_exists(lobbies, host, store):
    first, second = await lobbies(game=False)
    ase = await first.sign_up()
    with refused("STORE_UNAVAILABLE", "yet to be created"):
        await ase.CreateTable(start=True, request_id="1", timeout=1.5)
    (table,) = (await ase.ListTables(mine=True)).tables
    assert (table.state, table.game_id) == (TABLE_STATE_STARTING, "")
    watch = second.WatchTable(table_id=table.table_id)
    assert (await watch.read()).table == table
    await host("game")
    started = (await rest_of(watch))[-1].table
    assert await ase.at(second).create_table(start=True, request_id="1") == started
    assert await count_games(store) == 1


async def test_a_full_redis_refuses_changes_whole_and_the_lobby_carries_on_afterwards(ase, bjorn, store):
    table = await ase.create_table(seats=2)
    ticket = await ase.queue()
    await store.call("CONFIG SET", "maxmemory", 1)
    try:
        for attempt in (
            lambda: bjorn.JoinTable(table_id=table.table_id),
            lambda: ase.StartTable(table_id=table.table_id, fill_with=1),
            bjorn.queue,
            bjorn.sign_up,
        ):
            with refused("STORE_UNAVAILABLE"):
                await attempt()
        assert await bjorn.get_table(table) == table
        assert (await ticket.read()).HasField("waiting")
    finally:
        await store.call("CONFIG SET", "maxmemory", 0)
    assert (await matched(bjorn.FindMatch())).game_id == (await matched(ticket)).game_id


@pytest.mark.slow
async def test_tables_and_tickets_leave_nothing_behind_in_the_end(lobbies, store, monkeypatch):
    for module in (stored_tickets, tables):
        monkeypatch.setattr(module, "_SECONDS_KEPT_AFTERWARDS", 1)
    pair = await lobbies(table_idle=0.2)
    ase, bjorn = [await lobby.sign_up() for lobby in pair]
    await ase.create_table()
    await ase.create_table(practice_seed="fjord", start=True)
    await matched(bjorn.FindMatch(bots_after={}))
    (await ase.queue()).cancel()

    async def is_empty():
        return all(key.endswith(b":clock") for key in await store.call("KEYS", "fh:{lobby}:t*"))

    assert not await is_empty()
    await eventually(is_empty)
    assert await store.call("TTL", "fh:{lobby}:hourly:new-players") == pytest.approx(3600, abs=100)


@pytest.mark.slow
async def test_a_reply_that_redis_loses_after_committing_doubles_nothing(redis_url, settings, host, store):
    await host("game")
    async with (
        Relay(redis_url) as relay,
        hosting(settings(redis=relay.url, redis_timeout=1), ["lobby"]) as lobby,
        Client(lobby.target) as server,
    ):

        async def losing(call):
            lost = await relay.lose_script(store, transaction._RUN, after_commit=True)
            answer = await call
            assert lost.done.is_set()
            return answer

        ase = await losing(server.sign_up("Åse"))
        await losing(ase.replace_token())
        assert [record.revision async for record in player_records(store)] == [1, 2]
        table = await losing(ase.tables.create())
        table = await losing(ase.tables.add_bot(table.table_id))
        assert [listed async for listed in ase.tables.list()] == [table]
        assert sum(bool(seat.occupant.bot) for seat in table.seats) == 1
        await losing(ase.tables.start(table.table_id, fill_with="easy"))
        await losing(ase.find_match(bots_after=0))
        # This time the lost reply is that of the step that seats her.
        waiting = asyncio.Event()
        ticket = asyncio.create_task(ase.find_match(bots_after=1, on_waiting=lambda _: waiting.set()))
        await waiting.wait()
        await losing(ticket)
        assert await count_games(store) == 3


@pytest.mark.slow
async def test_on_a_cluster_everyone_is_seated_once_while_the_lobbys_slot_moves(tmp_path, settings):
    async def play(server, number):
        player = await server.sign_up(f"Player {number}")
        games = []
        while not games or not moving.done():
            table = await player.tables.create(private=True)
            await player.tables.join(code=table.code)
            games.append((await player.tables.start(table.table_id, fill_with="easy")).id)
            games.append((await player.find_match(sizes=[2, 3], bots_after=0.2)).id)
        return (await player.player()).player_id, games

    with Cluster(tmp_path) as cluster:
        await cluster.start()
        shared = settings(redis=cluster.url, wait_replicas=1, bot_pause=600)
        async with (
            open_store(cluster.url, timeout=10) as store,
            hosting(shared, ["game", "lobby"]) as first,
            hosting(shared, ["lobby"]) as second,
            Client(first.target) as one,
            Client(second.target) as other,
        ):
            moving = asyncio.create_task(cluster.move_slot(MATCHES_KEY, pause=1))
            told = await asyncio.gather(*map(play, [one, other] * 3, range(6)))
            await moving
            seated = [
                (seat.player_id, game_id)
                async for game_id in all_game_ids(store)
                for seat in (await setup_in(store, game_id)).seats
                if seat.player_id
            ]
            assert sorted(seated) == sorted((player, game) for player, games in told for game in games)
