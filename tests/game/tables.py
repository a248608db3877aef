"""Games in a real store, played over bare gRPC so that no client's retry hides a fault."""

from contextlib import contextmanager
from dataclasses import dataclass

import grpc
import pytest

from femhundre.v1 import game_pb2 as api
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.move_pb2 import Move
from femhundre_engine import BOTS
from femhundre_log import fold
from femhundre_log.public import decode_view
from femhundre_services.store.games import GameLogs


@dataclass
class Table:
    game_id: str
    tokens: list
    logs: GameLogs

    def auth(self, seat):
        return () if seat is None else (("authorization", f"Bearer {self.tokens[seat]}"),)

    async def stored(self):
        return fold(await self.logs.read(self.game_id))

    async def turn(self):
        return (await self.stored()).state.turn

    async def view(self, stub, viewer=None, **fields):
        request = api.GetViewRequest(game_id=self.game_id, **fields)
        return (await stub.GetView(request, metadata=self.auth(viewer))).view

    def moves(self, *texts, **fields):
        return api.MakeMovesRequest(game_id=self.game_id, moves=[Move(text=t) for t in texts], **fields)

    async def move(self, stub, seat, *texts, **fields):
        return await stub.MakeMoves(self.moves(*texts, **fields), metadata=self.auth(seat))

    async def play(self, stub, moves=None, **fields):
        """Let `steady` make that many moves, or all, for whoever's turn it is. Gives the answers."""
        answers = []
        view = await self.view(stub)
        while not view.HasField("ended") and len(answers) != moves:
            if not view.legal_moves:
                view = await self.view(stub, view.turn)
            move = str(BOTS["steady"](decode_view(view), ()))
            answers.append(await self.move(stub, view.turn, move, include_view=True, **fields))
            view = answers[-1].view
        return answers

    def watch(self, stub, seat=None, **fields):
        return stub.WatchGame(api.WatchGameRequest(game_id=self.game_id, **fields), metadata=self.auth(seat))

    async def act(self, stub, rpc, caller, **fields):
        request = getattr(api, f"{rpc}Request")(game_id=self.game_id, **fields)
        return await getattr(stub, rpc)(request, metadata=self.auth(caller))


@contextmanager
def refused(reason):
    with pytest.raises(grpc.aio.AioRpcError) as caught:
        yield caught
    assert caught.value.trailing_metadata().get("femhundre-reason") == ErrorReason.Name(reason)


def kinds(update):
    return [event.WhichOneof("kind") for event in update.events]


async def until_caught_up(stream):
    """The updates before the mark, and the message that holds it."""
    updates = []
    while not (message := await stream.read()).HasField("caught_up"):
        updates.append(message.update)
    return updates, message


async def until_event(stream, kind):
    """The updates up to and including the one with such an event."""
    updates = []
    while not updates or kind not in kinds(updates[-1]):
        if (message := await stream.read()).HasField("update"):
            updates.append(message.update)
    return updates


async def rest_of(stream):
    messages = []
    while (message := await stream.read()) is not grpc.aio.EOF:
        messages.append(message)
    return messages


def versions(updates):
    return [u.cursor.version - len(u.events) + n for u in updates for n in range(1, len(u.events) + 1)]
