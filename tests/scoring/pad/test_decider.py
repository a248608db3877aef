"""The pad's rules, with no store."""

import random
from contextlib import contextmanager
from functools import reduce

import pytest

import femhundre_engine as engine
from femhundre.v1 import pad_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.event_pb2 import GameEnd
from femhundre.v1.pad_records_pb2 import PadEntry
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log.pad.decider import MAX_ENTRIES, Actor, decide, start
from femhundre_log.pad.refusals import PadRefused
from femhundre_log.pad.state import evolve, scrubbed
from femhundre_log.pad.views import result_of, view
from femhundre_log.wire.codec import encode_round_end, encode_rules

ADA, BO, CY, KEEPER, STRANGER = map(Actor, ("ada", "bo", "cy", "keeper", "stranger"))
ADMIN = Actor("admin", is_admin=True)


class Table:
    """A seat is a member's Actor or a guest's name."""

    def __init__(self, *seats, keeper=KEEPER, tournament_id="", **fields):
        seats = [{"player_id": who.player_id} if isinstance(who, Actor) else {"name": who} for who in seats]
        self.pad, self.entries, self.now = None, [], 1000
        self.append(start(GameSetup(seats=seats, **fields), 1, keeper.player_id, tournament_id))

    def append(self, *entries):
        for entry in entries:
            self.now += 1000
            self.pad = evolve(self.pad, entry, self.now)
            self.entries.append(entry)

    def do(self, by, command):
        self.append(*decide(self.pad, by, command))
        return self.seen_by(by)

    def seen_by(self, viewer):
        return view(self.pad, viewer, {"ada": "Ada", "bo": "Bo", "cy": "(erased)"})

    def enter(self, by, *scores, number=None, went_out=None):
        number = len(self.pad.rounds) + 1 if number is None else number
        return self.do(by, pb.EnterPadRoundRequest(round=number, written=written(scores, went_out)))

    def correct(self, by, number, *scores, **fields):
        change = {"written": written(scores)} if scores else {"strike": True}
        return self.do(by, pb.CorrectPadRoundRequest(round=number, **change, **fields))

    def confirm(self, by, version=None):
        return self.do(
            by, pb.ConfirmPadRequest(seen_version=self.pad.version if version is None else version)
        )


def written(scores, went_out=None):
    scores = [{"cards": score} if isinstance(score, dict) else {"points": score} for score in scores]
    return pb.PadRound(scores=scores, went_out=went_out)


@contextmanager
def refused(reason, field=None):
    with pytest.raises(PadRefused) as caught:
        yield
    assert ErrorReason.Name(caught.value.reason) == reason
    assert field is None or caught.value.field_error.field == field


@pytest.mark.parametrize(
    ("seats", "rules"),
    [
        (2, engine.Rules(target=300)),
        (3, engine.Rules(rounds=3, high_ace=25, going_out_bonus=20, pile_penalty=100, pile_before_meld=True)),
        (5, engine.Rules(rounds=2, jokers=3, joker_points=40)),
    ],
)
def test_a_game_of_the_engine_that_is_entered_as_cards_scores_the_same(seats, rules):
    table, chance = Table(*"abcde"[:seats], rules=encode_rules(rules)), random.Random(seats)
    state = reduce(engine.evolve, engine.start(seats, bytes(32), rules), None)
    while not state.ended:
        moves = engine.legal_moves(state, state.turn)
        laying = [move for move in moves if isinstance(move, engine.Meld | engine.LayOff)]
        for event in engine.decide(state, state.turn, chance.choice(laying or moves)):
            if isinstance(event, engine.RoundEnded):
                cards = [
                    {
                        "laid": [each.card for each in laid],
                        "low_aces": sum(each.card[0] == "A" and each.points == 5 for each in laid),
                        "hand": score.hand,
                        "pile_penalties": score.penalties // rules.pile_penalty,
                    }
                    for seat, score in enumerate(event.scores)
                    for laid in [[each for meld in state.table.melds for each in meld if each.seat == seat]]
                ]
                went_out = event.seat if event.reason is engine.RoundEnd.WENT_OUT else None
                shown = table.enter(KEEPER, *cards, went_out=went_out)
                assert shown.rounds[-1].scores == encode_round_end(event).scores
            state = engine.evolve(state, event)
        assert bool(table.pad.outcome.ended) == bool(state.ended)
    ended = state.ended
    assert GameEnd.Name(shown.ended) == f"GAME_END_{ended.reason.name}"
    assert (shown.totals, shown.places, shown.winners) == tuple(
        map(list, (ended.totals, ended.places, ended.winners))
    )


