"""Every RPC with no token, a wrong one and another player's. The list of RPCs comes from the descriptors."""

import asyncio
import re

import grpc

from femhundre.v1.game_pb2 import PlayRequest
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.players import new_token
from tests.support.callers import RPCS, path_of, reason_of, refused
from tests.support.games import played, setup_of, store_game

MISSING = "TOKEN_MISSING"
ORGANISERS_CALLS = """
    UpdateTournament AddEntrant RemoveEntrant SetAttendance DrawHeat SwapEntrants SetRealCards
    StartHeat EndHeatTable SetTableResult AdjustPoints ReplaceProjectorKey EndTournament"""
# What a caller with no token, and a stranger, get when they name one player's game or private table.
EXPECTED = {
    "MakeMoves": (MISSING, "NOT_SEATED"),
    "Play": (MISSING, "NOT_SEATED"),
    "WatchGame": ("OK", "OK"),
    "GetView": ("OK", "OK"),
    "ListEvents": ("OK", "OK"),
    "DownloadLog": ("GAME_NOT_OVER", "GAME_NOT_OVER"),
    "ReviewGame": ("GAME_NOT_OVER", "GAME_NOT_OVER"),
    "ListOpenGames": (MISSING, "OK"),
    "GetHint": (MISSING, "NOT_SEATED"),
    "Resign": (MISSING, "NOT_SEATED"),
    "ClaimWin": (MISSING, "NOT_SEATED"),
    "ReturnToSeat": (MISSING, "NOT_SEATED"),
    "HandSeatToBot": (MISSING, "NOT_SEATED"),
    "Say": (MISSING, "NOT_SEATED"),
    "GetScoreboard": ("OK", "OK"),
    "WatchScoreboard": ("OK", "OK"),
    **dict.fromkeys(("GetPad", "WatchPad", "CountPadRound"), ("INVALID_REQUEST", "INVALID_REQUEST")),
    **dict.fromkeys(
        ("CreatePad", "EnterPadRound", "CorrectPadRound", "EndPad", "ConfirmPad", "RemovePadName"),
        (MISSING, "INVALID_REQUEST"),
    ),
    "ListPads": (MISSING, "OK"),
    "ListLeaderboard": ("OK", "OK"),
    "GetPlayerStats": ("OK", "OK"),
    "ListPlayerGames": ("OK", "OK"),
    "CreatePlayer": ("OK", "OK"),
    "GetPlayer": (MISSING, "OK"),
    "RenamePlayer": (MISSING, "OK"),
    "ReplaceToken": (MISSING, "OK"),
    "SignIn": ("INVALID_REQUEST", "INVALID_REQUEST"),
    "CreateOwnLink": (MISSING, "OK"),
    "CheckToken": ("OK", "OK"),
    "CheckLink": ("INVALID_REQUEST", "INVALID_REQUEST"),
    "GetAccount": (MISSING, "OK"),
    "SetPassword": (MISSING, "INVALID_REQUEST"),
    "SignOutDevice": (MISSING, "INVALID_REQUEST"),
    "MarkAsBot": (MISSING, "OK"),
    "DownloadAccount": (MISSING, "OK"),
    "EraseAccount": (MISSING, "INVALID_REQUEST"),
    "WatchInbox": (MISSING, "OK"),
    "WatchRematch": (MISSING, "NOT_SEATED"),
    **dict.fromkeys(("WatchFeed", "ListFeed", "WatchActivity", "ListActivity"), ("OK", "OK")),
    **dict.fromkeys(("GetPushKey", "SetPushSubscription", "NoteLooking"), (MISSING, "OK")),
    "ListGames": ("OK", "OK"),
    "ListSeasons": ("OK", "OK"),
    "ListSeasonStandings": ("INVALID_REQUEST", "INVALID_REQUEST"),
    "WatchSeasonStandings": ("INVALID_REQUEST", "INVALID_REQUEST"),
    "DownloadSeason": ("INVALID_REQUEST", "INVALID_REQUEST"),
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
    "FindPlayers": (MISSING, "INVALID_REQUEST"),
    "Challenge": (MISSING, "OK"),
    "SetBlock": (MISSING, "OK"),
    "GetBlocks": (MISSING, "OK"),
    "FindMatch": (MISSING, "OK"),
    "CancelTicket": (MISSING, "OK"),
    # Whoever has a tournament's id may watch it and enter.
    **dict.fromkeys(
        ("GetTournament", "ListTournaments", "WatchTournament", "DownloadTournament"), ("OK", "OK")
    ),
    **dict.fromkeys(("CreateTournament", "EnterTournament", "WithdrawFromTournament"), (MISSING, "OK")),
    **dict.fromkeys(ORGANISERS_CALLS.split(), (MISSING, "NOT_ORGANISER")),
    "WatchProjector": ("TOURNAMENT_NOT_FOUND", "TOURNAMENT_NOT_FOUND"),
    "TakeOverTournament": (MISSING, "NOT_ADMIN"),
    **{
        name: (MISSING, "NOT_ADMIN")
        for name, rpc in RPCS.items()
        if rpc.containing_service.name == "AdminService"
    },
}


