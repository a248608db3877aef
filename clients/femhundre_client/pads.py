"""The scoring service's calls for score pads, on which games with real cards are written."""

from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from typing import Any, TypeAlias

from femhundre.v1 import pad_pb2 as pb
from femhundre.v1.event_pb2 import SeatScore
from femhundre.v1.lobby_pb2 import Player
from femhundre.v1.pad_pb2 import Pad
from femhundre.v1.setup_pb2 import Occupant
from femhundre_engine import Rules

from .connection import Caller
from .fields import house_rules, new_request_id

Scores: TypeAlias = Iterable[int | pb.PadCards]
"""By seat: the round's whole points, or the cards for the engine to count."""


def _written(scores: Scores, went_out: int | None) -> pb.PadRound:
    each = [pb.PadScore(cards=s) if isinstance(s, pb.PadCards) else pb.PadScore(points=s) for s in scores]
    return pb.PadRound(scores=each, went_out=went_out)


class Pads:
    """`client.pads`. A pad's id is its `setup.game_id`. Seats count from 0, and rounds from 1."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._stub = caller.connection.scoring

    async def _change(self, method: Any, request: Any) -> Pad:
        request.request_id = request.request_id or new_request_id()
        pad: Pad = (await self._caller.call(method, request, waits=True)).pad
        return pad

    async def create(
        self,
        seats: Iterable[str | Player | Occupant],
        *,
        rules: Rules | None = None,
        first_dealer: int | None = None,
    ) -> Pad:
        """Make a pad. A seat is a guest's name, or a member as `player` or `find_players` gives them."""
        request = pb.CreatePadRequest(rules=house_rules(rules), first_dealer=first_dealer)
        for who in seats:
            request.seats.append(
                pb.PadSeat(name=who) if isinstance(who, str) else pb.PadSeat(player_id=who.player_id)
            )
        return await self._change(self._stub.CreatePad, request)

    async def get(self, pad_id: str) -> Pad:
        """A pad as it stands."""
        return (await self._caller.call(self._stub.GetPad, pb.GetPadRequest(pad_id=pad_id))).pad

    def list(self, *, page_size: int = 0) -> AsyncGenerator[Pad, None]:
        """The pads that the caller made or sits at, newest first."""
        request = pb.ListPadsRequest(page_size=page_size)
        return self._caller.pages(self._stub.ListPads, request, lambda page: page.pads)

    async def watch(self, pad_id: str) -> AsyncGenerator[Pad, None]:
        """The pad now and after each change. It never ends, since an ended game can be corrected."""
        request, last = pb.WatchPadRequest(pad_id=pad_id), None
        stream = self._caller.follow(lambda metadata: self._stub.WatchPad(request, metadata=metadata))
        async with aclosing(stream):
            async for message in stream:
                if message.HasField("pad") and message.pad != last:
                    yield (last := message.pad)

    async def count_round(
        self, scores: Scores, *, went_out: int | None = None, rules: Rules | None = None
    ) -> Sequence[SeatScore]:
        """What a round would score. Nothing is stored."""
        request = pb.CountPadRoundRequest(rules=house_rules(rules), written=_written(scores, went_out))
        return (await self._caller.call(self._stub.CountPadRound, request)).scores[:]

    async def enter_round(
        self, pad_id: str, number: int, scores: Scores, *, went_out: int | None = None, request_id: str = ""
    ) -> Pad:
        """Write the next round down. Fails with ROUND_ALREADY_ENTERED if it is there with other points."""
        request = pb.EnterPadRoundRequest(
            pad_id=pad_id, round=number, written=_written(scores, went_out), request_id=request_id
        )
        return await self._change(self._stub.EnterPadRound, request)

    async def correct_round(
        self, pad_id: str, number: int, scores: Scores, *, went_out: int | None = None, seen_version: int = 0
    ) -> Pad:
        """Change any round. Fails with VERSION_CONFLICT if it has changed since `seen_version`."""
        request = pb.CorrectPadRoundRequest(
            pad_id=pad_id, round=number, written=_written(scores, went_out), seen_version=seen_version
        )
        return await self._change(self._stub.CorrectPadRound, request)

    async def strike_round(self, pad_id: str, number: int, *, seen_version: int = 0) -> Pad:
        """Strike the last round out."""
        request = pb.CorrectPadRoundRequest(
            pad_id=pad_id, round=number, strike=True, seen_version=seen_version
        )
        return await self._change(self._stub.CorrectPadRound, request)

    async def end(self, pad_id: str) -> Pad:
        """End the game early. The highest total wins."""
        return await self._change(self._stub.EndPad, pb.EndPadRequest(pad_id=pad_id))

    async def resume(self, pad_id: str) -> Pad:
        """Undo `end`."""
        return await self._change(self._stub.EndPad, pb.EndPadRequest(pad_id=pad_id, resume=True))

    async def confirm(self, pad_id: str, seen_version: int) -> Pad:
        """Vouch for the result as it stood at that `version` of the pad, so that it can count in seasons."""
        request = pb.ConfirmPadRequest(pad_id=pad_id, seen_version=seen_version)
        return await self._change(self._stub.ConfirmPad, request)

    async def remove_name(self, pad_id: str, seat: int) -> Pad:
        """Remove a guest's name, or take the caller off the pad, for good."""
        return await self._change(self._stub.RemovePadName, pb.RemovePadNameRequest(pad_id=pad_id, seat=seat))
