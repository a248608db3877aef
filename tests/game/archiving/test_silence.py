"""Connections to PostgreSQL that have gone silent are given up, and new ones take their place."""

import asyncio
import threading
from contextlib import suppress

import pytest

from femhundre_services.store.archive import whole
from femhundre_services.store.archive.connection import Archive
from femhundre_services.store.archive.database import _CONNECTIONS
from femhundre_services.store.errors import ArchiveUnavailable
from tests.support.relay import Relay
from tests.support.waiting import eventually


@pytest.mark.slow
@pytest.mark.parametrize("callers", ["wait", "leave early"])
async def test_a_pool_of_silent_connections_is_replaced(postgres, postgresql_url, callers):
    server, together = f"127.0.0.1:{postgres.port}", threading.Barrier(_CONNECTIONS)
    async with Relay(server) as relay:
        archive = Archive(postgresql_url.replace(server, relay.target))

        async def use_every_connection():
            uses = [archive.run(lambda _: together.wait(5), 10) for _ in range(_CONNECTIONS)]
            with suppress(ArchiveUnavailable):
                return await asyncio.gather(*uses)

        await archive.open()
        assert await use_every_connection()
        relay.silence()
        reads = [archive.run(whole.holds_history, 1) for _ in range(_CONNECTIONS)]
        if callers == "leave early":
            reads = [asyncio.wait_for(read, 0.5) for read in reads]
        for outcome in await asyncio.gather(*reads, return_exceptions=True):
            assert isinstance(outcome, ArchiveUnavailable | TimeoutError)

        async def answers():
            with suppress(ArchiveUnavailable):
                return await archive.holds_history() is False

        await eventually(answers)
        assert await use_every_connection()
        archive.close()
