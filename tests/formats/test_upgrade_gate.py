"""Two formats never serve side by side."""

import json
import shutil
import signal
from pathlib import Path

import pytest
from typer.testing import CliRunner

from femhundre_services.cli.main import app
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.opening import FORMAT_KEY, FORMAT_VERSION, open_store
from tests.support.children import Service
from tests.support.released import released_program
from tests.support.waiting import eventually


async def stored_format(store):
    return json.loads(await store.call("GET", FORMAT_KEY))


async def test_an_empty_store_begins_in_the_present_format(store):
    assert (await stored_format(store))["version"] == FORMAT_VERSION


async def test_reading_an_old_store_raises_nothing_and_serving_it_does(store, redis_url, host):
    await store.call("SET", FORMAT_KEY, json.dumps({"version": 1, "partitions": 8}))
    async with open_store(redis_url):
        assert (await stored_format(store))["version"] == 1
    await host("lobby")
    assert await stored_format(store) == {"version": FORMAT_VERSION, "partitions": 8}


@pytest.mark.slow
def test_reading_a_released_stores_logs_leaves_it_to_its_own_release(tmp_path):
    data = shutil.copytree(Path(__file__).parent / "release-ed4de94/data", tmp_path / "data")
    released = released_program(tmp_path / "released", "ed4de94")

    def games_in(backup):
        return sorted(line for line in backup.splitlines() if line.startswith('{"game"'))

    ours = CliRunner().invoke(app, ["export", "--all", "--data", str(data)])
    assert ours.exit_code == 0, ours.output
    theirs = released.femhundre("export", "--all", "--data", data).stdout
    assert len(games_in(ours.stdout)) == len(games_in(theirs)) > 0
    assert "No differences" in CliRunner().invoke(app, ["rebuild", "--check", "--data", str(data)]).stdout
    assert "upgrade femhundre" in released.femhundre("games", "--data", data, check=False).stderr


@pytest.mark.slow
@pytest.mark.parametrize(("commit", "ending"), [("55addbf", signal.SIGTERM), ("ed4de94", signal.SIGKILL)])
async def test_a_store_is_refused_while_a_released_replica_lives(redis_url, host, tmp_path, commit, ending):
    released = released_program(tmp_path / "released", commit)
    old = Service("lobby", tmp_path, released, redis=redis_url)
    try:
        await old.start()
        with pytest.raises(OperatorError, match="stop all of its replicas first"):
            await host("lobby")
        assert not released.femhundre("games", "--redis", redis_url).returncode
        old.process.send_signal(ending)
        await eventually(lambda: not old.running)
    finally:
        old.kill()
    await host("lobby")
    assert "upgrade femhundre" in released.femhundre("games", "--redis", redis_url, check=False).stderr
