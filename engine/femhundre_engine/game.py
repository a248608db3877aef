"""Starting a game, dealing and scoring each round, and ending the game."""

from collections.abc import Sequence

from .cards import deck, in_order
from .events import (
    Event,
    GameEnd,
    GameEnded,
    GameStarted,
    Resigned,
    RoundDealt,
    RoundEnd,
    RoundEnded,
    SeatScore,
    TurnBegan,
)
from .rules import (
    DEFAULT_RULES,
    MAX_ROUNDS,
    MAX_SEATS,
    MIN_SEATS,
    RULES_VERSION,
    Rules,
)
from .shuffle import SEED_BYTES, commitment, first_dealer, shuffled
from .state import State


def start(seats: int, seed: bytes, rules: Rules = DEFAULT_RULES) -> tuple[Event, ...]:
    """A new game's first events. The seed is 32 secret bytes, from which every shuffle follows."""
    if not MIN_SEATS <= seats <= MAX_SEATS:
        raise ValueError(f"a game has {MIN_SEATS} to {MAX_SEATS} seats, not {seats}")
    if len(seed) != SEED_BYTES:
        raise ValueError(f"a seed has {SEED_BYTES} bytes, not {len(seed)}")
    started = GameStarted(RULES_VERSION, seats, rules, commitment(seed), seed)
    return (started, *_deal(seats, seed, rules, 1, first_dealer(seed, seats)))


def resign(state: State, seat: int) -> tuple[Event, ...]:
    """The seat will rank last, though its cards are still played. No events if that changes nothing."""
    if not 0 <= seat < state.seats:
        raise ValueError(f"there is no seat {seat} at a table of {state.seats}")
    return () if state.ended or seat in state.resigned else (Resigned(seat),)


def abandon(state: State, reason: GameEnd) -> tuple[Event, ...]:
    """End the game with no winner, leaving the present round unscored. No events if it is over already."""
    if not reason.abandoned:
        raise ValueError(f"{reason.name} is not a reason to abandon a game")
    return () if state.ended else (_end_game(state, reason, state.totals),)


def forfeit(state: State, reason: GameEnd, losers: Sequence[int]) -> tuple[Event, ...]:
    """End the game early. The `losers` have left it, earliest first, and the rest rank above them."""
    return (_end_game(state, reason, state.totals, losers),)


def ending_after(number: int, totals: Sequence[int], rules: Rules) -> GameEnd | None:
    """Why the game is over once that round is scored, or None if it goes on."""
    if not rules.rounds and max(totals) >= rules.target and totals.count(max(totals)) == 1:
        return GameEnd.TARGET_REACHED
    return GameEnd.ROUND_LIMIT if number >= (rules.rounds or MAX_ROUNDS) else None


def end_round(state: State, reason: RoundEnd) -> tuple[Event, ...]:
    """Score the round, then deal the next or end the game."""
    scores = tuple(_score(state, seat, reason) for seat in range(state.seats))
    ended = RoundEnded(state.round, reason, state.turn, scores)
    totals = tuple(score.total for score in scores)
    rules = state.rules
    if ending := ending_after(state.round, totals, rules):
        return ended, _end_game(state, ending, totals)
    dealer = (state.table.dealer + 1) % state.seats
    return (ended, *_deal(state.seats, state.game.seed, rules, state.round + 1, dealer))


def as_last_round(state: State, events: tuple[Event, ...]) -> tuple[Event, ...]:
    """The events of a move in `state` once time is up: the game ends where a round would be dealt."""
    match events:
        case (*played, RoundEnded() as ended, RoundDealt(), TurnBegan()):
            totals = tuple(score.total for score in ended.scores)
            return (*played, ended, _end_game(state, GameEnd.TIME_LIMIT, totals))
    return events


def _deal(seats: int, seed: bytes, rules: Rules, number: int, dealer: int) -> tuple[RoundDealt, TurnBegan]:
    cards, size = shuffled(deck(seats, rules.jokers), seed, f"deal/{number}"), rules.hand_size
    hands = tuple(in_order(cards[seat * size : (seat + 1) * size]) for seat in range(seats))
    upcard, stock = cards[seats * size], cards[seats * size + 1 :]
    dealt = RoundDealt(number, dealer, hands, (size,) * seats, upcard, stock, len(stock))
    return dealt, TurnBegan((dealer + 1) % seats)


def _score(state: State, seat: int, reason: RoundEnd) -> SeatScore:
    hand = in_order(state.hands[seat])
    laid = sum(card.points for meld in state.table.melds for card in meld if card.seat == seat)
    in_hand = sum(map(state.rules.points, hand))
    bonus = state.rules.going_out_bonus if reason is RoundEnd.WENT_OUT and seat == state.turn else 0
    penalties = state.table.penalties[seat]
    total = state.totals[seat] + laid - in_hand + bonus - penalties
    return SeatScore(hand, laid, in_hand, bonus, penalties, total)


def _end_game(
    state: State, reason: GameEnd, totals: tuple[int, ...], losers: Sequence[int] = ()
) -> GameEnded:
    losers = losers or state.game.resignations
    later_ranks_higher = state.game.rules_version >= 2
    standings = [
        (seat not in losers, losers.index(seat) if seat in losers and later_ranks_higher else total)
        for seat, total in enumerate(totals)
    ]
    places = tuple(1 + sum(other > own for other in standings) for own in standings)
    leaders = tuple(seat for seat, place in enumerate(places) if place == 1 and seat not in losers)
    return GameEnded(reason, totals, places, () if reason.abandoned else leaders, state.game.seed)
