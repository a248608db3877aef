from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from femhundre_engine import (
    Discard,
    LayOff,
    Meld,
    NotationError,
    TakePile,
    parse_card,
    parse_cards,
    parse_move,
)


@pytest.mark.parametrize("text", ["10H", "10h", "TH", "th", "10♥", "♥10", "♥️T", "t♥️", "10♡", " 10H "])
def test_a_card_may_be_written_in_many_ways(text):
    assert parse_card(text) == "10H"


@pytest.mark.parametrize("text", ["", "1H", "11H", "A", "H", "AX", "♥A♥", "AH KH", "010H"])
def test_anything_else_is_no_card(text):
    with pytest.raises(NotationError, match="not a card"):
        parse_card(text)


def test_cards_are_separated_by_spaces_or_commas():
    assert parse_cards("♥️A, a♥,2c\t3♠ ") == ("AH", "AH", "2C", "3S")


@pytest.mark.parametrize(
    "text", ["draw", "take", "take-pile", "meld AH 2H 3H", "layoff 4H 5H on 1", "discard KD"]
)
def test_a_move_prints_as_it_is_written(text):
    assert str(parse_move(text)) == text


@pytest.mark.parametrize(
    ("text", "move"),
    [
        (" Take-Pile ", TakePile()),
        ("MELD ah,2♥, ♥3", Meld(("AH", "2H", "3H"))),
        ("LayOff ts ON 12", LayOff(("10S",), 12)),
        ("discard k♦️", Discard("KD")),
    ],
)
def test_a_move_may_be_in_any_letter_case(text, move):
    assert parse_move(text) == move


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "not a move"),
        ("pass", "not a move"),
        ("draw 2C", "nothing after it"),
        ("meld", "needs its cards"),
        ("meld AH 2H 1H", "'1H' is not a card"),
        ("layoff 4H", "meld's number"),
        ("layoff on 1", "needs its cards"),
        ("layoff 4H on ²", "meld's number"),
        ("layoff 4H on " + "9" * 500, "meld's number"),
        ("layoff 4H on " + "9" * 5000, "limit of 1,000 characters"),
        ("discard KD QD", "one card"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_move_is_told_what_is_wrong(text, says):
    with pytest.raises(NotationError, match=says):
        parse_move(text)


def test_an_error_quotes_little_of_the_text_and_no_escape_codes():
    with pytest.raises(NotationError) as caught:
        parse_move("\x1b[2J" + "x" * 10_000)
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 150


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(["meld", "layoff", "discard", "on", "1", "AH", "t♠"]) | st.text(max_size=3)))
def test_any_text_is_a_move_or_a_notation_error(words):
    with suppress(NotationError):
        move = parse_move(" ".join(words))
        assert parse_move(str(move)) == move
