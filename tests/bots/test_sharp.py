import random
from collections import Counter
from itertools import accumulate
from operator import mul

import pytest

from femhundre_engine import BOTS, Discard, Meld, RoundDealt, Rules, TakePile, parse_move, redact, start, view
from femhundre_engine.bots.laying import possible_melds
from femhundre_engine.bots.sharp import house_weights, weights
from femhundre_engine.bots.sharp.memory import recall
from femhundre_engine.bots.sharp.network import value
from femhundre_engine.bots.sharp.shapes import bits, shape
from femhundre_engine.cards import PACK, in_order
from femhundre_engine.melds import melds_in
from femhundre_services.operations.arena.game import play_game
from tests.engine.tables import after, at_random, attempt, play, position, seed
from tests.engine.twins import fold

FILLER = "2C 3D 4C 6D 8C 10D QC 2H 4H 6C 8D 10C QH 3C 5D 7C JC"


def sharp_after(state, *moves):
    """What sharp does next, having followed the moves from the deal."""
    counts = tuple(map(len, state.hands))
    events = [RoundDealt(1, state.seats - 1, state.hands, counts, *state.pile, state.stock, len(state.stock))]
    for move in moves:
        events += attempt(state, move)
        state = after(state, move)
    return BOTS["sharp"](
        view(state, state.turn), [redact(event, state.turn, state.rules) for event in events]
    )


def facing_a_pile_of(buried):
    """Seat 0 has melded and holds KH KD 2D 9H. The card lies in the pile under 4S and JH."""
    table = position("5S 6S 7S KH KD 2D 9H", "JH 2S 5H 7D 9C JD 3H", pile=buried, stock=f"4S 8H {FILLER}")
    return table, "draw", "meld 5S 6S 7S", "discard 4S", "draw", "discard JH"


def test_sharp_takes_the_pile_for_a_card_that_it_remembers_there():
    assert sharp_after(*facing_a_pile_of("KC")) == TakePile()
    assert isinstance(sharp_after(*facing_a_pile_of("KC"), "take-pile"), Meld)


def test_sharp_leaves_a_pile_that_would_give_it_no_meld():
    assert sharp_after(*facing_a_pile_of("7H")) != TakePile()


def test_sharp_does_not_feed_a_card_to_a_player_who_could_go_out_with_it():
    table = position("KS 9S 2D 2S", "10S JS QS 5H", pile="7H", stock=f"7D 3H 4D {FILLER}")
    moves = "draw", "discard 7D", "draw", "meld 10S JS QS", "discard 3H", "draw"
    assert sharp_after(table, *moves) not in (Discard("KS"), Discard("9S"))


@pytest.mark.parametrize(("totals", "goes_out"), [([440, 300], True), ([200, 490], False)])
def test_sharp_goes_out_to_win_the_game_but_not_to_lose_it(totals, goes_out):
    table = position("2S 3S 9D", "AH AD AC 5H 7H", pile="JH", stock=f"KD 3H 4S {FILLER}", totals=totals)
    move = sharp_after(table, "draw", "discard KD", "draw", "meld AH AD AC", "discard 3H", "draw")
    assert (move == parse_move("meld 2S 3S 4S")) == goes_out


@pytest.mark.parametrize(("seats", "jokers"), [(2, 0), (6, 3)])
def test_what_sharp_remembers_is_true(seats, jokers):
    events, remembered = list(start(seats, seed(1), Rules(jokers=jokers))), 0
    for more, state in play(fold(events), at_random(random.Random(1))):
        if state.round > 3:
            break
        events += more
        memory = recall(view(state, state.turn), [redact(event, state.turn, state.rules) for event in events])
        assert memory.pile == state.pile
        assert Counter(memory.unseen) + Counter(sum(memory.held, ())) == Counter(
            sum(state.hands, state.stock)
        )
        remembered += len(memory.held[state.turn - 1])
    assert remembered > 100


def test_sharp_remembers_what_each_seat_threw_or_left_on_the_pile():
    state, *moves = facing_a_pile_of("KC")
    events = [RoundDealt(1, 1, state.hands, (7, 7), *state.pile, state.stock, len(state.stock))]
    for move in moves:
        events, state = [*events, *attempt(state, move)], after(state, move)
    assert recall(view(state, 0), events).unwanted == (("KC", "4S"), ("4S", "JH"))


def test_the_bits_find_the_same_melds_as_the_rules():
    rng = random.Random(0)
    for _ in range(300):
        hand = in_order(rng.sample(PACK * 2, rng.randrange(1, 20)))
        wanted = [card for card in PACK if any(card in meld for meld in melds_in(in_order((*hand, card))))]
        assert shape(hand).melded == bits(card for meld in melds_in(hand) for card in meld)
        assert shape(hand).wanted == bits(wanted)


def test_with_jokers_the_bits_still_tell_whether_there_is_a_meld_and_which_cards_would_make_one():
    rng = random.Random(0)
    for _ in range(60):
        hand = in_order(rng.sample(PACK * 2, rng.randrange(1, 7)) + ["JK"] * rng.choice([1, 1, 2, 3]))
        melds = {card: possible_melds(in_order((*hand, card)), Rules()) for card in PACK}
        assert bool(shape(hand).melded) == bool(possible_melds(hand, Rules()))
        assert shape(hand).wanted == bits(card for card in PACK if any(card in meld for meld in melds[card]))


@pytest.mark.parametrize("learned", [weights, house_weights])
def test_the_networks_short_cut_gives_the_plain_sums(learned):
    hidden, output = learned.HIDDEN, learned.OUTPUT
    rng = random.Random(0)
    features = tuple(rng.random() for _ in hidden[0][1:])
    units = [max(0, bias + sum(map(mul, row, features))) / 1000 for bias, *row in hidden]
    assert value(features) == pytest.approx((output[0] + sum(map(mul, output[1:], units))) / 1000)


def wins_at_least(least, games):
    """Whether seat 0 wins that many of the games. Those that cannot change the answer are not played."""
    return least in accumulate(game.ended.winners == (0,) for game in games)


@pytest.mark.parametrize(
    ("bots", "games", "least"),
    [
        (["steady", "easy"], 40, 28),
        (["sharp", "steady", "steady", "steady"], 10, 8),
        pytest.param(["sharp", "steady"], 150, 105, marks=[pytest.mark.slow, pytest.mark.long]),
        pytest.param(["sharp", *["steady"] * 7], 20, 16, marks=pytest.mark.slow),
    ],
)
def test_each_level_beats_the_one_below(bots, games, least):
    assert wins_at_least(least, (play_game(bots, seed(number)) for number in range(games)))


@pytest.mark.parametrize("seats", [2, 4])
def test_a_table_of_sharps_does_not_stall(seats):
    assert sum(play_game(["sharp"] * seats, seed(0)).moves) < 600 * seats
