import asyncio
import hashlib
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import femhundre_engine as engine
from femhundre_engine import Rules
from femhundre_rl import ACTIONS, ACTIONS_WITH_JOKERS, CARDS, as_bot, env
from femhundre_rl.actions import legal_actions
from tests.support.house_rules import random_rules

ROOT = Path(__file__).parents[2]
SHORT = Rules(target=50)
ODD = Rules(100, 100, 25, first_turn_upcard=True, open_pile=True, meld_from_pile=True)


def eager(observation):
    """Melds and lay-offs have the highest numbers, so this lays all that it can and rounds are short."""
    legal = np.flatnonzero(observation["action_mask"])
    return legal[-1] if legal[-1] > 54 else random.Random(observation["observation"].tobytes()).choice(legal)


def play(table, seed, look=lambda agent, observation: None, steps=10**6):
    """Each agent's rewards in all, and its last info."""
    table.reset(seed=seed)
    rewards, infos = dict.fromkeys(table.agents, 0), {}
    for agent in table.agent_iter(steps):
        observation, reward, ended, _, infos[agent] = table.last()
        rewards[agent] += reward
        if not ended:
            look(agent, observation)
        table.step(None if ended else eager(observation))
    return rewards, infos


# PettingZoo warns of observations that are dictionaries, though it asks for them for action masks.
@pytest.mark.filterwarnings("ignore:Observation")
@pytest.mark.parametrize(
    "options",
    [
        {"players": 2},
        {"players": 8, "rules": ODD},
        {"players": 3, "rules": engine.PRESETS["danish"]},
        {"players": 3, "rules": SHORT, "opponents": ["steady"], "reward": "points"},
    ],
)
def test_it_passes_pettingzoos_own_tests(options):
    api_test(env(**options), num_cycles=100)
    seed_test(lambda: env(**options), num_cycles=50)


def test_rendering_shows_only_the_hand_of_the_seat_to_move(capsys):
    render_test(lambda render_mode=None: env(render_mode=render_mode))
    assert "to move" in capsys.readouterr().out
    table = env(3, render_mode="ansi")
    table.reset(seed=1)
    assert table.render().count("??") == 14


@pytest.mark.parametrize("players", [2, 5])
def test_the_mask_offers_every_legal_move_and_a_bot_is_shown_the_same(players):
    table, kinds, events = env(players, rules=ODD), set(), []
    apply = table.unwrapped._apply
    table.unwrapped._apply = lambda new: (events.extend(new), apply(new))

    def look(agent, observation):
        view, shown = table.unwrapped._view, []
        moves = legal_actions(view)
        assert list(np.flatnonzero(observation["action_mask"])) == sorted(moves)
        # With two packs, a card can fit two melds in the same way.
        assert {str(m).split(" on ")[0] for m in moves.values()} == {
            str(m).split(" on ")[0] for m in view.legal_moves
        }
        assert (
            len(moves) == len(view.legal_moves) or players > 4 or any("layoff A" in ACTIONS[a] for a in moves)
        )
        kinds.update(re.sub(r" (10|\w)[CDHS]\b", "", ACTIONS[action]) for action in moves)
        start = max(n for n, event in enumerate(events) if isinstance(event, engine.RoundDealt))
        seen = [engine.redact(event, view.seat, ODD) for event in events[start:]]
        as_bot(lambda given: shown.append(given) or min(moves))(view, seen)
        assert np.array_equal(shown[0]["observation"], observation["observation"])

    for seed in range(6):
        play(table, seed, look, steps=150)
    assert {"take-pile", "meld", "layoff on set", "layoff below run", "layoff above run"} <= kinds


def test_house_rules_only_add_to_the_spaces():
    def shapes(rules):
        return {key: part.shape for key, part in env(rules=rules).observation_space("player_0").items()}

    usual = {"observation": (797,), "action_mask": (970,)}
    assert shapes(Rules()) == shapes(ODD) == usual
    assert shapes(Rules(rounds=4)) == usual | {"house_rules": (9,)}
    assert shapes(Rules(jokers=1)) == {"observation": (811,), "action_mask": (1558,), "house_rules": (9,)}
    assert ACTIONS_WITH_JOKERS[:970] == ACTIONS
    assert len(set(ACTIONS_WITH_JOKERS)) == 1558


@pytest.mark.parametrize("seed", range(6))
def test_under_any_rules_the_mask_has_every_legal_move_and_each_joker_is_counted(seed):
    table = env(2 + seed, rules=random_rules(random.Random(seed), jokers=seed % 4))

    def look(agent, observation):
        assert table.observation_space(agent).contains(observation)
        view, state = table.unwrapped._view, table.unwrapped._state
        offered = [ACTIONS_WITH_JOKERS[action] for action in np.flatnonzero(observation["action_mask"])]
        place = re.compile(" (on|below|above) .*")
        assert {place.sub("", name) for name in offered} == {place.sub("", str(m)) for m in view.legal_moves}
        if view.rules.jokers:
            in_hand, _, in_pile, laid, _, _, *known = observation["observation"][797:]
            assert (in_hand, in_pile) == (view.hand.count("JK"), state.pile.count("JK"))
            assert laid == sum(each.card.startswith("JK") for meld in view.melds for each in meld)
            for place, count in enumerate(known[: state.seats]):
                assert count <= state.hands[(view.seat + place) % state.seats].count("JK")

    play(table, seed, look, steps=200)


