import pytest

from tests.chaos import migration
from tests.chaos.checker import violations_in
from tests.chaos.migration import (
    RELEASES,
    contents_of,
    crash_migrations,
    differences,
    migrate,
    migrate_watched,
    released_store,
)

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


class Crash(Exception):
    """It rolls back the open transaction, as the death of the process would."""


async def differences_after_each_crash(release, folder):
    async with released_store(release, folder / "whole") as urls:
        writes, expected = await migrate_watched(*urls), await contents_of(*urls)
    assert writes > 10
    # Most writes are the same few, repeated for each partition or player. `make chaos` draws others.
    for last in sorted({*range(1, 9), *range(9, writes, 5), writes}):

        def crash(number, last=last):
            assert number <= last, "a killed process would not have written this"
            if number == last:
                raise Crash

        async with released_store(release, folder / str(last)) as urls:
            with pytest.raises(Crash):
                await migrate_watched(*urls, crash)
            await migrate(*urls)
            if differing := differences(await contents_of(*urls), expected):
                return last, differing
    return None


@pytest.mark.parametrize("release", RELEASES)
async def test_a_migration_that_crashes_is_finished_by_the_next(release, tmp_path):
    assert await differences_after_each_crash(release, tmp_path) is None


async def test_the_fault_run_catches_a_migration_that_is_not_finished(tmp_path, monkeypatch):
    """As if the crashed one had raised the format's number first."""

    async def take_for_done(url, archive):
        if "whole" in archive:
            await migrate(url, archive)

    monkeypatch.setattr(migration, "migrate", take_for_done)
    history = await crash_migrations(tmp_path, 0, 1)
    assert len(history.faults) == len(RELEASES)
    assert [violation.kind for violation in violations_in(history)] == ["archive"] * len(RELEASES)
