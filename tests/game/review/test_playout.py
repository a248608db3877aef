"""A playout states the rules a second time, for speed. Here it is held to the engine, under random rules."""

from random import Random

import pytest

import femhundre_engine as engine
from femhundre_engine.bots.sharp.memory import recall
from femhundre_engine.cards import as_held, deck
from femhundre_engine.review.greedy import greedy_moves
from femhundre_engine.review.playout import Playout
from femhundre_engine.rules import MAX_TURNS
from femhundre_engine.state import evolve_all
from tests.engine.tables import new_game
from tests.support.house_rules import random_rules


def playout_of(state):
    """A playout that has guessed every hidden card."""
    view = engine.view(state, state.turn)
    return Playout(view, recall(view, ())._replace(held=state.hands, pile=state.pile), state.stock[::-1])


def both_make(move, state, table):
    """The events and the state after a move that the engine must accept."""
    events = engine.decide(state, state.turn, move)
    assert not isinstance(events, engine.Refusal), f"{move}: {events} under {state.rules}"
    table.make([move])
    state = evolve_all(state, events)
    if isinstance(events[0], engine.StockRefilled):  # a playout turns the pile over, and does not shuffle
        assert sorted(events[0].stock) == sorted([*table.stock, table.hands[table.turn][-1]])
        state = state._replace(stock=tuple(table.stock[::-1]), hands=tuple(map(tuple, table.hands)))
    assert table.over == bool(state.history)
    return events, state


def wild_move(state, random):
    view = engine.view(state, state.turn)
    return random.choice(view.legal_moves) if random.random() < 0.4 else engine.BOTS["steady"](view, ())


@pytest.mark.parametrize("seats", range(2, 9))
def test_a_playout_scores_any_round_as_the_engine_does(seats):
    for number in range(15):
        random = Random(f"{seats} {number}")
        state = new_game(seats, number, random_rules(random))
        table = playout_of(state)
        while not table.over:
            _, state = both_make(wild_move(state, random), state, table)
        assert table.points == [score.points for score in state.history[0].scores]


def test_a_playout_stops_at_the_last_turn_of_a_round():
    state = new_game(2)._replace(turns=MAX_TURNS - 1)
    table = playout_of(state)
    for move in (engine.Draw(), engine.Discard(state.stock[0])):
        _, state = both_make(move, state, table)
    assert table.over


@pytest.mark.parametrize("seats", range(2, 9))
def test_the_greedy_policy_plays_on_legally_from_any_position_and_keeps_its_jokers(seats):
    for number in range(30):
        random = Random(f"{seats} {number}")
        state = new_game(seats, number, random_rules(random))
        table = playout_of(state)
        for _ in range(random.choice([1, 2, 10, 40])):
            if not table.over:
                _, state = both_make(wild_move(state, random), state, table)
        if not table.over:
            table, before = playout_of(state), table.points
            for move in greedy_moves(table, range(number % 2, seats)):
                assert move != engine.Discard("JK") or set(state.hands[state.turn]) == {"JK"}
                _, state = both_make(move, state, table)
            assert table.turns < MAX_TURNS
            points = [sum(both) for both in zip(before, table.points, strict=True)]
            assert points == [score.points for score in state.history[0].scores]


@pytest.mark.parametrize("seats", [2, 4, 5, 8])
def test_a_guess_at_the_hidden_cards_loses_none(seats):
    for number in range(4):
        random = Random(f"{seats} {number}")
        rules = random_rules(random)
        started, *events = engine.start(seats, random.randbytes(32), rules)
        state = evolve_all(engine.evolve(None, started), events)
        while not state.history:
            view = engine.view(state, state.turn)
            memory = recall(view, [engine.redact(event, state.turn, rules) for event in events])
            table = Playout(view, memory, memory.unseen)
            assert (tuple(map(len, table.hands)), len(table.stock)) == (view.hand_counts, view.stock_count)
            laid = [as_held(each.card) for meld in table.melds for each in meld]
            cards = [*laid, *table.stock, *table.pile, *(card for hand in table.hands for card in hand)]
            assert sorted(cards) == sorted(deck(seats, rules.jokers))
            happened = engine.decide(state, state.turn, wild_move(state, random))
            state, events = evolve_all(state, happened), [*events, *happened]
