import asyncio

import pytest
from typer.testing import CliRunner

from femhundre_services.cli.main import app
from femhundre_services.store.errors import OperatorError


@pytest.fixture
def femhundre(redis_url):
    """Runs a command on the test's Redis. Its one line of failure, if any, is the answer's `failure`."""

    async def run(*arguments, input=None, status=0, redis=redis_url):
        words, env = list(map(str, arguments)), {"FEMHUNDRE_REDIS": redis}
        result = await asyncio.to_thread(CliRunner().invoke, app, words, input=input, env=env)
        if not isinstance(result.exception, OperatorError | SystemExit | None):
            raise result.exception
        result.failure = str(result.exception) if isinstance(result.exception, OperatorError) else None
        assert result.exit_code == status, (result.failure, result.output)
        return result

    return run
