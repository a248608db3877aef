"""What each request, clock and bot does to a game. Pure: a game goes in, and events or an error come out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import femhundre_engine as engine
from femhundre.v1 import event_pb2
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.event_pb2 import (
    MAKER_BOT,
    MAKER_CLOCK,
    MAKER_OPERATOR,
    MAKER_PLAYER,
    MAKER_SERVER,
    Event,
    Maker,
)
from femhundre.v1.view_pb2 import CONTROL_BOT, CONTROL_PLAYER, CONTROL_RESIGNED, CONTROL_STAND_IN
from femhundre_log import Game
from femhundre_log.codec import encode_event
from femhundre_services.game.refusals import refusal_error
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.store.games import Head

TIMEOUTS_BEFORE_STAND_IN = 2
# The rules bound a game's moves. This bounds the only other events that a player can cause at will.
MOST_HANDOVERS = 1000


class Change(NamedTuple):
    """Events to commit. Their deadlines are filled in when the commit's time is known."""

    maker: Maker.ValueType
    events: list[Event]


def _encoded(game: Game, events: Iterable[engine.Event]) -> list[Event]:
    setup = game.opening.setup
    return [encode_event(event, setup) for event in events]


def _decided(state: engine.State, seat: int, moves: Sequence[engine.Move]) -> Sequence[engine.Event]:
    if len(moves) == 1:
        events = engine.decide(state, seat, moves[0])
        if isinstance(events, engine.Refusal):
            raise refusal_error(events)
        return events
    decision = engine.decide_all(state, seat, moves)
    if isinstance(decision, engine.Refused):
        raise refusal_error(decision.reason, decision.index)
    return decision[0]


def _check_may_act(game: Game, seat: int) -> None:
    if game.state.ended:
        raise refusal_error(engine.Refusal.GAME_OVER)
    if seat in game.state.resigned:
        raise ApiError(ErrorReason.SEAT_RESIGNED, "You have resigned from this game")


def make_moves(game: Game, seat: int, moves: Sequence[engine.Move], expected: Head | None) -> Change:
    if expected is not None and (expected.version != game.version or expected.marker not in (0, game.marker)):
        raise ApiError(
            ErrorReason.VERSION_CONFLICT, f"The game has changed, and is at version {game.version}"
        )
    _check_may_act(game, seat)
    events = _encoded(game, _decided(game.state, seat, moves))
    return Change(MAKER_PLAYER, _return(game, seat) + events if seat in game.attendance.stand_ins else events)


def bot_move(game: Game, move: engine.Move) -> Change:
    return Change(MAKER_BOT, _encoded(game, _decided(game.state, game.state.turn, [move])))


def time_out(game: Game) -> Change:
    """Finish the turn of a player whose time is up: draw if need be, lay nothing, discard."""
    state, seat = game.state, game.state.turn
    events: list[engine.Event] = []
    while not events or isinstance(events[-1], engine.Drew):
        seen = engine.view(state, seat)
        for event in _decided(state, seat, [engine.steady_discard(seen) if seen.drawn else engine.Draw()]):
            events.append(event)
            state = engine.evolve(state, event)
    is_absent = game.attendance.timeouts[seat] + 1 >= TIMEOUTS_BEFORE_STAND_IN and not state.ended
    return Change(MAKER_CLOCK, _encoded(game, events) + (_hand_to_bot(game, seat) if is_absent else []))


def extend_turn() -> Change:
    return Change(MAKER_SERVER, [Event(deadline_moved=event_pb2.DeadlineMoved())])


def return_to_seat(game: Game, seat: int) -> Change | None:
    _check_may_act(game, seat)
    return Change(MAKER_PLAYER, _return(game, seat)) if seat in game.attendance.stand_ins else None


def _return(game: Game, seat: int) -> list[Event]:
    events = [Event(player_returned=event_pb2.PlayerReturned(seat=seat))]
    if game.attendance.paused:
        events.append(Event(game_resumed=event_pb2.GameResumed()))
    if game.setup.turn_seconds and game.state.turn == seat:
        events.append(Event(deadline_moved=event_pb2.DeadlineMoved()))
    return events


def hand_seat_to_bot(game: Game, caller: int, seat: int) -> Change | None:
    _check_may_act(game, caller)
    if seat >= game.state.seats:
        raise invalid(f"seat must be from 0 to {game.state.seats - 1}")
    if game.setup.turn_seconds:
        raise ApiError(ErrorReason.GAME_HAS_CLOCK, "In this game the clock deals with absent players")
    if game.attendance.handovers >= MOST_HANDOVERS:
        raise invalid(f"Seats can be handed to bots at most {MOST_HANDOVERS} times in a game")
    if caller not in (seat, game.host()):
        raise ApiError(ErrorReason.NOT_HOST, "Only the host may hand another player's seat to a bot")
    return Change(MAKER_PLAYER, _hand_to_bot(game, seat)) if game.control(seat) == CONTROL_PLAYER else None


def _hand_to_bot(game: Game, seat: int) -> list[Event]:
    events = [Event(seat_handed_to_bot=event_pb2.SeatHandedToBot(seat=seat))]
    if CONTROL_PLAYER not in _other_controls(game, seat):
        events.append(Event(game_paused=event_pb2.GamePaused()))
    return events


def resign(game: Game, seat: int) -> Change | None:
    if seat in game.state.resigned:
        return None
    _check_may_act(game, seat)
    (resigned,) = engine.resign(game.state, seat)
    events = _encoded(game, [resigned])
    others = _other_controls(game, seat)
    if others <= {CONTROL_BOT, CONTROL_RESIGNED}:
        state = engine.evolve(game.state, resigned)
        events += _encoded(game, engine.abandon(state, engine.GameEnd.ALL_RESIGNED))
    elif CONTROL_STAND_IN in others and CONTROL_PLAYER not in others and not game.attendance.paused:
        events.append(Event(game_paused=event_pb2.GamePaused()))
    return Change(MAKER_PLAYER, events)


def _other_controls(game: Game, seat: int) -> set[int]:
    return {game.control(other) for other in range(game.state.seats) if other != seat}


def abandon(game: Game, reason: engine.GameEnd) -> Change | None:
    maker = MAKER_OPERATOR if reason is engine.GameEnd.OPERATOR else MAKER_SERVER
    events = _encoded(game, engine.abandon(game.state, reason))
    return Change(maker, events) if events else None
