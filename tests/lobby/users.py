"""Callers who use the lobby's bare gRPC calls, so that nothing is retried for them."""

from contextlib import contextmanager
from dataclasses import dataclass, replace

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass

from femhundre.v1.lobby_pb2_grpc import LobbyServiceStub
from femhundre_log import fold
from femhundre_services.runtime.health import SERVICES
from femhundre_services.store.games import GameLogs


@dataclass(frozen=True)
class User:
    """`await user.JoinTable(code=...)` calls one replica with the user's token."""

    channel: grpc.aio.Channel
    token: str = ""
    id: str = ""
    address: str = ""

    def __getattr__(self, method):
        if method not in SERVICES["lobby"].methods_by_name:
            raise AttributeError(method)
        request = GetMessageClass(SERVICES["lobby"].methods_by_name[method].input_type)
        headers = {"authorization": self.token and f"Bearer {self.token}", "x-forwarded-for": self.address}
        metadata = [header for header in headers.items() if header[1]]
        send = getattr(LobbyServiceStub(self.channel), method)
        return lambda timeout=60, **fields: send(request(**fields), metadata=metadata, timeout=timeout)

    def at(self, replica):
        return replace(self, channel=replica.channel)

    async def sign_up(self, name="Åse"):
        created = await self.CreatePlayer(name=name)
        return replace(self, token=created.token, id=created.player.player_id)

    async def table(self, **fields):
        return (await self.CreateTable(**fields)).table

    async def look(self, table):
        return (await self.GetTable(table_id=table.table_id)).table

    async def queue(self, **fields):
        """A FindMatch stream whose ticket is in the queue."""
        stream = self.FindMatch(**fields)
        assert (await stream.read()).HasField("waiting")
        return stream


def reason_of(error):
    return dict(iter(error.trailing_metadata())).get("femhundre-reason")


@contextmanager
def refused(reason, naming=""):
    with pytest.raises(grpc.aio.AioRpcError) as raised:
        yield raised
    assert reason_of(raised.value) == reason
    assert naming in raised.value.details()


async def rest_of(stream):
    messages = []
    while (message := await stream.read()) is not grpc.aio.EOF:
        messages.append(message)
    return messages


async def matched(stream):
    last = (await rest_of(stream))[-1]
    assert last.HasField("matched")
    return last.matched


async def setup_in(store, game_id):
    return fold(await GameLogs(store).read(game_id)).setup


def players_at(table):
    return [seat.occupant.player_id for seat in table.seats]
