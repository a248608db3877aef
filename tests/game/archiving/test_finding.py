"""There is always an archive, and a command that is given only the Redis finds it."""

import json

import pytest

from femhundre_services.store.archive.finding import URL_KEY, default_data_dir
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.opening import open_store
from tests.support.archiving import ended_games, move_all, on_both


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
