"""The proof that a backup is enough: play, export, import into an empty Redis, and find all as it was."""

import asyncio
import random
from contextlib import nullcontext

import pytest

from femhundre_client import Client
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.operations.local.data_folder import local_redis
from tests.log.service import finish, play_a_little, shown, start_game

UNHURRIED = {"match_turn_seconds": 3600, "away_after": 3600, "calls_per_player": 10**6, "rating_window": 100}


async def play_games(server, count):
    """Six groups play at once. Of each ten games one is rated and ends, and two are left unfinished."""
    seated, queue = {}, asyncio.Lock()

    async def play(group):
        players = [await server.sign_up(f"Spiller {group}{letter}") for letter in "æøå"]
        await players[0].rename(f"Vert {group}")
        await players[1].replace_token()
        for number in range(group, count, 6):
            table = random.Random(number).sample(players, 2 + (number % 4 == 3))
            rated = number % 10 < 2
            async with queue if rated else nullcontext():  # or the queue would mix the groups
                game_id = await start_game(table, rated=rated)
            seated[game_id] = [player.token for player in table]
            await (play_a_little(game_id, table, 3) if number % 10 in (1, 2) else finish(game_id, table))

    await asyncio.gather(*map(play, range(6)))
    return seated


@pytest.mark.timeout(600)
@pytest.mark.parametrize("count", [6, pytest.param(60, marks=pytest.mark.slow)])
async def test_a_restored_service_shows_all_that_the_original_did(host, settings, femhundre, tmp_path, count):
    async with Client((await host(**UNHURRIED)).target) as server:
        seated = await play_games(server, count)
        original = await shown(server, seated)
        unfinished = [game_id for game_id, views in original["games"].items() if "ended" not in views[0]]
        assert len(seated) == count
        assert len(unfinished) >= count // 5
        assert original["leaderboard"]
        await femhundre("export", "--all", "-o", tmp_path / "all.jsonl.gz")

    with local_redis(tmp_path / "empty") as empty:
        services = hosting(settings(redis=empty, **UNHURRIED), ("game", "scoring", "lobby"))
        async with services as restored, Client(restored.target) as server:
            await femhundre("import", tmp_path / "all.jsonl.gz", redis=empty)
            now_shown = await shown(server, seated)
            for game_id, answers in original["games"].items():  # one by one, for a readable failure
                for now, before in zip(now_shown["games"][game_id], answers, strict=True):
                    assert now == before
            assert now_shown == original
            players = [server.sign_in(token) for token in seated[unfinished[0]]]
            assert (await finish(unfinished[0], players)).ended.winners


async def test_a_cursor_and_a_request_id_outlive_a_restore(server, settings, femhundre, tmp_path):
    player = await server.sign_up("Åse")
    game, view = await play_a_little(await start_game([player]), [player], 0)
    answer = await game.move("draw", request_id="once")
    text = (await femhundre("export", "--all")).stdout

    with local_redis(tmp_path) as empty:
        await femhundre("import", "-", input=text, redis=empty)
        async with hosting(settings(redis=empty), ("game",)) as restored, Client(restored.target) as client:
            game = client.sign_in(player.token).game(game.id)
            assert await game.move("draw", request_id="once") == answer
            assert [update async for update in game.updates(after=view.cursor)] == [answer.update]
