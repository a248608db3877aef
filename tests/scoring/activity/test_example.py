"""The example announcer misses nothing, however it is killed."""

import sys

import pytest

from tests.client.seating import ROOT, running
from tests.scoring.activity.test_activity import add_game, drop_oldest, in_log
from tests.support.operating import read_token
from tests.support.waiting import eventually

WORDS = {"game_started": "a game begins between", "turn_began": "is to play", "game_ended": "won, with"}


@pytest.mark.slow
async def test_the_announcer_survives_kills(store, host, tmp_path):
    stack, file, token = await host(access="members"), tmp_path / "cursor", await read_token(store)
    command = sys.executable, ROOT / "clients/examples/announcer.py", stack.target, file

    async def lines_until(words):
        """All that it has printed when it is killed, at once after a line with these words."""
        async with running(*command, FEMHUNDRE_TOKEN=token) as announcer:
            lines = [await announcer.stdout.readline()]
            while words not in lines[-1].decode():
                assert lines[-1], await announcer.stderr.read()
                lines.append(await announcer.stdout.readline())
            await eventually(file.exists)
            announcer.kill()
            return (b"".join(lines) + await announcer.stdout.read()).decode().splitlines()

    games, heard = [], []
    for seed, moves in enumerate((None, None, 0)):
        await add_game(store, 4, private=True)
        games.append(await add_game(store, moves, seed=seed))
        lines = await lines_until(f"{games[-1].id[:8]}: Player")
        heard += lines[1:] if heard[-1:] == lines[:1] else lines  # A kill may repeat one line.
    expected = [
        (built.id[:8], WORDS[kind]) for built in games for kind, *_ in in_log(built.commits) if kind in WORDS
    ]
    assert len(heard) == len(expected)
    assert all(
        line.startswith(game) and words in line for line, (game, words) in zip(heard, expected, strict=True)
    )

    await drop_oldest(store, (await add_game(store, 10)).id)
    assert await lines_until("I have missed some play")
