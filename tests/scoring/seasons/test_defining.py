"""Admins and operators define seasons, and backups carry them."""

import csv
import io
import json

import pytest

from femhundre.v1.audit_pb2 import Act
from femhundre.v1.export_pb2 import ExportLine
from femhundre.v1.setup_pb2 import Rules
from femhundre_log.files.writing import ExportLines
from femhundre_services.store.shared.audit_log import AuditLog
from tests.scoring.seasons.results import AUTUMN, add_result, create, standings
from tests.support.archiving import wipe
from tests.support.callers import refused
from tests.support.games import GameBuilder, add_player, store_ended_game

DAYS = ("--from", "15.8.2026", "--to", "30. november 2026")


async def acts(store):
    return [(Act.Name(entry.act), entry.season_id) async for entry in AuditLog(store).entries()][::-1]


async def test_a_bad_definition_is_refused_with_its_cause_and_changes_nothing(admin, store):
    season = await create(admin, name="Vår")
    for fields, cause in [
        ({"name": " "}, "empty"),
        ({"name": "x" * 41}, "at most 40"),
        ({"name": "a\x1b[2J"}, "control character"),
        ({"first_day": ""}, "first_day is missing"),
        ({"first_day": "01/02/2026"}, "as in 2026-08-15"),
        ({"last_day": "2026-11-31"}, "day of the calendar"),
        ({"last_day": "2026-11-30T12:00"}, "as in 2026-08-15"),
        ({"last_day": "2026-08-14"}, "before the first"),
        ({"first_day": "0026-08-15"}, "from 2000 to 2200"),
        ({"last_day": "9999-12-31"}, "from 2000 to 2200"),
        ({"time_zone": "Oslo"}, "such as Europe/Oslo"),
        ({"time_zone": "localtime"}, "such as Europe/Oslo"),
    ]:
        with refused("INVALID_REQUEST", cause):
            await create(admin, **fields)
        with refused("INVALID_REQUEST", cause):
            await admin.UpdateSeason(season_id=season.season_id, **fields)
    with refused("SEASON_NAME_TAKEN"):
        await create(admin, name=" VÅR")
    assert list((await admin.ListSeasons()).seasons) == [season]
    assert len(await acts(store)) == 1


async def test_each_act_is_done_and_logged_once_when_its_request_is_repeated(admin, store):
    season = await create(admin, request_id="a")
    assert await create(admin, request_id="a") == season
    which = {"season_id": season.season_id}
    await admin.UpdateSeason(**which, name="First", request_id="b")
    await admin.UpdateSeason(**which, name="Second", private_tables=True)
    changed = (await admin.UpdateSeason(**which, name="First", request_id="b")).season
    assert (changed.name, changed.private_tables, changed.last_day) == ("Second", True, AUTUMN["last_day"])
    await admin.UpdateSeason(**which, name="Second")
    for _ in range(2):
        await admin.DeleteSeason(**which, request_id="c")
    kinds = ("CREATE", "UPDATE", "UPDATE", "DELETE")
    assert await acts(store) == [(f"ACT_{kind}_SEASON", season.season_id) for kind in kinds]
    for call in (admin.ListSeasonStandings, admin.DownloadSeason, admin.UpdateSeason, admin.DeleteSeason):
        with refused("SEASON_NOT_FOUND"):
            await call(**which)


@pytest.mark.parametrize("separator", [",", ";"])
async def test_no_name_in_the_csv_is_a_formula_whichever_separator_excel_uses(admin, store, separator):
    names = ['=HYPERLINK("x")', "Åse;+1,@A1"]
    first, second = [(await add_player(store, name))[0] for name in names]
    await add_result(store, (first, 500), (second, -5))
    text = (
        await admin.DownloadSeason(season_id=(await create(admin)).season_id, semicolons=separator == ";")
    ).csv
    heading, *rows = csv.reader(io.StringIO(text), delimiter=separator)
    assert heading == ["\ufeffrank", "name", "wins", "points", "games", "player_id"]
    assert rows[0] == ["1", "'" + names[0], "1", "500", "1", first.player_id]
    assert rows[1][3] == "-5"
    for other in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=other) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]


