"""Import of several files, or of a folder."""

import csv
import gzip
import json
import os
from itertools import count

import pytest

from femhundre_services.cli import progress
from femhundre_services.runtime import workers
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.results import ResultLog
from tests.backup.test_backup import games, id_of, result_ids, saved  # noqa: F401
from tests.log.logs import short_game, text_of


@pytest.mark.slow
async def test_the_arenas_logs_become_a_table_and_a_bad_one_is_named(femhundre, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_ALONE", 0)
    arena = ["easy", "easy", "--games", 4, "--rule", "target=50", "--workers", 1, "--logs", tmp_path]
    await femhundre("arena", *arena)
    bad = tmp_path / "game-3.jsonl"
    bad.write_text(bad.read_text().replace('"version":7,', '"version":8,'))
    done = await femhundre("import", tmp_path, "--json", status=1)
    assert f"{bad}: line 8: expected version 7, not 8" in done.stderr
    assert (json.loads(done.stdout)["games"]["loaded"], json.loads(done.stdout)["failed"]) == (3, 1)
    table = list(
        csv.DictReader(
            (await femhundre("export", "--table", "games")).stdout.removeprefix("\ufeff").splitlines()
        )
    )
    assert len({row["game_id"] for row in table}) == 3


async def test_a_long_import_shows_its_progress_apart_from_its_report(femhundre, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "monotonic", count(step=10).__next__)
    for number in range(2):
        (tmp_path / f"{number}.jsonl").write_text(text_of(short_game(seed=number)))
    done = await femhundre("import", tmp_path, "--json")
    assert {"Verified: 1", "Verified: 2", "Loaded: 1 of 2", "Loaded: 2 of 2"} <= set(done.stderr.splitlines())
    assert json.loads(done.stdout)["games"]["loaded"] == 2


async def test_a_folder_stands_for_its_logs_and_a_copy_counts_once(store, femhundre, tmp_path):
    first, second = short_game(), short_game(seed=1)
    (tmp_path / "a.jsonl").write_text(text_of(first))
    (tmp_path / "a copy.JSONL").write_text(text_of(first))
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(text_of(second).encode()))
    (tmp_path / "c.jsonl").write_text(text_of(second[:5]))
    for other in ("notes.txt", "._a.jsonl"):
        (tmp_path / other).write_text("no log")
    assert "Games: 2 loaded, 2 already there" in (await femhundre("import", tmp_path)).stdout
    assert sorted(await result_ids(store)) == sorted(map(id_of, (first, second)))
    (empty := tmp_path / "empty").mkdir()
    assert "has no file whose name ends in .jsonl" in (await femhundre("import", empty, status=1)).failure


async def test_backups_go_first_and_one_that_is_cut_off_stops_no_other_file(
    games,  # noqa: F811
    saved,  # noqa: F811
    store,
    femhundre,
    tmp_path,
):
    lone, piped = short_game(seed=7), short_game(seed=8)
    files = {"in both": text_of(games[0]), "lone": text_of(lone), "cut": saved[:-200], "whole": saved}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    names = [*(tmp_path / name for name in files), tmp_path / "absent", "-"]
    done = await femhundre("import", *names, input=text_of(piped), status=1)
    assert f"{tmp_path / 'cut'}: line " in done.stderr
    assert f"cannot read {tmp_path / 'absent'}: {os.strerror(2)}" in done.stderr
    assert "Games: 7 loaded, 1 already there" in done.stdout
    assert await result_ids(store) == list(map(id_of, [*games[:4], piped, lone]))
    assert [result.rated for _, result in await ResultLog(store).page(0, 4)] == [True] * 4
    assert await GameLogs(store).read(id_of(lone)) == lone


async def test_no_data_folder_is_made_for_a_file_that_is_no_export(femhundre, tmp_path):
    failed = await femhundre("import", "-", "--data", tmp_path / "data", input="a,b\n", status=1)
    assert "not a Fem hundre export" in failed.failure
    assert not (tmp_path / "data").exists()
