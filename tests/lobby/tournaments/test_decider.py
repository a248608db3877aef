"""The rules of tournaments, with no server."""

from collections import Counter
from itertools import combinations

import pytest

from femhundre.v1 import tournament_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.tournament_records_pb2 import TournamentEvent
from femhundre_services.lobby.tournaments import decider
from femhundre_services.lobby.tournaments.decider import Seat, Sighting
from femhundre_services.lobby.tournaments.drawing import Silence, field_of, new_draw
from femhundre_services.lobby.tournaments.games import outcome_of
from femhundre_services.lobby.tournaments.standings import UNIT, places_of, scores_of, standings
from femhundre_services.lobby.tournaments.state import Draw, Table, evolve, scrubbed
from femhundre_services.runtime.errors import ApiError
from tests.support.games import GameBuilder

ENTER, WITHDRAW = pb.EnterTournamentRequest(), pb.WithdrawFromTournamentRequest()


class Evening:
    """Entrant number N is the player "pN". Each event comes a millisecond after the last."""

    def __init__(self, players, **settings):
        self.cup, self.events = None, []
        self.add(
            decider.create("org", pb.TournamentSettings(**{"name": "Cup", "heats": 3} | settings), "key")
        )
        for number in range(1, players + 1):
            self.do(ENTER, f"p{number}")

    def add(self, events):
        for event in events:
            self.events.append(event)
            self.cup = evolve(self.cup, event, len(self.events))
        return events

    def do(self, command, by="org"):
        return self.add(decider.decide(self.cup, by, command))

    def refusal(self, command, by="org"):
        with pytest.raises(ApiError) as caught:
            self.do(command, by)
        error = caught.value
        return error.field_error.field if error.field_error else ErrorReason.Name(error.reason)

    def seat(self, *tables, silent=(), start=True):
        """Gives the seating. With no tables, they are drawn."""
        silence = Silence({f"p{number}": 0 for number in silent}, since=len(self.events))
        draw = (
            Draw(tuple(map(Table, tables))) if tables else new_draw(self.cup, field_of(self.cup, silence), "")
        )
        self.do(Seat(heat := len(self.cup.heats) + 1, draw, silence, secret=f"heat {heat}" * start))
        return [table.seats for table in (self.cup.heats[-1] if start else self.cup.draw).tables]

    def finish(self, totals=(), resigned=()):
        """`totals` is by entrant, and 0 for those whom it lacks."""
        heat = self.cup.heats[-1]
        for number, table in enumerate(heat.tables, 1):
            result = pb.SetTableResultRequest(heat=heat.number, table=number, resigned=resigned)
            result.totals.extend(dict(totals).get(entrant, 0) for entrant in table.seats)
            self.do(result)

    def lines(self):
        return [(line.place, line.entrant, line.points / UNIT) for line in standings(self.cup)]


@pytest.mark.parametrize(
    ("totals", "resigned", "points"),
    [
        ([10, 5], [], [100, 0]),
        ([10, 5, -5], [], [100, 50, 0]),
        ([9, 8, 7, 6], [], [100, 200 / 3, 100 / 3, 0]),
        ([9, 8, 7, 6, 5], [], [100, 75, 50, 25, 0]),
        ([9, 9, 7], [], [75, 75, 0]),
        ([5, 5, 5, 5], [], [50] * 4),
        ([9, 8, 8, 6, 6], [], [100, 62.5, 62.5, 12.5, 12.5]),
        ([90, -5, 10], [0], [0, 50, 100]),
    ],
)
def test_a_heat_gives_the_share_of_the_others_beaten_and_whoever_resigns_is_last(totals, resigned, points):
    scores = scores_of(totals, places_of(totals, resigned))
    assert [score.points / UNIT for score in scores] == points
    assert [score.margin / UNIT for score in scores] == pytest.approx(
        [t - sum(totals) / len(totals) for t in totals]
    )


def test_the_highest_sum_wins_and_a_tie_goes_to_the_margin_and_is_then_shared():
    evening = Evening(6)
    evening.seat((1, 2, 3), (4, 5, 6))
    evening.finish({1: 110, 2: 100, 3: 90, 4: 30, 5: 10, 6: -10})
    assert evening.lines() == [(1, 4, 100), (2, 1, 100), (3, 2, 50), (3, 5, 50), (5, 3, 0), (6, 6, 0)]
    evening.seat((1, 4, 3), (2, 5, 6))
    evening.finish({3: 1, 2: 900})
    assert evening.lines()[:4] == [(1, 2, 150), (2, 4, 125), (3, 1, 125), (4, 3, 100)]


def test_thirds_add_up_exactly():
    evening = Evening(4)
    for order in [(1, 2, 3, 4), (4, 3, 2, 1)]:
        evening.seat(order)
        evening.finish(dict(zip(order, (3, 2, 1, 0), strict=True)))
    assert evening.lines() == [(1, number, 100) for number in (1, 2, 3, 4)]


