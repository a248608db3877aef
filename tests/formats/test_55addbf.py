"""Today's program opens what 55addbf stored, answers as it did, and plays on.

Every expected value here was given by the released program. A failure is never mended by new samples.
"""

import asyncio
import json
import lzma
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from femhundre_client import Client
from femhundre_log import read_game
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.operations.local.data_folder import local_redis
from tests.formats.answers import (
    TIMELESS,
    as_json,
    assert_same,
    femhundre,
    game_answers,
    play_a_round,
    player_answers,
)
from tests.support.waiting import eventually

SAMPLES = Path(__file__).parent / "release-55addbf"
KNOWN = json.loads(lzma.decompress((SAMPLES / "expected.json.xz").read_bytes()))
GAMES, TOKENS = KNOWN["games"], KNOWN["tokens"]
LIVE = {title: game for title, game in GAMES.items() if title.startswith("live")}


def export_of(title):
    return SAMPLES / "games" / f"{title}.jsonl.gz"


@pytest.fixture
def serving(settings):
    @asynccontextmanager
    async def serve(url):
        async with hosting(settings(redis=url, **TIMELESS), ("game", "scoring", "lobby")) as stack:
            yield stack.target

    return serve


@pytest.fixture
def old_redis(tmp_path):
    with local_redis(shutil.copytree(SAMPLES / "data", tmp_path / "data"), create=False) as url:
        yield url


@pytest.fixture
async def address(old_redis, serving):
    async with serving(old_redis) as address:
        yield address


@pytest.fixture
async def server(address):
    """A client of today's services on the released program's data folder."""
    async with Client(address) as client:
        yield client


async def assert_answers_as_then(server):
    for title, game in GAMES.items():
        assert_same(await game_answers(server, game, TOKENS), game["answers"], title)
    assert_same(await player_answers(server, GAMES, TOKENS), KNOWN["players"])


def test_the_samples_hold_every_kind_of_event_maker_and_abandonment():
    updates = [update for game in GAMES.values() for update in game["answers"]["spectator"]["updates"]]
    events = [event for update in updates for event in update["events"]]
    assert len({kind for event in events for kind in event}) == 19
    assert len({update["maker"] for update in updates}) == 5
    endings = {event["gameEnded"]["reason"] for event in events if "gameEnded" in event}
    assert endings == {f"GAME_END_{end}" for end in ("TARGET_REACHED", "ALL_RESIGNED", "IDLE", "OPERATOR")}
    assert KNOWN["players"]["leaderboard"]


@pytest.mark.parametrize("title", GAMES)
def test_an_export_verifies_and_shows_each_seat_what_the_released_server_did(title):
    replay = read_game(export_of(title), verify=True)
    assert replay.version == GAMES[title]["version"]
    for name in GAMES[title]["players"]:
        for then in GAMES[title]["answers"][name]["views"]:
            assert_same(as_json(replay.view(then["cursor"]["version"], seat=then["seat"])), then)


async def test_the_backup_verifies_with_the_same_verdict():
    assert_same(
        json.loads(await femhundre("verify", SAMPLES / "backup.jsonl.gz", "--json")), KNOWN["verdict"]
    )


@pytest.mark.slow
async def test_the_data_folder_gives_the_same_answers(server):
    await assert_answers_as_then(server)


@pytest.mark.slow
async def test_the_data_folder_gives_the_same_answers_after_a_rebuild(old_redis, serving):
    await femhundre("rebuild", "--redis", old_redis)
    async with serving(old_redis) as address, Client(address) as server:
        await assert_answers_as_then(server)


@pytest.mark.slow
async def test_the_restored_backup_gives_the_same_answers_and_is_played_on(redis_url, serving):
    await femhundre("import", SAMPLES / "backup.jsonl.gz", "--redis", redis_url)
    async with serving(redis_url) as address, Client(address) as server:

        async def scored():
            now = await player_answers(server, GAMES, TOKENS)
            return all(len(now[name]["ended"]) == len(KNOWN["players"][name]["ended"]) for name in TOKENS)

        await eventually(scored)
        await assert_answers_as_then(server)
        await asyncio.gather(*(play_a_round(server, game, TOKENS) for game in LIVE.values()))


@pytest.mark.slow
async def test_every_live_game_is_played_on(server):
    await asyncio.gather(*(play_a_round(server, game, TOKENS) for game in LIVE.values()))


async def test_a_move_sent_again_after_the_upgrade_gets_its_first_answer(server):
    request = KNOWN["request"]
    game = server.sign_in(TOKENS[request["player"]]).game(request["game"])
    assert_same(
        as_json((await game.move(request["move"], request_id=request["id"])).update), request["update"]
    )


async def test_the_open_table_is_as_it_was_left_and_can_be_joined_and_started(server):
    table, host = KNOWN["table"], server.sign_in(TOKENS["Bo"])
    assert_same(as_json(await server.sign_in(TOKENS["Cato"]).tables.get(table["tableId"])), table)
    await server.sign_in(TOKENS["Åse"]).tables.join(code=table["code"])
    setup = as_json((await (await host.tables.start(table["tableId"])).view()).setup)
    assert_same(setup["rules"], table["rules"])
    assert {seat["name"] for seat in setup["seats"]} > set(TOKENS)


async def test_the_terminal_signs_in_from_its_saved_file_and_forgets_nobody(address, tmp_path):
    text = (SAMPLES / "tokens.json").read_text()
    (address_then,) = json.loads(text)
    (file := tmp_path / "tokens.json").write_text(text.replace(address_then, address))
    assert "Fem hundre · Åse" in await femhundre("play", "--server", address, "--token-file", file)
    assert TOKENS["Åse"] in file.read_text()
    assert TOKENS["Bo"] in file.read_text()
