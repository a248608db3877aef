"""Today's program opens the club that ed4de94 stored, in place and from its backup, and answers as it did.

Every expected value here was given by the released program. A failure is never mended by new samples.
The tests use only the API and the commands.
"""

import asyncio
import copy
import json
import lzma
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from femhundre.v1.audit_pb2 import Act
from femhundre_client import Client
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.store.archive.finding import local_archive
from tests.formats.answers import (
    CENTURY,
    TIMELESS,
    as_json,
    assert_same,
    club_answers,
    femhundre,
    listed,
    play_a_round,
    refused,
    table_answers,
)
from tests.support.waiting import eventually

SAMPLES = Path(__file__).parent / "release-ed4de94"
KNOWN = json.loads(lzma.decompress((SAMPLES / "expected.json.xz").read_bytes()))
GAMES, TOKENS, OTHERS, IDS = (KNOWN[part] for part in ("games", "tokens", "others", "ids"))
INVITATIONS, LINKS, PASSWORD = KNOWN["invitations"], KNOWN["links"], KNOWN["password"]
# The upgrade ends these, as CHANGELOG.md says.
ENDED_INVITATIONS = ("former admin's", "let in a banned player", "let in one whose ban was lifted")


@pytest.fixture
def serving(settings):
    @asynccontextmanager
    async def serve(data):
        with local_redis(data, create=False) as url:
            chosen = settings(redis=url, archive=local_archive(data), away_after=CENTURY, **TIMELESS)
            async with hosting(chosen) as stack, Client(stack.target) as server:
                yield server

    return serve


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLES / "data", tmp_path / "data")


async def assert_answers(server, then):
    then = copy.deepcopy(then)
    for title in ENDED_INVITATIONS:
        then["invitations"][INVITATIONS[title]["id"]]["state"] = "INVITATION_STATE_WITHDRAWN"

    async def is_counted():
        return len(await listed(server.sign_in(TOKENS["Åse"]).games())) == len(then["listing"])

    await eventually(is_counted)
    now = await club_answers(server, KNOWN)
    assert now.keys() == then.keys()
    for part, answer in then.items():
        assert_same(now[part], answer, part)


async def check_signing_in(server):
    async def name_of(player):
        return (await player.player()).name

    assert await name_of(server.sign_in(OTHERS["second device"])) == "Åse"
    for token in ("signed out", "replaced", "Glemt", "Borte"):
        with refused("TOKEN_INVALID"):
            await server.sign_in(OTHERS[token]).player()
    with refused("PLAYER_BANNED"):
        await server.sign_in(OTHERS["Juks"]).tables.create()

    assert await name_of(await server.sign_in_with_password("ÅSE", PASSWORD)) == "Åse"
    assert await name_of(await server.sign_in_with_password("bo@example.org", PASSWORD)) == "Bo"
    with refused("USER_NAME_TAKEN"):
        await server.sign_in(TOKENS["Cato"]).set_password("åse", PASSWORD)
    for name, given_up in (("Gjest", "bo.before"), ("Eli", "borte")):
        await server.sign_in(TOKENS[name]).set_password(given_up, PASSWORD)
    assert not (await server.sign_in(OTHERS["came by link"]).account()).needs_current_password

    assert await name_of(await server.sign_in_with_link(LINKS["admin's"])) == "Cato"
    assert await name_of(await server.sign_in_with_link(LINKS["operator's"])) == "Dagny"
    for link in LINKS.values():
        with refused("LINK_INVALID"):
            await server.sign_in_with_link(link)


async def check_invitations(server):
    with refused("MEMBERS_ONLY"):
        await server.sign_up("Fremmed")
    uses_left = {"unused": 1, "partly used": 2, "used up": 0, "withdrawn": 0, "expired": 0}
    for title, left in (uses_left | dict.fromkeys(ENDED_INVITATIONS, 0)).items():
        for _ in range(left):
            await server.sign_up("Ny", invitation=INVITATIONS[title]["link"])
        with refused("INVITATION_INVALID"):
            await server.sign_up("For sen", invitation=INVITATIONS[title]["link"])
    await server.sign_up("Ny", invitation=INVITATIONS["operator's"]["link"])


async def check_seasons(server):
    organiser = server.sign_in(TOKENS["Åse"])
    admin = organiser.admin
    log_before = [named.entry async for named in admin.audit_log()]
    for taken in ("alltid", "VÅR 2024"):
        with refused("SEASON_NAME_TAKEN"):
            await admin.create_season(taken, "2025-01-01", "2025-12-31")
    with refused("SEASON_NOT_FOUND"):
        await admin.update_season(KNOWN["deleted season"], name="Tilbake")
    await admin.create_season("Slettet", "2025-01-01", "2025-12-31")
    (empty,) = [season async for season in organiser.seasons() if season.name == "Tom"]
    await admin.update_season(empty.season_id, name="Vinter", last_day="2024-12-31")
    assert await listed(organiser.season_standings(empty.season_id))
    log = [named.entry async for named in admin.audit_log(page_size=5)]
    assert [entry.act for entry in log[:2]] == [Act.ACT_UPDATE_SEASON, Act.ACT_CREATE_SEASON]
    assert log[2:] == log_before


