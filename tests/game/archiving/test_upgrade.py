"""The upgrade from the release 55addbf: its data folder in place, and its backup."""

import asyncio
import shutil

import pytest

from femhundre_client import Client
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.store.archive.finding import local_archive
from tests.formats.answers import TIMELESS, play_a_round
from tests.formats.test_55addbf import GAMES, LIVE, SAMPLES, TOKENS, assert_answers_as_then
from tests.game.archiving.test_answers import scored
from tests.support.archiving import count_archived
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


async def archived(store, count):
    async def have_moved():
        return await count_archived(store) >= count

    await eventually(have_moved, 60)


async def assert_all_moves_and_is_played_on(settings):
    async with hosting(settings) as stack, Client(stack.target) as server:
        await archived(stack.process.store, len(GAMES) - len(LIVE))
        await scored(stack.process.store)
        await assert_answers_as_then(server)
        await asyncio.gather(*(play_a_round(server, game, TOKENS) for game in LIVE.values()))


async def test_its_data_folder_is_upgraded_in_place(settings, femhundre, tmp_path):
    data = shutil.copytree(SAMPLES / "data", tmp_path / "data")
    with local_redis(data, create=False) as url:
        upgraded = settings(redis=url, archive=local_archive(data), archive_after=0, **TIMELESS)
        await assert_all_moves_and_is_played_on(upgraded)
    assert "No differences" in await femhundre("rebuild", "--check", "--data", data)


async def test_its_backup_is_restored_and_archived(settings, femhundre):
    await femhundre("import", SAMPLES / "backup.jsonl.gz")
    await assert_all_moves_and_is_played_on(settings(archive_after=0, **TIMELESS))
