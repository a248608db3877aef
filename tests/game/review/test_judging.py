"""What a review calls a mistake, and what it may know."""

import femhundre_engine as engine
from femhundre_engine import Discard, Draw, TakePile, parse_move
from femhundre_engine.bots.sharp.memory import recall
from femhundre_engine.cards import PACK
from femhundre_engine.referee import read_position
from femhundre_engine.review.judge import Decision, judge
from femhundre_engine.state import evolve_all


def position(hand, pile, *moves, other="2D 9D JS", totals=None, **rules):
    """Seat 0's turn after these moves, when both have melded. The pile is open, so it needs no memory."""
    named = f"{hand} {pile} {other}".split()
    stock = " ".join(card for card in PACK if card not in named)
    rules |= {"first_turn_upcard": True, "open_pile": True}
    case = {"hands": [hand, other], "pile": pile, "stock": stock, "totals": totals, "rules": rules}
    state = read_position(case)
    state = state._replace(table=state.table._replace(has_melded=(True, True)), turns=6)
    for move in moves:
        state = evolve_all(state, engine.decide(state, 0, parse_move(move)))
    return state


def verdict(state, *played, seen=()):
    view = engine.view(state, 0)
    return judge(Decision(view, recall(view, seen), tuple(map(parse_move, played))))


def test_leaving_a_rich_pile_is_a_mistake_and_taking_it_is_none():
    state = position("AS KS KH 3C 8H", "AH KD AD KC 6S")
    assert verdict(state, "draw").better[0] == TakePile()
    assert verdict(state, "take-pile") is None


def test_taking_a_pile_that_gives_no_meld_costs_at_least_the_tables_penalty():
    state = position("AS KH 3C 8H", "QD 6S 9C", pile_penalty=200)
    mistake = verdict(state, "take-pile")
    assert mistake.better == (Draw(),)
    assert 150 < mistake.cost < 260


def test_a_discard_that_the_next_player_is_known_to_need_is_a_mistake():
    state = position("4S 5S KH 9C", "JD", "draw", other="4D 4C 2D")
    mistake = verdict(state, "discard 4S", seen=[engine.Took(1, "4D"), engine.Took(1, "4C")])
    assert mistake.better != (Discard("4S"),)
    assert mistake.cost > 40


def test_throwing_a_joker_away_is_a_mistake_and_so_is_leaving_one_on_the_pile():
    mistake = verdict(position("JK 4S KH 9C", "6D", "draw", jokers=1), "discard JK")
    assert Discard("JK") not in mistake.better
    assert mistake.cost > 25
    assert verdict(position("4S 5S KH", "JK", jokers=1), "draw").better[0] == engine.Take()


def test_going_out_to_win_the_game_is_never_a_mistake():
    state = position("3S 3H", "AH AD AC KD KC KS QD QH QS 3D", "take", totals=[490, 0])
    assert verdict(state, "meld 3D 3H 3S") is None


def test_going_out_is_not_advised_where_it_would_lose_the_game():
    def better(totals):
        state = position("AS AH 3C", "6S AD", "take", totals=totals)
        mistake = verdict(state, "discard AS")
        return mistake and mistake.better

    goes_out = (engine.Meld(("AD", "AH", "AS")), Discard("3C"))
    assert better([480, 0]) == goes_out
    assert better([0, 900]) != goes_out
