"""What players in the terminal are told of each other."""

import asyncio
import re

import pytest
from rich.console import Console

from femhundre.v1.scoring_pb2 import Scoreboard
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, BOT_LEVEL_SHARP
from femhundre.v1.table_pb2 import RematchAnswer, Table
from femhundre_client.terminal.scores import scoreboard
from femhundre_client.terminal.table_news import table_news
from tests.client.seating import FEMHUNDRE, SHORT, run, running
from tests.support.games import GameBuilder, add_player, setup_of


@pytest.fixture
def env(stack, tmp_path):
    return {"FEMHUNDRE_SERVER": stack.target, "FEMHUNDRE_TOKEN_FILE": str(tmp_path / "tokens.json")}


async def shown(process, text):
    async with asyncio.timeout(120):
        return (await process.stdout.readuntil(text.encode())).decode()


@pytest.mark.slow
async def test_a_guest_who_joins_by_link_is_told_of_each_change_and_of_being_removed(env, server):
    host, other, third = [await server.sign_up(name) for name in ("Åse", "kari", "Dag")]
    table = await host.tables.create(seats=4)
    link = f"http://hjem:8080/#/table/{table.table_id}"
    await other.tables.join(code=link)
    async with running(*FEMHUNDRE, "play", "--name", "Kari", "--join", link, **env) as process:
        await shown(process, "3 Kari (3) (you)")
        await third.tables.join(table.table_id)
        await shown(process, "Dag joined.")
        await host.tables.update(table.table_id, rules=SHORT)
        await shown(process, "The rules are now: 4 seats · first to 50 ")
        await host.tables.leave(table.table_id)
        await shown(process, "Åse left.\nkari (2) is now the host.")
        await other.tables.clear_seat(table.table_id, 3)
        await shown(process, "The host removed Dag.")
        await other.tables.clear_seat(table.table_id, 2)
        await shown(process, "The host has removed you from this table.")


@pytest.mark.slow
async def test_a_rematch_is_offered_at_the_prompt_and_can_be_declined(env, server, store):
    people, tokens = zip(*[await add_player(store, "Kari") for _ in range(2)], strict=True)
    built = GameBuilder(list(people)).abandon()
    await built.store(store)
    game = server.sign_in(tokens[1]).game(built.id)
    async with running(*FEMHUNDRE, "play", "--token", tokens[0], **env) as process:
        process.stdin.write(f"resume {built.id}\n".encode())
        await shown(process, "play again")
        await game.rematch()
        await shown(process, "Kari (2) wants a rematch.")
        process.stdin.write(b"decline\n")
        async with asyncio.timeout(60):
            async for offer in game.watch_rematch():
                if offer.answers[0] == RematchAnswer.REMATCH_ANSWER_DECLINED:
                    break


@pytest.mark.slow
async def test_two_karis_are_told_apart_when_watched_and_replayed(env, server, store, tmp_path):
    people = [(await add_player(store, "Kari"))[0] for _ in range(2)]
    built = GameBuilder(people).play(6).abandon()
    await built.store(store)
    log = tmp_path / "game.jsonl"
    log.write_text(await server.game(built.id).download_log())
    for command in (("watch", built.id), ("replay", log, "--story")):
        _, out, _ = await run(*FEMHUNDRE, *command, **env)
        assert {"Kari (1)", "Kari (2)"} == set(re.findall(r"Kari.{0,4}", out)), out


def test_a_refusal_comes_with_how_to_start_and_a_bots_new_level_is_told():
    kari, dag = ({"occupant": {"player_id": name, "name": name}} for name in ("Kari", "Dag"))
    easy, sharp = ({"occupant": {"name": "Huldra", "bot": bot}} for bot in (BOT_LEVEL_EASY, BOT_LEVEL_SHARP))
    before = Table(host_player_id="Kari", seats=[kari, dag | {"invited": True}, easy])
    after = Table(host_player_id="Kari", seats=[kari, {}, sharp], state="TABLE_STATE_OPEN")
    declined, advice, level = table_news(before, after, "Kari")
    assert (declined, level) == ("Dag declined the rematch.", "Huldra now plays at the level sharp.")
    assert advice.startswith("Type start")
    assert "The host can start with a bot, or with fewer seats." in table_news(before, after, "Ola")


def test_an_abandoned_games_score_has_the_cause_and_no_places():
    board = Scoreboard(setup=setup_of(2), totals=[5, 0], places=[1, 2], ended="GAME_END_OPERATOR")
    with (console := Console()).capture() as printed:
        console.print(scoreboard(board))
    assert "an admin" in printed.get()
    assert "Place" not in printed.get()
