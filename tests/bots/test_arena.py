import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from femhundre_log import read_game
from femhundre_services.operations.arena.game import play_game
from femhundre_services.operations.arena.series import Standing, deal_seed, seating
from femhundre_services.store.errors import OperatorError

FEMHUNDRE = Path(sys.executable).with_name("femhundre")
BAD_BOTS = """
import os
from femhundre_engine import BOTS, Discard, Draw, Meld

number = 7
def chatty(view, events): print("thinking"); return BOTS["steady"](view, events)
def raises(view, events): return 1 / 0
def forgets(view, events): pass
def muddles(view, events): return Meld(None)
def cheats(view, events): return Draw()
def dies(view, events): os._exit(3)
"""


def arena(*arguments, cwd=None):
    return subprocess.run([FEMHUNDRE, "arena", *arguments], capture_output=True, text=True, cwd=cwd)


@pytest.fixture
def own_bots(tmp_path, monkeypatch):
    (tmp_path / "own.py").write_text(BAD_BOTS)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


@pytest.mark.slow
def test_win_rates_come_in_the_order_named_and_a_seed_repeats_on_any_number_of_workers():
    one, two = (arena("easy", "steady", "--games", "20", "--json", "--workers", count) for count in "12")
    report = json.loads(one.stdout)
    assert one.stdout == two.stdout
    assert report["win_rate"][0] < report["win_rate"][1] < report["interval"][1][1] + 0.0001
    assert sum(report["wins"]) == report["games"] == 20


@pytest.mark.slow
def test_equal_bots_get_equal_results_and_what_they_print_stays_out_of_the_json(own_bots):
    result = arena("own:chatty", "steady", "steady", "--games", "3", "--json", cwd=own_bots)
    assert json.loads(result.stdout)["wins"] == [1, 1, 1]
    assert "thinking" in result.stderr


@pytest.mark.slow
def test_the_bot_in_the_docs_plays(tmp_path):
    page = (Path(__file__).parents[2] / "docs/python/bots.md").read_text(encoding="utf-8")
    (tmp_path / "mybot.py").write_text(re.search(r"```python\n(# mybot.py.*?)```", page, re.DOTALL)[1])
    result = arena("mybot:bold", "steady", "--games", "2", "--timing", cwd=tmp_path)
    assert re.search(r"mybot:bold +[012] +\d+\.0% +[\d.]+% to [\d.]+% +-?\d+ +\d\.\d\d", result.stdout), (
        result
    )


def test_each_entrant_plays_each_seat_of_a_deal():
    assert [seating(3, game) for game in range(3)] == [[0, 1, 2], [1, 2, 0], [2, 0, 1]]
    first, second, third, fourth = (deal_seed("s", 3, game) for game in range(4))
    assert first == second == third != fourth
    assert first != deal_seed("t", 3, 0)


@pytest.mark.parametrize(("wins", "interval"), [(50, (0.4038, 0.5962)), (0, (0, 0.037)), (100, (0.963, 1))])
def test_the_interval_is_wilsons(wins, interval):
    assert Standing("bot", games=100, wins=wins).interval == pytest.approx(interval, abs=0.0001)


@pytest.mark.parametrize(
    ("bot", "says"),
    [
        ("clever", "no bot 'clever': name one of easy, steady, sharp, or module:name"),
        ("absent:bot", "No module named 'absent'"),
        ("own:absent", "no attribute 'absent'"),
        ("own:number", "not a function"),
        ("own:raises", r"raised ZeroDivisionError at .*own\.py:\d+"),
        ("own:forgets", "returned None, which is not a move"),
        ("own:muddles", "which is not a move"),
        ("own:cheats", "played 'draw' from the hand .* refused: ALREADY_DRAWN"),
    ],
)
def test_a_faulty_bot_is_told_its_fault(own_bots, bot, says):
    with pytest.raises(OperatorError, match=says):
        play_game([bot, "steady"], bytes(32))


@pytest.mark.parametrize(
    ("bots", "says"),
    [
        (["steady"], "2 to 8 bots"),
        (["own:raises", "easy"], "ZeroDivisionError"),
        (["own:dies", "easy"], "died"),
    ],
)
@pytest.mark.slow
def test_a_match_that_cannot_be_played_fails_with_one_line(own_bots, bots, says):
    result = arena(*bots, "--workers", "1", cwd=own_bots)
    assert (result.returncode, result.stdout) == (1, "")
    assert re.fullmatch(f"femhundre: .*{says}.*\n", result.stderr)


@pytest.mark.slow
def test_games_under_house_rules_are_written_as_logs_that_verify_and_replay_read(own_bots):
    folder = own_bots / "kamp æ"
    rules = ("--preset", "danish", "--rule", "target=100", "--rule", "high_ace=25")
    options = ("--games", "2", *rules, "--logs", folder, "--json")
    report = json.loads(arena("own:chatty", "easy", *options, "--workers", "1", cwd=own_bots).stdout)
    files = sorted(folder.iterdir())
    assert [file.name for file in files] == ["game-1.jsonl", "game-2.jsonl"]
    first, second = (read_game(file).view() for file in files)
    assert (first.setup.rules.target, first.setup.rules.high_ace, first.setup.rules.jokers) == (100, 25, 3)
    assert [seat.name for seat in second.setup.seats] == ["easy", "own:chatty"]
    assert (first.ended.totals[0] + second.ended.totals[1]) / 2 == report["mean_total"][0]
    assert subprocess.run([FEMHUNDRE, "verify", files[1]], capture_output=True).returncode == 0
    assert "holds the games of another series" in arena("easy", "easy", "--logs", folder).stderr


def test_a_wrong_house_rule_is_named():
    assert (
        "target must be a whole number from 50 to 2000" in arena("easy", "easy", "--rule", "target=5").stderr
    )
