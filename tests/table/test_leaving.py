"""Leaving a game, cell by cell. Seat 0 moves first in each."""

import io

import pytest

from femhundre.v1.event_pb2 import GameEnd as End
from femhundre.v1.setup_pb2 import Occupant
from femhundre.v1.view_pb2 import LeavingOutcome
from femhundre_engine import GameEnd
from femhundre_log import LineError, read_game
from femhundre_log.files.writing import game_lines
from femhundre_log.table.commands import ClaimWin, EndGrace, HandOver, Resign, TimeOut
from femhundre_log.table.decider import Change, decide
from femhundre_log.table.game import fold
from femhundre_log.table.result import result_of
from femhundre_log.wire.public import view_of
from femhundre_services.game.play.commits import new_commit
from femhundre_services.scoring.sheets.sums import ScoreSheet, enter
from tests.support.random_games import eventful_game
from tests.table.test_decider import BOT, KARI, LATER, outcome, table

OLA = Occupant(player_id="ola")


def under_way(seats, **fields):
    """A game in which every seat has had a turn."""
    return table(seats, **fields).play(until=lambda game: game.state.turns == game.state.seats)


def rated(seats, **fields):
    return under_way(seats, rated=True, turn_seconds=30, **fields)


def miss_turns(built, seat):
    while seat not in built.game.attendance.stand_ins:
        built.play(until=lambda game: game.state.turn == seat).time_out()
    return built


def ending(built):
    """The reason, places and winners, on which the verified log and the scoreboard must agree."""
    read_game(io.BytesIO("".join(game_lines(built.commits)).encode()), verify=True)
    sheet, ended = ScoreSheet(), view_of(built.game).ended
    for commit in built.commits:
        enter(sheet, commit)
    assert (sheet.scoreboard.places, sheet.scoreboard.winners) == (ended.places, ended.winners)
    return End.Name(ended.reason).removeprefix("GAME_END_"), ended.places[:], ended.winners[:]


def walkouts(built):
    return [seat for seat, outcome in enumerate(result_of(built.game).seats) if outcome.walked_out]


def test_a_resignation_before_every_seat_has_had_a_turn_calls_a_rated_game_off():
    built = table(3, rated=True, turn_seconds=30).play(until=lambda game: game.state.turns == 2).resign(0)
    assert ending(built) == ("CALLED_OFF", [3, 1, 1], [])
    assert (result_of(built.game).rated, walkouts(built)) == (False, [0])


def test_so_does_a_missed_turn_but_only_then():
    built = table(rated=True, turn_seconds=30).play(until=lambda game: game.state.turn == 1).time_out()
    assert (ending(built), walkouts(built)) == (("CALLED_OFF", [1, 1], []), [1])
    for goes_on in (rated(2), table(turn_seconds=30), table(rated=True, turn_seconds=30, rules_version=1)):
        assert outcome(goes_on, TimeOut()) == "drew discarded turn_began"


def test_the_last_player_of_a_rated_game_wins_at_once_and_the_later_resignation_ranks_higher():
    built = rated(3).resign(2)
    assert not built.game.state.ended
    assert ending(built.resign(0)) == ("OTHERS_RESIGNED", [2, 1, 3], [1])
    assert (result_of(built.game).rated, walkouts(built)) == (True, [0, 2])


def test_the_later_resignation_ranks_higher_in_a_game_that_is_played_out_too():
    for first, second in ((1, 2), (2, 1)):
        _, places, winners = ending(table(3, rules={"target": 50}).resign(first).resign(second).play())
        assert (winners, places[first], places[second]) == ([0], 3, 2)


def test_the_last_player_of_another_game_may_claim_the_win():
    built = table(3).resign(0)
    assert outcome(built, ClaimWin(1)) == "WIN_NOT_CLAIMABLE"
    assert outcome(built.resign(2), ClaimWin(2)) == "SEAT_RESIGNED"
    assert ending(built.claim_win(1)) == ("WIN_CLAIMED", [3, 1, 2], [1])


def test_the_absent_rank_as_if_they_had_resigned_when_they_left():
    built = miss_turns(miss_turns(rated(4), 2).resign(0), 1)
    assert ending(built.claim_win(3)) == ("WIN_CLAIMED", [3, 2, 4, 1], [3])


def test_a_return_takes_the_claim_away_and_an_absent_player_has_none():
    returns, follows = (table().hand_to_bot(1).end_grace(1) for _ in range(2))
    assert outcome(returns, ClaimWin(0)) == "game_ended"
    assert outcome(returns.return_to_seat(1), ClaimWin(0)) == "WIN_NOT_CLAIMABLE"
    assert outcome(follows.hand_to_bot(0), ClaimWin(0)) == "WIN_NOT_CLAIMABLE"


