"""The rules of the table: this game, this command, those events. Seat 0 moves first in each."""

import pytest

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.event_pb2 import MAKER_BOT, MAKER_CLOCK, MAKER_OPERATOR, MAKER_PLAYER, MAKER_SERVER
from femhundre.v1.setup_pb2 import BOT_LEVEL_STEADY, Occupant, Rules
from femhundre.v1.view_pb2 import CONTROL_PLAYER, CONTROL_STAND_IN
from femhundre_engine import Discard, Draw, GameEnd, Meld
from femhundre_log.table.commands import (
    Abandon,
    BotMove,
    ExtendTurn,
    HandOver,
    MakeMoves,
    Resign,
    Return,
    Start,
    TimeOut,
)
from femhundre_log.table.decider import decide
from femhundre_log.table.game import fold
from femhundre_log.table.refusals import Refused
from femhundre_log.table.schedule import millis
from femhundre_services.game.play.commits import new_commit
from tests.support.games import GameBuilder, setup_of

LATER = 4_000_000_000_000  # after every deadline
KARI, BOT = Occupant(player_id="kari"), Occupant(name="Bot", bot=BOT_LEVEL_STEADY)


def table(seats=2, **fields):
    games = (GameBuilder(seats, seed, **fields) for seed in range(100))
    return next(built for built in games if built.game.state.turn == 0)


def outcome(built, command, now=LATER):
    """The kinds of the events, or the reason for the refusal, or None."""
    change = decide(built.game, command, now)
    if isinstance(change, Refused):
        return ErrorReason.Name(change.reason)
    return change and " ".join(event.WhichOneof("kind") for event in change.events)


def deadlines(change):
    """For each event that can have a deadline, the milliseconds that it gives, or None."""
    bodies = [getattr(event, event.WhichOneof("kind")) for event in change.events]
    timed = [body for body in bodies if hasattr(body, "deadline")]
    return [millis(body.deadline) - change.time if body.HasField("deadline") else None for body in timed]


def a_discard(built):
    return Discard(built.game.state.hands[built.game.state.turn][0])


def without_stock(game):
    """With the stock gone and one card on the pile, the next draw ends the round."""
    return game._replace(state=game.state._replace(stock=()))


def test_a_game_starts_with_its_house_rules_spelt_out_and_the_clock_running():
    change = decide(None, Start(setup_of(2, turn_seconds=30), bytes(32)), LATER)
    assert change.events[0].game_started.setup.rules.target == 500
    assert (change.maker, deadlines(change), change.is_milestone) == (MAKER_SERVER, [30_000], True)


def test_a_game_starts_once_and_only_if_it_can_be_played():
    assert "2 to 8 seats" in decide(None, Start(setup_of(1), bytes(32)), LATER).message
    assert "target must be" in decide(None, Start(setup_of(2, rules=Rules(target=5)), bytes(32)), 0).message
    assert "not started" in decide(None, Resign(0), LATER).message
    assert "already started" in decide(table().game, Start(setup_of(2), bytes(32)), LATER).message


def test_the_engine_decides_the_moves():
    assert outcome(table(), MakeMoves(0, [Draw()])) == "drew"
    assert outcome(table(), MakeMoves(1, [Draw()])) == "NOT_YOUR_TURN"


def test_a_refusal_names_the_move_in_a_request_of_several():
    built = table().move("draw")
    refused = decide(built.game, MakeMoves(0, [a_discard(built), Meld(("AH", "2H", "3H"))]), LATER)
    assert refused.message == "No move may follow the one that ends the turn (move 2 of the request)"


@pytest.mark.parametrize("command", [MakeMoves(1, [Draw()]), Resign(1), Return(1), HandOver(1, 1), Resign(9)])
def test_nobody_acts_as_the_player_of_a_seat_that_has_none(command):
    assert outcome(table([KARI, BOT]), command) == "NOT_SEATED"


