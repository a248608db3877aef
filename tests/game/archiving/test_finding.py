"""There is always an archive, and a command that is given only the Redis finds it."""

import json
from functools import partial

import pytest

from femhundre_services.store.archive.finding import URL_KEY, default_data_dir
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.opening import FORMAT_KEY, open_store
from tests.support.archiving import ended_games, move_all, on_both
from tests.support.relay import Relay


@on_both
async def test_a_command_finds_the_archive_that_the_services_were_given(store, host, femhundre):
    await host("lobby")
    (game_id,) = await ended_games(store, 1)
    assert store.archive.place in await femhundre("archive", archive=None)
    assert game_id in await femhundre("export", game_id, archive=None)


async def test_the_store_keeps_no_password(redis_url, host):
    url = "postgresql://club:secret@127.0.0.1:1/games?password=secret&sslmode=disable"
    store = (await host("lobby", archive=url)).process.store
    assert await store.call("GET", URL_KEY) == b"postgresql://club@127.0.0.1:1/games?sslmode=disable"


async def test_with_none_named_it_lies_in_the_data_folder(redis_url, femhundre, tmp_path):
    async with open_store(redis_url, data=tmp_path / "new") as store:
        await ended_games(store, 1)
        await move_all(store)
    status = json.loads(await femhundre("status", "--json", archive=None, status=1))["archive"]
    assert (status["place"], status["games"]) == (str(tmp_path / "new/archive.sqlite"), 1)


async def test_a_folder_that_may_serve_other_stores_gives_each_its_own_file(redis_url, own_redis, tmp_path):
    (tmp_path / "folder/redis").mkdir(parents=True)
    async with open_store(redis_url) as one, open_store(own_redis.url, data=tmp_path / "folder") as other:
        assert (one.archive.file.parent, other.archive.file.parent) == (
            default_data_dir(),
            tmp_path / "folder",
        )
        assert len({one.archive.file.name, other.archive.file.name, "archive.sqlite"}) == 3


async def test_a_released_store_that_has_an_archive_is_not_given_a_new_one(store, redis_url):
    await ended_games(store, 1)
    await move_all(store)
    await store.call("DEL", URL_KEY)
    with pytest.raises(OperatorError, match="name it with --archive"):
        async with open_store(redis_url):
            pass


async def test_a_copy_of_the_redis_may_read_the_archive_and_not_change_it(
    store, own_redis, host, femhundre, tmp_path
):
    (game_id,) = await ended_games(store, 1)
    await move_all(store)
    for key in await store.call("KEYS", "*"):
        await own_redis.nodes[0].ask("RESTORE", key, 0, await store.call("DUMP", key))
    on_copy = partial(femhundre, redis=own_redis.url, archive=None)
    await on_copy("export", "--all", "-o", file := tmp_path / "backup.jsonl")
    for command in (["restore", file, "--aside", tmp_path / "aside"], ["archive"]):
        assert "may be a copy" in await on_copy(*command, status=1)
    with pytest.raises(OperatorError, match="may be a copy"):
        await host("game", redis=own_redis.url, archive=None)
    assert game_id in await femhundre("export", game_id)


async def test_a_folder_with_a_store_of_its_own_is_refused_beside_a_redis(redis_url, femhundre, tmp_path):
    (tmp_path / "redis").mkdir()
    failure = await femhundre("archive", "--redis", redis_url, "--data", tmp_path, archive=None, status=1)
    assert "has a store of its own" in failure


async def test_a_start_with_a_mistyped_archive_leaves_the_right_one_remembered(store, host, femhundre):
    (game_id,) = await ended_games(store, 1)
    await move_all(store)
    await host("lobby", archive="postgresql://127.0.0.1:1/typo")
    assert game_id in await femhundre("export", game_id, archive=None)


async def test_a_command_does_not_upgrade_a_distant_store_onto_its_own_disk(store, redis_url, femhundre):
    await store.call("SET", FORMAT_KEY, json.dumps({"version": 2, "partitions": 32}))
    async with Relay(redis_url) as relay:
        distant = partial(femhundre, redis=relay.url.replace("127.0.0.1", "127.1"))  # loopback all the same
        await distant("games", archive=None)
        assert "must be upgraded" in await distant("rebuild", archive=None, status=1)
        assert not await store.call("EXISTS", URL_KEY)
        await distant("rebuild")
