"""A tournament from Python, and at the terminal table."""

import asyncio
from contextlib import aclosing
from datetime import UTC, datetime, timedelta

import pytest

from femhundre.v1.tournament_pb2 import TOURNAMENT_STATE_FINISHED
from femhundre_client import ErrorReason, FemhundreError, blocking, play_bot
from femhundre_engine import BOTS, Rules
from tests.client.test_menu import menu_of  # noqa: F401
from tests.support.waiting import eventually


@pytest.mark.slow
async def test_programs_play_a_tournament_to_its_end(stack, server):
    organiser, aase, bjorn = [await server.sign_up(name) for name in ("Kari", "Åse", "Bjørn")]
    made = await organiser.tournaments.create("Cup", heats=2, rounds=1, rules=Rules(hand_size=5))
    cup = made.tournament_id

    async def play_async():
        return [await play_bot(game, BOTS["steady"]) async for game in aase.tournaments.games(cup)]

    def play_blocking():
        with blocking.Client(stack.target, token=bjorn.token) as me:
            return [blocking.play_bot(game, BOTS["steady"]) for game in me.tournaments.games(cup)]

    async def run_heats():
        await organiser.tournaments.start_heat(cup, 1)
        async with aclosing(server.tournaments.watch_projector(made.projector_key)) as shown:
            async for tournament in shown:
                if tournament.state == TOURNAMENT_STATE_FINISHED:
                    return tournament
                if len(tournament.heats) == 1 and not tournament.heats[0].tables_playing:
                    await organiser.tournaments.start_heat(cup, 2)
                    return await anext(t async for t in shown if t.state == TOURNAMENT_STATE_FINISHED)

    for me in (aase, bjorn):
        await me.tournaments.enter(cup)
    hers, his, final = await asyncio.gather(play_async(), asyncio.to_thread(play_blocking), run_heats())
    assert [view.ended for view in hers] == [view.ended for view in his]
    assert [[seat.total for seat in heat.tables[0].seats] for heat in final.heats] == [
        view.ended.totals for view in hers
    ]
    assert sum(line.points for line in final.entrants) == 200


async def test_an_update_changes_only_the_settings_that_are_given(server):
    calls, soon = (await server.sign_up("Kari")).tournaments, datetime.now(UTC) + timedelta(days=1)
    made = await calls.create(
        "Cup", private=True, heats=5, pairs=True, start_time=soon, rules=Rules(jokers=2)
    )
    assert made.settings.start_time.seconds == int(soon.timestamp())
    changed = await calls.update(made.tournament_id, name="Vårcup", pairs=False, start_time=None)
    made.settings.ClearField("start_time")
    made.settings.name, made.settings.pairs = "Vårcup", False
    assert changed.settings == made.settings
    assert (await calls.update(made.tournament_id, rules=Rules(rounds=7))).settings.rounds == 7
    with pytest.raises(FemhundreError) as refusal:
        await calls.get("0" * 32)
    assert refusal.value.reason == ErrorReason.TOURNAMENT_NOT_FOUND


@pytest.mark.slow
async def test_a_player_at_the_terminal_enters_by_the_link_and_is_brought_to_each_game(server, menu_of):  # noqa: F811
    organiser, aase = await server.sign_up("Kari"), await server.sign_up("Åse")
    calls = organiser.tournaments
    cup = (await calls.create("[red]Cup", heats=3, time_limit_seconds=1200)).tournament_id
    await calls.enter(cup)
    async with menu_of(aase.token) as screen:
        await screen.scene_shows("enter the tournament [red]Cup")
        screen.type(f"tournament https://example.org/#/tournament/{cup}")
        await screen.scene_shows("[red]Cup · 2 entrants · not started")
        for heat in (1, 2):
            await calls.start_heat(cup, heat)
            await screen.scene_shows("Round 1 of 3 · 20 minutes left")
            assert f"Heat {heat}, table 1." in screen.printed
            await calls.end_table(cup, heat, 1)
            await screen.scene_shows(f"heat {heat} of 3 has ended")
        assert "The organiser stopped the game." in screen.printed
        await calls.add_entrant(cup, "Bestemor")
        await calls.start_heat(cup, 3)
        await eventually(lambda: "You play with real cards. Table 1: " in screen.printed)
        await calls.set_result(cup, 3, 1, [10, 20, 30])
        await eventually(lambda: "[red]Cup · 3 entrants · finished" in screen.printed)
        await screen.scene_shows("Fem hundre · Åse")
        assert "resume" not in screen.printed
