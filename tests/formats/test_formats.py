"""Every later version opens what an earlier one wrote. A failure here is never mended by new samples."""

import asyncio
import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.event_pb2 import Event
from femhundre.v1.export_pb2 import ExportLine
from femhundre.v1.pad_records_pb2 import PadEntry
from femhundre.v1.push_records_pb2 import PushRecord
from femhundre.v1.tournament_records_pb2 import TournamentEvent
from femhundre_client import Client, FemhundreError
from femhundre_log import read_game
from femhundre_log.files.writing import FORMAT_VERSION as FILE_FORMAT
from femhundre_log.files.writing import as_json
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.store.archive.finding import local_archive
from femhundre_services.store.archive.schema import METADATA
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.opening import FORMAT_KEY, open_store
from femhundre_services.store.opening import FORMAT_VERSION as STORE_FORMAT
from tests.formats.answers import TIMELESS, as_known_then, assert_same, listed
from tests.formats.club import check_club
from tests.formats.evening import check_evening
from tests.log.service import finish, shown
from tests.support.operating import check, process_on
from tests.support.waiting import eventually

SAMPLES = sorted(Path(__file__).parent.glob("store-*"))
PRESENT = Path(__file__).with_name(f"store-{STORE_FORMAT}-file-{FILE_FORMAT}")


@pytest.fixture(params=SAMPLES, ids=lambda folder: folder.name)
def samples(request):
    return request.param


@pytest.fixture
def expected(samples):
    return json.loads(gzip.decompress((samples / "expected.json.gz").read_bytes()))


async def is_closed(server):
    try:
        await listed(server.leaderboard())
    except FemhundreError as error:
        return error.reason == ErrorReason.MEMBERS_ONLY


async def check_and_play_on(server, samples, expected):
    if "onlooker" in expected:
        await eventually(lambda: is_closed(server))
        server = server.sign_in(expected["onlooker"])
    assert expected["shown"]["leaderboard"]
    assert as_known_then(await shown(server, expected["seated"]), expected["shown"]) == expected["shown"]
    if "club" in expected:
        await check_club(server, expected["club"])
    if "evening" in expected:
        await check_evening(server, expected["evening"], samples / "tokens.json")
    players = [server.sign_in(token) for token in expected["seated"][expected["unfinished"]]]
    assert (await finish(expected["unfinished"], players)).ended.winners


def test_the_present_formats_backup_has_every_kind_of_line_and_event():
    lines = list(map(json.loads, gzip.decompress((PRESENT / "backup.jsonl.gz").read_bytes()).splitlines()))
    entries = [entry["event"] for line in lines for entry in line.get("eventLog", {}).get("entries", ())]

    def lacking(message, found):
        kinds = {field.json_name for field in message.DESCRIPTOR.oneofs_by_name["kind"].fields}
        return kinds.difference(*found)

    assert lacking(ExportLine, lines) == {"olderRedis"}  # Only a partial backup has that.
    assert not lacking(Event, [line.get("event", ()) for line in lines])
    assert not lacking(PushRecord, [line.get("push", ()) for line in lines])
    for message in (PadEntry, TournamentEvent):
        assert not lacking(message, [each for each in entries if each["@type"].endswith(message.__name__)])


def test_the_present_formats_archive_has_rows_in_every_table(tmp_path):
    with closing(sqlite3.connect(shutil.copy(PRESENT / "data/archive.sqlite", tmp_path))) as archive:
        empty = {name for name in METADATA.tables if not archive.execute(f"SELECT 1 FROM {name}").fetchone()}
    assert empty == {"unlisted"}  # Only an import that is under way, or a loss in Redis, leaves rows there.


def test_an_old_export_verifies_and_replays(samples, expected):
    view = as_json(read_game(samples / "game.jsonl", verify=True).view())
    then = expected["shown"]["games"][view["setup"]["gameId"]][0]
    assert as_known_then(view, then) == then


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).parent.glob("rules-*/*.gz")), ids=lambda file: file.name
)
def test_a_game_under_house_rules_is_still_decided_as_it_was(file):
    assert read_game(file, verify=True).view().ended.winners


@pytest.mark.slow
async def test_an_old_backup_is_restored_and_played_on(samples, expected, redis_url, server):
    command = [sys.executable, "-m", "femhundre_services", "import", samples / "backup.jsonl.gz"]
    await asyncio.to_thread(subprocess.run, [*command, "--redis", redis_url], check=True)
    await check_and_play_on(server, samples, expected)


@pytest.mark.slow
async def test_an_old_data_folder_is_opened_and_played_on(samples, expected, settings, tmp_path):
    with local_redis(shutil.copytree(samples / "data", tmp_path / "data"), create=False) as url:
        archive = local_archive(tmp_path / "data")
        async with open_store(url, archive=archive) as store:
            await process_on(store).upgrade_store()
            outcome = await check(store)
            assert not outcome.differences
            assert not outcome.unreadable
        services = hosting(settings(redis=url, archive=archive, **TIMELESS), ("game", "scoring", "lobby"))
        async with services as stack, Client(stack.target) as server:
            await check_and_play_on(server, samples, expected)
            if evening := expected.get("evening"):  # A backup has no reviews.
                reviewed = server.sign_in(evening["tokens"][2]).game(evening["games"][0])
                assert_same(as_json(await reviewed.review()), evening["review"])
            token = expected.get("onlooker") or (await server.sign_up("Dag")).token
            table = await server.sign_in(token).tables.join(code=expected["code"])
            assert table.code == expected["code"]


async def test_a_store_of_a_newer_format_is_refused(store, redis_url):
    await store.call("SET", FORMAT_KEY, json.dumps({"version": STORE_FORMAT + 1}))
    with pytest.raises(OperatorError, match="upgrade femhundre"):
        async with open_store(redis_url):
            pass
