"""How an archive is named."""

import stat

import pytest
import typer

from femhundre_services.cli.main import app
from tests.support.archiving import ended_games


def test_every_command_that_takes_a_redis_takes_an_archive():
    def lacking(command):
        options = {option for parameter in command.params for option in parameter.opts}
        below = [name for sub in getattr(command, "commands", {}).values() for name in lacking(sub)]
        return below + [command.name] * ("--redis" in options and "--archive" not in options)

    assert lacking(typer.main.get_command(app)) == []


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("archive.db", "sqlite:///PATH"),
        ("sqlite://", "sqlite:///PATH"),
        ("sqlite:///:memory:", "sqlite:///PATH"),
        ("mysql://user:secret@127.0.0.1/games", "sqlite:///PATH"),
        ("postgresql://user:secret@127.0.0.1:port/games", "postgresql://USER"),
        ("postgresql://user:secret@/games?host={folder}", "Cannot use the archive in PostgreSQL"),
        ("sqlite:///{folder}/no/such/folder", "No such file or directory"),
        ("sqlite:///{folder}/notes.txt", "not a database"),
    ],
)
async def test_a_bad_archive_is_explained_and_no_password_is_shown(femhundre, tmp_path, url, cause):
    (tmp_path / "notes.txt").write_text("Some notes. " * 100)
    failure = await femhundre("archive", archive=url.format(folder=tmp_path), status=1)
    assert cause in failure
    assert "secret" not in failure


async def test_a_file_may_have_any_name_and_only_its_owner_can_read_it(store, femhundre, tmp_path):
    await ended_games(store, 1)
    file = tmp_path / "blå 100%?.db"
    assert str(file) in await femhundre("archive", archive=f"sqlite:///{file}")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
