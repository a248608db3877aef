"""Cards and moves as people type them."""

import re
import reprlib
import unicodedata
from collections.abc import Iterator

from .cards import JOKER, JOKER_AS, JOKER_OF_RANK, PACK, RANKS, Card
from .moves import Discard, Draw, LayOff, Meld, Move, Take, TakePile


class NotationError(ValueError):
    """The text is no card or move at all, as opposed to a move that the rules refuse."""


# English first, then Norwegian.
_SUIT_NAMES = {
    "C": "♣ ♧ CLUBS CLUB KLØVER KLOVER KLOEVER",
    "D": "♦ ♢ DIAMONDS DIAMOND RUTER",
    "H": "♥ ♡ HEARTS HEART HJERTER",
    "S": "♠ ♤ SPADES SPADE SPAR",
}
_RANK_NAMES = {
    "A": "ACE ESS E",
    "2": "TWO TO",
    "3": "THREE TRE",
    "4": "FOUR FIRE",
    "5": "FIVE FEM",
    "6": "SIX SEKS",
    "7": "SEVEN SJU SYV",
    "8": "EIGHT ÅTTE",
    "9": "NINE NI",
    "10": "T TEN TI",
    "J": "JACK KNEKT KN",
    "Q": "QUEEN DAME D",
    "K": "KING KONGE",
}
_JOKER_NAMES = (JOKER, "JOKER", "🃏")
_LONGEST_TEXT = 1000
_PICKUPS: dict[str, Move] = {str(move): move for move in (Draw(), Take(), TakePile())}
_AS_PRINTED = {"draw", "meld", "layoff", "discard"}
_TWO_WORD_VERB = re.compile(r"(take)[-_ ]?(?:the )?(pile)\b|(lay)[-_ ]?(off)\b")
_LAY_OFF = re.compile(r"(.+?) (?:(?:on|onto|på) (?:meld )?(?:# ?)?|to (?:meld )?|# ?)([0-9]{1,9})")
# Emoji keyboards add the selectors, and copying from a page may add the rest.
_INVISIBLE = re.compile("[\ufe0e\ufe0f\u200b\u200e\u200f\ufeff]")


def _spellings(card: Card) -> Iterator[str]:
    # A suit's letter goes only after an English rank. Otherwise DK could be a queen or a diamond.
    yield from (card, card.replace("10", "T"))
    for rank in (card[:-1], *_RANK_NAMES[card[:-1]].split()):
        for suit in _SUIT_NAMES[card[-1]].split():
            yield from (rank + suit, suit + rank, f"{rank} {suit}", f"{suit} {rank}", f"{rank} OF {suit}")


_CARDS = {spelling: card for card in PACK for spelling in _spellings(card)} | dict.fromkeys(
    _JOKER_NAMES, JOKER
)
_SET_JOKERS = {
    spelling: JOKER_OF_RANK[number]
    for number, rank in enumerate(RANKS, 1)
    for spelling in (rank, *_RANK_NAMES[rank].split())
}


def _spelt(text: str) -> Card | None:
    joker, equals, name = text.partition("=")
    if not equals:
        return _CARDS.get(text)
    return (_SET_JOKERS.get(name) or JOKER_AS.get(_CARDS.get(name, ""))) if joker in _JOKER_NAMES else None


def parse_card(text: str) -> Card:
    """Read `QH`, `q♥`, `♥D`, `hjerter dame` or `queen of hearts` as "QH", and `joker=q♥` as "JK=QH"."""
    card = _CARDS.get(text) or _spelt(" ".join(_tidy(text).upper().split()))
    if card is None:
        raise _no_card(text)
    return card


def parse_cards(text: str) -> tuple[Card, ...]:
    """Read any number of cards, separated by spaces or commas."""
    return _cards(_words(text))


def parse_move(text: str) -> Move:
    """Read a move as `str(move)` or the table writes it, with cards as `parse_cards` takes them."""
    verb, *rest = _words(text) or [""]
    if verb not in _AS_PRINTED and (found := _TWO_WORD_VERB.match(line := " ".join([verb, *rest]).lower())):
        verb, rest = "take-pile" if found[1] else "layoff", line[found.end() :].split()
    match verb.lower():
        case pickup if pickup in _PICKUPS:
            if rest:
                raise NotationError(f"{pickup} takes nothing after it")
            return _PICKUPS[pickup]
        case "meld":
            if not rest:
                raise NotationError("meld needs its cards, as in: meld AH 2H 3H")
            return Meld(_cards(rest))
        case "layoff":
            if not (found := _LAY_OFF.fullmatch(" ".join(rest).lower())):
                raise NotationError("layoff needs its cards and a meld's number, as in: layoff 4H 5H on 1")
            return LayOff(_cards(found[1].split()), int(found[2]))
        case "discard":
            if len(cards := _cards(rest)) != 1:
                raise NotationError("discard needs one card, as in: discard KD")
            return Discard(cards[0])
    raise NotationError(
        f"{reprlib.repr(verb)} is not a move: use draw, take, take-pile, meld, layoff or discard"
    )


def _cards(words: list[str]) -> tuple[Card, ...]:
    """A card takes up to three words, and only what follows tells `JK=6` from the start of `JK=6 spar`."""
    readings: dict[int, tuple[Card, ...]] = {0: ()}  # by the number of words that they use
    for start in range(len(words)):
        for end in range(start + 1, min(start + 3, len(words)) + 1):
            if start in readings and (card := _spelt(" ".join(words[start:end]).upper())):
                readings.setdefault(end, (*readings[start], card))
    if (understood := max(readings)) < len(words):
        raise _no_card(words[understood])
    return readings[understood]


def _no_card(text: str) -> NotationError:
    form = "name a joker as in JK=6H" if "=" in text else "write rank then suit, as in AH, 10S or QD"
    return NotationError(f"{reprlib.repr(text)} is not a card: {form}")


def _words(text: str) -> list[str]:
    return _tidy(text).replace(",", " ").split()


def _tidy(text: str) -> str:
    if len(text) > _LONGEST_TEXT:  # Normalising takes quadratic time on a run of combining marks.
        raise NotationError(f"the text is longer than the limit of {_LONGEST_TEXT:,} characters")
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return "=".join(part.strip() for part in text.split("="))
