"""What a game's result adds to its players' statistics and ratings."""

from collections.abc import Mapping

from openskill.models import PlackettLuce

from femhundre.v1.projection_pb2 import Tally
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.scoring_pb2 import PlayerStats, Rating
from femhundre_services.scoring.sheet import PLAYED_OUT

_MODEL = PlackettLuce()


def players_of(result: GameResult) -> list[str]:
    return [occupant.player_id for occupant in result.setup.seats if occupant.player_id]


def is_whole(result: GameResult) -> bool:
    """Whether it has one outcome for each seat, and no player in two seats."""
    players = players_of(result)
    return len(result.seats) == len(result.setup.seats) >= 2 and len(set(players)) == len(players)


def count(result: GameResult, tallies: Mapping[str, Tally]) -> None:
    """Add a result to its players' tallies. An abandoned game adds nothing."""
    if result.reason not in PLAYED_OUT:
        return
    for occupant, seat in zip(result.setup.seats, result.seats, strict=True):
        if occupant.player_id:
            tally = tallies[occupant.player_id]
            tally.games += 1
            tally.wins += seat.won
            tally.rounds += result.rounds
            tally.points += seat.total
            tally.rounds_gone_out += seat.rounds_gone_out
            tally.pile_penalties += seat.pile_penalties
    players = players_of(result)
    if result.rated and len(players) == len(result.seats):
        _rate([tallies[player].rating for player in players], [seat.place for seat in result.seats])


def _rate(ratings: list[Rating], places: list[float]) -> None:
    teams = [[_MODEL.rating(r.mu, r.sigma) if r.games else _MODEL.rating()] for r in ratings]
    for rating, (new,) in zip(ratings, _MODEL.rate(teams, ranks=places), strict=True):
        rating.mu, rating.sigma, rating.ordinal = new.mu, new.sigma, new.ordinal()
        rating.games += 1


def stats_of(player_id: str, name: str, tally: Tally) -> PlayerStats:
    return PlayerStats(
        player_id=player_id,
        name=name,
        games=tally.games,
        wins=tally.wins,
        rounds=tally.rounds,
        average_round=tally.points / tally.rounds if tally.rounds else 0,
        rounds_gone_out=tally.rounds_gone_out,
        pile_penalties=tally.pile_penalties,
        rating=tally.rating if tally.rating.games else None,
    )
