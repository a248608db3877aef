import json
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from femhundre_engine.referee import MalformedCase, read_case, settle
from femhundre_services.cli.offline.referee import commands

CASES_IN = {
    path: [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    for path in map(Path(__file__).with_name, ["rules.jsonl", "house-rules.jsonl"])
}
CASES = [case for cases in CASES_IN.values() for case in cases]
GOOD = {"name": "ok", "hands": ["2C", "3C"], "pile": "4C", "stock": "5C", "moves": ["draw"]}


def referee(*lines, encoding="utf-8"):
    text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\r\n" for line in lines)
    return CliRunner().invoke(commands, ["-"], input=text.encode(encoding), catch_exceptions=False)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_rules(case):
    assert settle(read_case(case)) == {"name": case["name"], **case["expect"]}


@pytest.mark.parametrize("path", CASES_IN, ids=lambda path: path.name)
def test_the_command_prints_a_verdict_for_each_case(path):
    result = CliRunner().invoke(commands, [str(path)])
    assert (result.exit_code, result.stderr) == (0, "")
    assert [json.loads(line)["name"] for line in result.stdout.splitlines()] == [
        c["name"] for c in CASES_IN[path]
    ]


def test_the_example_in_the_docs_prints_what_they_show():
    page = (Path(__file__).parents[2] / "docs/playing/rules.md").read_text(encoding="utf-8")
    case, verdict = re.search(r"\$ echo (.*) \| femhundre referee -\n(.*\n)", page).groups()
    assert referee(*shlex.split(case)).stdout == verdict


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_cases_saved_on_windows_get_the_same_verdicts(encoding):
    case = json.dumps(GOOD | {"name": "Åse", "hands": ["♣2", "3♣️"]}, ensure_ascii=False)
    result = referee("", case, "", encoding=encoding)
    assert (result.exit_code, result.stdout) == (0, referee(GOOD | {"name": "Åse"}).stdout)


def test_an_unmet_expectation_gives_status_1_and_says_what_differs():
    result = referee(GOOD, GOOD | {"expect": {"winner": 1, "refused": []}})
    assert (result.exit_code, result.stderr) == (1, "femhundre: line 2: winner is null, not 1\n")


@pytest.mark.parametrize("bad", ['{"name": "cut', "[1]", GOOD | {"pile": "1C"}])
def test_a_malformed_case_is_reported_with_its_line_and_skipped(bad):
    result = referee(GOOD | {"expect": {"winner": 1}}, bad, GOOD)
    assert (result.exit_code, len(result.stdout.splitlines())) == (2, 2)
    assert "femhundre: line 2: " in result.stderr


def test_no_cases_at_all_is_not_a_pass():
    assert referee().exit_code == 2


def test_a_missing_file_is_one_clear_line(tmp_path):
    result = CliRunner().invoke(commands, [str(tmp_path / "absent")])
    assert result.exit_code == 2
    assert result.stderr.endswith("absent': No such file or directory\n")


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"name": 7}, "name must be a string"),
        ({"hands": ["2C"]}, "2 to 8 hands, not 1"),
        ({"hands": "2C 3C"}, "hands must be a list"),
        ({"hands": ["2C", ["3C"]]}, "hand 2 must be a string"),
        ({"stock": "2C"}, "2C is named 2 times, but 2 players have one pack"),
        ({"moves": ["draw", "pass"]}, "move 2: 'pass' is not a move"),
        ({"totals": [0]}, "list of 2 numbers"),
        ({"totals": [0, True]}, "whole number"),
        ({"rules": {"target": 1}}, "target must be a whole number from 50 to 2000"),
        ({"rules": {"joker": 2}}, "no key 'joker'"),
        ({"stock": "JK"}, "has 1 JK, but one pack with the house rule jokers at 0"),
        ({"stock": "JK JK", "pile": "JK", "rules": {"jokers": 2}}, "has 3 JK"),
        ({"stock": "JK=6H", "rules": {"jokers": 2}}, "JK=6H is a joker that has been laid"),
        ({"rules": {"first_turn_upcard": True}, "pile": ""}, "needs a card in the pile"),
        ({"expect": {"total": [0, 0]}}, "no key 'total'"),
        ({"expected": {}}, "no key 'expected'"),
    ],
)
def test_a_malformed_case_is_told_what_is_wrong(change, says):
    with pytest.raises(MalformedCase, match=says):
        read_case(GOOD | change)


def test_missing_keys_are_named():
    with pytest.raises(MalformedCase, match="no pile and no stock"):
        read_case({"name": "", "hands": [], "moves": []})


def test_a_whole_number_may_be_written_with_a_point():
    state = read_case(GOOD | {"totals": [5.0, -10.0], "rules": {"high_ace": 25.0}}).position
    assert repr((state.totals, state.rules.high_ace)) == "((5, -10), 25)"
