"""The WebSocket, in front of the real services."""

import asyncio
import json
import ssl

import pytest
import trustme
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from femhundre_services.gateway.calls import RPCS
from femhundre_services.gateway.socket_calls import MOST_CALLS
from tests.support.sockets import SocketError, socket_to
from tests.support.waiting import eventually

WATCH = "femhundre.v1.GameService/WatchGame"
SAY = "femhundre.v1.GameService/Say"


@pytest.fixture
async def web(in_front_of, stack):
    return await in_front_of(stack)


async def error_of(awaitable):
    with pytest.raises(SocketError) as caught:
        await awaitable
    return caught.value


async def test_one_socket_signs_up_plays_and_reads_the_score(web):
    async with socket_to(web.port) as socket:
        token = (await socket.call("LobbyService/CreatePlayer", {"name": "Åse"}))["token"]
        table = (await socket.call("LobbyService/CreateTable", {"seats": 2, "start": True}, token))["table"]
        game = {"gameId": table["gameId"]}
        spectator = await socket.open("GameService/WatchGame", game)
        play = await socket.open("GameService/Play", {"watch": game | {"includeView": True}}, token)
        while not (view := (await play.until("view"))["view"])["legalMoves"]:
            pass
        await play.send(request={"moves": {"moves": view["legalMoves"][:1], "requestId": "første"}})
        answer = (await play.until("answer"))["answer"]
        assert (answer["requestId"], answer["version"] > view["cursor"]["version"]) == ("første", True)
        while (await spectator.until("update"))["update"]["cursor"]["version"] < answer["version"]:
            pass
        await socket.call("GameService/Resign", game, token)
        await play.send(end=True)
        assert "ended" in [message async for message in play][-1]["view"]
        assert "scoreboard" in await socket.call("ScoringService/GetScoreboard", game | {"minVersion": 1})


async def test_a_new_socket_resumes_from_the_cursor_and_a_repeated_move_counts_once(web, deal):
    table = await deal()
    game, token = {"gameId": table.game_id}, table.tokens[0]
    draw = game | {"moves": [{"draw": {}}], "requestId": "once"}
    async with socket_to(web.port) as socket:
        before = (await socket.call("GameService/GetView", game, token))["view"]["cursor"]
        first = await socket.call("GameService/MakeMoves", draw, token)
    async with socket_to(web.port) as socket:
        assert await socket.call("GameService/MakeMoves", draw, token) == first
        watch = await socket.open("GameService/WatchGame", game | {"after": before}, token)
        assert (await anext(watch))["update"] == first["update"]
        assert "caughtUp" in await anext(watch)


async def test_a_quiet_stream_gets_heartbeats(in_front_of, host, deal):
    web = await in_front_of(await host(heartbeat=0.1))
    async with socket_to(web.port) as socket, asyncio.timeout(10):
        watch = await socket.open("GameService/WatchGame", {"gameId": (await deal()).game_id})
        await watch.until("caughtUp")
        assert ["heartbeat" in await anext(watch) for _ in range(2)] == [True, True]


async def test_every_rpc_reaches_its_handler(web):
    async with socket_to(web.port) as socket:
        for name in RPCS:
            call = await socket.open(name.removeprefix("femhundre.v1."), {}, "unknown")
            message = await call.messages.get()
            assert "response" in message or message["error"]["reason"] != "INTERNAL_ERROR", name


