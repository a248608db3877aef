"""The rules of the table. `decide` turns a command into a change, and leaves the cards to the engine."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple, TypeAlias, assert_never

import femhundre_engine as engine
from femhundre.v1 import event_pb2 as pb
from femhundre.v1.errors_pb2 import (
    GAME_HAS_CLOCK,
    GAME_IS_RATED,
    HINTS_ARE_OFF,
    INVALID_REQUEST,
    NOT_HOST,
    NOT_SEATED,
    PLAYER_IS_PRESENT,
    SEAT_RESIGNED,
    WIN_NOT_CLAIMABLE,
)
from femhundre.v1.setup_pb2 import ORIGIN_TOURNAMENT, GameSetup
from femhundre.v1.view_pb2 import CONTROL_PLAYER, LeavingOutcome
from femhundre_engine.game import abandon, as_last_round, forfeit, resign
from femhundre_engine.moves import Refused as MovesRefused
from femhundre_engine.state import evolve_all
from femhundre_engine.turn import decide_all
from femhundre_log.table import commands, leaving
from femhundre_log.table.game import Game
from femhundre_log.table.refusals import Refused, refused_move
from femhundre_log.table.schedule import is_last_round, is_servers_turn, millis, overdue_at, set_time
from femhundre_log.table.slow import is_slow
from femhundre_log.table.versions import VERSIONS, check_rules_known
from femhundre_log.wire.codec import decode_rules, encode_event, encode_rules

_Events: TypeAlias = Sequence[engine.Event | pb.Event]  # about the cards, and about the table
_MILESTONES = frozenset((engine.GameStarted, engine.RoundEnded, engine.Resigned, engine.GameEnded))
_PAUSED, _RESUMED = pb.Event(game_paused=pb.GamePaused()), pb.Event(game_resumed=pb.GameResumed())
_DEADLINE_MOVED = pb.Event(deadline_moved=pb.DeadlineMoved())
STILL_PRESENT = Refused(PLAYER_IS_PRESENT, "That player is there, and their turn has not lasted five minutes")


class Change(NamedTuple):
    """The events of one commit. They may be shared, so treat them as read-only."""

    maker: pb.Maker.ValueType
    events: list[pb.Event]
    time: int
    is_milestone: bool
    """Whether the game starts or ends, a round is scored or a player resigns."""


def decide(
    game: Game | None, command: commands.Command, now: int, round_pause: int = 0
) -> Change | Refused | None:
    """All that follows from a command, or why it is refused, or None if what it asks for is so already.

    `game` is None for Start. `now` is in Unix milliseconds. The first turn after a scored round gets
    `round_pause` milliseconds extra.
    """
    if game is None:
        if not isinstance(command, commands.Start):
            return Refused(INVALID_REQUEST, "the game has not started")
        return _start(command, now)
    now = max(now, millis(game.time))  # replicas' clocks differ a little, and a log's times must not go back
    match command:
        case commands.MakeMoves():
            maker, events = pb.MAKER_PLAYER, _make_moves(game, command.seat, command.moves, now)
        case commands.BotMove():
            maker, events = pb.MAKER_BOT, _bot_move(game, command.move, now)
        case commands.Resign():
            maker, events = pb.MAKER_PLAYER, _resign(game, command.seat)
        case commands.ClaimWin():
            maker, events = (
                pb.MAKER_PLAYER,
                _may_not_act(game, command.seat) or _claim_win(game, command.seat),
            )
        case commands.Return():
            maker, events = pb.MAKER_PLAYER, _may_not_act(game, command.seat) or _return(game, command.seat)
        case commands.UseHint():
            maker, events = pb.MAKER_PLAYER, _use_hint(game, command.seat)
        case commands.HandOver():
            maker, events = pb.MAKER_PLAYER, _hand_over(game, command, now)
        case commands.TimeOut():
            maker, events = pb.MAKER_CLOCK, _time_out(game, now)
        case commands.ExtendTurn():
            maker, events = pb.MAKER_SERVER, _extend_turn(game, command.by, now)
        case commands.SeatStandIn():
            maker, events = pb.MAKER_SERVER, _seat_stand_in(game, command.seat, now)
        case commands.EndGrace():
            maker, events = pb.MAKER_SERVER, _end_grace(game, command.seat, now)
        case commands.ExtendGrace():
            maker, events = pb.MAKER_SERVER, _extend_grace(game, command, now)
        case commands.Abandon():
            is_by_hand = command.reason in (engine.GameEnd.OPERATOR, engine.GameEnd.STOPPED)
            maker = pb.MAKER_OPERATOR if is_by_hand else pb.MAKER_SERVER
            events = _abandon(game, command.reason)
        case commands.Start():
            return Refused(INVALID_REQUEST, "the game has already started")
        case _:
            assert_never(command)
    if isinstance(events, Refused):
        return events
    return _change(game, game.opening.setup, maker, events, now, round_pause) if events else None


def _start(command: commands.Start, now: int) -> Change | Refused:
    setup = deepcopy(command.setup)
    try:
        check_rules_known(command.rules_version, setup)
        rules = decode_rules(setup.rules)
        started, *dealt = engine.start(len(setup.seats), command.seed, rules)
    except ValueError as error:
        return Refused(INVALID_REQUEST, str(error))
    setup.rules.CopyFrom(encode_rules(rules))  # spelt out, so that a later default cannot change this game
    assert isinstance(started, engine.GameStarted)
    events = (replace(started, rules_version=command.rules_version), *dealt)
    return _change(None, setup, pb.MAKER_SERVER, events, now, 0)


def _may_not_act(game: Game, seat: int) -> Refused | None:
    if game.state.ended:
        return refused_move(engine.Refusal.GAME_OVER)
    if seat in game.state.resigned:
        return Refused(SEAT_RESIGNED, "You have resigned from this game")
    if seat not in game.opening.people:
        return Refused(NOT_SEATED, "You do not hold that seat in this game")
    return None


def _make_moves(game: Game, seat: int, moves: Sequence[engine.Move], now: int) -> _Events | Refused:
    events = _may_not_act(game, seat) or _play(game.state, seat, moves, is_last_round(game.setup, now))
    if seat not in game.attendance.stand_ins or isinstance(events, Refused):
        return events
    return (*_return(game, seat), *events)  # a player who was away comes back by moving


def _bot_move(game: Game, move: engine.Move, now: int) -> _Events | Refused:
    if not is_servers_turn(game):
        words = "a bot may not move for a player who is present, or while the game is paused"
        return Refused(INVALID_REQUEST, words)
    return _play(game.state, game.state.turn, (move,), is_last_round(game.setup, now))


def _play(
    state: engine.State, seat: int, moves: Sequence[engine.Move], is_last: bool
) -> tuple[engine.Event, ...] | Refused:
    if len(moves) == 1:  # nearly always, and `decide_all` would also work out the state after it
        events = engine.decide(state, seat, moves[0])
        if isinstance(events, engine.Refusal):
            return refused_move(events)
    else:
        decision = decide_all(state, seat, moves)
        if isinstance(decision, MovesRefused):
            return refused_move(decision.reason, decision.index, of=len(moves))
        events = decision[0]
    return as_last_round(state, events) if is_last else events


def _time_out(game: Game, now: int) -> _Events | Refused:
    """Draw if need be, lay nothing, and discard. After too many such turns in a row, a bot stands in."""
    if game.deadline is None or now < millis(game.deadline):
        return Refused(INVALID_REQUEST, "the clock may move only once a deadline has passed")
    if leaving.leaving_calls_off(game):
        return abandon(game.state, engine.GameEnd.CALLED_OFF)
    rules, state, seat = VERSIONS[game.opening.rules_version], game.state, game.state.turn
    events: list[engine.Event] = []
    while not events or isinstance(events[-1], engine.Drew):  # a draw from an exhausted stock ends the round
        drawn = state.phase != "picking up"
        move = rules.clock_discard(state.hands[seat], state.rules) if drawn else engine.Draw()
        played = _play(state, seat, (move,), is_last_round(game.setup, now))
        if isinstance(played, Refused):
            return played
        events += played
        state = evolve_all(state, played)
    is_absent = game.attendance.timeouts[seat] + 1 >= rules.timeouts_before_stand_in
    return (*events, *_stand_in(game, seat, now)) if is_absent and not state.ended else events


def _extend_turn(game: Game, by: int | None, now: int) -> _Events | Refused:
    if game.deadline is None:
        return ()
    if by is None or by >= 1000 * game.setup.turn_seconds or not is_slow(game.setup):
        return (_DEADLINE_MOVED,)
    if now + by <= max(now, millis(game.deadline)):
        return Refused(INVALID_REQUEST, "a turn is never cut short")
    moved = pb.Event()
    set_time(moved.deadline_moved.deadline, now + by)
    return (moved,)


def _seat_stand_in(game: Game, seat: int, now: int) -> _Events | Refused:
    if not game.setup.turn_seconds:
        return Refused(INVALID_REQUEST, "with no clock, only a player hands a seat to a bot")
    if refused := _may_not_act(game, seat):
        return refused
    return _stand_in(game, seat, now) if game.control(seat) == CONTROL_PLAYER else ()


def _return(game: Game, seat: int) -> _Events:
    if seat not in game.attendance.stand_ins:
        return ()
    events = [pb.Event(player_returned=pb.PlayerReturned(seat=seat))]
    if game.attendance.paused:
        events.append(_RESUMED)
    if game.setup.turn_seconds and game.state.turn == seat:
        events.append(_DEADLINE_MOVED)
    return events


def _use_hint(game: Game, seat: int) -> _Events | Refused:
    if game.setup.rated:
        return Refused(GAME_IS_RATED, "A rated game gives no hints")
    if game.setup.no_hints:
        return Refused(HINTS_ARE_OFF, "Hints are turned off at this table")
    if refused := _may_not_act(game, seat):
        return refused
    if game.state.turn != seat:
        return refused_move(engine.Refusal.NOT_YOUR_TURN)
    if seat in game.attendance.hinted or len(game.opening.people) == 1:
        return ()
    return (pb.Event(hint_used=pb.HintUsed(seat=seat)),)


def _hand_over(game: Game, command: commands.HandOver, now: int) -> _Events | Refused:
    seat, target = command.seat, command.target
    if refused := _may_not_act(game, seat):
        return refused
    if target >= game.state.seats:
        return Refused(INVALID_REQUEST, f"seat must be from 0 to {game.state.seats - 1}")
    if game.setup.turn_seconds:
        return Refused(GAME_HAS_CLOCK, "In this game the clock deals with absent players")
    rules = VERSIONS[game.opening.rules_version]
    if game.attendance.handovers >= (most := rules.max_handovers):
        return Refused(INVALID_REQUEST, f"Seats can be handed to bots at most {most} times in a game")
    was_there = seat != target and not command.target_is_away
    if was_there and rules.host_takes_any_seat and not command.as_host and seat != game.host():
        return Refused(NOT_HOST, "Only the host may hand a bot the seat of a player who is there")
    if game.control(target) != CONTROL_PLAYER:
        return ()
    is_overdue = target == game.state.turn and now >= overdue_at(game)
    if was_there and not rules.host_takes_any_seat and not is_overdue:
        return STILL_PRESENT
    return _stand_in(game, target, now, was_there=was_there and rules.ends_early, is_own=seat == target)


def _stand_in(game: Game, seat: int, now: int, *, was_there: bool = False, is_own: bool = False) -> _Events:
    handed = pb.Event(seat_handed_to_bot=pb.SeatHandedToBot(seat=seat, was_there=was_there or None))
    if grace := leaving.grace_in(game):
        set_time(handed.seat_handed_to_bot.leave_time, now + grace)
        if is_own:
            handed.seat_handed_to_bot.stepped_away = True
    pauses = leaving.after_stand_in(game, seat) == LeavingOutcome.LEAVING_OUTCOME_GAME_PAUSES
    return (handed, _PAUSED) if pauses else (handed,)


def _end_grace(game: Game, seat: int, now: int) -> _Events | Refused:
    grace = game.attendance.grace_of(seat)
    if grace is None or now < grace.end or game.state.ended:
        return Refused(INVALID_REQUEST, "a player counts as having left only once their grace has run out")
    return (pb.Event(player_left=pb.PlayerLeft(seat=seat)),)


def _extend_grace(game: Game, command: commands.ExtendGrace, now: int) -> _Events | Refused:
    grace = game.attendance.grace_of(command.seat)
    if grace is None or game.state.ended:
        return Refused(INVALID_REQUEST, "only a grace that is running can be extended")
    if not max(now, grace.end) <= command.until <= now + grace.end - grace.start:
        return Refused(INVALID_REQUEST, "a grace is never cut short, and at most begins anew")
    extended = pb.Event(grace_extended=pb.GraceExtended(seat=command.seat))
    set_time(extended.grace_extended.leave_time, command.until)
    return (extended,)


def _resign(game: Game, seat: int) -> _Events | Refused:
    if seat in game.state.resigned:
        return ()
    if refused := _may_not_act(game, seat):
        return refused
    resigned = resign(game.state, seat)
    state = evolve_all(game.state, resigned)
    match leaving.after_resignation(game, seat):
        case LeavingOutcome.LEAVING_OUTCOME_GAME_CALLED_OFF:
            return resigned + abandon(state, engine.GameEnd.CALLED_OFF)
        case LeavingOutcome.LEAVING_OUTCOME_GAME_ABANDONED:
            return resigned + abandon(state, engine.GameEnd.ALL_RESIGNED)
        case LeavingOutcome.LEAVING_OUTCOME_OPPONENT_WINS:
            return resigned + forfeit(state, engine.GameEnd.OTHERS_RESIGNED, state.game.resignations)
        case LeavingOutcome.LEAVING_OUTCOME_GAME_PAUSES if not game.attendance.paused:
            return (*resigned, _PAUSED)
    return resigned


def _claim_win(game: Game, seat: int) -> _Events | Refused:
    if not leaving.may_claim_win(game, seat):
        words = "Only the last player at the table may claim the win, in a game that began with no bots"
        if not VERSIONS[game.opening.rules_version].ends_early:
            words = "This game began under version 1 of the rules, in which a win cannot be claimed"
        elif leaving.choices(game, seat).claim_time:
            words = "With no clock, a player counts as having left only 24 hours after a bot took their seat"
        return Refused(WIN_NOT_CLAIMABLE, words)
    return forfeit(game.state, engine.GameEnd.WIN_CLAIMED, game.attendance.departures)


def _abandon(game: Game, reason: engine.GameEnd) -> _Events | Refused:
    if reason is engine.GameEnd.STOPPED and game.setup.origin != ORIGIN_TOURNAMENT:
        return Refused(INVALID_REQUEST, "only a tournament's game can be stopped")
    goes_on_by_itself = game.deadline is not None or is_servers_turn(game)
    if reason is engine.GameEnd.IDLE and goes_on_by_itself and not game.state.ended:
        return Refused(INVALID_REQUEST, "a game is not idle on a bot's turn, or while the clock runs")
    losers = game.state.game.resignations
    if reason is engine.GameEnd.IDLE and losers and leaving.resigning_forfeits(game) and not game.state.ended:
        return forfeit(game.state, engine.GameEnd.IDLE_AFTER_RESIGNATION, losers)
    return abandon(game.state, reason)


def _change(
    game: Game | None, setup: GameSetup, maker: pb.Maker.ValueType, events: _Events, now: int, pause: int
) -> Change:
    """Encode the events. In a game with a clock, each turn of a player who is present gets its deadline."""
    encoded, is_milestone, returned = [], False, None
    deadline = now + 1000 * (turn_seconds := setup.turn_seconds)
    for event in events:
        if isinstance(event, pb.Event):
            if event is _DEADLINE_MOVED:
                event = pb.Event()
                set_time(event.deadline_moved.deadline, deadline)
            elif event.HasField("player_returned"):
                returned = event.player_returned.seat
            encoded.append(event)
        elif (
            isinstance(event, engine.TurnBegan)
            and turn_seconds
            and (event.seat == returned or _is_present(game, setup, event.seat))
        ):
            encoded.append(timed := pb.Event())
            began = timed.turn_began
            began.seat = event.seat
            set_time(began.deadline, deadline)
        else:
            if type(event) in _MILESTONES:
                is_milestone = True
                deadline += pause if isinstance(event, engine.RoundEnded) else 0
            encoded.append(encode_event(event, setup))
    return Change(maker, encoded, now, is_milestone)


def _is_present(game: Game | None, setup: GameSetup, seat: int) -> bool:
    return game.control(seat) == CONTROL_PLAYER if game else not setup.seats[seat].bot
