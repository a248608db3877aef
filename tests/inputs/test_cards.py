import re

import pytest

from femhundre_engine import NotationError, parse_card, parse_move
from femhundre_engine.cards import RANKS
from femhundre_web.files import STATIC


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("discard spar 5", "discard 5S"),
        ("discard 5 Spar", "discard 5S"),
        ("discard spar5", "discard 5S"),
        ("discard ♥D", "discard QH"),
        ("discard E♥", "discard AH"),
        ("discard ♣️ Kn", "discard JC"),
        ("discard K♣", "discard KC"),
        ("discard KD", "discard KD"),
        ("discard hjerterdame", "discard QH"),
        ("discard KLØVER a\u030atte", "discard 8C"),
        ("\ufeffdiscard\xa0queen of hearts\r", "discard QH"),
        ("meld spar 5, hjerter 5, ruter fem", "meld 5S 5H 5D"),
        ("meld 5 spar 6S spar 7", "meld 5S 6S 7S"),
        ("layoff 5C on #1", "layoff 5C on 1"),
        ("layoff 5♣ 6♣ #12", "layoff 5C 6C on 12"),
        ("Lay off 5♣ on meld 1", "layoff 5C on 1"),
        ("lay-off spar to to 2", "layoff 2S on 2"),
        ("layoff spar to #2", "layoff 2S on 2"),
        ("layoff ruter ess på 3", "layoff AD on 3"),
        ("take pile", "take-pile"),
        ("Take the pile", "take-pile"),
        ("take_pile", "take-pile"),
        ("take", "take"),
    ],
)
def test_a_move_is_understood_and_printed_in_the_notation(typed, meant):
    assert str(parse_move(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("discard DK", "'DK' is not a card"),
        ("discard D K", "'D' is not a card"),
        ("discard spar", "'spar' is not a card"),
        ("discard spar 5 spar 6", "one card"),
        ("meld spar 5 6 7", "'6' is not a card"),
        ("layoff spar 5", "meld's number"),
        ("take pile 5C", "nothing after it"),
        ("take piles", "nothing after it"),
    ],
)
def test_what_could_be_misread_is_refused(typed, says):
    with pytest.raises(NotationError, match=says):
        parse_move(typed)


def test_every_card_is_understood_as_the_page_names_it_in_each_language():
    source = (STATIC / "js/core/texts/common.js").read_text()
    languages = re.findall(r'ranks: "(.*?)".*?suits: \[(.*?)\].*?=> `(.*?)`', source, re.DOTALL)
    assert len(languages) == 2
    for ranks, suits, form in languages:
        for rank, rank_name in zip(RANKS, ranks.split(), strict=True):
            for suit, suit_name in zip("SHCD", re.findall(r"\w+", suits), strict=True):
                assert parse_card(form.replace("$", "").format(rank=rank_name, suit=suit_name)) == rank + suit
