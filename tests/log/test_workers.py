"""Verifying on every core gives what one process does."""

import io
import itertools
import multiprocessing
from functools import partial

import pytest

from femhundre.v1.export_pb2 import ExportLine
from femhundre_log import LineError
from femhundre_log.files import reading
from femhundre_log.files.reading import ExportFile
from femhundre_log.files.verifying import Rejected, SoundGame, verified_parts
from femhundre_log.files.writing import ExportLines
from femhundre_log.table.game import fold
from femhundre_log.table.result import result_of
from femhundre_services.runtime.workers import in_workers, on_every_core
from tests.log.logs import short_game

GAMES = [short_game(seed=seed) for seed in range(5)]
IDS = [fold(commits).setup.game_id for commits in GAMES]


def backup_lines(games):
    file = ExportLines()
    text = file.header + "".join(file.game(fold(each).setup.game_id, each, unrated=False) for each in games)
    text += file.line(ExportLine(result=result_of(fold(games[0])))) + file.footer()
    return text.splitlines()


def start_of(lines, game):
    return next(index for index, line in enumerate(lines) if IDS[game] in line)


def outcome(lines, map_=map):
    found = []
    try:
        for part in verified_parts(ExportFile(io.BytesIO("\n".join(lines).encode())), map_=map_):
            found.append(part.commits() if isinstance(part, SoundGame) else str(part))
    except LineError as error:
        found.append(str(error))
    return found


def test_workers_report_each_game_in_order_and_only_then_that_the_file_is_cut_off():
    lines = backup_lines([*GAMES[:4], GAMES[0], GAMES[4]])[:-9]
    lines[bad := start_of(lines, 1) + 7] = "{oops"
    again = max(index for index, line in enumerate(lines) if IDS[0] in line and '"seal"' in line)
    found = outcome(lines, partial(in_workers, workers=2))
    assert found == outcome(lines)
    assert found[1].startswith(f"line {bad + 1}: game {IDS[1]}: not JSON")
    assert [found[0], *found[2:]] == [
        GAMES[0],
        *GAMES[2:4],
        f"line {again + 1}: game {IDS[0]}: the game is in the file twice",
        f"line {len(lines)}: the file is cut off: it ends with no footer",
    ]
    assert not multiprocessing.active_children()


def test_workers_take_only_a_few_jobs_ahead():
    results = in_workers(abs, jobs := itertools.count(), 1)
    assert [next(results) for _ in range(3)] == [0, 1, 2]
    results.close()
    assert next(jobs) < 20


def test_a_small_file_starts_no_worker():
    file = ExportFile(io.BytesIO("\n".join(backup_lines(GAMES)).encode()))
    for part in verified_parts(file, map_=on_every_core):
        assert not isinstance(part, Rejected)
        assert not multiprocessing.active_children()


@pytest.mark.parametrize("spelling", ['{"g\\u0061me":', '{ "game" :'])
def test_a_game_ends_at_the_next_however_that_line_is_spelt(spelling):
    lines = backup_lines(GAMES[:2])
    assert outcome([line.replace('{"game":', spelling) for line in lines])[:2] == GAMES[:2]


def test_a_name_like_a_key_does_not_end_its_game():
    commits = short_game()
    commits[0].events[0].game_started.setup.seats[0].name = "footer"
    assert outcome(backup_lines([commits]))[0] == commits


@pytest.mark.parametrize("unparsed", [1000, 10**9])
def test_a_game_too_long_to_hold_as_text_gives_the_same(monkeypatch, unparsed):
    monkeypatch.setattr(reading, "_MOST_UNPARSED_CHARACTERS", unparsed)
    lines = backup_lines(GAMES[:3])
    lines[bad := start_of(lines, 1) + 20] = "{}"
    assert outcome(lines)[:3] == [GAMES[0], f"line {bad + 1}: game {IDS[1]}: expected an event", GAMES[2]]
    lines[bad:bad] = ["{}"] * 5000
    assert outcome(lines) == [GAMES[0], f"line {bad + 1}: expected an event"]
