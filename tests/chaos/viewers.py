"""Players and spectators on bare gRPC or WebSockets, so that no client library smooths over a fault.

Each call and each stream goes to a replica picked at random, which is harder on the caches than HAProxy is.
"""

import asyncio
import math
import time
from contextlib import suppress

import grpc

from femhundre.v1 import game_pb2 as api
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.view_pb2 import (
    CONTROL_PLAYER,
    CONTROL_RESIGNED,
    CONTROL_STAND_IN,
    Cursor,
    View,
)
from femhundre_engine import BOTS
from femhundre_log.wire.codec import encode_move
from femhundre_log.wire.public import decode_view
from tests.chaos.contents import changed, position
from tests.chaos.history import Answer, Reply, Request, Watch

HEARTBEAT = 1
_PATIENCE = 2.5
_PASSING = ("STORE_UNAVAILABLE", "OVERLOADED", "RATE_LIMITED", "DRAINING")
# How often a player does each of these.
_ANY_LEGAL_MOVE, _SENDS_TWICE_AT_ONCE, _REPEATS_AN_OLD_REQUEST = 0.05, 0.02, 0.03
_ASKS_FOR_THE_VIEW, _CLAIMS_THE_WIN, _TRIES_TO_TAKE_A_SEAT = 0.1, 0.1, 0.01


class _ChangesDoNotFit(Exception):
    """The checker reports this. The viewer only needs a new stream, which begins with a whole view."""


_BROKEN = (grpc.aio.AioRpcError, asyncio.InvalidStateError, TimeoutError, _ChangesDoNotFit)


def _shows_the_table(message):
    return message.HasField("view") or message.HasField("changes")


class Spectator:
    """Watches a game to its end, resuming from its cursor whenever the stream breaks."""

    wants_views = True

    def __init__(self, stubs, history, record, dice, seat=None):
        self._stubs, self._history, self._record, self._dice = stubs, history, record, dice
        self._watch = Watch(seat, is_pinned=len(stubs) == 1 and not self.wants_views)
        self._cursor = Cursor()
        self._metadata = ()
        self.view = View()
        record.watches.append(self._watch)

    async def run(self):
        while True:
            request = api.WatchGameRequest(
                game_id=self._record.game_id,
                after=self._cursor,
                include_view=self.wants_views,
                prefer_changes=self._dice.random() < 0.7,
            )
            stream = self._open(self._dice.choice(self._stubs))(request)
            try:
                return await self._follow(stream, request)
            except _BROKEN as error:
                reason = self._reason_of(error)
                if reason == "HISTORY_CHANGED":
                    self._watch.messages.append((time.monotonic(), None))
                    self._cursor = Cursor()
                elif reason and reason not in _PASSING:
                    self._history.surprises.append(f"a watch of {self._record.game_id} got {reason}")
            finally:
                stream.cancel()
            await self._after_break()

    def _open(self, stub):
        return lambda request: stub.WatchGame(request, metadata=self._metadata)

    async def _after_break(self):
        await asyncio.sleep(self._dice.uniform(0.02, 0.2))

    async def _follow(self, stream, request):
        while True:
            async with asyncio.timeout(_PATIENCE):
                message = await stream.read()
            if message is grpc.aio.EOF:
                return
            if not message.HasField("heartbeat"):
                self._watch.messages.append((time.monotonic(), message.SerializeToString()))
            if message.HasField("update"):
                self._cursor = message.update.cursor
                self._history.last_news = time.monotonic()
            if message.HasField("view"):
                self.view = message.view
            elif message.HasField("changes"):
                if (view := changed(self.view, message)) is None:
                    raise _ChangesDoNotFit
                self.view = view
            await self._hear(message, stream)

    async def _hear(self, message, stream):
        pass

    async def _call(self, method, message):
        """Send it until a replica answers for certain. Gives when it was sent, the reply and a refusal."""
        while True:
            stub, asked_at = self._dice.choice(self._stubs), time.monotonic()
            try:
                reply = await getattr(stub, method)(message, metadata=self._metadata, timeout=_PATIENCE)
            except grpc.aio.AioRpcError as error:
                if (reason := self._reason_of(error)) and reason not in _PASSING:
                    return asked_at, None, reason
                await asyncio.sleep(self._dice.uniform(0.02, 0.3))
            else:
                return asked_at, reply, ""

    def _reason_of(self, error):
        """The service's reason, or "" if no service answered."""
        if not isinstance(error, grpc.aio.AioRpcError):
            return ""
        reason = dict(iter(error.trailing_metadata() or ())).get("femhundre-reason", "")
        self._history.errors[reason or error.code().name, error.details() if reason else ""] += 1
        return reason


class EventSpectator(Spectator):
    wants_views = False


class LateSpectator(EventSpectator):
    """Goes through a game that has ended, and has most likely moved to the archive."""

    async def run(self):
        self._watch.is_late = True
        await super().run()
        messages = [api.PlayResponse.FromString(data) for _, data in self._watch.messages if data]
        versions = [message.update.cursor.version for message in messages if message.HasField("update")]
        for seat in (None, 0, 1):
            version = self._dice.choice(versions)
            request = api.GetViewRequest(game_id=self._record.game_id, version=version, seat=seat)
            _, reply, reason = await self._call("GetView", request)
            if reason or reply.view.cursor.version != version:
                self._history.surprises.append(f"no view of {self._record.game_id} at {version}: {reason}")
            else:
                data = api.MakeMovesResponse(view=reply.view).SerializeToString()
                self._record.replies.append(Reply(time.monotonic(), seat, data))