def test_a_missed_heat_gives_nothing_and_a_latecomer_enters_from_the_next():
    evening = Evening(4)
    assert sorted(*evening.seat(silent=[4])) == [1, 2, 3]
    evening.do(ENTER, "p5")
    evening.do(WITHDRAW, "p1")
    evening.finish({1: 10})
    assert evening.lines() == [(1, 1, 100), (2, 2, 25), (2, 3, 25), (4, 4, 0), (4, 5, 0)]
    assert sorted(*evening.seat()) == [2, 3, 4, 5]
    evening.finish()
    evening.do(ENTER, "p1")
    assert sorted(*evening.seat()) == [1, 2, 3, 4, 5]
    assert evening.refusal(ENTER, "p6") == "TOURNAMENT_OVER"
    evening.finish()
    assert evening.cup.is_finished


def test_someone_who_never_came_gets_nothing_for_their_bots_game_but_one_who_left_late_does():
    evening = Evening(4, heats=1)
    evening.seat((1, 2, 3, 4))
    (table,) = evening.cup.tables()
    game = GameBuilder(4, rules={"rounds": 1}, turn_seconds=60).seat_stand_in(0).seat_stand_in(1)
    game.play(until=lambda now: not now.attendance.yet_to_play).seat_stand_in(2).play()
    outcome = outcome_of(table, game.commits)
    assert (outcome.stand_ins, outcome.missed) == ([0, 1, 2], [0, 1])
    outcome.totals[:], outcome.places[:] = [400, 300, 200, 100], [1, 2, 3, 4]
    evening.add(decider.record(evening.cup, [Sighting(table, outcome)]))
    lines = {line.entrant: (round(line.points / UNIT), line.margin / UNIT) for line in standings(evening.cup)}
    assert lines == {3: (100, -50), 4: (67, -150), 1: (0, 0), 2: (0, 0)}


def test_a_locked_phone_is_there_if_it_was_seen_entered_or_played_lately_but_not_one_that_left_its_game():
    evening = Evening(8, pause_seconds=1)
    evening.do(pb.AddEntrantRequest(name="Guest"))
    evening.seat((1, 2, 9), (3, 4, 5, 6), silent=[7, 8])
    cards, screens = evening.cup.tables()
    (outcome := screens.outcome([0] * 4, [1] * 4)).stand_ins.append(0)
    outcome.resigned.append(1)
    evening.add(decider.record(evening.cup, [Sighting(cards, cards.tie()), Sighting(screens, outcome)]))
    evening.do(ENTER, "p10")
    began, ended = screens.heat.started, evening.cup.heats[0].ended

    def there(since, **seen):
        return field_of(evening.cup, Silence({f"p{n}": 0 for n in range(11)} | seen, since))

    assert there(began - 1, p3=began, p4=began, p7=began) == [1, 2, 5, 6, 7, 9, 10]
    assert there(ended + 999) == [1, 2, 5, 6, 9]
    assert there(ended + 1000, p3=ended + 1001) == [3, 9]
    evening.do(pb.SetAttendanceRequest(entrant=4, attendance=pb.ATTENDANCE_PRESENT))
    evening.do(pb.SetAttendanceRequest(entrant=9, attendance=pb.ATTENDANCE_ABSENT))
    assert there(9999) == [4]
    evening.seat((1, 2, 4), silent=[3, 5, 6, 7, 8, 10])
    assert there(0, p3=began) == [1, 2, 4, 5, 6, 7, 8, 9, 10]


@pytest.mark.parametrize(
    ("players", "pairs", "sizes"),
    [(5, False, [5]), (6, False, [3, 3]), (14, False, [4, 4, 3, 3]), (6, True, [2] * 3)],
)
def test_tables_have_three_or_four_or_two_if_chosen_and_five_share_one(players, pairs, sizes):
    assert list(map(len, Evening(players, heats=1, pairs=pairs).seat())) == sizes


@pytest.mark.parametrize(("players", "heats"), [(15, 3), (16, 5)])
def test_heat_by_heat_nobody_meets_twice_and_the_smaller_tables_go_round(players, heats):
    evening, tables = Evening(players, heats=heats), []
    for _ in range(heats):
        tables += evening.seat()
        evening.finish()
    assert set(Counter(pair for table in tables for pair in combinations(sorted(table), 2)).values()) == {1}
    assert set(Counter(number for table in tables if len(table) == 3 for number in table).values()) <= {1}


def test_the_last_heat_may_be_seated_by_the_standings_as_they_are_at_its_start():
    evening = Evening(7, heats=2, last_heat_by_standings=True)
    evening.seat((1, 2, 3, 4), (5, 6, 7))
    evening.finish({number: number for number in range(8)})
    assert evening.seat(start=False) == [(4, 7, 3, 6), (2, 5, 1)]
    evening.do(pb.AdjustPointsRequest(entrant=1, points=101, reason="Cake"))
    assert evening.seat() == [(1, 4, 7, 3), (6, 2, 5)]


