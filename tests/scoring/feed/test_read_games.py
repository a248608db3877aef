"""`read_games` goes through a backup one game at a time."""

import io

import pytest

from femhundre_log import LineError, read_games
from femhundre_log.files.writing import ExportLines, game_lines
from tests.support.games import GameBuilder

GAMES = [GameBuilder(seed=seed).play(6) for seed in range(3)]
IDS = [built.id for built in GAMES]


def backup(damage=lambda game_id, text: text):
    lines = ExportLines()
    games = [damage(built.id, lines.game(built.id, built.commits, unrated=False)) for built in GAMES]
    return "".join([lines.header, *games, lines.footer()]).encode()


def test_it_yields_every_game_of_a_backup_or_the_one_of_an_export(tmp_path):
    (path := tmp_path / "backup.jsonl").write_bytes(backup())
    found = [(game.game_id, game.version) for game in read_games(path, verify=True)]
    assert found == [(built.id, built.game.version) for built in GAMES]
    path.write_text("".join(game_lines(GAMES[0].commits)))
    assert [game.game_id for game in read_games(str(path))] == IDS[:1]


def test_a_file_that_is_cut_off_gives_its_whole_games_and_then_fails():
    games = read_games(io.BytesIO(backup()[:-400]), on_error=print)
    assert [next(games).game_id for _ in range(2)] == IDS[:2]
    with pytest.raises(LineError, match="cut off"):
        next(games)


def test_a_damaged_game_fails_unless_its_error_is_taken():
    data = backup(lambda game_id, text: text.replace("drew", "drwe") if game_id == IDS[1] else text)
    with pytest.raises(LineError, match="drwe"):
        list(read_games(io.BytesIO(data)))
    errors = []
    assert [game.game_id for game in read_games(io.BytesIO(data), on_error=errors.append)] == IDS[::2]
    assert len(errors) == 1