async def check_games(server):
    request = KNOWN["request"]
    game = server.sign_in(TOKENS[request["player"]]).game(request["game"])
    again = await game.move(request["move"], request_id=request["id"])
    assert_same(as_json(again.update), request["update"])
    live = [game for title, game in GAMES.items() if title.startswith("live")]
    await asyncio.gather(*(play_a_round(server, game, TOKENS) for game in live))


async def check_all(server):
    for check in (check_signing_in, check_invitations, check_seasons, check_games):
        await check(server)


def test_the_samples_hold_every_act_and_every_state_of_an_invitation():
    entries = [named["entry"] for named in KNOWN["answers"]["audit"]]
    assert {Act.Value(entry["act"]) for entry in entries} == set(range(1, Act.ACT_SET_GAME_ASIDE + 1))
    assert KNOWN["answers"]["players"]["leaderboard"]
    assert KNOWN["answers"]["standings of Vår 2024"]["lines"]
    assert any(entry["unconfirmed"] for entry in entries)
    assert len({invitation["state"] for invitation in KNOWN["answers"]["invitations"].values()}) == 4


async def test_the_data_folder_gives_the_same_answers(serving, folder):
    async with serving(folder) as server:
        await assert_answers(server, KNOWN["answers"])
        reviewed = server.sign_in(TOKENS["Bo"]).game(GAMES["ended-archived-reviewed"]["id"])
        assert_same(as_json(await reviewed.review()), KNOWN["review"])
        for game_id in KNOWN["set aside"]:
            with refused("GAME_SET_ASIDE"):
                await server.sign_in(TOKENS["Eli"]).game(game_id).view()


@pytest.mark.slow
@pytest.mark.parametrize("check", [check_signing_in, check_invitations, check_seasons, check_games])
async def test_the_club_goes_on_in_the_data_folder(serving, folder, check):
    async with serving(folder) as server:
        await check(server)


async def test_the_tables_are_as_they_were_left_and_can_be_joined_and_started(serving, folder):
    async with serving(folder) as server:
        assert_same(await table_answers(server, KNOWN), KNOWN["tables"])
        aase, bo, eli = (server.sign_in(TOKENS[name]) for name in ("Åse", "Bo", "Eli"))
        table = await aase.tables.join(code=KNOWN["table code"])
        setup = (await (await bo.tables.start(table.table_id)).view()).setup
        assert {seat.name for seat in setup.seats} > {"Åse", "Bo", "Cato"}
        with refused("REMOVED_FROM_TABLE"):
            await eli.tables.join(KNOWN["table with a removed player"])
        with refused("TABLE_NOT_OPEN"):
            await aase.tables.join(KNOWN["closed table"])
        assert (await aase.game(GAMES["ended-private"]["id"]).rematch()).game_id


@pytest.mark.slow
async def test_the_work_that_was_under_way_is_finished(serving, folder):
    async with serving(folder) as server:
        host, aase, eli = map(server.sign_in, (OTHERS["Sen"], TOKENS["Åse"], TOKENS["Eli"]))
        game = await host.tables.wait_for_game(KNOWN["starting table"])
        assert "Sen" in {seat.name for seat in (await game.view()).setup.seats}
        first, second = await asyncio.gather(aase.find_match(sizes=[2]), eli.find_match(sizes=[2]))
        assert first.id == second.id

        async def is_erased():
            return (await aase.admin.erase(IDS["Borte"])).finished

        await eventually(is_erased)


@pytest.mark.slow
async def test_the_data_folder_gives_the_same_answers_after_a_rebuild(serving, folder):
    await femhundre("rebuild", "--check", "--data", folder)
    await femhundre("rebuild", "--data", folder)
    async with serving(folder) as server:
        await assert_answers(server, KNOWN["answers"])


@pytest.mark.slow
@pytest.mark.parametrize("command", ["import", "restore"])
async def test_the_backup_gives_the_same_answers_and_the_club_goes_on(serving, tmp_path, command):
    await femhundre(command, SAMPLES / "backup.jsonl.gz", "--data", tmp_path / "new")
    async with serving(tmp_path / "new") as server:
        await assert_answers(server, KNOWN["restored"])
        await check_all(server)


@pytest.mark.slow
async def test_a_new_backup_of_the_data_folder_holds_all_that_the_old_one_does(serving, folder, tmp_path):
    backup = tmp_path / "backup.jsonl"
    async with serving(folder):
        await femhundre("export", "--all", "--data", folder, "--output", backup)
    await femhundre("compare", backup, SAMPLES / "backup.jsonl.gz")
    await femhundre("import", backup, "--data", tmp_path / "new")
    then = copy.deepcopy(KNOWN["answers"])
    for entry in then["feed"] + then["feed after a cursor"]:
        del entry["cursor"]  # A restore closes the gap that the result which was set aside has left.
    async with serving(tmp_path / "new") as server:
        await assert_answers(server, then)
        await check_all(server)
