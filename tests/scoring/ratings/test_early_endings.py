"""Ratings and walkouts after games that end through resignation or absence."""

from collections import defaultdict

import pytest

from femhundre.v1.event_pb2 import GameEnd
from femhundre.v1.projection_pb2 import Tally
from femhundre.v1.result_pb2 import GameResult, SeatResult
from femhundre.v1.scoring_pb2 import Rating
from femhundre.v1.setup_pb2 import ORIGIN_MATCH, GameSetup, Occupant
from femhundre_services.scoring.ratings.counting import count, stats_of

HOUR = 3600


@pytest.fixture
def tallies():
    return defaultdict(Tally)


def finish(tallies, players, hour=0, reason="OTHERS_RESIGNED"):
    """Counts a rated game of these players, best first. Gives which way each one's rating went."""
    left = reason != "TARGET_REACHED"
    resigned = left and reason != "WIN_CLAIMED"
    result = GameResult(
        setup=GameSetup(seats=[Occupant(player_id=player) for player in players], origin=ORIGIN_MATCH),
        end_time={"seconds": hour * HOUR},
        reason=GameEnd.Value(f"GAME_END_{reason}"),
        seats=[
            SeatResult(place=n + 1, won=n == 0, resigned=resigned and n > 0, walked_out=left and n > 0)
            for n in range(len(players))
        ],
        rated=reason != "CALLED_OFF",
    )
    before = [tallies[player].rating.ordinal for player in players]
    count(result, tallies)
    after = [tallies[player].rating.ordinal for player in players]
    return "".join("=+-"[(new > old) - (new < old)] for old, new in zip(before, after, strict=True))


@pytest.mark.parametrize("reason", ["OTHERS_RESIGNED", "WIN_CLAIMED"])
def test_the_winner_rises_once_in_24_hours_against_an_opponent_and_the_loser_always_falls(tallies, reason):
    assert [finish(tallies, "ab", hour, reason) for hour in (0, 1, 23, 24, 25)] == [
        "+-",
        "=-",
        "=-",
        "+-",
        "=-",
    ]
    assert (tallies["a"].rating.games, tallies["b"].rating.games) == (2, 5)
    assert finish(tallies, "ac", 25, reason) == finish(tallies, "ba", 25, reason) == "+-"


def test_games_that_are_played_out_always_count(tallies):
    finish(tallies, "ab")
    assert finish(tallies, "ab", 1, "TARGET_REACHED")[0] == "+"


def test_only_the_new_opponents_at_a_table_raise_the_winner(tallies):
    finish(tallies, "ab")
    alone = defaultdict(Tally, a=Tally(rating=tallies["a"].rating))
    finish(tallies, "abc", 1)
    finish(alone, "ac", 1)
    assert tallies["a"].rating == alone["a"].rating


def test_everyone_who_left_falls_even_above_others_or_against_a_far_better_player(tallies):
    assert finish(tallies, "abcde") == "+----"
    tallies["x"].rating.CopyFrom(Rating(mu=50, sigma=1, ordinal=47, games=99))
    assert finish(tallies, "xy")[1] == "-"


def test_a_game_that_is_called_off_counts_only_as_a_walkout_for_a_day(tallies):
    assert [finish(tallies, "ab", hour, "CALLED_OFF") for hour in (0, 2, 25)] == ["=="] * 3
    assert (tallies["a"], tallies["b"]) == (Tally(), Tally(walkouts=[2 * HOUR, 25 * HOUR]))


def test_a_rating_is_provisional_until_its_tenth_game(tallies):
    marks = []
    for _ in range(10):
        finish(tallies, "ab", reason="TARGET_REACHED")
        marks.append(stats_of("a", "", tallies["a"]).rating.provisional)
    assert marks == [True] * 9 + [False]