@pytest.mark.parametrize(
    ("message", "code", "naming"),
    [
        ({"method": "GetView"}, "unimplemented", "No such method"),
        ({"method": ["x"]}, "unimplemented", "No such method"),
        ({"method": WATCH, "request": {"gameID": "x"}}, "invalid_argument", "gameID"),
        ({"method": WATCH, "request": []}, "invalid_argument", "JSON object"),
        ({"method": WATCH, "request": {"gameId": "\ud800"}}, "invalid_argument", "surrogates not allowed"),
        ({"method": WATCH, "request": {"\ud800": 1}}, "invalid_argument", "keys must be strings"),
        ({"method": SAY, "request": {"phrase": "\ud800"}}, "invalid_argument", "surrogates not allowed"),
        ({"method": SAY, "request": {"phrase": 1e999}}, "invalid_argument", "Phrase from JSON: inf"),
        ({"method": WATCH, "token": "x"}, "invalid_argument", "headers"),
        ({"method": WATCH, "headers": {"authorization": 1}}, "invalid_argument", "headers"),
        ({"method": WATCH, "headers": {"Authorization": "x"}}, "unauthenticated", "Bearer"),
        ({"method": WATCH, "request": {"gameId": "x" * 70_000}}, "resource_exhausted", "65536 bytes"),
    ],
)
async def test_a_bad_call_fails_alone(gateway, stack, message, code, naming):
    web = await gateway(local=stack.methods)
    async with connect(f"ws://127.0.0.1:{web.port}/socket", proxy=None) as connection:
        await connection.send(json.dumps({"id": 7} | message))
        answer = json.loads(await connection.recv())
        assert (answer["id"], answer["end"], answer["error"]["code"]) == (7, True, code)
        assert naming in answer["error"]["message"]
        await connection.send(['{"ping"', ":true}"])
        assert await connection.recv() == '{"pong":true}'


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("hei", 1008),
        ("[]", 1008),
        ('{"id":"1"}', 1008),
        ("[" * 9999, 1008),
        (b"{}", 1003),
        ("x" * 300_000, 1009),
    ],
    ids=["text", "list", "id", "nested", "binary", "huge"],
)
async def test_a_message_that_names_no_call_closes_the_socket(gateway, message, code):
    async with socket_to((await gateway()).port) as socket:
        await socket.connection.send(message)
        await socket.connection.wait_closed()
        assert socket.connection.close_code == code


async def test_an_error_has_its_reason_field_and_delay(in_front_of, host):
    web = await in_front_of(await host(new_players_per_address=1))
    async with socket_to(web.port) as socket:
        nameless = await error_of(socket.call("LobbyService/CreatePlayer", {}))
        assert (nameless.reason, nameless.error["fieldError"]["field"]) == ("INVALID_REQUEST", "name")
        await socket.call("LobbyService/CreatePlayer", {"name": "Åse"})
    async with socket_to(web.port, additional_headers={"x-forwarded-for": "192.0.2.1"}) as socket:
        limited = await error_of(socket.call("LobbyService/CreatePlayer", {"name": "Åse"}))
        assert (limited.reason, limited.error["retryAfterMs"] > 0) == ("RATE_LIMITED", True)


async def test_cancelling_or_hanging_up_frees_the_stream(web, stack, deal):
    game, admission = {"gameId": (await deal()).game_id}, stack.process.admission
    async with socket_to(web.port) as socket:
        first, second = [await socket.open("GameService/WatchGame", game) for _ in range(2)]
        await first.until("caughtUp"), await second.until("caughtUp")
        await first.send(cancel=True)
        assert (await error_of(anext(first))).code == "canceled"
        await eventually(lambda: admission.open_streams == 1)
    await eventually(lambda: admission.open_streams == 0)


async def test_a_replaced_token_ends_its_streams_and_no_others(web, deal):
    table = await deal()
    async with socket_to(web.port) as socket:
        mine, yours = [
            await socket.open("GameService/WatchGame", {"gameId": table.game_id}, t) for t in table.tokens
        ]
        await mine.until("caughtUp"), await yours.until("caughtUp")
        await socket.call("LobbyService/ReplaceToken", {}, table.tokens[0])
        assert (await error_of(mine.until("view"))).reason == "TOKEN_INVALID"
        await socket.call("GameService/Resign", {"gameId": table.game_id}, table.tokens[1])
        assert await yours.until("update")


