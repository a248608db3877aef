"""A review as plain lines. Seats count from 0."""

from collections.abc import Iterable, Iterator

from femhundre.v1.move_pb2 import Move
from femhundre.v1.review_pb2 import Moment, Review
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log.files.names import seat_names
from femhundre_log.files.story import faces, plain


def review_lines(setup: GameSetup, reviews: Iterable[Review]) -> Iterable[str]:
    names = seat_names(setup.seats)
    lines = [f"Review of game {setup.game_id}"]
    for review in reviews:
        lines += ["", f"Seat {review.seat}, {names[review.seat]}: {_summary(review)}"]
        for number, moment in enumerate(review.moments, 1):
            lines += ["", *_moment(number, moment)]
    return map(plain, lines)


def _summary(review: Review) -> str:
    if not review.decisions:
        return "no decisions to judge."
    decisions = f"{review.decisions} decision{'s' * (review.decisions > 1)}"
    if not review.mistakes:
        return f"no clear mistake in {decisions}."
    mistakes = f"{review.mistakes} mistake{'s' * (review.mistakes > 1)}"
    return f"{mistakes} in {decisions}, {review.points_lost / review.decisions:.1f} points lost a decision."


def _moment(number: int, moment: Moment) -> Iterator[str]:
    yield f"{number}. Round {moment.round}, version {moment.version}: {moment.cost} ± {moment.margin} points"
    yield f"   Hand    {faces(moment.hand)}"
    yield f"   Pile    {f'{faces(moment.pile)}  ← top' if moment.pile else 'empty'}"
    yield f"   Played  {', '.join(map(_words, moment.played))}"
    yield f"   Better  {', '.join(map(_words, moment.better))}"


def _words(move: Move) -> str:
    match move.WhichOneof("kind"):
        case "draw":
            return "draw from the stock"
        case "take":
            return "take the top card"
        case "take_pile":
            return "take the whole pile"
        case "meld":
            return f"meld {faces(move.meld.cards)}"
        case "lay_off":
            return f"add {faces(move.lay_off.cards)} to meld {move.lay_off.meld}"
        case _:
            return f"discard {faces([move.discard.card])}"
