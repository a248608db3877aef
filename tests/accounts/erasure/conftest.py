"""Here each test has a Redis and an SQLite archive in its `tmp_path`, so that it can read their files."""

import pytest

from femhundre_services.accounts.erasure import erasing
from tests.game.archiving.conftest import archive_url, femhundre, settings, sqlite_url, store  # noqa: F401


@pytest.fixture
async def redis_url(own_redis):
    await own_redis.nodes[0].ask("CONFIG", "SET", "rdbcompression", "no")
    return own_redis.url


@pytest.fixture(autouse=True)
def short_settling(monkeypatch):
    monkeypatch.setattr(erasing, "SETTLE_SECONDS", 0.01)