async def first_answer(caller, rpc, fields):
    """The reason or "OK", and the first message as text. The request gets those of `fields` that it has."""
    if rpc.name == "Play":
        call = caller.Play(iter([PlayRequest(watch={"game_id": fields["game_id"]})]))
    else:
        known = {name: value for name, value in fields.items() if name in rpc.input_type.fields_by_name}
        call = getattr(caller, rpc.name)(**known)
    try:
        return "OK", str(await (call.read() if rpc.server_streaming else call))
    except grpc.aio.AioRpcError as error:
        return reason_of(error), error.details()
    finally:
        call.cancel()


async def test_no_rpc_lets_anyone_act_or_see_as_another_player(stack, server, store, connect):
    owner = await server.sign_up("Owner")
    player = await owner.player()
    table = await owner.tables.create(seats=3, bots=["easy"], private=True)
    setup = setup_of([{"player_id": player.player_id, "name": player.name}, *setup_of(1).seats])
    await store_game(store, commits := played(setup, moves=0))
    view = await owner.game(setup.game_id).view()
    organiser = (await connect(stack)).with_token(owner.token)
    cup = (await organiser.CreateTournament(settings={"name": "Cup", "private": True})).tournament
    fields = {
        "game_id": setup.game_id,
        "table_id": table.table_id,
        "player_id": player.player_id,
        "moves": [{"text": "draw"}],
        "include_view": True,
        "name": "Stranger",
        "tournament_id": cup.tournament_id,
        "key": cup.tournament_id,
        "settings": {"name": "Cup"},
        "reason": "None",
    }
    found, visitor = {}, await connect(stack)
    for name, rpc in RPCS.items():
        callers = visitor, await visitor.sign_up("Stranger"), visitor.with_token(new_token())
        answers = [await first_answer(caller, rpc, fields) for caller in callers]
        found[name] = tuple(reason for reason, _ in answers)
        for _, text in answers:
            assert not {*view.hand, table.code, cup.projector_key, owner.token} & set(
                re.findall(r"[\w-]+", text)
            ), name
    wrong = dict.fromkeys(RPCS, "TOKEN_INVALID") | {
        "CreatePlayer": "OK",
        "SignIn": "INVALID_REQUEST",
        "CheckToken": "OK",
        "CheckLink": "INVALID_REQUEST",
        "WatchProjector": "TOURNAMENT_NOT_FOUND",
    }
    assert found == {name: (*EXPECTED.get(name, ()), wrong[name]) for name in RPCS}
    assert await owner.player() == player
    assert await owner.tables.get(table.table_id) == table
    assert await GameLogs(store).read(setup.game_id) == commits


async def test_no_rpc_shows_the_text_of_a_fault(stack, connect, monkeypatch):
    async def broken(token_hash):
        raise RuntimeError("/srv/secret.py holds QS")

    ase = await (await connect(stack)).sign_up()
    monkeypatch.setattr(stack.process.identities, "player_of", broken)
    answers = {await first_answer(ase, rpc, {"game_id": "0" * 32}) for rpc in RPCS.values()}
    assert answers == {("INTERNAL_ERROR", "The server has a fault")}


async def test_every_rpc_refuses_bytes_that_are_not_its_request(stack, connect):
    ase = await (await connect(stack)).sign_up()
    for rpc in RPCS.values():
        call = ase.channel.stream_stream(path_of(rpc))(iter([b"\xff\xff\xff"]), metadata=ase.metadata)
        assert await call.code() == grpc.StatusCode.INVALID_ARGUMENT, rpc.name
        assert await call.details() == f"The request is not a {rpc.input_type.name}"


async def test_a_two_way_stream_is_told_why_it_is_refused_whenever_it_sends(stack, connect):
    async def requests(delay):
        await asyncio.sleep(delay)
        yield PlayRequest(watch={"game_id": "0" * 32})

    visitor = await connect(stack)
    for delay in [*(step / 10_000 for step in range(20))] * 8 + [3600]:
        with refused(MISSING):
            await visitor.Play(requests(delay)).read()
