"""A stored game with its players' tokens, and ways to read its streams. The `deal` fixture makes one."""

from dataclasses import dataclass

from femhundre.v1.game_pb2 import MakeMovesRequest
from femhundre.v1.move_pb2 import Move
from femhundre_log.table.game import fold
from femhundre_log.wire.public import decode_view
from femhundre_services.store.shared.games import GameLogs
from tests.support.games import steady


@dataclass
class Table:
    """The methods call through the Caller `stub` as a seat's player. Seat None is a spectator."""

    game_id: str
    tokens: list
    logs: GameLogs

    def player(self, stub, seat):
        return stub.with_token(None if seat is None else self.tokens[seat])

    async def stored(self):
        return fold(await self.logs.read(self.game_id))

    async def turn(self):
        return (await self.stored()).state.turn

    def act(self, stub, rpc, caller, **fields):
        """Call any RPC whose request has a `game_id`."""
        return getattr(self.player(stub, caller), rpc)(game_id=self.game_id, **fields)

    def watch(self, stub, seat=None, **fields):
        return self.act(stub, "WatchGame", seat, **fields)

    async def view(self, stub, viewer=None, **fields):
        return (await self.act(stub, "GetView", viewer, **fields)).view

    def moves(self, *texts, **fields):
        return MakeMovesRequest(game_id=self.game_id, moves=[Move(text=text) for text in texts], **fields)

    async def move(self, stub, seat, *texts, **fields):
        return await self.player(stub, seat).MakeMoves(self.moves(*texts, **fields))

    async def play(self, stub, moves=None, **fields):
        """Let `steady` make that many moves, or all, for whoever's turn it is. Gives the answers."""
        answers = []
        view = await self.view(stub)
        while not view.HasField("ended") and len(answers) != moves:
            if not view.legal_moves:
                view = await self.view(stub, view.turn)
            move = str(steady(decode_view(view)))
            answers.append(await self.move(stub, view.turn, move, include_view=True, **fields))
            view = answers[-1].view
        return answers


def kinds(update):
    """The kinds of the events in an update or a commit."""
    return [event.WhichOneof("kind") for event in update.events]


def versions(updates):
    """The version of each event in the updates."""
    return [u.cursor.version - len(u.events) + n for u in updates for n in range(1, len(u.events) + 1)]


async def until_caught_up(stream):
    """The updates before `caught_up`, and the message that holds it."""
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