def test_only_a_player_who_is_present_gets_a_deadline():
    for seats, given in ((2, 30_000), ([KARI, BOT], None)):
        built = table(seats, turn_seconds=30).move("draw")
        assert deadlines(decide(built.game, MakeMoves(0, [a_discard(built)]), LATER)) == [given]


def test_only_a_new_rounds_first_turn_gets_the_pause_as_well():
    game = table(turn_seconds=30).game
    assert deadlines(decide(without_stock(game), TimeOut(), LATER, round_pause=5000)) == [35_000]
    assert deadlines(decide(game, TimeOut(), LATER, round_pause=5000)) == [30_000]


def test_time_does_not_go_back():
    game = table().game
    assert decide(game, Resign(0), now=0).time == millis(game.time)


def test_a_bot_moves_only_for_a_seat_whose_player_is_away_and_not_in_a_pause():
    assert outcome(table(), BotMove(Draw())) == "INVALID_REQUEST"
    assert outcome(table().hand_to_bot(0), BotMove(Draw())) == "drew"
    assert outcome(table().hand_to_bot(0).hand_to_bot(1), BotMove(Draw())) == "INVALID_REQUEST"


def test_the_clock_finishes_a_turn_at_its_deadline_and_no_sooner():
    built = table(turn_seconds=30)
    assert outcome(built, TimeOut(), millis(built.game.deadline) - 1) == "INVALID_REQUEST"
    assert outcome(built, TimeOut(), millis(built.game.deadline)) == "drew discarded turn_began"
    assert outcome(built.move("draw"), TimeOut()) == "discarded turn_began"
    assert outcome(table(), TimeOut()) == "INVALID_REQUEST"


def test_a_second_time_out_in_a_row_seats_a_bot_and_the_last_to_go_pauses_the_game():
    built = table(turn_seconds=30).time_out().time_out()
    assert outcome(built, TimeOut()) == "drew discarded turn_began seat_handed_to_bot"
    assert outcome(built.time_out(), TimeOut()) == "drew discarded turn_began seat_handed_to_bot game_paused"


def test_a_turn_that_the_player_finishes_forgives_a_time_out():
    built = table(turn_seconds=60).time_out().time_out().move("draw")
    game = built.move(a_discard(built)).time_out().time_out().game
    assert (game.control(0), game.control(1)) == (CONTROL_PLAYER, CONTROL_STAND_IN)


def test_a_time_out_that_ends_a_round_is_held_against_the_seat_that_slept():
    game = without_stock(table(3, turn_seconds=60).play(until=lambda game: game.state.turn == 1).game)
    game = game._replace(state=game.state._replace(pile=game.state.pile[-1:]))
    after = fold([new_commit(decide(game, TimeOut(), LATER), game)], game)
    assert (after.state.round, after.attendance.timeouts) == (2, (0, 1, 0))


def test_extending_a_turn_gives_its_whole_time_again():
    assert deadlines(decide(table(turn_seconds=30).game, ExtendTurn(), LATER)) == [30_000]
    assert outcome(table(), ExtendTurn()) is None


@pytest.mark.parametrize("rules_version", [1, 2])
def test_before_version_3_the_host_hands_over_any_seat(rules_version):
    old = table(3, rules_version=rules_version)
    assert outcome(old, HandOver(0, 1)) == "seat_handed_to_bot"
    assert outcome(old, HandOver(2, 1)) == "NOT_HOST"
    assert outcome(old, HandOver(2, 0, target_is_away=True)) == "seat_handed_to_bot"
    assert outcome(old.hand_to_bot(0), HandOver(1, 2)) == "seat_handed_to_bot"


def test_a_player_hands_over_their_own_seat():
    assert outcome(table(3), HandOver(1, 1)) == "seat_handed_to_bot"
    assert outcome(table(3).hand_to_bot(1), HandOver(0, 1)) is None
    assert outcome(table(3), HandOver(0, 3)) == "INVALID_REQUEST"
    assert outcome(table(turn_seconds=30), HandOver(0, 0)) == "GAME_HAS_CLOCK"


