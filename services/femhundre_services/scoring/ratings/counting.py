"""What a game's result adds to its players' statistics and ratings."""

from collections.abc import Mapping

from femhundre.v1.projection_pb2 import Tally
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.scoring_pb2 import PlayerStats, Rating
from femhundre.v1.setup_pb2 import ORIGIN_MATCH
from femhundre_services.scoring.ratings.rating import rate
from femhundre_services.scoring.sheets.sums import ENDED_EARLY, PLAYED_OUT
from femhundre_services.store.shared.game_results import players_of

_UNRATED_SKILL = 25.0
_PROVISIONAL_GAMES = 10
_WALKOUT_SECONDS = 24 * 3600


def skill_of(tally: Tally) -> float:
    """The estimated skill, which the lobby matches by: OpenSkill's mu."""
    return tally.rating.mu if tally.rating.games else _UNRATED_SKILL


def shown_rating(tally: Tally) -> Rating:
    """Whether a rating is provisional is not stored, so the threshold can change without a rebuild."""
    rating = Rating(provisional=tally.rating.games < _PROVISIONAL_GAMES)
    rating.MergeFrom(tally.rating)
    return rating


def recent_walkouts(tally: Tally, now: float) -> list[int]:
    return [time for time in tally.walkouts if now - time < _WALKOUT_SECONDS]


def count(result: GameResult, tallies: Mapping[str, Tally]) -> None:
    """Add a result to its players' tallies. An abandoned game adds nothing but who walked out on it."""
    for occupant, seat in zip(result.setup.seats, result.seats, strict=True):
        if seat.walked_out and occupant.player_id and result.setup.origin == ORIGIN_MATCH:
            tally, now = tallies[occupant.player_id], result.end_time.seconds
            tally.walkouts[:] = [*recent_walkouts(tally, now), now]
    players = players_of(result)
    if add_to_sums(result, tallies) and result.rated and len(players) == len(result.seats):
        rate(result, [tallies[player] for player in players])


def add_to_sums(result: GameResult, tallies: Mapping[str, Tally]) -> bool:
    """False for a game that does not count in statistics."""
    if result.reason not in PLAYED_OUT + ENDED_EARLY:
        return False
    for occupant, seat in zip(result.setup.seats, result.seats, strict=True):
        if occupant.player_id:
            tally = tallies[occupant.player_id]
            tally.games += 1
            tally.wins += seat.won
            tally.rounds += result.rounds
            tally.points += seat.total
            tally.rounds_gone_out += seat.rounds_gone_out
            tally.pile_penalties += seat.pile_penalties
    return True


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
        rating=shown_rating(tally) if tally.rating.games else None,
    )
