"""A command that root runs on another user's data folder leaves the folder fit for that user."""

import os
import shutil

import pytest

from femhundre_services.operations.local.data_folder import local_redis
from tests.stack.test_local_redis import ask, journal_of
from tests.support.games import GameBuilder

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")

USER = 4321


def owners(data):
    return {(path.lstat().st_uid, path.lstat().st_gid) for path in (data, *data.rglob("*"))}


@pytest.fixture
def data(tmp_path):
    with local_redis(data := tmp_path / "data") as url:
        ask(url, "SET", "kept", "yes")
    for path in (data, *data.rglob("*")):
        os.chown(path, USER, USER)
    return data


async def test_all_that_root_makes_becomes_the_owner_s(store, femhundre, tmp_path):
    await GameBuilder().abandon().store(store)
    await femhundre("export", "--all", "-o", backup := tmp_path / "backup.jsonl")
    (data := tmp_path / "data").mkdir()
    shutil.chown(data, USER, USER)
    for command in (["import", backup], ["archive"], ["export", "--all"]):
        await femhundre(*command, "--data", data, redis=None)
        assert owners(data) == {(USER, USER)}
    assert (data / "archive.sqlite").exists()


def test_so_it_is_while_the_command_runs_and_after_a_cut_and_a_rewrite(data):
    journal_of(data).write_bytes(journal_of(data).read_bytes() + bytes(100))
    with local_redis(data, share=True) as url:
        assert owners(data) == {(USER, USER)}
        ask(url, "BGREWRITEAOF")
    assert owners(data) == {(USER, USER)}


def test_a_link_in_the_folder_gives_away_nothing_of_root_s(data, tmp_path):
    (private := tmp_path / "private").mkdir()
    (private / "file").touch()
    (data / "redis" / "soft").symlink_to(private)
    (data / "redis" / "hard").hardlink_to(private / "file")
    with local_redis(data, share=True):
        pass
    assert owners(private) == {(0, 0)}


def test_only_a_command_that_writes_makes_the_server_need_as_new_a_redis(data):
    (stamp := data / "redis" / "version").write_text("7.0.0\n")
    with local_redis(data, share=True) as url:
        ask(url, "GET", "kept")
    assert stamp.read_text() == "7.0.0\n"
    with local_redis(data, share=True) as url:
        ask(url, "SET", "kept", "still")
    assert stamp.read_text() != "7.0.0\n"
