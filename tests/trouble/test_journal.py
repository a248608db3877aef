"""What a power cut leaves at the end of the journal is cut off, with a copy kept. Nothing else ever is."""

import shutil
import subprocess
from pathlib import Path

import pytest

from femhundre_services.operations.local import journal, journal_files
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.store.errors import OperatorError
from tests.stack.test_local_redis import ask, journal_of

WRITE = b"*3\r\n$3\r\nSET\r\n$4\r\nlast\r\n$10\r\nunfinished\r\n"
MULTI, EXEC = b"*1\r\n$5\r\nMULTI\r\n", b"*1\r\n$4\r\nEXEC\r\n"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    with local_redis(data := tmp_path_factory.mktemp("written")) as url:
        ask(url, "SET", "first", "x" * 100)
        ask(url, "EVAL", "redis.call('SET', 'zeros', '\\0\\0'); redis.call('SET', 'last', 'kept')", 0)
    return data


@pytest.fixture
def data(written, tmp_path):
    return shutil.copytree(written, tmp_path / "data")


def forget_the_clean_stop(data):
    (data / "redis" / journal_files.KNOWN_LENGTH).unlink()


def contents(data):
    return {path: path.is_file() and path.read_bytes() for path in data.rglob("*")}


def refusal_of(data, **how):
    """Why the folder is refused. Nothing in it may change."""
    before = contents(data)
    with pytest.raises(OperatorError) as refusal, local_redis(data, **how):
        pass
    assert contents(data) == before
    assert "femhundre restore FILE" in str(refusal.value)
    return str(refusal.value)


@pytest.mark.parametrize(
    "tail",
    [
        bytes(journal.MOST_ZEROS),
        WRITE[:-6] + bytes(6),  # Redis 7.0 would load this, with the zeros in the value
        MULTI + WRITE + bytes(100),
        MULTI + WRITE,
    ],
    ids=["zeros", "zeros in a value", "zeros in a transaction", "no zeros"],
)
def test_an_unfinished_write_is_cut_off_with_a_word_and_a_copy(data, tail, capsys):
    sound = journal_of(data).read_bytes()
    journal_of(data).write_bytes(sound + tail)
    with local_redis(data) as url:
        assert ask(url, "GET", "last") == "kept"
    (copy,) = (data / "redis" / journal.COPIES).iterdir()
    assert (copy.read_bytes(), journal_of(data).read_bytes()) == (sound + tail, sound)
    assert not copy.stat().st_mode & 0o077
    said = capsys.readouterr().err
    assert f"{len(tail):,} bytes" in said
    assert str(copy) in said
    assert "never acknowledged" not in said


def test_wherever_a_write_breaks_off_exactly_that_write_goes(data):
    sound, write = (file := journal_of(data)).read_bytes(), MULTI + WRITE + EXEC
    for length in range(len(write)):
        for zeros in (0, len(write) - length, 4096):
            file.write_bytes(sound + write[:length] + bytes(zeros))
            assert journal.Journal(data / "redis", Path()).whole_length() == len(sound), (length, zeros)


@pytest.mark.parametrize(
    "damage",
    [
        lambda sound: sound.replace(b"$100", b"$900"),  # left to itself, Redis cuts off all the rest
        lambda sound: sound[:30] + bytes(20) + sound[50:],
        lambda sound: sound[:30] + bytes(20) + sound[50:] + bytes(4096),
        lambda sound: sound.replace(b"EXEC", b"EXEX"),
    ],
    ids=["a length", "zeros further in", "those and zeros at the end", "the last command's name"],
)
@pytest.mark.parametrize("stop", ["a clean stop", "a crash"])
def test_damage_further_in_stops_the_start_and_is_left_as_it_is(data, damage, stop):
    if stop == "a crash":
        forget_the_clean_stop(data)
    journal_of(data).write_bytes(damaged := damage(journal_of(data).read_bytes()))
    with pytest.raises(OperatorError, match="is damaged after byte"), local_redis(data):
        pass
    assert journal_of(data).read_bytes() == damaged


def test_more_zeros_than_a_write_of_ordinary_play_are_damage_also_after_a_crash(data):
    with local_redis(data) as url:
        for number in range(60):
            ask(url, "SET", number, "x" * 600)
    forget_the_clean_stop(data)
    journal_of(data).write_bytes(journal_of(data).read_bytes()[:-33_000] + bytes(33_000))
    assert "33,000 bytes are zeros" in refusal_of(data)


@pytest.mark.parametrize(
    "damage",
    [
        lambda sound: sound[:-10] + bytes(10),
        lambda sound: sound[:-10],
        lambda sound: sound[: sound.index(MULTI)],
    ],
    ids=["a few zeros", "half a write", "a whole write"],
)
def test_a_loss_after_a_clean_stop_is_damage_however_small_and_the_printed_command_accepts_it(data, damage):
    journal_of(data).write_bytes(damage(journal_of(data).read_bytes()))
    command = refusal_of(data).partition("and run: ")[2]
    subprocess.run(command, shell=True, input=b"y\n", capture_output=True, check=True)
    with local_redis(data) as url:
        assert ask(url, "KEYS", "*") == ["first"]


def manifest_without(kind):
    def damage(folder):
        lines = (manifest := folder / journal_files.MANIFEST).read_text().splitlines(keepends=True)
        manifest.write_text("".join(line for line in lines if kind not in line))

    return damage


def only_the_archive_is_left(folder):
    shutil.rmtree(folder.parent)
    (folder.parents[1] / "archive.sqlite").touch()


LOSSES = {
    "manifest is missing": lambda folder: (folder / journal_files.MANIFEST).unlink(),
    "lists no files": manifest_without("file"),
    "does not list appendonly.aof.1.base": manifest_without("base"),
    "does not list appendonly.aof.1.incr": manifest_without("incr"),
    "base.rdb is missing": lambda folder: next(folder.glob("*.rdb")).unlink(),
    "base.rdb is empty": lambda folder: next(folder.glob("*.rdb")).write_bytes(b""),
    "incr.aof is missing": lambda folder: next(folder.glob("*.incr.aof")).unlink(),
    "has shrunk": lambda folder: next(folder.glob("*.incr.aof")).write_bytes(b""),
    "appendonlydir is missing": shutil.rmtree,
    "archive.sqlite shows": only_the_archive_is_left,
}


@pytest.mark.parametrize("cause", LOSSES)
def test_a_journal_that_lacks_a_part_is_refused_by_the_server_and_by_commands(data, cause):
    LOSSES[cause](data / "redis" / journal_files.FOLDER)
    assert cause in refusal_of(data)
    assert cause in refusal_of(data, share=True, create=False)


async def test_a_folder_with_no_manifest_gives_no_backup(data, tmp_path, femhundre):
    (data / "redis" / journal_files.FOLDER / journal_files.MANIFEST).unlink()
    backup = tmp_path / "backup.jsonl"
    refused = await femhundre("export", "--all", "-o", backup, "--data", data, redis=None, status=1)
    assert "manifest is missing" in refused.failure
    assert not backup.exists()


def test_a_first_start_that_was_cut_short_is_no_loss(data, tmp_path):
    (begun := tmp_path / "new" / "redis" / journal_files.FOLDER).mkdir(parents=True)
    shutil.copy(next(data.rglob("*.base.rdb")), begun)
    with local_redis(tmp_path / "new") as url:
        assert ask(url, "DBSIZE") == 0