def test_any_player_hands_over_the_seat_of_one_who_is_away_even_the_hosts():
    assert outcome(table(3), HandOver(2, 0, target_is_away=True)) == "seat_handed_to_bot"
    assert outcome(table(3).resign(2), HandOver(2, 0, target_is_away=True)) == "SEAT_RESIGNED"


def test_stepping_away_and_back_cannot_grow_a_log_without_end():
    built = table()
    for _ in range(1000):
        built.hand_to_bot(0).return_to_seat(0)
    assert "at most 1000 times" in decide(built.game, HandOver(0, 0), LATER).message


def test_a_player_returns_by_asking_or_by_moving():
    assert outcome(table(), Return(0)) is None
    assert outcome(table().hand_to_bot(0), Return(0)) == "player_returned"
    assert outcome(table().hand_to_bot(0), MakeMoves(0, [Draw()])) == "player_returned drew"
    assert outcome(table().hand_to_bot(0), MakeMoves(0, [Discard("AH")])) == "MUST_DRAW_FIRST"


def test_a_return_ends_a_pause_and_starts_the_players_own_clock():
    paused = table(turn_seconds=30).time_out().time_out().time_out().time_out()
    assert outcome(paused, Return(0)) == "player_returned game_resumed deadline_moved"
    assert outcome(paused, Return(1)) == "player_returned game_resumed"


def test_a_resignation_pauses_or_ends_the_game_if_nobody_is_left_to_play():
    assert outcome(table(), Resign(0)) == "resigned"
    assert outcome(table().hand_to_bot(1), Resign(0)) == "resigned game_paused"
    assert outcome(table().resign(1), Resign(0)) == "resigned game_ended"
    assert outcome(table([KARI, BOT]), Resign(0)) == "resigned game_ended"


def test_a_resignation_is_final():
    built = table().resign(0)
    assert outcome(built, Resign(0)) is None
    assert outcome(built, Return(0)) == outcome(built, MakeMoves(0, [Draw()])) == "SEAT_RESIGNED"


def test_only_a_game_that_waits_for_people_is_idle_but_an_operator_ends_any():
    assert outcome(table(), Abandon(GameEnd.IDLE)) == "game_ended"
    for going_on in (table(turn_seconds=30), table([BOT, KARI])):
        assert outcome(going_on, Abandon(GameEnd.IDLE)) == "INVALID_REQUEST"
        assert outcome(going_on, Abandon(GameEnd.OPERATOR)) == "game_ended"


def test_an_ended_game_takes_no_more_events():
    ended = table().abandon()
    for command in (MakeMoves(0, [Draw()]), BotMove(Draw()), Resign(0), Return(0), HandOver(0, 0)):
        assert outcome(ended, command) == "GAME_OVER"
    assert outcome(ended, Abandon(GameEnd.IDLE)) is outcome(ended, ExtendTurn()) is None


@pytest.mark.parametrize(
    ("game", "command", "maker", "is_milestone"),
    [
        (table().game, MakeMoves(0, [Draw()]), MAKER_PLAYER, False),
        (without_stock(table().game), MakeMoves(0, [Draw()]), MAKER_PLAYER, True),
        (table().game, HandOver(0, 0), MAKER_PLAYER, False),
        (table().game, Resign(0), MAKER_PLAYER, True),
        (table([BOT, KARI]).game, BotMove(Draw()), MAKER_BOT, False),
        (table(turn_seconds=30).game, TimeOut(), MAKER_CLOCK, False),
        (table().game, Abandon(GameEnd.IDLE), MAKER_SERVER, True),
        (table().game, Abandon(GameEnd.OPERATOR), MAKER_OPERATOR, True),
    ],
)
def test_a_change_says_who_made_it_and_whether_it_is_a_milestone(game, command, maker, is_milestone):
    change = decide(game, command, LATER)
    assert (change.maker, change.is_milestone) == (maker, is_milestone)