def test_no_win_is_claimed_in_a_game_that_began_with_a_bot():
    assert outcome(table([KARI, OLA, BOT]).resign(1), ClaimWin(0)) == "WIN_NOT_CLAIMABLE"
    assert outcome(table([KARI, BOT]), ClaimWin(0)) == "WIN_NOT_CLAIMABLE"


def test_when_all_are_away_those_who_resigned_from_a_rated_game_lose_to_the_rest():
    built = miss_turns(miss_turns(rated(3).resign(1), 0), 2).abandon(GameEnd.IDLE)
    reason, places, winners = ending(built)
    assert (reason, places[1], result_of(built.game).rated) == ("IDLE_AFTER_RESIGNATION", 3, True)
    assert winners == [s for s in (0, 2) if built.game.state.totals[s] == max(built.game.state.totals[::2])]


def test_otherwise_nobody_wins_when_all_are_away():
    for built in (miss_turns(miss_turns(rated(2), 0), 1), table(3).resign(1)):
        assert ending(built.abandon(GameEnd.IDLE))[::2] == ("IDLE", [])
        assert not result_of(built.game).rated


def test_in_version_2_no_win_is_claimed_from_a_player_whom_the_host_replaced_while_they_were_there():
    built = table(rules_version=2)._commit(HandOver(0, 1), 0)
    assert outcome(built, ClaimWin(0)) == "WIN_NOT_CLAIMABLE"
    assert outcome(built.return_to_seat(1).hand_to_bot(1), ClaimWin(0)) == "game_ended"


def test_a_game_of_version_1_keeps_its_rules():
    built = table(rated=True, turn_seconds=30, rules_version=1, rules={"target": 50}).resign(0)
    assert outcome(built, ClaimWin(1)) == "WIN_NOT_CLAIMABLE"
    assert (ending(built.play()), walkouts(built)) == (("TARGET_REACHED", [2, 1], [1]), [])


def test_verify_refuses_an_ending_that_the_games_version_does_not_give():
    built = table().resign(1).claim_win(0)
    built.commits[0].events[0].game_started.rules_version = 1
    with pytest.raises(LineError, match="seat 0 may not claim the win"):
        ending(built)


def is_claimable(game, seat):
    return isinstance(decide(game, ClaimWin(seat), LATER), Change)


def a_day_later(game):
    for seat in range(game.state.seats):
        if isinstance(change := decide(game, EndGrace(seat), 2 * LATER), Change):
            game = fold([new_commit(change, game)], game)
    return game


def what_happens(game, command):
    """Read off the game after the command, without the code that foretells it."""
    change = decide(game, command, LATER)
    if not isinstance(change, Change):
        return "UNSPECIFIED"
    after = fold([new_commit(change, game)], game)
    if ended := after.state.ended:
        words = {GameEnd.CALLED_OFF: "GAME_CALLED_OFF", GameEnd.ALL_RESIGNED: "GAME_ABANDONED"}
        return "OPPONENT_WINS" if ended.winners else words[ended.reason]
    seats = range(after.state.seats)
    if any(is_claimable(after, seat) for seat in seats):
        return "OPPONENT_MAY_CLAIM"
    if any(is_claimable(a_day_later(after), seat) for seat in seats):
        return "OPPONENT_MAY_CLAIM_LATER"
    return "GAME_PAUSES" if after.attendance.paused else "BOT_PLAYS_ON"


@pytest.mark.parametrize("rules_version", [1, 2, 3])
def test_a_view_says_what_leaving_really_does(rules_version):
    games = [table(seats, rules_version=rules_version).game for seats in (2, [KARI, BOT])]
    games += [rated(2, rules_version=rules_version).game]
    for seed in range(16):
        commits = eventful_game(seed, 60, rules_version)
        games += [fold(commits[:count]) for count in range(1, len(commits) + 1, 6)]
    seen = set()
    for game in games:
        for seat in game.opening.people:
            view = view_of(game, seat)
            said = [
                LeavingOutcome.Name(o).removeprefix("LEAVING_OUTCOME_")
                for o in (view.if_resigned, view.if_handed_over)
            ]
            assert said == [what_happens(game, Resign(seat)), what_happens(game, HandOver(seat, seat))]
            assert view.may_claim_win == is_claimable(game, seat)
            assert view.HasField("claim_time") == (is_claimable(a_day_later(game), seat) > view.may_claim_win)
            seen.update(said)
    assert len(seen) == {1: 4, 2: 7, 3: 8}[rules_version]