async def test_stopping_ends_streams_as_draining_and_then_closes(web, deal):
    async with socket_to(web.port) as socket:
        watch = await socket.open("GameService/WatchGame", {"gameId": (await deal()).game_id})
        await watch.until("caughtUp")
        await web.stop()
        assert (await error_of(anext(watch))).reason == "DRAINING"
        await socket.connection.wait_closed()
        assert socket.connection.close_code == 1001


async def test_a_socket_carries_a_limited_number_of_calls(gateway, stack, deal):
    game = {"gameId": (await deal()).game_id}
    async with socket_to((await gateway(local=stack.methods)).port) as socket:
        calls = [await socket.open("GameService/WatchGame", game) for _ in range(MOST_CALLS + 1)]
        assert (await error_of(anext(calls[-1]))).reason == "TOO_MANY_STREAMS"
        assert await calls[-2].until("caughtUp")


async def test_a_burst_of_moves_is_answered_in_order(web, deal):
    table = await deal()
    async with socket_to(web.port) as socket:
        play = await socket.open("GameService/Play", {"watch": {"gameId": table.game_id}}, table.tokens[0])
        for number in range(200):
            await play.send(request={"moves": {"requestId": str(number)}})
        answers = [(await play.until("answer"))["answer"]["requestId"] for _ in range(200)]
        assert answers == [str(number) for number in range(200)]


@pytest.mark.slow
async def test_a_client_that_stops_reading_holds_up_only_itself(gateway, stack, deal):
    web, request = await gateway(local=stack.methods), {"gameId": (await deal(4, moves=None)).game_id}
    async with connect(f"ws://127.0.0.1:{web.port}/socket", proxy=None, close_timeout=0) as stalled:
        stalled.transport.pause_reading()
        for number in range(MOST_CALLS):
            await stalled.send(json.dumps({"id": number, "method": WATCH, "request": request}))
        await eventually(lambda: stack.process.admission.open_streams == MOST_CALLS)
        async with socket_to(web.port) as socket:
            assert await (await socket.open("GameService/WatchGame", request)).until("caughtUp")
        # The game has ended, so only a stream that is held back is still open.
        assert stack.process.admission.open_streams > MOST_CALLS // 2


async def test_a_peer_that_answers_no_ping_is_dropped(gateway, stack, deal):
    web, admission = await gateway(local=stack.methods, heartbeat=0.1), stack.process.admission
    async with socket_to(web.port) as socket:
        await (await socket.open("GameService/WatchGame", {"gameId": (await deal()).game_id})).until(
            "caughtUp"
        )
        socket.connection.transport.pause_reading()
        await eventually(lambda: admission.open_streams == 0)
        socket.connection.transport.abort()


async def status_of(port, **options):
    try:
        async with socket_to(port, **options):
            return 101
    except InvalidStatus as refusal:
        return refusal.response.status_code


async def test_only_our_own_and_allowed_origins_may_connect(gateway):
    port = (await gateway(allowed_origins="https://club.example", public_url="https://kort.example/x")).port
    ours = (None, f"http://127.0.0.1:{port}", "https://club.example", "https://kort.example")
    others = ("https://other.example", "http://127.0.0.1:1", "null")
    statuses = await asyncio.gather(*(status_of(port, origin=origin) for origin in ours + others))
    assert statuses == [101] * len(ours) + [403] * len(others)


async def test_an_address_has_a_limited_number_of_sockets(gateway):
    port = (await gateway(streams_per_address=1)).port
    async with socket_to(port):
        assert await status_of(port) == 429
    while await status_of(port) != 101:  # noqa: ASYNC110
        await asyncio.sleep(0.01)


async def test_it_works_over_tls(gateway, stack, tmp_path):
    authority, trusting = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trusting)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "pem")
    web = await gateway(local=stack.methods, tls_cert=pem, tls_key=pem)
    async with socket_to(web.port, scheme="wss", ssl=trusting) as socket:
        assert (await socket.call("LobbyService/CreatePlayer", {"name": "Åse"}))["player"]["name"] == "Åse"
