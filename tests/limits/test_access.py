"""Who may make which call: every RPC in the descriptors, on every transport."""

import asyncio
import json
import pkgutil
from contextlib import AsyncExitStack, closing
from http.client import HTTPConnection
from importlib import import_module

import grpc
import pytest

import femhundre.v1
from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre_services.operations.hosting.stack import whole_stack
from tests.gateway.web import envelope
from tests.support import operating
from tests.support.callers import path_of, reason_of, refused, rest_of
from tests.support.games import add_player
from tests.support.sockets import socket_to

# Stated here as well as beside the handlers, so that opening an RPC up takes two changes.
STATED = {
    "sign-in": "CreatePlayer SignIn CheckToken CheckLink WatchProjector",
    "own token": "ReplaceToken",
    "own data": "DownloadAccount EraseAccount WatchInbox",
    "spectator": "CountPadRound GetTable ListTables WatchTable",
    "reader": """
        GetTournament ListTournaments WatchTournament DownloadTournament
        WatchGame GetView ListEvents DownloadLog ReviewGame ListFeed ListActivity WatchActivity
        GetPad WatchPad
        GetScoreboard WatchScoreboard ListLeaderboard GetPlayerStats ListPlayerGames ListGames WatchFeed
        ListSeasons ListSeasonStandings WatchSeasonStandings DownloadSeason""",
    "player": """
        CreateTournament EnterTournament WithdrawFromTournament UpdateTournament AddEntrant RemoveEntrant
        SetAttendance DrawHeat SwapEntrants SetRealCards StartHeat EndHeatTable SetTableResult
        AdjustPoints ReplaceProjectorKey EndTournament
        MakeMoves Play ListOpenGames GetHint Resign ReturnToSeat HandSeatToBot ClaimWin Say
        CreatePad ListPads EnterPadRound CorrectPadRound EndPad ConfirmPad RemovePadName
        FindPlayers Challenge SetBlock GetBlocks
        GetPlayer RenamePlayer MarkAsBot GetAccount SetPassword SignOutDevice FindMatch CancelTicket
        CreateTable JoinTable LeaveTable UpdateTable AddBot ClearSeat StartTable Rematch
        WatchRematch CreateOwnLink GetPushKey SetPushSubscription NoteLooking""",
    "admin": """
        TakeOverTournament ListMembers RenameMember SetRole BanMember LiftBan SetBotMark
        EraseMember DownloadMember CreateSignInLink
        CreateSeason UpdateSeason DeleteSeason CreateReadToken ListReadTokens WithdrawReadToken
        CreateInvitation ListInvitations WithdrawInvitation AbandonGame GetStatus ListAuditLog""",
}
ACCESS = {name: access for access, names in STATED.items() for name in names.split()}
RPCS = [
    rpc
    for module in pkgutil.iter_modules(femhundre.v1.__path__)
    if module.name.endswith("_pb2")
    for service in import_module(f"femhundre.v1.{module.name}").DESCRIPTOR.services_by_name.values()
    for rpc in service.methods
]
REFUSALS = {"TOKEN_MISSING", "TOKEN_INVALID", "MEMBERS_ONLY", "PLAYER_BANNED", "NOT_ADMIN", "TOKEN_READ_ONLY"}
# With no player_id, these are about the caller.
ABOUT_THE_CALLER = {"GetPlayerStats", "ListPlayerGames"}


def expected(rpc, who, mode):
    access = ACCESS[rpc.name]
    if who == "read-only":
        return None if access == "reader" and rpc.name not in ABOUT_THE_CALLER else "TOKEN_READ_ONLY"
    if who == "banned":
        return None if access == "own data" else "PLAYER_BANNED"
    if who in ("member", "admin"):
        return "NOT_ADMIN" if (access, who) == ("admin", "member") else None
    if access == "sign-in":
        return None
    if who in ("signed out", "withdrawn"):
        return "TOKEN_INVALID"
    if mode == "members" and access not in ("own token", "own data"):
        return "MEMBERS_ONLY"
    return None if access in ("spectator", "reader") and rpc.name not in ABOUT_THE_CALLER else "TOKEN_MISSING"


# Each transport sends an empty request, and gives the reason with which it fails, or "OK" for an answer.


async def over_grpc(channel, rpc, token):
    metadata = [("authorization", f"Bearer {token}")] if token else []
    if rpc.client_streaming:
        call = channel.stream_stream(path_of(rpc))(iter([b""]), metadata=metadata)
    else:
        call = channel.unary_stream(path_of(rpc))(b"", metadata=metadata)
    try:
        await call.read()
        return "OK"
    except grpc.aio.AioRpcError as error:
        return reason_of(error)
    finally:
        call.cancel()


