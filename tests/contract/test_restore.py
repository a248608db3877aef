"""A restore on each kind of Redis."""

from pathlib import Path

import pytest

from femhundre_services.store.shared.indexes import all_game_ids
from tests.support.archiving import ended_games, reopen_archive


@pytest.fixture(autouse=True)
def operators_environment(topology_settings, monkeypatch):
    for name, value in topology_settings.items():
        monkeypatch.setenv(f"FEMHUNDRE_{name.upper()}", str(value))


@pytest.mark.slow
async def test_a_restore_replaces_the_games_of_every_node_and_can_be_undone(store, femhundre, tmp_path):
    first = await ended_games(store, 2)
    text = (await femhundre("export", "--all")).stdout
    later = await ended_games(store, 4)
    await femhundre("restore", "-", "--aside", tmp_path, input=text)
    reopen_archive(store)
    assert {game_id async for game_id in all_game_ids(store)} == first.keys()
    (aside,) = Path.glob(tmp_path, "*/backup.jsonl.gz")
    await femhundre("restore", aside, "--aside", tmp_path)
    reopen_archive(store)
    assert {game_id async for game_id in all_game_ids(store)} == {*first, *later}
