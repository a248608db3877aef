"""An erasure reaches every server of each topology."""

import pytest

from femhundre_services.accounts.erasure import erasing
from tests.support.erasing import NAMES, erase, player_with_a_past
from tests.support.operating import check
from tests.support.traces import files_with, keys_with


@pytest.mark.slow
async def test_no_server_keeps_an_erased_name_in_its_files(store, topology, monkeypatch):
    monkeypatch.setattr(erasing, "SETTLE_SECONDS", 0)
    for node in topology.nodes:
        await node.ask("CONFIG", "SET", "rdbcompression", "no")
    past = await player_with_a_past(store)
    assert any(files_with(node.folder, NAMES) for node in topology.nodes)
    assert not (await erase(store, past.id)).warnings
    assert not await keys_with(store, NAMES)
    assert not (await check(store)).differences
    assert not any(files_with(node.folder, NAMES) for node in topology.nodes)