async def over_socket(port, rpc, token):
    async with socket_to(port) as socket:
        call = await socket.open(f"{rpc.containing_service.name}/{rpc.name}", {}, token)
        return (await call.messages.get()).get("error", {"reason": "OK"}).get("reason")


def over_http(port, rpc, token, content_type):
    is_plain = content_type == "application/json"
    body = b"{}" if is_plain else envelope(b"{}" if "json" in content_type else b"")
    headers = {"content-type": content_type} | ({"authorization": f"Bearer {token}"} if token else {})
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("POST", path_of(rpc), body, headers)
        response = connection.getresponse()
        if is_plain:
            return "OK" if response.status == 200 else response.getheader("trailer-femhundre-reason")
        if reason := response.getheader("femhundre-reason"):
            return reason
        head = response.read(5)
        first = response.read(int.from_bytes(head[1:]))
        if not head[0]:
            return "OK"
        if "json" in content_type:
            end = json.loads(first)
            return end["metadata"]["femhundre-reason"][0] if "error" in end else "OK"
        trailers = dict(line.split(": ", 1) for line in first.decode().splitlines())
        return "OK" if trailers["grpc-status"] == "0" else trailers["femhundre-reason"]


@pytest.mark.parametrize("mode", ["open", "members"])
@pytest.mark.parametrize(
    "transport",
    ["gRPC", *(pytest.param(web, marks=pytest.mark.slow) for web in ("WebSocket", "Connect", "gRPC-Web"))],
)
async def test_every_rpc_lets_in_only_those_whom_it_states(settings, store, transport, mode):
    assert sorted(ACCESS) == sorted(rpc.name for rpc in RPCS), "state each RPC's access in STATED"
    async with AsyncExitStack() as running:
        stack = await running.enter_async_context(whole_stack(settings(access=mode)))
        channel = await running.enter_async_context(grpc.aio.insecure_channel(stack.target))

        async def ask(rpc, token):
            if transport == "gRPC":
                return await over_grpc(channel, rpc, token)
            if transport == "WebSocket":
                return await over_socket(stack.web_port, rpc, token)
            connect = "application/connect+json" if rpc.server_streaming else "application/json"
            kind = connect if transport == "Connect" else "application/grpc-web+proto"
            return await asyncio.to_thread(over_http, stack.web_port, rpc, token, kind)

        callers = ["stranger", "signed out", "member", "banned", "admin", "read-only"]
        for who in callers + ["withdrawn"] * (transport == "gRPC"):
            player, token = await add_player(store)
            if who == "signed out":
                await operating.issue_token(store, player.player_id)
            elif who == "banned":
                await operating.ban(store, player.player_id)
            elif who == "admin":
                await operating.set_role(store, player.player_id, ROLE_ADMIN)
            elif who in ("read-only", "withdrawn"):
                token = await operating.read_token(store, withdrawn=who == "withdrawn")
            # ReplaceToken ends the token, so it comes last.
            for rpc in sorted(RPCS, key=lambda rpc: rpc.name == "ReplaceToken"):
                if rpc.client_streaming and transport in ("Connect", "gRPC-Web"):
                    continue  # the gateway refuses a two-way stream to everyone
                outcome = await ask(rpc, None if who == "stranger" else token)
                assert outcome not in (None, "INTERNAL_ERROR"), (rpc.name, who)
                assert (outcome if outcome in REFUSALS else None) == expected(rpc, who, mode), (rpc.name, who)


async def test_a_ban_ends_streams_on_every_replica_until_it_is_lifted(store, deal, replica):
    table = await deal(2)
    callers = [(await replica()).with_token(table.tokens[0]) for _ in range(2)]
    streams = [caller.WatchGame(game_id=table.game_id) for caller in callers]
    other = callers[0].with_token(table.tokens[1]).WatchGame(game_id=table.game_id)
    player_id = (await callers[0].GetView(game_id=table.game_id)).view.setup.seats[0].player_id
    for stream in (*streams, other):
        await stream.read()
    await operating.ban(store, player_id, "Cheating")
    for stream in streams:
        with refused("PLAYER_BANNED", "Cheating"):
            await asyncio.wait_for(rest_of(stream), 10)
    assert not other.done()
    other.cancel()
    await operating.lift_ban(store, player_id)
    await (await replica()).with_token(table.tokens[0]).GetView(game_id=table.game_id)
