"""Works out every player's statistics and rating from the games' logs and docs/api/scoring.md.

Of the server's own work it takes only the order of the results.
"""

import math
from collections import Counter, defaultdict
from itertools import pairwise, product

from openskill.models import PlackettLuce

from femhundre.v1 import event_pb2 as pb
from tests.chaos.replay import Replay

_MODEL = PlackettLuce()
_PLAYED_OUT = (pb.GAME_END_TARGET_REACHED, pb.GAME_END_ROUND_LIMIT)
_DAY = 24 * 3600


class _Ratings:
    def __init__(self):
        self.of = defaultdict(_MODEL.rating)
        self.games = Counter()
        self._early_wins = {}

    def add(self, places, leavers, now):
        """`places` is by player. `leavers` is empty for a game that was played out."""
        after = self._rated(places)
        for player in places if leavers else ():
            judge = self._of_leaver if player in leavers else self._of_stayer
            after[player] = judge(player, places, now)
        for player, rating in after.items():
            if rating is not None:
                self.of[player] = rating
                self.games[player] += 1

    def _rated(self, places):
        teams = [[_MODEL.rating(self.of[player].mu, self.of[player].sigma)] for player in places]
        after = _MODEL.rate(teams, ranks=list(places.values()))
        return {player: rating for player, (rating,) in zip(places, after, strict=True)}

    def _of_leaver(self, player, places, now):
        old, new = self.of[player], self._rated(places)[player]
        if new.mu < old.mu and new.ordinal() < old.ordinal():
            return new
        above = {other: place for other, place in places.items() if place <= places[player]}
        return _MODEL.rating(self._rated(above)[player].mu, old.sigma)

    def _of_stayer(self, player, places, now):
        counted = {}
        for other, place in places.items():
            if place <= places[player]:
                counted[other] = place
            elif now - self._early_wins.get((player, other), -math.inf) >= _DAY:
                counted[other], self._early_wins[player, other] = place, now
        return self._rated(counted)[player] if len(counted) > 1 else None


def in_ratings(history, tally):
    logs = {record.game_id: record.log for record in history.games}
    ratings, totals, public = _Ratings(), defaultdict(Counter), defaultdict(Counter)
    for result in history.results:
        if log := logs.pop(result.setup.game_id, None):
            _count(log, ratings, [totals] if result.setup.private else [totals, public], tally)
    for shown, sums in ((history.stats, totals), (history.public_stats, public)):
        for player, stats in shown.items():
            if _figures(stats) != _expected(sums[player]):
                yield (
                    "rating",
                    f"{player} has the statistics {_figures(stats)}, not {_expected(sums[player])}",
                )
            yield from _in_rating(player, stats.rating, ratings)
    listed = [standing for standing in history.leaderboard if standing.player_id in history.stats]
    if sorted(standing.player_id for standing in listed) != sorted(ratings.games):
        yield "rating", "the leaderboard does not list each rated player once"
    for standing in listed:
        yield from _in_rating(standing.player_id, standing.rating, ratings)
    if any(higher.rating.ordinal < lower.rating.ordinal for higher, lower in pairwise(listed)):
        yield "rating", "the leaderboard is out of order"


def _count(log, ratings, sums, tally):
    replay = Replay()
    for commit in log:
        replay.apply(commit)
    table, events = replay.table, [event for commit in log for event in commit.events]
    if not table.ended.winners:
        return
    players = [occupant.player_id for occupant in table.setup.seats]
    rounds = [event.round_ended for event in events if event.HasField("round_ended")]
    last_score = max((at for at, event in enumerate(events) if event.HasField("round_ended")), default=0)
    penalised = [event.penalised.seat for event in events[:last_score] if event.HasField("penalised")]
    for totals, (seat, player) in product(sums, enumerate(players)):
        totals[player].update(
            games=1,
            wins=seat in table.ended.winners,
            rounds=len(rounds),
            points=table.seats[seat].total,
            gone_out=sum(each.reason == pb.ROUND_END_WENT_OUT and each.seat == seat for each in rounds),
            penalties=penalised.count(seat),
        )
    if table.setup.rated:
        leavers = [] if table.ended.reason in _PLAYED_OUT else [players[seat] for seat in replay.left]
        ratings.add(dict(zip(players, table.ended.places, strict=True)), leavers, log[-1].time.seconds)
        tally["rated games"] += 1


def _figures(stats):
    counts = stats.games, stats.wins, stats.rounds, stats.rounds_gone_out, stats.pile_penalties
    return *counts, round(stats.average_round * stats.rounds)


def _expected(totals):
    counts = (int(totals[name]) for name in ("games", "wins", "rounds", "gone_out", "penalties", "points"))
    return tuple(counts)


def _in_rating(player, rating, ratings):
    games, expected = ratings.games[player], ratings.of[player]
    figures = (expected.mu, expected.sigma, expected.ordinal()) if games else (0, 0, 0)
    if rating.games != games or math.dist((rating.mu, rating.sigma, rating.ordinal), figures) > 1e-9:
        got = f"{rating.mu:.4f} ± {rating.sigma:.4f} after {rating.games} games"
        yield "rating", f"{player} has {got}, not {figures[0]:.4f} ± {figures[1]:.4f} after {games}"
