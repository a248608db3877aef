"""An erasure wins over every import and restore, in any order."""

import shutil

import pytest

from femhundre_log.table.game import fold
from femhundre_services.accounts.erasure.erasing import Eraser
from femhundre_services.game.importing.loading import GameImport
from femhundre_services.store.opening import open_store
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import ResultLog
from tests.game.archiving.test_restore import snapshot
from tests.support.erasing import NAMES, erase, player_with_a_past
from tests.support.games import add_player
from tests.support.operating import process_on
from tests.support.traces import backup_text, keys_with
from tests.support.waiting import eventually


@pytest.fixture
def files(tmp_path_factory):
    return tmp_path_factory.mktemp("backups")


@pytest.fixture
async def past(store, files):
    """In `files` are backups from before she came, and from when she had played."""
    await add_player(store)
    (files / "without").write_text(await backup_text(store))
    past = await player_with_a_past(store)
    (files / "with").write_text(await backup_text(store))
    return past


async def assert_erased(store, past):
    assert not await keys_with(store, NAMES)
    assert (await Eraser(process_on(store)).progress(past.id)).finished
    assert fold(await GameLogs(store).read(past.live.id)).state.resigned == {0}


async def test_a_newer_backup_that_is_imported_after_an_older_one(past, store, own_redis, femhundre, files):
    await erase(store, past.id)
    (files / "erased").write_text(await backup_text(store))
    await own_redis.empty()
    await femhundre("import", files / "with", archive=None)
    # The newer copy of her live game has gone further, and is left out.
    await femhundre("import", files / "erased", archive=None, status=1)
    await assert_erased(store, past)


@pytest.mark.parametrize(
    ("owner", "step"), [(GameImport, "load"), (ResultLog, "add_all"), (GameLogs, "append")]
)
async def test_an_erasure_that_runs_while_a_game_is_on_its_way_in(
    past, store, own_redis, femhundre, files, monkeypatch, owner, step
):
    await own_redis.empty()
    work = getattr(owner, step)

    async def erase_first(*arguments):
        monkeypatch.setattr(owner, step, work)
        async with open_store(own_redis.url, timeout=10) as emptied:
            await erase(emptied, past.id)
        return await work(*arguments)

    monkeypatch.setattr(owner, step, erase_first)
    await femhundre("import", files / "with", archive=None)
    await assert_erased(store, past)


@pytest.mark.parametrize("lost", ["nothing", "redis"])
async def test_a_restore_carries_it_over(past, store, own_redis, femhundre, files, lost):
    await erase(store, past.id)
    store.archive.close()
    if lost == "redis":
        await own_redis.empty()
    await femhundre("restore", files / "with")
    await assert_erased(store, past)


async def test_it_outlasts_a_restore_of_a_backup_from_before_she_came(
    past, store, femhundre, files, tmp_path
):
    await erase(store, past.id)
    store.archive.close()
    await femhundre("restore", files / "without")
    shutil.rmtree(tmp_path / "replaced")
    await femhundre("import", files / "with")
    await assert_erased(store, past)


async def test_an_older_redis_learns_of_it_from_the_archive(past, store, host):
    go_back = await snapshot(store)
    await erase(store, past.id)
    await go_back()
    await host("game")

    async def is_gone():
        return not await keys_with(store, NAMES)

    await eventually(is_gone)


@pytest.mark.parametrize("place", ["beside the archive", "elsewhere"])
async def test_it_names_the_data_that_a_restore_set_aside_until_that_is_gone(
    past, store, redis_url, archive_url, femhundre, files, tmp_path, place
):
    store.archive.close()
    aside = files / "aside" if place == "elsewhere" else tmp_path / "replaced"
    await femhundre("restore", files / "with", "--aside", aside)
    async with open_store(redis_url, archive=archive_url, timeout=10) as restored:
        (warning,) = (await erase(restored, past.id)).warnings
        assert str(aside) in warning
        shutil.rmtree(aside)
        assert not (await erase(restored, past.others[0].player_id)).warnings