@pytest.mark.parametrize("who", ["operator", "admin"])
async def test_the_commands_work_on_a_store_and_on_a_server(
    femhundre, who, admin, stack, store, people, tmp_path
):
    async def seasons(*arguments, status=0):
        place = ("--server", stack.target, "--token", admin.token) if who == "admin" else ()
        return await femhundre("seasons", *arguments, *place, status=status)

    await add_result(store, (people[2], 505), (people[1], 7), private=True)
    assert "no season yet" in (await seasons("show", status=1)).failure
    made = (await seasons("create", "Høst [b]", *DAYS)).stdout
    assert "Høst [b]: 2026-08-15 to 2026-11-30 inclusive (Europe/Oslo), no private tables" in made
    assert (await seasons("list")).stdout == made
    assert "No game counts" in (await seasons("show")).stdout
    assert "before the first" in (await seasons("change", made[:32], "--to", "1.1.2026", status=1)).failure
    await seasons("change", "HØST [B]", "--private-tables", "--name", "Høst")
    assert "1. Åse 1 505 1" in " ".join((await seasons("show", "høst")).stdout.split())
    shown = json.loads((await seasons("show", "--json")).stdout)
    assert (shown["private_tables"], [line["wins"] for line in shown["standings"]]) == (True, [1, 0])
    await seasons("export", "Høst", "--semicolons", "-o", file := tmp_path / "høst.csv")
    assert file.read_bytes().startswith("\ufeffrank;name;wins;points;games;player_id\r\n1;Åse;1;505".encode())
    assert f"update season  Høst #{made[:6]}  by" in (await femhundre("audit", "--last", 1)).stdout
    await seasons("delete", "Høst")
    assert "no season has the name" in (await seasons("show", "Høst", status=1)).failure
    assert len(await acts(store)) == 3


async def test_a_backup_carries_seasons_and_an_old_one_undoes_no_change(
    femhundre, admin, store, people, redis_url, tmp_path
):
    await store_ended_game(store, GameBuilder(people, rules=Rules(target=50)).play().commits)
    kept, deleted = [await create(admin, name=n, first_day="2000-01-01", last_day="2200-01-01") for n in "ab"]
    lines = await standings(admin, kept)
    await femhundre("export", "--all", "-o", backup := tmp_path / "backup.jsonl")
    await admin.DeleteSeason(season_id=deleted.season_id)
    renamed = (await admin.UpdateSeason(season_id=kept.season_id, name="c")).season
    assert "Seasons: 0 loaded, 2 already there" in (await femhundre("import", backup)).stdout
    assert list((await admin.ListSeasons()).seasons) == [renamed]

    assert "seasons 2" in (await femhundre("verify", backup)).stdout
    wipe(redis_url)
    await femhundre("import", backup)
    assert {season.name for season in (await admin.ListSeasons()).seasons} == {"a", "b"}
    assert await standings(admin, kept) == lines != []
    assert await acts(store) == [("ACT_CREATE_SEASON", season.season_id) for season in (kept, deleted)]
    await femhundre("rebuild", "--check")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"season": {"season": {"season_id": "../x"}, "revision": 1, "deleted": True}}, "needs an id"),
        ({"season": {"season": {"season_id": "a" * 32, "name": "No days"}, "revision": 1}}, "a start"),
        ({"audit_entry": {"entry_id": "a" * 32, "act": "ACT_BAN"}}, "and a time"),
    ],
)
async def test_a_backup_with_an_incomplete_season_or_audit_entry_is_refused(femhundre, tmp_path, line, cause):
    lines, backup = ExportLines(), tmp_path / "backup.jsonl"
    backup.write_text(lines.header + lines.line(ExportLine(**line)) + lines.footer())
    assert cause in (await femhundre("import", backup, status=1)).failure
