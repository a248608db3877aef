"""`femhundre export --table`, and the manual's examples on its files."""

import csv
import importlib
import io
import os
import re
import sys
from datetime import datetime

import pytest

from femhundre.v1.setup_pb2 import Occupant, Rules
from femhundre_services.operations.analysis import table_file
from femhundre_services.operations.analysis.tables import TABLES
from femhundre_services.runtime.spreadsheet import _as_text
from femhundre_services.store.redis.keys import stream_key
from tests.client.seating import ROOT
from tests.scoring.club import game
from tests.scoring.feed.games import end_game
from tests.support.games import GameBuilder, store_ended_game

MANUAL = (ROOT / "docs/api/feed.md").read_text()


def extra(module):
    """CI sets the variable, so that none of these tests is skipped there."""
    if os.environ.get("FEMHUNDRE_TEST_EXTRAS") == "required":
        return importlib.import_module(module)
    return pytest.importorskip(module, reason="needs an extra: make .venv/.has-analysis")


def named(*names):
    return [Occupant(player_id=f"{number:032x}", name=name) for number, name in enumerate(names, 1)]


@pytest.fixture
def table(femhundre, tmp_path):
    async def export(name, status=0):
        await femhundre("export", "--table", name, "-o", path := tmp_path / f"{name}.csv", status=status)
        return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"))))

    return export


async def test_the_tables_agree_with_the_game_and_leave_out_unfinished_ones(store, table):
    ended = await store_ended_game(store, commits := game(3))
    await GameBuilder().play(4).store(store)
    state = ended.state
    (summary,), seats, rounds, moves = [await table(name) for name in TABLES]
    assert (summary["game_id"], summary["end_reason"]) == (ended.setup.game_id, "target_reached")
    assert (summary["seats"], summary["rounds"], summary["target"]) == ("3", str(len(state.history)), "150")
    assert datetime.fromisoformat(summary["end_time"]).timestamp() == ended.time.ToMilliseconds() / 1000
    assert tuple(int(seat["total"]) for seat in seats) == state.totals
    assert tuple(int(seat["seat"]) for seat in seats if seat["won"] == "true") == state.ended.winners
    assert [int(row["points"]) for row in rounds] == [s.points for r in state.history for s in r.scores]
    for row in rounds:
        own = [move for move in moves if (move["round"], move["seat"]) == (row["round"], row["seat"])]
        assert sum(int(move["points"] or 0) for move in own) == int(row["laid"])
        assert (row["went_out"] == "true") == (row["hand"] == "")
    assert len(moves) == len(commits) - 1
    assert [moves[0][column] for column in ("round", "turn", "maker", "move")] == ["1", "1", "player", "draw"]


async def test_every_house_rule_is_a_column(store, table):
    await end_game(store, rules=Rules(meld_from_pile=True, rounds=2, going_out_bonus=0))
    (summary,) = await table("games")
    assert set(Rules.DESCRIPTOR.fields_by_name) <= set(summary)
    assert (summary["meld_from_pile"], summary["open_pile"]) == ("true", "false")
    assert [summary[name] for name in ("fixed_rounds", "going_out_bonus", "hand_size")] == ["2", "0", "7"]


async def test_a_program_is_marked(store, table):
    (seats := named("Kari", "Rob"))[1].bot_player = True
    await end_game(store, seats)
    assert [seat["bot_player"] for seat in await table("seats")] == ["false", "true"]


async def test_excel_reads_every_name_as_text(store, table, tmp_path):
    names = {
        "Blåbærsyltetøy": "Blåbærsyltetøy",
        'Kari, "K"-O': 'Kari, "K"-O',
        "=1+1": "'=1+1",
        "+47": "'+47",
        " -x": "' -x",
        "@SUM(A1)": "'@SUM(A1)",
        "x;=1+1;": "x;'=1+1;",
    }
    await end_game(store, named(*names))
    assert [seat["name"] for seat in await table("seats")] == list(names.values())
    assert (tmp_path / "seats.csv").read_bytes().startswith(b"\xef\xbb\xbfgame_id,seat,")
    assert (tmp_path / "seats.csv").stat().st_mode & 0o777 == 0o600


async def test_a_damaged_game_is_left_out_and_the_command_fails(store, table):
    damaged, sound = [(await store_ended_game(store, game())).setup.game_id for _ in range(2)]
    await store.call("XTRIM", stream_key(damaged, store.partitions), "MAXLEN", 5)
    assert {row["game_id"] for row in await table("rounds", status=1)} == {sound}


async def test_an_unknown_suffix_or_a_missing_extra_is_named(femhundre, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    for name, advice in ("games.xlsx", ".csv"), ("games.parquet", "`parquet` extra"):
        assert (
            advice in (await femhundre("export", "--table", "games", "-o", tmp_path / name, status=1)).failure
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", TABLES)
async def test_parquet_holds_what_csv_does_in_groups_of_bounded_size(
    store, femhundre, table, tmp_path, monkeypatch, name
):
    parquet, path = extra("pyarrow.parquet"), tmp_path / "table.parquet"
    monkeypatch.setattr(table_file, "_ROW_GROUP", 1)
    await femhundre("export", "--table", name, "-o", path)
    assert parquet.read_table(path).column_names == list(TABLES[name].columns)
    for seed in range(2):
        await store_ended_game(store, game(seed=seed))
    await femhundre("export", "--table", name, "-o", path)
    assert parquet.read_metadata(path).num_row_groups == 2
    rows = parquet.read_table(path).to_pylist()
    as_text = [{k: "" if v is None else str(_as_text(v, ",")) for k, v in row.items()} for row in rows]
    assert as_text == await table(name)


@pytest.mark.parametrize("name", TABLES)
def test_the_manual_lists_every_column_in_order(name):
    rows = re.findall(r"^\| (`.*?) \|", MANUAL.split(f"### {name}\n")[1].split("###")[0], re.MULTILINE)
    assert re.findall(r"\w+", " ".join(rows)) == list(TABLES[name].columns)


async def test_the_manuals_examples_run(store, femhundre, tmp_path, monkeypatch, capsys):
    for module in "duckdb", "pandas", "pyarrow":
        extra(module)
    monkeypatch.chdir(tmp_path)
    played = [GameBuilder(named("Åse", "NA"), seed, rules=Rules(target=50)).play() for seed in range(2)]
    games = [await store_ended_game(store, each.commits) for each in played]
    for command in [
        *re.findall(r"^femhundre (export .*)", MANUAL, re.MULTILINE),
        "export --all -o backup.jsonl.gz",
    ]:
        await femhundre(*command.split())
    printed = []
    for example in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
        exec(example, {})
        printed.append(capsys.readouterr().out)
    duckdb, pandas, backup = printed
    assert sum(map(int, re.findall(r"│ +\d+ │ +(\d+) │", duckdb))) == 4
    assert re.search(rf"NA +2 +{sum(1 in ended.state.ended.winners for ended in games)}\nÅse +2", pandas)
    assert set(backup.splitlines()) == {f"{g.setup.game_id} {list(g.state.totals)}" for g in games}