def test_an_observation_does_not_depend_on_hidden_cards():
    table = env(3, rules=SHORT)
    inner, shuffler, checked = table.unwrapped, random.Random(0), []

    def look(agent, _):
        state, watcher = inner._state, (inner._state.turn + 1) % 3
        before = table.observe(f"player_{watcher}")
        hidden = [card for seat, hand in enumerate(state.hands) if seat != watcher for card in hand]
        hidden = iter(shuffler.sample([*hidden, *state.stock], len(hidden) + len(state.stock)))
        hands = [
            h if seat == watcher else tuple(next(hidden) for _ in h) for seat, h in enumerate(state.hands)
        ]
        inner._state = state._replace(hands=tuple(hands), stock=tuple(hidden))
        after, inner._state = table.observe(f"player_{watcher}"), state
        assert np.array_equal(before["observation"], after["observation"])
        assert not before["action_mask"].any()
        assert [CARDS[n] for n in np.flatnonzero(before["observation"][:52])] == list(
            engine.view(state, watcher).hand
        )
        checked.append(agent)

    play(table, 2, look, steps=200)
    assert len(checked) > 20


@pytest.mark.slow
def test_rewards_follow_the_result():
    rewards, infos = play(env(3, rules=SHORT), 3)
    assert rewards == {agent: 1 if info["place"] == 1 else -0.5 for agent, info in infos.items()}
    rewards, infos = play(env(2, rules=Rules(target=100), reward="points"), 3)
    lead = infos["player_0"]["total"] - infos["player_1"]["total"]
    assert rewards == pytest.approx({"player_0": lead / 100, "player_1": -lead / 100})


def test_opponents_move_by_themselves():
    rewards, infos = play(env(3, rules=SHORT, opponents=["sharp", as_bot(eager)]), 4)
    assert list(rewards) == ["player_0"]
    assert rewards["player_0"] == (1 if infos["player_0"]["place"] == 1 else -0.5)


@pytest.mark.parametrize(
    ("action", "words"), [(3, r"3 \(discard AC\) is not legal"), (-1, "from 0 to"), (None, "None")]
)
def test_an_illegal_action_is_named_and_changes_nothing(action, words):
    table = env()
    table.reset(seed=0)
    with pytest.raises(ValueError, match=words):
        table.step(action)
    table.step(ACTIONS.index("draw"))
    assert table.last()[0]["observation"][:52].sum() == 8


@pytest.mark.parametrize(
    "options",
    [
        *({"players": players} for players in (9, 2.5, "3")),
        *({"opponents": opponents} for opponents in ("easy", ["hard"], None)),
        {"reward": "x"},
        {"rules": {}},
    ],
)
def test_a_wrong_option_is_named(options):
    with pytest.raises((ValueError, TypeError), match=f"{next(iter(options))}|no bot 'hard'"):
        env(**options)


def test_an_opponent_is_no_agent_and_must_return_moves():
    table = env(opponents=["easy"])
    table.reset(seed=1)
    with pytest.raises(ValueError, match="no agent 'player_1'"):
        table.observe("player_1")
    with pytest.raises(TypeError, match="returned 'draw', which is not a move"):
        play(env(opponents=[lambda view, events: "draw"]), 1)


def test_actions_and_observations_keep_their_places_for_agents_that_are_already_trained():
    digest = hashlib.sha256(" ".join((*ACTIONS, *CARDS)).encode())

    def look(_, observation):
        digest.update(observation["observation"].astype("<f4").tobytes())

    play(env(3, rules=ODD), 1, look, steps=100)
    assert digest.hexdigest()[:16] == "6cac071e5681592c"


@pytest.mark.long
@pytest.mark.slow
@pytest.mark.timeout(600)
async def test_the_example_learns_to_beat_easy_and_plays_on_a_server(tmp_path, stack):
    (tmp_path / "agent.py").write_bytes((ROOT / "clients/examples/agent.py").read_bytes())

    def run(*command):
        return asyncio.to_thread(subprocess.check_output, [sys.executable, *command], cwd=tmp_path, text=True)

    await run("agent.py", "train", "2000")
    report = await run("-m", "femhundre_services", "arena", "agent:bot", "easy", "--games", "40", "--json")
    assert json.loads(report)["win_rate"][0] > 0.5
    assert "ended" in await run("agent.py", "play", stack.target)


def test_playing_before_a_reset_is_refused():
    with pytest.raises(AssertionError, match="reset"):
        env().step(0)
    with pytest.raises(AttributeError, match="before reset"):
        env().last()
