"""No two seasons take one name."""

import asyncio
import shutil

import pytest

from femhundre_services.operations.hosting.services import hosting
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.scoring.seasons.records import SeasonRecords
from femhundre_services.store.archive.finding import local_archive
from femhundre_services.store.shared.audit_log import AuditLog
from femhundre_services.store.transaction import Transaction
from tests.formats.answers import TIMELESS
from tests.formats.test_ed4de94 import SAMPLES, TOKENS
from tests.scoring.seasons.results import create
from tests.support.callers import reason_of, refused

SPELLINGS = ("Høst", "HØST", " høst ", "Ｈøst")


async def names(caller):
    return [season.name for season in (await caller.ListSeasons()).seasons]


@pytest.mark.parametrize("renames", [0, 2, 4])
async def test_of_calls_that_ask_two_replicas_for_one_name_at_once_one_gets_it(
    admin, store, replica, monkeypatch, renames
):
    callers = [admin, (await replica("game", "scoring", "lobby")).with_token(admin.token)] * 2
    earlier = [await create(admin, name=f"Earlier {number}") for number in range(renames)]
    all_have_read, commit = asyncio.Barrier(len(callers)), Transaction.commit

    async def commit_together(writing):
        if SeasonRecords.index_key in writing._keys:
            await all_have_read.wait()
        return await commit(writing)

    async def ask(number):
        caller, name = callers[number], SPELLINGS[number]
        if number < renames:
            return (await caller.UpdateSeason(season_id=earlier[number].season_id, name=name)).season
        return await create(caller, name=name)

    monkeypatch.setattr(Transaction, "commit", commit_together)
    answers = await asyncio.gather(*map(ask, range(len(callers))), return_exceptions=True)
    (winner,) = [number for number, answer in enumerate(answers) if not isinstance(answer, Exception)]
    won = answers.pop(winner)
    assert [*map(reason_of, answers)] == ["SEASON_NAME_TAKEN"] * 3
    assert [name for name in await names(admin) if not name.startswith("Earlier")] == [won.name]
    assert len(await names(admin)) == renames + (winner >= renames)
    assert len([entry async for entry in AuditLog(store).entries()]) == renames + 1


async def test_a_season_keeps_its_name_until_it_is_renamed_or_deleted(admin):
    first, second = [await create(admin, name=name) for name in ("Vår", "Høst")]
    await admin.UpdateSeason(season_id=first.season_id, name="VÅR")
    with refused("SEASON_NAME_TAKEN"):
        await admin.UpdateSeason(season_id=second.season_id, name="Vår")
    await admin.UpdateSeason(season_id=first.season_id, name="Vinter")
    await admin.DeleteSeason(season_id=second.season_id)
    for name in ("Vår", "Høst"):
        await create(admin, name=name)
    assert sorted(await names(admin)) == ["Høst", "Vinter", "Vår"]


async def test_the_seasons_that_ed4de94_stored_have_their_names_after_the_upgrade(
    settings, connect, tmp_path
):
    data = shutil.copytree(SAMPLES / "data", tmp_path / "data")
    with local_redis(data, create=False) as url:
        async with hosting(settings(redis=url, archive=local_archive(data), **TIMELESS)) as stack:
            admin = (await connect(stack)).with_token(TOKENS["Åse"])
            stored = (await admin.ListSeasons()).seasons
            assert len(stored) > 1
            new = await create(admin, name="Slettet")  # the name of one that ed4de94 deleted
            for season in stored:
                with refused("SEASON_NAME_TAKEN"):
                    await create(admin, name=season.name.upper())
                with refused("SEASON_NAME_TAKEN"):
                    await admin.UpdateSeason(season_id=new.season_id, name=season.name)
                await admin.DeleteSeason(season_id=season.season_id)
                await create(admin, name=season.name)
