"""How a rated game changes its players' ratings."""

from collections.abc import Mapping, Sequence

from openskill.models import PlackettLuce

from femhundre.v1.event_pb2 import GAME_END_WIN_CLAIMED
from femhundre.v1.projection_pb2 import Tally
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.scoring_pb2 import Rating
from femhundre_services.scoring.sheets.sums import PLAYED_OUT

_MODEL = PlackettLuce()
_DAY = 24 * 3600


def rate(result: GameResult, tallies: Sequence[Tally]) -> None:
    """`tallies` are by seat. The time is the result's own, so that a rebuild gives the same ratings."""
    places = {seat: outcome.place for seat, outcome in enumerate(result.seats)}
    if result.reason in PLAYED_OUT:
        ratings = _after_game(tallies, places)
    else:
        ratings = {}
        for seat, outcome in enumerate(result.seats):
            if outcome.resigned or (result.reason == GAME_END_WIN_CLAIMED and not outcome.won):
                ratings[seat] = _after_leaving(tallies, places, seat)
            else:
                ratings[seat] = _after_staying(tallies, places, seat, result)
    for seat, rating in ratings.items():
        tallies[seat].rating.CopyFrom(rating)


def _after_game(tallies: Sequence[Tally], places: Mapping[int, int]) -> dict[int, Rating]:
    """The ratings after a game between the seats in `places`."""
    before = [tallies[seat].rating for seat in places]
    teams = [[_MODEL.rating(r.mu, r.sigma) if r.games else _MODEL.rating()] for r in before]
    after = _MODEL.rate(teams, ranks=list(places.values()))
    return {
        seat: Rating(mu=new.mu, sigma=new.sigma, ordinal=new.ordinal(), games=old.games + 1)
        for seat, old, (new,) in zip(places, before, after, strict=True)
    }


def _after_leaving(tallies: Sequence[Tally], places: Mapping[int, int], seat: int) -> Rating:
    """Always lower than before.

    An ordinary loss can raise a rating: by beating someone who left earlier, or by making the rating more
    certain. Then the seat is rated only against those above it, and gains no certainty.
    """
    stored = tallies[seat].rating
    old = _MODEL.rating(stored.mu, stored.sigma) if stored.games else _MODEL.rating()
    new = _after_game(tallies, places)[seat]
    if new.mu >= old.mu or new.ordinal >= old.ordinal():
        new = _after_game(tallies, {other: p for other, p in places.items() if p <= places[seat]})[seat]
        new.sigma, new.ordinal = old.sigma, _MODEL.rating(new.mu, old.sigma).ordinal()
    return new


def _after_staying(
    tallies: Sequence[Tally], places: Mapping[int, int], seat: int, result: GameResult
) -> Rating:
    """Leaves out each opponent against whom an early win has already counted in the last 24 hours."""
    tally, now = tallies[seat], result.end_time.seconds
    recent = [win for win in tally.early_wins if now - win.time < _DAY]
    beaten_before = {win.opponent_id for win in recent}
    del tally.early_wins[:]
    tally.early_wins.extend(recent)
    counted = dict(places)
    for other, opponent in enumerate(result.setup.seats):
        if places[other] <= places[seat]:
            continue
        if opponent.player_id in beaten_before:
            del counted[other]
        else:
            tally.early_wins.add(opponent_id=opponent.player_id, time=now)
    return _after_game(tallies, counted)[seat] if len(counted) > 1 else tally.rating