def test_cards_may_be_ranks_and_points_take_no_bonus():
    table = Table(ADA, "Mormor", "Per")
    out = {"laid": ["a", "2", "3", "♥A", "AS", "AD"], "low_aces": 1, "pile_penalties": 1}
    shown = table.enter(ADA, out, {"hand": ["k", "10"]}, 35, went_out=0)
    assert shown.totals == [5 + 10 + 45 + 50 - 50, -20, 35]
    assert shown.written[0].scores[0].cards.laid == ["A", "2", "3", "AH", "AS", "AD"]
    assert table.enter(ADA, 0, 0, 10, went_out=2).totals == [60, -20, 45]
    table.do(ADA, pb.EndPadRequest())
    seats = result_of(table.pad, {}).seats
    assert [(seat.rounds_gone_out, seat.pile_penalties) for seat in seats] == [(1, 1), (0, 0), (1, 0)]


@pytest.mark.parametrize(
    ("scores", "went_out", "field"),
    [
        ((1, 2, 3), None, "written.scores"),
        ((1, 2), 2, "written.went_out"),
        ((5001, 0), None, "written.scores[0].points"),
        ((0, None), None, "written.scores[1]"),
        (({"hand": ["1X"]}, 0), None, "written.scores[0].cards.hand"),
        (({"hand": ["JK"]}, 0), None, "written.scores[0].cards.hand"),
        (({"hand": ["KH"]}, {"hand": ["KH"]}), None, "written.scores[1].cards.hand"),
        (({"hand": ["KH"]}, {"laid": ["K"] * 4}), 1, "written.scores[1].cards.laid"),
        (({"hand": ["KH"]}, 0), 0, "written.scores[0].cards.hand"),
        (({"laid": ["K"] * 3}, 0), None, "written.scores[0].cards.hand"),
        (({"laid": ["A"], "low_aces": 2}, 0), 0, "written.scores[0].cards.low_aces"),
        (({"pile_penalties": 21}, 0), 0, "written.scores[0].cards.pile_penalties"),
    ],
)
def test_a_round_that_cannot_be_is_refused_with_its_field(scores, went_out, field):
    with refused("INVALID_REQUEST", field):
        Table(ADA, BO).enter(ADA, *scores, went_out=went_out)


def test_a_pad_needs_two_to_eight_different_people():
    for seats in ([ADA], "abcdefghi", [ADA, ADA]):
        with refused("INVALID_REQUEST", "seats"):
            Table(*seats)


def test_the_deal_moves_on_and_a_tie_at_the_top_plays_on():
    table = Table(ADA, BO, "Per")
    assert table.seen_by(ADA).dealer == 1
    shown = table.enter(ADA, 500, 500, 0)
    assert (shown.dealer, shown.places, shown.ended, result_of(table.pad, {})) == (2, [1, 1, 3], 0, None)
    assert table.enter(BO, 0, 5, 0).winners == [1]
    with refused("GAME_OVER"):
        table.enter(ADA, 10, 0, 0)


def test_a_round_that_two_phones_enter_is_neither_doubled_nor_lost_unsaid():
    table = Table(ADA, BO)
    table.enter(ADA, 10, 20)
    assert table.enter(BO, 10, 20, number=1).version == 2
    with refused("ROUND_ALREADY_ENTERED"):
        table.enter(BO, 10, 25, number=1)
    for number in (0, 3):
        with refused("INVALID_REQUEST", "round"):
            table.enter(BO, 10, 25, number=number)


def test_everyone_sees_a_correction_which_can_move_the_end_and_loses_no_round():
    table = Table(ADA, BO)
    table.enter(ADA, 50, 100)
    table.enter(ADA, 0, 450)
    end_time = result_of(table.pad, {}).end_time
    assert table.correct(BO, 2, 0, 460).winners == [1]
    assert result_of(table.pad, {}).end_time == end_time
    shown = table.correct(BO, 1, 500, 100)
    assert (shown.winners, shown.totals, len(shown.rounds), len(shown.written)) == ([0], [500, 100], 1, 2)
    with refused("VERSION_CONFLICT"):
        table.correct(ADA, 1, 50, 10, seen_version=shown.version - 1)
    assert not table.correct(ADA, 1, 50, 10, seen_version=shown.version).ended
    with refused("INVALID_REQUEST", "strike"):
        table.correct(ADA, 1)
    assert table.correct(ADA, 2).totals == [50, 10]
    assert [(c.by.name, c.round, c.before, c.after) for c in table.seen_by(Actor()).corrections] == [
        ("Bo", 2, [0, 450], [0, 460]),
        ("Bo", 1, [50, 100], [500, 100]),
        ("Ada", 1, [500, 100], [50, 10]),
        ("Ada", 2, [0, 460], []),
    ]


def test_a_game_can_be_ended_as_it_stands_and_resumed():
    table = Table(ADA, BO)
    shown = table.do(ADA, pb.EndPadRequest())
    assert (bool(shown.ended), shown.winners, result_of(table.pad, {})) == (True, [], None)
    table.do(BO, pb.EndPadRequest(resume=True))
    table.enter(BO, 30, 30)
    assert table.do(ADA, pb.EndPadRequest()).winners == [0, 1]


