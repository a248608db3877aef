"""Every RPC with no token, a wrong one and another player's. The list of RPCs comes from the descriptors."""

import re

import grpc
from google.protobuf.message_factory import GetMessageClass

from femhundre.v1.game_pb2 import PlayRequest
from femhundre_services.runtime.health import SERVICES
from femhundre_services.store.games import GameLogs
from femhundre_services.store.players import new_token
from tests.support.games import played, setup_of, store_game

RPCS = {rpc.name: rpc for service in SERVICES.values() for rpc in service.methods}
MISSING = "TOKEN_MISSING"
# What a caller with no token, and a stranger, get when they name one player's game or private table.
EXPECTED = {
    "MakeMoves": (MISSING, "NOT_SEATED"),
    "Play": (MISSING, "NOT_SEATED"),
    "WatchGame": ("OK", "OK"),
    "GetView": ("OK", "OK"),
    "ListEvents": ("OK", "OK"),
    "DownloadLog": ("GAME_NOT_OVER", "GAME_NOT_OVER"),
    "ListOpenGames": (MISSING, "OK"),
    "GetHint": (MISSING, "NOT_SEATED"),
    "Resign": (MISSING, "NOT_SEATED"),
    "ReturnToSeat": (MISSING, "NOT_SEATED"),
    "HandSeatToBot": (MISSING, "NOT_SEATED"),
    "GetScoreboard": ("OK", "OK"),
    "WatchScoreboard": ("OK", "OK"),
    "ListLeaderboard": ("OK", "OK"),
    "GetPlayerStats": ("OK", "OK"),
    "ListPlayerGames": ("OK", "OK"),
    "CreatePlayer": ("OK", "OK"),
    "GetPlayer": (MISSING, "OK"),
    "RenamePlayer": (MISSING, "OK"),
    "ReplaceToken": (MISSING, "OK"),
    "CreateTable": (MISSING, "OK"),
    "GetTable": ("TABLE_NOT_FOUND", "TABLE_NOT_FOUND"),
    "ListTables": ("OK", "OK"),
    "JoinTable": (MISSING, "TABLE_NOT_FOUND"),
    "LeaveTable": (MISSING, "OK"),
    "UpdateTable": (MISSING, "TABLE_NOT_FOUND"),
    "AddBot": (MISSING, "TABLE_NOT_FOUND"),
    "ClearSeat": (MISSING, "TABLE_NOT_FOUND"),
    "StartTable": (MISSING, "TABLE_NOT_FOUND"),
    "WatchTable": ("TABLE_NOT_FOUND", "TABLE_NOT_FOUND"),
    "Rematch": (MISSING, "NOT_SEATED"),
    "FindMatch": (MISSING, "OK"),
    "CancelTicket": (MISSING, "OK"),
}


async def first_answer(channel, rpc, token, fields):
    """The reason or "OK", and the first message as text. The request gets those of `fields` that it has."""
    if rpc.name == "Play":
        request = PlayRequest(watch={"game_id": fields["game_id"]})
    else:
        known = {name: value for name, value in fields.items() if name in rpc.input_type.fields_by_name}
        request = GetMessageClass(rpc.input_type)(**known)
    method = channel.stream_stream(f"/{rpc.containing_service.full_name}/{rpc.name}")
    metadata = [("authorization", f"Bearer {token}")] if token else []
    call = method(iter([request.SerializeToString()]), metadata=metadata)
    try:
        return "OK", str(GetMessageClass(rpc.output_type).FromString(await call.read()))
    except grpc.aio.AioRpcError as error:
        return error.trailing_metadata().get("femhundre-reason"), error.details()
    finally:
        call.cancel()


async def test_no_rpc_lets_anyone_act_or_see_as_another_player(stack, server, store):
    owner = await server.sign_up("Owner")
    player = await owner.player()
    table = await owner.tables.create(seats=3, bots=["easy"], private=True)
    setup = setup_of([{"player_id": player.player_id, "name": player.name}, *setup_of(1).seats])
    await store_game(store, commits := played(setup, moves=0))
    view = await owner.game(setup.game_id).view()
    fields = {
        "game_id": setup.game_id,
        "table_id": table.table_id,
        "player_id": player.player_id,
        "moves": [{"text": "draw"}],
        "include_view": True,
        "name": "Stranger",
    }
    found = {}
    async with grpc.aio.insecure_channel(stack.target) as channel:
        for name, rpc in RPCS.items():
            tokens = None, (await server.sign_up("Stranger")).token, new_token()
            answers = [await first_answer(channel, rpc, token, fields) for token in tokens]
            found[name] = tuple(reason for reason, _ in answers)
            for _, text in answers:
                assert not {*view.hand, table.code, owner.token} & set(re.findall(r"[\w-]+", text)), name
    wrong = dict.fromkeys(RPCS, "TOKEN_INVALID") | {"CreatePlayer": "OK"}
    assert found == {name: (*EXPECTED.get(name, ()), wrong[name]) for name in RPCS}
    assert await owner.player() == player
    assert await owner.tables.get(table.table_id) == table
    assert await GameLogs(store).read(setup.game_id) == commits


async def test_no_rpc_shows_the_text_of_a_fault(stack, server, monkeypatch):
    async def broken(token_hash):
        raise RuntimeError("/srv/secret.py holds QS")

    token = (await server.sign_up("Åse")).token
    monkeypatch.setattr(stack.process.identities, "player_of", broken)
    async with grpc.aio.insecure_channel(stack.target) as channel:
        answers = {await first_answer(channel, rpc, token, {"game_id": "0" * 32}) for rpc in RPCS.values()}
    assert answers == {("INTERNAL_ERROR", "The server has a fault")}


async def test_no_rpc_is_upset_by_bytes_that_are_not_its_request(stack, server):
    metadata = [("authorization", f"Bearer {(await server.sign_up('Åse')).token}")]
    async with grpc.aio.insecure_channel(stack.target) as channel:
        for rpc in RPCS.values():
            method = channel.stream_stream(f"/{rpc.containing_service.full_name}/{rpc.name}")
            call = method(iter([b"\xff\xff\xff"]), metadata=metadata)
            assert await call.code() == grpc.StatusCode.INVALID_ARGUMENT, rpc.name
            assert await call.details() == f"The request is not a {rpc.input_type.name}"
