"""A closed club stays closed, until an operator opens it in so many words."""

import asyncio
import re
import signal

import pytest

from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_client import Client, ErrorReason, FemhundreError
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.store.opening import open_store
from femhundre_services.store.shared.membership import is_members_only
from femhundre_services.store.shared.players import Players
from tests.support.archiving import wipe
from tests.support.callers import refused
from tests.support.games import add_player
from tests.support.operating import invite
from tests.support.waiting import eventually


async def is_closed(stack):
    async with Client(stack.target) as stranger:
        try:
            await anext(stranger.leaderboard(), None)
        except FemhundreError as error:
            return {ErrorReason.MEMBERS_ONLY: True}[error.reason]
    return False


@pytest.mark.slow
async def test_up_prints_the_first_invitation_and_stays_closed_without_the_setting(up, femhundre, tmp_path):
    first = up(environment={"FEMHUNDRE_ACCESS": "members"})
    assert first.address
    greeting, _ = first.stop(signal.SIGTERM)
    assert "Members only" in greeting

    second = up()
    async with Client(second.address) as server:
        with pytest.raises(FemhundreError, match="members only"):
            await server.sign_up("Fremmed")
        await server.sign_up("Kari", invitation=re.search(r"http\S+/#/invite/\w+", greeting)[0])
    assert "access   members only" in femhundre("status", "--data", tmp_path / "data").stdout
    second.stop(signal.SIGTERM)

    greeting, _ = up().stop(signal.SIGTERM)
    assert ("Members only" in greeting, "/invite/" in greeting) == (True, False)
    assert "Open to anyone" in up(environment={"FEMHUNDRE_ACCESS": "open"}).stop(signal.SIGTERM)[0]
    assert "access   open to anyone" in femhundre("status", "--data", tmp_path / "data").stdout


async def test_closing_reaches_every_replica_and_ends_the_streams_of_strangers(host, connect, deal):
    table, stack = await deal(2), await host("game")
    watch = (await connect(stack)).WatchGame(game_id=table.game_id)
    await watch.read()
    await host("lobby", access="members")
    with refused("MEMBERS_ONLY"):
        async with asyncio.timeout(10):
            while await watch.read():
                pass


async def test_a_new_store_may_start_closed_and_one_with_players_stays_as_it_is(host, store, deal):
    await deal(2)
    assert not await is_closed(await host(new_store_access="members"))
    wipe(store.url)
    await store.call("SET", "fh:{meta}:format", '{"version": 3, "partitions": 32}')
    assert await is_closed(await host(new_store_access="members"))
    assert not await is_closed(await host(new_store_access="members", access="open"))


async def test_a_redis_that_comes_back_empty_does_not_open_a_running_club(host, store):
    await host(access="members")
    stack = await host()
    wipe(store.url)
    await eventually(lambda: store.call("EXISTS", "fh:{meta}:access"))
    assert await is_closed(stack)


@pytest.mark.slow
@pytest.mark.parametrize(("backed_up", "here"), [("members", "open"), ("open", "members"), ("open", "open")])
async def test_an_import_closes_a_club_and_never_opens_one(up, femhundre, tmp_path, backed_up, here):
    source = up(data=tmp_path / "source", environment={"FEMHUNDRE_ACCESS": backed_up})
    source.stop(signal.SIGTERM)
    with local_redis(tmp_path / "source") as url:
        async with open_store(url) as store:
            await add_player(store)
    femhundre("export", "--all", "--data", tmp_path / "source", "-o", backup := tmp_path / "backup.jsonl")
    up(environment={"FEMHUNDRE_ACCESS": here}).stop(signal.SIGTERM)
    assert femhundre("import", backup, "--data", tmp_path / "data").returncode == 0
    status = femhundre("status", "--data", tmp_path / "data").stdout
    assert ("members only" in status) == ("members" in (backed_up, here))


async def test_an_older_store_whose_members_came_by_invitation_counts_as_closed(host, store):
    invitation_id, _ = await invite(store)
    assert not await is_members_only(store)
    record = PlayerRecord(player_id="a" * 32, name="Kari", revision=1, token_hash="b" * 64)
    record.account.invitation_id = invitation_id
    await Players(store).save(record, None)
    assert await is_closed(await host())
    assert not await is_closed(await host(access="open"))
