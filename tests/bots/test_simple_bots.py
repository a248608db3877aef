import pytest

from femhundre_engine import BOTS, Discard, Draw, LayOff, Take, steady_discard, view
from tests.engine.tables import after, attempt, new_game, play, position


def turn_of(bot, state):
    """The moves that the bot makes in the turn at hand."""
    moves, turns = [], (state.round, state.turns)
    while (state.round, state.turns) == turns:
        moves.append(str(BOTS[bot](view(state, state.turn), ())))
        state = after(state, moves[-1])
    return moves


def offered(card, hand):
    """Seat 1 holds the hand, and seat 0 has laid 5S 6S 7S and discarded the card."""
    return after(
        position("5S 6S 7S AC", hand, stock=f"{card} KC"), "draw", "meld 5S 6S 7S", f"discard {card}"
    )


def test_steady_takes_a_card_that_it_can_use_and_lays_all_that_it_can():
    moves = turn_of("steady", offered("9D", "9H 9C 8S 9S 2D 3D"))
    assert moves == ["take", "meld 9C 9D 9H 9S", "layoff 8S on 1", "discard 2D"]


def test_steady_leaves_a_card_that_it_could_not_yet_lay_off():
    assert BOTS["steady"](view(offered("8S", "2D 9H"), 1), ()) == Draw()


def test_steady_never_takes_the_whole_pile():
    table = position("5S 6S 7S 2D 3H", "KH", pile="KC KD", stock="KS QH 4C")
    state = after(table, "draw", "meld 5S 6S 7S", "discard KS", "draw", "discard KH")
    assert BOTS["steady"](view(state, 0), ()) == Draw()


@pytest.mark.parametrize(
    ("hand", "card"),
    [("KH KD 5S 6S 2C", "2C"), ("KH 2C 7D", "KH"), ("KH AH 4D", "4D"), ("4H 6H 9C 9D", "4H")],
)
def test_steady_discards_its_least_connected_card_and_of_those_the_costliest(hand, card):
    assert steady_discard(view(position(hand, "QC"), 0)) == Discard(card)


def test_easy_takes_no_card_to_throw_it_back_and_throws_no_card_that_fits_if_it_has_another():
    taken = None

    def easy(state):
        nonlocal taken
        table = view(state, state.turn)
        move = BOTS["easy"](table, ())
        if not table.drawn:
            taken = attempt(state, "take")[0].card if move == Take() else None
        if isinstance(move, Discard) and len(table.hand) > 1:
            fitting = {legal.cards[0] for legal in table.legal_moves if isinstance(legal, LayOff)}
            assert move.card not in fitting or fitting >= set(table.hand)
            assert move.card != taken or fitting >= set(table.hand)
        return move

    for number in range(5):
        assert sum(1 for _ in play(new_game(3, number), easy)) > 100