class Player(Spectator):
    """Watches its seat, and moves by unary calls.

    After so many moves it may resign, only look on, or step away: for good, or to come straight back.
    """

    def __init__(
        self,
        stubs,
        history,
        record,
        dice,
        seat,
        token,
        resigns=math.inf,
        walks_away=math.inf,
        steps_away=math.inf,
        returns=True,
    ):
        super().__init__(stubs, history, record, dice, seat)
        self._seat = seat
        self._metadata = (("authorization", f"Bearer {token}"),)
        self._resigns, self._walks_away = resigns, walks_away
        self._steps_away, self._returns = steps_away, returns
        self._accepted = []
        self._reached = 0

    async def _after_break(self):
        self._reached = 0  # the next stream begins with the present view
        await super()._after_break()

    async def _hear(self, message, stream):
        if _shows_the_table(message):
            await self._act(self.view, stream)

    async def _act(self, view, stream):
        control, moves = view.seats[self._seat].control, len(self._accepted)
        if view.cursor.version < self._reached or view.HasField("ended"):
            return
        if control == CONTROL_RESIGNED or moves >= self._walks_away:
            return
        if control == CONTROL_STAND_IN:
            self._steps_away = math.inf
            if self._returns:
                await self._ask(*self._new(api.ReturnToSeatRequest(seen_version=view.cursor.version)))
        elif moves >= self._steps_away:
            message = api.HandSeatToBotRequest(seat=self._seat, seen_version=view.cursor.version)
            await self._ask(*self._new(message))
        elif moves >= self._resigns:
            await self._ask(*self._new(api.ResignRequest()))
        elif (view.may_claim_win or view.HasField("claim_time")) and self._dice.random() < _CLAIMS_THE_WIN:
            await self._ask(*self._new(api.ClaimWinRequest()))
            if not view.may_claim_win:  # That was too early, so no update will prompt the next move.
                await self._act(view, stream)
        elif not view.legal_moves:
            # The rules refuse this unless that player is away, and the checker looks for it in the log.
            is_a_players_turn = view.seats[view.turn].control == CONTROL_PLAYER
            if (
                is_a_players_turn
                and not view.setup.turn_seconds
                and self._dice.random() < _TRIES_TO_TAKE_A_SEAT
            ):
                await self._ask(*self._new(api.HandSeatToBotRequest(seat=view.turn)))
        else:
            if self._accepted and self._dice.random() < _REPEATS_AN_OLD_REQUEST:
                await self._ask(*self._dice.choice(self._accepted))
            if self._dice.random() < _ANY_LEGAL_MOVE:
                move = self._dice.choice(view.legal_moves)
            else:
                move = encode_move(BOTS["steady"](decode_view(view), ()))
            # With no expected version, only the request id keeps a repeat from being played.
            message = api.MakeMovesRequest(
                moves=[move], include_view=self._dice.random() < _ASKS_FOR_THE_VIEW
            )
            await self._move(*self._new(message), stream)

    def _new(self, message):
        request = Request(self._seat, f"r{len(self._record.requests)}", time.monotonic())
        self._record.requests.append(request)
        message.game_id, message.request_id = self._record.game_id, request.request_id
        return request, message

    async def _move(self, request, message, stream):
        if self._dice.random() < _SENDS_TWICE_AT_ONCE:
            await asyncio.gather(self._ask(request, message), self._ask(request, message))
        else:
            await self._ask(request, message)

    async def _ask(self, request, message):
        asked_at, reply, reason = await self._call(type(message).__name__.removesuffix("Request"), message)
        if reason:
            return self._settle(request, message, Answer(asked_at, refusal=reason))
        self._record.replies.append(Reply(time.monotonic(), self._seat, reply.SerializeToString()))
        return self._settle(request, message, Answer(asked_at, *position(reply.update.cursor)))

    def _settle(self, request, message, answer):
        is_first = not any(earlier.version for earlier in request.answers)
        if answer.version and is_first and isinstance(message, api.MakeMovesRequest):
            self._history.moves += 1
            self._accepted.append((request, message))
        request.answers.append(answer)
        self._reached = max(self._reached, answer.version)


class StreamPlayer(Player):
    """Moves on a Play stream, and by unary calls only what the stream left unanswered."""

    _pending = None
    _has_news = False

    def _open(self, stub):
        return lambda request: stub.Play(metadata=self._metadata)

    async def _follow(self, stream, request):
        self._has_news = False
        await self._write(stream, api.PlayRequest(watch=request))
        await super()._follow(stream, request)

    async def _write(self, stream, message):
        # If it fails, the next read tells why. After a time-out, that read would raise CancelledError.
        with suppress(grpc.aio.InternalError, grpc.aio.AioRpcError, asyncio.InvalidStateError):
            async with asyncio.timeout(_PATIENCE):
                await stream.write(message)

    async def _after_break(self):
        await self._ask_what_is_pending()
        await super()._after_break()

    async def _ask_what_is_pending(self):
        if self._pending:
            (request, message, _), self._pending = self._pending, None
            await self._ask(request, message)

    async def _hear(self, message, stream):
        self._has_news |= _shows_the_table(message)
        if message.HasField("answer"):
            request, sent, asked_at = self._pending
            refusal = message.answer.refusal
            if reason := ErrorReason.Name(refusal.reason) if refusal.reason else "":
                self._history.errors[reason, refusal.message] += 1
            if reason in _PASSING:
                await self._ask_what_is_pending()
            else:
                self._pending = None
                self._settle(request, sent, Answer(asked_at, message.answer.version, refusal=reason))
        if self._has_news and not self._pending:
            self._has_news = False
            await (stream.done_writing() if self.view.HasField("ended") else self._act(self.view, stream))

    async def _move(self, request, message, stream):
        self._pending = request, message, time.monotonic()
        await self._write(stream, api.PlayRequest(moves=message))
