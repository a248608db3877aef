"""Counts a round that was played with real cards."""

from collections import Counter
from collections.abc import Sequence

from femhundre.v1.errors_pb2 import FIELD_MALFORMED, FIELD_NOT_ALLOWED, FIELD_REQUIRED
from femhundre.v1.event_pb2 import SeatScore
from femhundre.v1.pad_pb2 import PadCards, PadRound, PadScore
from femhundre_engine import JOKER, NotationError, Rules, parse_card
from femhundre_engine.cards import RANKS, SUITS, as_held, deck
from femhundre_engine.rules import LOW_ACE, MAX_SEATS, MIN_SEATS
from femhundre_log.pad.refusals import bad_field, check_range

MAX_POINTS = 5000
MAX_PENALTIES = 20


def count_round(written: PadRound, rules: Rules) -> tuple[PadRound, list[SeatScore]]:
    """The round with its cards in the usual notation, and each seat's score with no total."""
    seats = len(written.scores)
    check_range("written.scores", seats, MIN_SEATS, MAX_SEATS, "the number of scores")
    check_range("written.went_out", written.went_out, 0, seats - 1)
    went_out = written.went_out if written.HasField("went_out") else None
    unseen = Counter(name for card in deck(seats, rules.jokers) for name in _names(card))
    tidy, scores = PadRound(went_out=went_out), []
    for seat, score in enumerate(written.scores):
        field = f"written.scores[{seat}]"
        if score.HasField("points"):
            check_range(f"{field}.points", score.points, -MAX_POINTS, MAX_POINTS)
            tidy.scores.add(points=score.points)
            scores.append(SeatScore(points=score.points))
        elif score.HasField("cards"):
            cards = _checked(score.cards, unseen, f"{field}.cards")
            if cards.hand and seat == went_out:
                raise bad_field(
                    f"{field}.cards.hand", FIELD_NOT_ALLOWED, "whoever went out has no cards left"
                )
            tidy.scores.append(PadScore(cards=cards))
            scores.append(_score(cards, rules, seat == went_out))
        else:
            raise bad_field(field, FIELD_REQUIRED, f"{field} needs points or cards")
    return tidy, scores


def _score(cards: PadCards, rules: Rules, went_out: bool) -> SeatScore:
    laid = _points(cards.laid, rules) - cards.low_aces * (rules.high_ace - LOW_ACE)
    in_hand = _points(cards.hand, rules)
    bonus, penalties = went_out * rules.going_out_bonus, cards.pile_penalties * rules.pile_penalty
    points = laid - in_hand + bonus - penalties
    return SeatScore(
        hand=cards.hand, laid=laid, in_hand=in_hand, bonus=bonus, penalties=penalties, points=points
    )


def _points(cards: Sequence[str], rules: Rules) -> int:
    return sum(rules.points(card + SUITS[0] if card in RANKS else card) for card in cards)


def _names(card: str) -> tuple[str, ...]:
    """The card and its rank: the packs limit how many there are of both."""
    return (card,) if card == JOKER or card in RANKS else (card, card[:-1])


def _checked(cards: PadCards, unseen: Counter[str], field: str) -> PadCards:
    laid = [_take(text, unseen, f"{field}.laid") for text in cards.laid]
    hand = [_take(text, unseen, f"{field}.hand") for text in cards.hand]
    check_range(f"{field}.low_aces", cards.low_aces, 0, sum("A" in _names(card) for card in laid))
    check_range(f"{field}.pile_penalties", cards.pile_penalties, 0, MAX_PENALTIES)
    return PadCards(laid=laid, low_aces=cards.low_aces, hand=hand, pile_penalties=cards.pile_penalties)


def _take(text: str, unseen: Counter[str], field: str) -> str:
    try:
        card = rank if (rank := text.strip().upper()) in RANKS else as_held(parse_card(text))
    except NotationError as error:
        raise bad_field(field, FIELD_MALFORMED, f"{field}: {error}") from None
    for name in _names(card):
        if not unseen[name]:
            raise bad_field(field, FIELD_NOT_ALLOWED, f"the round has more of {name} than there are in play")
        unseen[name] -= 1
    return card
