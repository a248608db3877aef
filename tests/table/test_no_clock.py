"""With no clock, a minute away does not lose the game. Seat 0 is the host, and moves first in each."""

import pytest

from femhundre_log import LineError, Replay
from femhundre_log.table.commands import ClaimWin, EndGrace, ExtendGrace, HandOver
from femhundre_log.table.result import result_of
from femhundre_log.table.schedule import millis
from femhundre_log.wire.public import view_of
from tests.table.test_decider import BOT, KARI, outcome, table
from tests.table.test_leaving import ending, miss_turns, under_way, walkouts

MINUTE, DAY = 60_000, 24 * 3600_000


def time_of(built):
    return millis(built.game.time)


def test_a_present_players_seat_goes_to_a_bot_only_once_their_turn_has_lasted_five_minutes():
    built = table(3)
    overdue = time_of(built) + 5 * MINUTE
    built.move("draw", at=overdue - MINUTE)
    assert outcome(built, HandOver(2, 0), overdue - 1) == "PLAYER_IS_PRESENT"
    assert outcome(built, HandOver(2, 0), overdue) == "seat_handed_to_bot"
    assert outcome(built, HandOver(0, 1, as_host=True), overdue) == "PLAYER_IS_PRESENT"


def test_each_turn_and_a_return_to_the_turn_get_five_minutes_of_their_own():
    later = time_of(table()) + DAY
    passed_on = table().play(until=lambda game: game.state.turn == 1, at=later)
    returned = table().hand_to_bot(0).return_to_seat(0, at=later)
    for built, command in ((passed_on, HandOver(0, 1)), (returned, HandOver(1, 0))):
        assert outcome(built, command, later + 5 * MINUTE - 1) == "PLAYER_IS_PRESENT"
        assert outcome(built, command, later + 5 * MINUTE) == "seat_handed_to_bot"


@pytest.mark.parametrize("how", [{}, {"by": 1}, {"by": 1, "was_there": True}], ids=["own", "away", "overdue"])
def test_a_player_counts_as_having_left_a_day_after_a_bot_took_their_seat(how):
    built = table()
    built.hand_to_bot(0, at=time_of(built) + 5 * MINUTE, **how)
    left, view = time_of(built) + DAY, view_of(built.game, 1)
    assert (millis(view.claim_time), millis(view.seats[0].leave_time), view.may_claim_win) == (
        left,
        left,
        False,
    )
    assert outcome(built, ClaimWin(1)) == "WIN_NOT_CLAIMABLE"
    assert outcome(built, EndGrace(0), left - 1) == "INVALID_REQUEST"
    view = view_of(built.end_grace(0, at=left).game, 1)
    assert view.may_claim_win
    assert not view.HasField("claim_time")
    assert (ending(built.claim_win(1)), walkouts(built)) == (("WIN_CLAIMED", [2, 1], [1]), [0])


def test_a_player_who_returns_and_leaves_again_has_a_new_day():
    built = table().hand_to_bot(1).end_grace(1).return_to_seat(1)
    assert outcome(built, EndGrace(1)) == "INVALID_REQUEST"
    assert millis(view_of(built.hand_to_bot(1).game, 0).claim_time) == time_of(built) + DAY


def test_the_claim_waits_for_the_last_of_the_absent_who_rank_by_when_they_counted_as_having_left():
    built = table(4).hand_to_bot(1)
    built.hand_to_bot(2, at=time_of(built) + MINUTE)
    last = time_of(built) + DAY
    assert not view_of(built.game, 0).HasField("claim_time")
    assert millis(view_of(built.resign(3).game, 0).claim_time) == last
    assert outcome(built.end_grace(1), ClaimWin(0)) == "WIN_NOT_CLAIMABLE"
    assert ending(built.end_grace(2).claim_win(0)) == ("WIN_CLAIMED", [1, 3, 2, 4], [0])


def test_whoever_resigns_during_their_grace_has_left_at_once():
    built = under_way(2).hand_to_bot(1).resign(1)
    assert outcome(built, EndGrace(1)) == "INVALID_REQUEST"
    assert ending(built.claim_win(0)) == ("WIN_CLAIMED", [1, 2], [0])


def test_a_game_that_is_played_out_during_a_grace_counts_in_no_season_and_as_no_walkout():
    within, after = (table(rules={"target": 50}).hand_to_bot(1, by=0) for _ in range(2))
    for built, outside, left in ((within, True, []), (after.end_grace(1), False, [1])):
        assert ending(built.play())[0] == "TARGET_REACHED"
        assert (result_of(built.game).outside_seasons, walkouts(built)) == (outside, left)
    assert outcome(within, EndGrace(1)) == "INVALID_REQUEST"


def test_stepping_away_keeps_no_game_out_of_a_season_also_after_an_outage():
    built = table(rules={"target": 50}).hand_to_bot(1)
    end = time_of(built) + DAY
    assert view_of(built.extend_grace(1, end + MINUTE, at=end).game).seats[1].stepped_away
    assert ending(built.play())[0] == "TARGET_REACHED"
    assert (result_of(built.game).outside_seasons, walkouts(built)) == (False, [1])


def test_there_is_no_grace_with_a_clock_with_no_other_person_or_before_version_3():
    timed, old = miss_turns(under_way(2, turn_seconds=30), 1), table(rules_version=2).hand_to_bot(1)
    assert outcome(timed, ClaimWin(0)) == outcome(old, ClaimWin(0)) == "game_ended"
    assert not view_of(table([KARI, BOT]).hand_to_bot(0).game).seats[0].HasField("leave_time")


def test_an_extension_never_cuts_a_grace_short_and_at_most_begins_it_anew():
    built = table().hand_to_bot(1)
    end = time_of(built) + DAY
    for until in (end - 1, end + DAY + 1):
        assert outcome(built, ExtendGrace(1, until), end) == "INVALID_REQUEST"
    built.extend_grace(1, end + MINUTE, at=end)
    assert millis(view_of(built.game, 0).claim_time) == end + MINUTE
    assert outcome(built, EndGrace(1), end) == "INVALID_REQUEST"
    assert ending(built.end_grace(1).claim_win(0))[0] == "WIN_CLAIMED"
    assert [told.text for told in Replay(built.commits).story()[-3:-1]] == [
        "The server was down for a while, so Player 1 has longer to come back.",
        "Player 1 has not come back, and counts as having left.",
    ]


@pytest.mark.parametrize(("index", "words"), [(1, "had not lasted five minutes"), (2, "grace has run out")])
def test_verify_refuses_a_wait_that_was_cut_short(index, words):
    built = table()
    built.hand_to_bot(0, by=1, was_there=True, at=time_of(built) + 5 * MINUTE).end_grace(0).claim_win(1)
    built.commits[index].time.seconds -= 1
    with pytest.raises(LineError, match=words):
        ending(built)