def test_swaps_and_marks_outlast_comings_and_goings_with_as_few_moved_as_can_be():
    evening = Evening(8, heats=1)
    assert evening.refusal(pb.SwapEntrantsRequest(entrant=1, other=5)) == "HEAT_NOT_DRAWN"
    evening.seat((1, 2, 3, 4), (5, 6, 7, 8), start=False)
    evening.do(pb.SwapEntrantsRequest(entrant=1, other=5))
    evening.do(pb.SetRealCardsRequest(table=2, real_cards=True))
    evening.do(WITHDRAW, "p2")
    assert evening.seat(start=False) == [(5, 3, 4), (1, 6, 7, 8)]
    for player in ("p9", "p10"):
        evening.do(ENTER, player)
    assert evening.seat() == [(5, 3, 4), (1, 6, 7), (8, 9, 10)]
    assert [table.real_cards for table in evening.cup.heats[0].tables] == [False, True, False]


def test_a_heat_starts_by_itself_a_pause_after_its_last_table_and_a_correction_does_not_put_that_off():
    evening = Evening(2, heats=2, pause_seconds=60, time_limit_seconds=10)
    evening.seat()
    heat = evening.cup.heats[0]
    assert (evening.cup.next_start, heat.limit) == (0, heat.started + 10_000)
    evening.finish({1: 5})
    due = len(evening.events) + 60_000
    evening.finish({2: 5})
    assert (evening.cup.next_start, evening.lines()[0]) == (due, (1, 2, 100))


def test_a_result_is_recorded_once_and_the_organisers_own_counts_above_it():
    evening = Evening(2)
    evening.seat((1, 2))
    (placed,) = evening.cup.tables()
    evening.finish({2: 5})
    seen = [Sighting(placed, placed.outcome([9, 0], [1, 2]))]
    assert [len(evening.add(decider.record(evening.cup, seen))) for _ in range(2)] == [2, 0]
    assert evening.lines()[0] == (1, 2, 100)


def test_only_the_organiser_directs_and_each_refusal_names_its_cause():
    evening = Evening(3)
    evening.do(pb.AddEntrantRequest(name="Per"))
    evening.do(pb.RemoveEntrantRequest(entrant=3))
    evening.do(pb.UpdateTournamentRequest(settings={"name": "Cup", "heats": 3, "entries_closed": True}))
    evening.seat(start=False)
    assert evening.refusal(pb.EndTournamentRequest(), "p1") == "NOT_ORGANISER"
    assert [evening.refusal(ENTER, who) for who in ("p3", "p9")] == ["ENTRY_REFUSED"] * 2
    assert evening.refusal(pb.AddEntrantRequest(name="Per")) == "name"
    assert evening.refusal(pb.SetRealCardsRequest(table=1, real_cards=False)) == "real_cards"
    assert evening.refusal(pb.SwapEntrantsRequest(entrant=1, other=3)) == "other"
    evening.do(pb.AddEntrantRequest(entrant=3))
    assert sorted(*evening.seat()) == [1, 2, 3, 4]
    for command, cause in [
        (pb.UpdateTournamentRequest(settings={"heats": 3, "private": True}), "settings.private"),
        (pb.EndHeatTableRequest(heat=2, table=1), "heat"),
        (pb.EndHeatTableRequest(heat=1, table=0), "table"),
        (pb.SetTableResultRequest(heat=1, table=1, totals=[1, 2]), "totals"),
        (pb.SetTableResultRequest(heat=1, table=1, totals=[0, 0, 0, 10**6]), "totals"),
        (pb.SetTableResultRequest(heat=1, table=1, totals=[0] * 4, resigned=[9]), "resigned"),
        (pb.AdjustPointsRequest(entrant=9, points=1), "entrant"),
        (pb.AdjustPointsRequest(entrant=1, points=0), "points"),
        (pb.RemoveEntrantRequest(entrant=1, erase_name=True), "erase_name"),
        (pb.SetAttendanceRequest(entrant=1, attendance=7), "attendance"),
    ]:
        assert evening.refusal(command) == cause


def test_the_organiser_cannot_bring_back_someone_who_has_withdrawn():
    evening = Evening(3)
    evening.do(WITHDRAW, "p3")
    assert evening.refusal(pb.AddEntrantRequest(entrant=3)) == "entrant"
    evening.do(pb.RemoveEntrantRequest(entrant=3))
    evening.do(pb.AddEntrantRequest(entrant=3))
    assert field_of(evening.cup, Silence()) == [1, 2]
    evening.do(ENTER, "p3")
    assert field_of(evening.cup, Silence()) == [1, 2, 3]


def test_erasure_takes_what_a_player_typed_and_the_reasons_about_them_and_refuses_a_late_call():
    evening = Evening(2)
    evening.do(pb.AddEntrantRequest(name="Guest"))
    evening.do(pb.TakeOverTournamentRequest(), "admin")
    for number in (1, 2):
        evening.do(pb.AdjustPointsRequest(entrant=number, points=1, reason=f"About {number}"), "admin")
    evening.add([TournamentEvent(player_erased=who) for who in ("org", "p1")])
    left = str([scrubbed(event, evening.cup) for event in evening.events])
    assert [text for text in ("Cup", "Guest", "About 1", "About 2") if text in left] == ["About 2"]
    assert evening.refusal(ENTER, "p1") == "TOKEN_INVALID"
