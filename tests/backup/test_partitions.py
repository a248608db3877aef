"""The number of partitions is chosen when a store is made, and only a restore changes it."""

import pytest

from femhundre_client import Client
from femhundre_services.runtime.settings import server_settings
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.opening import open_store
from femhundre_services.store.redis.keys import stream_key
from tests.backup.test_backup import add_game, id_of, logs_of, result_ids
from tests.support.games import add_player


async def partitions_of(url):
    async with open_store(url) as store:
        return store.partitions


async def test_the_first_server_chooses_and_the_others_follow_or_are_refused(host, redis_url):
    await host("scoring", partitions=5)
    assert (await host("scoring")).process.store.partitions == await partitions_of(redis_url) == 5
    with pytest.raises(OperatorError, match="has 5 partitions, not 6: set FEMHUNDRE_PARTITIONS=5"):
        await host("scoring", partitions=6)


async def test_a_command_that_makes_the_store_follows_the_setting(femhundre, redis_url, monkeypatch):
    monkeypatch.setenv("FEMHUNDRE_PARTITIONS", "7")
    await femhundre("invite", "--list")
    assert await partitions_of(redis_url) == 7


@pytest.mark.parametrize("number", ["0", "513", "many"])
def test_a_bad_number_is_named(number, monkeypatch):
    monkeypatch.setenv("FEMHUNDRE_PARTITIONS", number)
    with pytest.raises(OperatorError, match="Bad setting: FEMHUNDRE_PARTITIONS"):
        server_settings()


@pytest.mark.slow
async def test_a_restore_changes_the_number_only_if_told_to(
    femhundre, redis_url, host, tmp_path, monkeypatch
):
    async with open_store(redis_url, partitions=3) as store:
        await add_game(store, seats := [(await add_player(store, name))[0] for name in ("Åse", "Bo")])
        unfinished = id_of(await add_game(store, seats, moves=1))
        logs = await logs_of(store)
    restore = ("restore", "-", "--aside", tmp_path)
    await femhundre(*restore, input=(await femhundre("export", "--all")).stdout)
    assert await partitions_of(redis_url) == 3

    monkeypatch.setenv("FEMHUNDRE_PARTITIONS", "50")
    await femhundre(*restore, input=(await femhundre("export", "--all")).stdout)
    await femhundre("rebuild", "--check")
    async with open_store(redis_url) as store, Client((await host()).target) as server:
        assert (store.partitions, await logs_of(store)) == (50, logs)
        (game_id,) = await result_ids(store)
        assert await store.call("EXISTS", stream_key(unfinished, 50))
        assert (await server.game(game_id).view()).HasField("ended")
