"""Here `store`, `host` and `femhundre` have an archive: SQLite, or both kinds in a test marked `on_both`."""

import asyncio

import pytest
from typer.testing import CliRunner

from femhundre_services.cli.main import app
from femhundre_services.store.errors import OperatorError, StoreUnavailable
from femhundre_services.store.opening import open_store
from tests.support.postgres import MISSING, Postgres, postgres_programs


@pytest.fixture(scope="session")
def postgres_server(tmp_path_factory):
    if not postgres_programs():
        pytest.skip(MISSING)
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    """It is running, even if the last test left it stopped."""
    return postgres_server if postgres_server.running else asyncio.run(postgres_server.start())


@pytest.fixture
def postgresql_url(postgres):
    return postgres.new_database()


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'archive.sqlite'}"


@pytest.fixture
def archive_url(request):
    return request.getfixturevalue(f"{getattr(request, 'param', 'sqlite')}_url")


@pytest.fixture
async def store(redis_url, archive_url):
    async with open_store(redis_url, archive=archive_url, timeout=10) as store:
        yield store


@pytest.fixture
def settings(settings, archive_url):
    return lambda **overrides: settings(**{"archive": archive_url} | overrides)


@pytest.fixture
def femhundre(redis_url, archive_url):
    """Runs a command on the test's stores. Gives its output, or else its one line of failure."""

    async def run(*arguments, status=0, redis=redis_url, archive=archive_url):
        env = {"FEMHUNDRE_REDIS": redis, "FEMHUNDRE_ARCHIVE": archive}
        result = await asyncio.to_thread(CliRunner().invoke, app, list(map(str, arguments)), env=env)
        failure = result.exception if isinstance(result.exception, OperatorError | StoreUnavailable) else None
        if not (failure or isinstance(result.exception, SystemExit | None)):
            raise result.exception
        assert result.exit_code == status, (failure, result.output)
        return str(failure) if failure else result.stdout

    return run
