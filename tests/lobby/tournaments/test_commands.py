"""`femhundre tournament`, and the standings as CSV."""

import csv
import json
import re

import pytest

from femhundre.v1 import tournament_pb2 as pb
from femhundre_services.lobby.tournaments.spreadsheet import standings_csv
from tests.client.seating import new_admin
from tests.support.waiting import eventually


@pytest.fixture
def command_of(stack, femhundre, tmp_path):
    def of(me):
        async def run(*words, status=0):
            options = ["--server", stack.target, "--token-file", tmp_path / "tokens.json"]
            options += ["--token", me.token] if me else []
            result = await femhundre("tournament", *words, *options, status=status)
            return json.loads(result.stdout) if "--json" in words else result.failure or result.output

        return run

    return of


def seated(heat):
    return [[seat["name"] for seat in table["seats"]] for table in heat["tables"]]


@pytest.mark.slow
async def test_a_whole_evening(server, store, command_of, tmp_path):
    people = [await server.sign_up(name) for name in ("Kari", "Åse", "Bjørn", "=1+1")]
    people.append(await new_admin(server, store, "Sen"))
    (kari, aase, bjorn, formula, late), stranger = map(command_of, people), command_of(None)
    made = await kari("create", "Vårcup", "--heats", 2, "--pairs", "--time-limit", 45, "--rule", "jokers=1")
    assert re.search(
        "2 heats of 3 rounds · .*joker.* · 60 s a turn · 45 minutes a heat · tables of two", made
    )
    settings = (await kari("change", "vårcup", "--rounds", 2, "--rule", "open_pile", "--json"))["settings"]
    assert (settings["rounds"], settings["rules"]["jokers"], settings["time_limit_seconds"]) == (2, 1, 2700)
    links = await kari("links", "Vårcup", "--url", "https://example.org", "--json")
    renewed = await kari("links", "Vårcup", "--url", "https://example.org", "--new-key")
    assert (links["enter"] in renewed, links["projector"] in renewed) == (True, False)
    for number, entrant in enumerate((aase, bjorn, formula, late), 1):
        assert f"You are entrant #{number}." in await entrant("enter", links["enter"])
    assert "Bestemor #5 (no device)" in await kari("add", "Vårcup", "Bestemor")
    assert "Vårcup · 5 entrants · not started" in await stranger("list")
    assert await kari("mark", "Vårcup", "sen", "absent") == "Absent: Sen #4\n"

    (a, b), (c, d) = seated((await kari("draw", "Vårcup", "--json"))["next_heat"])
    swapped = seated((await kari("swap", "Vårcup", a, c, "--json"))["next_heat"])
    assert swapped == [[c, b], [a, d]]
    screens, cards = (2, 1) if "Bestemor" in swapped[0] else (1, 2)
    assert (await kari("real-cards", "Vårcup", "--table", screens)).count("real cards") == 2
    assert (await kari("real-cards", "Vårcup", "--table", screens, "--off")).count("real cards") == 1
    assert "organiser" in await aase("start", "Vårcup", status=1)
    assert "\nNot in this heat: Sen #4\nThe round being played at " in await kari("start", "Vårcup")
    await kari("end-table", "Vårcup", "--heat", 1, "--table", screens)
    result = await kari("result", "Vårcup", "--heat", 1, "--table", cards, -15, 120)
    assert re.search(r"\(-15\), .* \(120\)", result)
    assert "Sen #4: -10, Kom for sent" in await kari("adjust", "Vårcup", 4, -10, "--reason", "Kom for sent")

    async def heat_has_ended():
        return "heat 1 of 2 has ended" in await stranger("show", "Vårcup")

    await eventually(heat_has_ended)
    assert "You are not entered." in await bjorn("withdraw", "Vårcup")
    assert "Åse #1 (withdrawn)" in await kari("remove", "Vårcup", "Åse")
    assert "Åse #1 (withdrawn)" not in await kari("readmit", "Vårcup", "#1")
    assert "Organised by Sen" in await late("take-over", "Vårcup")
    assert "finished" in await late("end", "Vårcup")
    assert await stranger("list") == "No tournaments.\n"
    assert (await aase("show", "Vårcup", "--follow", "--json"))["state"] == "TOURNAMENT_STATE_FINISHED"

    await aase("export", "Vårcup", "-o", file := tmp_path / "cup.csv")
    rows = list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
    assert [(row["place"], row["points"], row["margin"]) for row in rows] == [
        ("1", "100", "67.5"),
        ("2", "50", "0"),
        ("2", "50", "0"),
        ("4", "0", "-67.5"),
        ("5", "-10", "0"),
    ]
    assert "'=1+1" in [row["name"] for row in rows]


async def test_what_cannot_be_found_or_read_is_named(server, command_of):
    kari = command_of(me := await server.sign_up("Kari"))
    cup, other = [(await me.tournaments.create("Cup")).tournament_id for _ in range(2)]
    assert "several tournaments have the name 'cup'" in await kari("show", "cup", status=1)
    await me.tournaments.end(other)
    assert cup in await kari("show", "cup")
    assert "no tournament has the name or id 'Kupp'" in await kari("show", "Kupp", status=1)
    assert "no entrant is called 'Ola'" in await kari("remove", cup, "Ola", status=1)
    for entrant in [await server.sign_up("Ola") for _ in range(2)]:
        await entrant.tournaments.enter(cup)
    assert "give the number, 1 or 2" in await kari("remove", cup, "Ola", status=1)
    assert "say what to change" in await kari("change", cup, status=1)
    assert "give minutes" in await kari("change", cup, "--pause", "soon", status=2)
    assert "'jokes' is not a house rule" in await kari("change", cup, "--rule", "jokes=1", status=1)
    assert "heat 1 has not started" in await kari("show", cup, "--heat", 1, status=1)
    assert "sign in first" in await command_of(None)("enter", cup, status=1)


def test_csv_for_a_norwegian_spreadsheet_has_decimal_commas():
    heats = [pb.HeatScore(table=1, points=100 / 3), pb.HeatScore()]
    line = pb.Entrant(number=7, name="(erased)", place=1, points=100 / 3, margin=-12.5, heats=heats)
    tournament = pb.Tournament(entrants=[line], heats=[pb.Heat(number=1), pb.Heat(number=2)])
    request = pb.DownloadTournamentRequest(semicolons=True, erased_name="(slettet)")
    assert standings_csv(tournament, request).splitlines() == [
        "\ufeffplace;name;points;margin;heat_1;heat_2;adjustment;withdrawn;number;player_id",
        "1;(slettet);33,33;-12,5;33,33;;0;false;7;",
    ]