def test_whoever_only_follows_changes_nothing():
    table = Table(ADA, "Per", keeper=Actor())
    for viewer in (STRANGER, Actor()):
        assert table.seen_by(viewer).may == pb.PadRights()
        with refused("NOT_SEATED"):
            table.enter(viewer, 1, 2)


@pytest.mark.parametrize(
    ("writers", "confirmers", "is_enough"),
    [
        ([ADA, ADA], [BO], True),
        ([BO, BO], [ADA], True),
        ([ADA, BO], [ADA], False),
        ([ADA, BO], [BO], False),
        ([ADA, BO], [BO, ADA], True),
        ([KEEPER, BO], [ADA], False),
        ([KEEPER, KEEPER], [BO], True),
        ([ADMIN, ADA], [ADMIN], True),
        ([ADA, BO], [ADA._replace(is_admin=True)], False),
    ],
)
def test_the_winner_cannot_confirm_a_win_alone(writers, confirmers, is_enough):
    table = Table(ADA, BO, CY)
    for writer in writers:
        table.enter(writer, 250, 0, 0)
    for confirmer in confirmers:
        assert table.seen_by(confirmer).may.confirm
        shown = table.confirm(confirmer)
        assert not shown.may.confirm
    assert table.confirm(confirmers[-1]) == shown
    assert shown.confirmed == result_of(table.pad, {}).confirmed == is_enough


@pytest.mark.parametrize(("writer", "confirmer"), [(ADA, BO), (BO, ADA)])
def test_a_program_cannot_vouch_for_its_owners_win(writer, confirmer):
    table = Table(ADA, BO)
    table.pad.setup.seats[1].bot_player = True
    table.enter(writer, 500, 0)
    assert not table.confirm(confirmer).confirmed


def test_a_confirmation_holds_only_for_the_scores_that_were_seen():
    table = Table(ADA, BO)
    with refused("GAME_NOT_OVER"):
        table.confirm(BO)
    seen = table.enter(ADA, 500, 0).version
    for actor, reason in ((ADA, "OWN_SCORES"), (Actor("ada", True), "OWN_SCORES"), (KEEPER, "NOT_SEATED")):
        assert not table.seen_by(actor).may.confirm
        with refused(reason):
            table.confirm(actor)
    assert table.confirm(BO).confirmed_by[0].name == "Bo"
    shown = table.correct(ADA, 1, 900, 0)
    assert (shown.confirmed, shown.confirmed_by[:]) == (False, [])
    with refused("VERSION_CONFLICT"):
        table.confirm(BO, seen)
    with refused("INVALID_REQUEST", "seen_version"):
        table.confirm(BO, 0)


def test_a_tournaments_table_follows_its_organiser_and_its_time_limit():
    table = Table(ADA, BO, tournament_id="cup", rules={"rounds": 5}, last_round_time={"seconds": 4})
    assert not table.enter(ADA, 600, 0).ended
    with refused("NOT_HOST"):
        table.do(ADA, pb.EndPadRequest())
    assert not table.correct(KEEPER, 1, 60, 0).ended
    assert GameEnd.Name(table.enter(ADA, 0, 0).ended) == "GAME_END_TIME_LIMIT"
    table.append(PadEntry(handed_to="cy"))
    assert not table.seen_by(KEEPER).may.write
    assert not table.pad.is_accepted
    table.confirm(CY)
    assert (table.pad.is_accepted, table.pad.is_confirmed) == (True, False)


def test_names_can_be_removed_and_the_others_keep_their_result():
    table = Table(ADA, BO, CY, "Per")
    table.enter(ADA, 500, 0, 0, 0)
    table.confirm(BO)
    assert [(who.name, who.erased) for who in table.seen_by(BO).setup.seats][1:] == [
        ("Bo", False),
        ("(erased)", True),
        ("Per", False),
    ]
    assert table.seen_by(BO).may.remove_names == [1, 3]
    with refused("NOT_ADMIN"):
        table.do(KEEPER, pb.RemovePadNameRequest(seat=1))
    table.do(BO, pb.RemovePadNameRequest(seat=3))
    shown = table.do(BO, pb.RemovePadNameRequest(seat=1))
    assert shown.confirmed
    assert not shown.may.write
    assert not any(word in str(shown) for word in ('"Bo"', '"bo"', "Per"))
    assert "Per" not in str([scrubbed(entry, table.pad) for entry in table.entries])


def test_a_full_pad_can_still_be_confirmed_left_and_mended_by_an_admin():
    table = Table(ADA, BO)
    table.enter(ADA, 500, 0)
    table.append(*[PadEntry(handed_to="keeper")] * (MAX_ENTRIES - 2))
    with refused("PAD_FULL"):
        table.correct(ADA, 1, 505, 0)
    table.correct(ADMIN, 1, 505, 0)
    assert table.confirm(BO).confirmed
    assert not table.do(BO, pb.RemovePadNameRequest(seat=1)).may.write
