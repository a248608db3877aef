"""Judges one commit: could an honest server have written it, given the game so far?

The moves go through the engine again. Who may do what is stated here apart from the game service's code,
so that the one checks the other.
"""

import re

import femhundre_engine as engine
from femhundre.v1 import event_pb2
from femhundre.v1.event_pb2 import MAKER_BOT, MAKER_CLOCK, MAKER_OPERATOR, MAKER_PLAYER, MAKER_SERVER, Event
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.setup_pb2 import BotLevel, GameSetup
from femhundre.v1.view_pb2 import CONTROL_PLAYER, CONTROL_STAND_IN
from femhundre_engine.shuffle import commitment
from femhundre_log.codec import decode_rules, encode_rules
from femhundre_log.comparison import Comparison, Fault
from femhundre_log.differences import name_of
from femhundre_log.game import Game

PLAYER_ID = re.compile(r"[0-9A-Za-z]{1,64}")
_GAME_ID = re.compile(r"[0-9a-f]{32}")
_SEED = re.compile(r"[0-9a-f]{64}")
TIMEOUTS_BEFORE_STAND_IN = 2


def judge(commit: Commit, game: Game | None) -> None:
    """Raises Fault. `game` is None for a game's first commit."""
    if not commit.marker:
        raise Fault(len(commit.events) - 1, "a commit needs a marker other than 0")
    if game is None:
        _judge_opening(commit)
    else:
        _Trial(commit, game).run()


def _judge_opening(commit: Commit) -> None:
    if not commit.events[0].HasField("game_started") or commit.maker != MAKER_SERVER:
        raise Fault(0, "a game begins with gameStarted, made by the server")
    started = commit.events[0].game_started
    if started.rules_version != engine.RULES_VERSION:
        advice = ": upgrade femhundre" if started.rules_version > engine.RULES_VERSION else ""
        raise Fault(0, f"this program does not know version {started.rules_version} of the rules{advice}")
    if not _SEED.fullmatch(started.seed):
        raise Fault(0, "the seed must be 64 hexadecimal digits")
    seed, setup = bytes.fromhex(started.seed), started.setup
    if commitment(seed).hex() != started.seed_hash:
        raise Fault(0, "the seed does not have the hash that was published")
    try:
        rules = decode_rules(setup.rules)
        events = engine.start(len(setup.seats), seed, rules)
        _check_setup(setup, rules)
    except ValueError as error:
        raise Fault(0, str(error)) from None
    comparison = Comparison(commit, setup, {seat for seat, who in enumerate(setup.seats) if not who.bot})
    comparison.expect_all(events)
    comparison.finish(None)


def _check_setup(setup: GameSetup, rules: engine.Rules) -> None:
    if not _GAME_ID.fullmatch(setup.game_id):
        raise ValueError("a game's id is 32 hexadecimal digits")
    if setup.rules != encode_rules(rules):
        raise ValueError("every house rule must be spelt out")
    if setup.host_seat >= len(setup.seats):
        raise ValueError("the host has no seat")
    players = [who.player_id for who in setup.seats if not who.bot]
    if not all(map(PLAYER_ID.fullmatch, players)) or len(set(players)) < len(players):
        raise ValueError("each player needs an id of their own, of letters and digits")
    if any(who.bot not in BotLevel.values() or who.player_id for who in setup.seats if who.bot):
        raise ValueError("a bot has a known level and no player's id")


def _move_behind(event: Event) -> engine.Move | None:
    match event.WhichOneof("kind"):
        case "drew" | "stock_refilled" | "round_ended":
            return engine.Draw()
        case "discarded":
            return engine.Discard(event.discarded.card)
        case "took":
            return engine.Take()
        case "took_pile":
            return engine.TakePile()
        case "melded" if event.melded.cards:
            return engine.Meld(tuple(event.melded.cards))
        case "laid_off" if event.laid_off.cards:
            return engine.LayOff(tuple(event.laid_off.cards), event.laid_off.meld)
    return None


