"""Which games count in a season, and what each adds. docs/hosting/seasons.md states these rules."""

from collections.abc import Mapping

from femhundre.v1.projection_pb2 import Tally
from femhundre.v1.result_pb2 import GameResult, SeatResult
from femhundre.v1.season_pb2 import Season
from femhundre.v1.setup_pb2 import ORIGIN_PRACTICE
from femhundre_services.scoring.sheets.sums import ENDED_EARLY, PLAYED_OUT

_DAY = 24 * 3600


def people_of(result: GameResult) -> dict[str, SeatResult]:
    """By player id. Neither the server's bots nor players who are marked as bots are people."""
    seats = zip(result.setup.seats, result.seats, strict=True)
    return {who.player_id: seat for who, seat in seats if who.player_id and not who.bot_player}


def counts_in(season: Season, result: GameResult) -> bool:
    return (
        season.start_time.seconds <= result.end_time.seconds < season.end_time.seconds
        and result.reason in PLAYED_OUT + ENDED_EARLY
        and not result.outside_seasons
        and result.setup.origin != ORIGIN_PRACTICE
        and (season.private_tables or not result.setup.private)
        and len(people_of(result)) >= 2
    )


def count_in_season(result: GameResult, tallies: Mapping[str, Tally]) -> None:
    people = people_of(result)
    left = sorted(player for player, seat in people.items() if seat.resigned or seat.walked_out)
    for player, seat in people.items():
        tally = tallies[player]
        if player in left:
            # What a stand-in wins is not the player's, and leaving does not wipe out a loss.
            tally.games += 1
            tally.points += min(seat.total, 0)
        elif len(left) < len(people) - 1 or _take_walkover(tally, left, result.end_time.seconds):
            tally.games += 1
            tally.wins += seat.won
            tally.points += seat.total


def _take_walkover(tally: Tally, opponents: list[str], now: int) -> bool:
    """A game that all the other people left counts once in 24 hours against each of them."""
    recent = [win for win in tally.early_wins if abs(now - win.time) < _DAY]
    new = [opponent for opponent in opponents if all(win.opponent_id != opponent for win in recent)]
    del tally.early_wins[:]
    tally.early_wins.extend(recent)
    for opponent in new:
        tally.early_wins.add(opponent_id=opponent, time=now)
    return bool(new)