class _Trial:
    """Any commit but the first."""

    def __init__(self, commit: Commit, game: Game) -> None:
        self._commit = commit
        self._game = game
        self._state = game.state
        controls = [game.control(seat) for seat in range(game.state.seats)]
        self._present = {seat for seat, control in enumerate(controls) if control == CONTROL_PLAYER}
        self._away = {seat for seat, control in enumerate(controls) if control == CONTROL_STAND_IN}
        self._log = Comparison(commit, game.setup, self._present)

    def run(self) -> None:
        game, log, maker = self._game, self._log, self._commit.maker
        if game.state.ended:
            log.fail("the game has already ended")
        if self._commit.time.ToNanoseconds() < game.time.ToNanoseconds():
            log.fail("the time is before that of the event before")
        caller = None
        if maker == MAKER_PLAYER:
            caller = self._player()
        elif maker == MAKER_BOT:
            if game.state.turn in self._present or game.attendance.paused:
                log.fail("a bot may not move for a player who is present, or while the game is paused")
            self._moves(several=False)
        elif maker == MAKER_CLOCK:
            self._clock()
        elif maker == MAKER_SERVER:
            self._server()
        elif maker == MAKER_OPERATOR:
            log.expect_all(engine.abandon(game.state, engine.GameEnd.OPERATOR))
        else:
            log.fail("the maker is unknown")
        log.finish(caller)

    def _play(self, move: engine.Move) -> engine.Event:
        decision = engine.decide(self._state, self._state.turn, move)
        if isinstance(decision, engine.Refusal):
            self._log.fail(f"the rules refuse seat {self._state.turn} this move: {decision.name}")
        self._log.expect_all(decision)
        for event in decision:
            self._state = engine.evolve(self._state, event)
        return decision[-1]

    def _moves(self, *, several: bool) -> None:
        while event := self._log.upcoming():
            move = _move_behind(event)
            if move is None:
                self._log.fail(f"no move begins with this {name_of(event)}")
            if not isinstance(self._play(move), engine.Melded | engine.LaidOff) or not several:
                return

    def _player(self) -> int:
        """Gives the seat of the player who asked."""
        first, turn = self._commit.events[0], self._state.turn
        if first.HasField("resigned"):
            return self._resignation(first.resigned.seat)
        if first.HasField("seat_handed_to_bot"):
            seat, host = first.seat_handed_to_bot.seat, self._game.host()
            if self._game.setup.turn_seconds or seat not in self._present:
                self._log.fail("only a present player's seat, in a game with no clock, can be handed over")
            self._stand_in(seat)
            return host if self._commit.receipt.seat == host else seat
        caller = first.player_returned.seat if first.HasField("player_returned") else turn
        if first.HasField("player_returned"):
            self._return(caller)
        if self._log.upcoming() and (caller != turn or turn not in self._present):
            self._log.fail(f"seat {turn} is to move, and its player did not make this commit")
        self._moves(several=True)
        return caller

    def _resignation(self, seat: int) -> int:
        if seat not in self._present | self._away:
            self._log.fail(f"seat {seat} has no player who could resign")
        (resigned,) = engine.resign(self._state, seat)
        self._log.expect_all([resigned])
        if self._present | self._away == {seat}:
            state = engine.evolve(self._state, resigned)
            self._log.expect_all(engine.abandon(state, engine.GameEnd.ALL_RESIGNED))
        elif self._present == {seat}:
            self._log.expect(Event(game_paused=event_pb2.GamePaused()))
        return seat

    def _stand_in(self, seat: int) -> None:
        self._log.expect(Event(seat_handed_to_bot=event_pb2.SeatHandedToBot(seat=seat)))
        if self._present == {seat}:
            self._log.expect(Event(game_paused=event_pb2.GamePaused()))

    def _return(self, seat: int) -> None:
        if seat not in self._away:
            self._log.fail(f"no bot stands in for a player in seat {seat}")
        self._log.expect(Event(player_returned=event_pb2.PlayerReturned(seat=seat)))
        self._present.add(seat)
        if self._game.attendance.paused:
            self._log.expect(Event(game_resumed=event_pb2.GameResumed()))
        if self._game.setup.turn_seconds and self._state.turn == seat:
            self._log.expect(Event(deadline_moved=event_pb2.DeadlineMoved()))

    def _clock(self) -> None:
        game, seat = self._game, self._state.turn
        if game.deadline is None or self._commit.time.ToMilliseconds() < game.deadline.ToMilliseconds():
            self._log.fail("the clock may move only once a deadline has passed")
        if engine.view(self._state, seat).drawn or isinstance(self._play(engine.Draw()), engine.Drew):
            self._play(engine.steady_discard(engine.view(self._state, seat)))
        if game.attendance.timeouts[seat] + 1 >= TIMEOUTS_BEFORE_STAND_IN and not self._state.ended:
            self._stand_in(seat)

    def _server(self) -> None:
        game = self._game
        if game.deadline is not None:
            self._log.expect(Event(deadline_moved=event_pb2.DeadlineMoved()))
        elif game.attendance.paused or game.state.turn in self._present:
            self._log.expect_all(engine.abandon(game.state, engine.GameEnd.IDLE))
        else:
            self._log.fail("the server has nothing to do on a bot's turn")
