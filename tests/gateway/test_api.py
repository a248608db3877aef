"""The real services, through the gateway."""

import base64
import json

import pytest
from google.protobuf.json_format import MessageToDict
from google.rpc.error_details_pb2 import ErrorInfo, RetryInfo

from femhundre.v1.game_pb2 import GetViewRequest, WatchGameRequest, WatchGameResponse
from femhundre.v1.lobby_pb2 import CreatePlayerRequest, CreatePlayerResponse
from femhundre_log.table.game import fold
from femhundre_log.wire.public import Publication, view_of
from femhundre_services.gateway.codec import to_json
from tests.support.games import played, setup_of, store_game
from tests.support.waiting import eventually


@pytest.fixture
async def web(in_front_of, stack):
    return await in_front_of(stack)


@pytest.fixture
async def game_id(store):
    return (await store_game(store, played(setup_of(2), moves=0))).setup.game_id


def detail(error, kind):
    [packed] = [each["value"] for each in error["details"] if each["type"] == kind.DESCRIPTOR.full_name]
    return kind.FromString(base64.b64decode(packed + "=="))


async def test_json_carries_a_token_and_spells_out_zero_values(web):
    token = (await web.call("LobbyService/CreatePlayer", {"name": "Åse"})).json["token"]
    bearer = {"authorization": f"Bearer {token}"}
    table = (await web.call("LobbyService/CreateTable", {"seats": 2, "start": True}, bearer)).json["table"]
    view = (await web.call("GameService/GetView", {"gameId": table["gameId"]}, bearer)).json["view"]
    assert (view["seat"], view["refills"], len(view["hand"])) == (0, 0, 7)
    assert view["setup"]["seats"][0]["name"] == "Åse"


def test_the_json_is_that_of_protobufs_own_encoder():
    game = None
    for commit in played(setup_of(3, turn_seconds=30, rules={"target": 100})):
        game = fold([commit], game)
        update = Publication(commit, game).update_for(1)
        message = WatchGameResponse(update=update, view=view_of(game, 1))
        expected = MessageToDict(message, always_print_fields_with_no_presence=True)
        assert json.loads(to_json(message.DESCRIPTOR, message.SerializeToString())) == expected
    assert game.state.ended


async def test_a_refusal_keeps_its_code_reason_and_details(web):
    response = await web.call("GameService/GetView", {"gameId": "0" * 32})
    assert (response.status, response.json["code"], response.reason) == (404, "not_found", "GAME_NOT_FOUND")
    assert detail(response.json, ErrorInfo).reason == "GAME_NOT_FOUND"


async def test_a_stream_ends_with_its_refusal(web):
    end = await (await web.open("GameService/WatchGame", {"gameId": "0" * 32})).json()
    assert (end["error"]["code"], end["metadata"]["femhundre-reason"]) == ("not_found", ["GAME_NOT_FOUND"])


async def test_grpc_web_brings_answers_streams_and_reasons(web, game_id):
    call = await web.open("LobbyService/CreatePlayer", CreatePlayerRequest(name="Bjørn"))
    assert CreatePlayerResponse.FromString((await call.read())[1]).player.name == "Bjørn"
    assert b"grpc-status: 0" in (await call.read())[1]

    watch = await web.open("GameService/WatchGame", WatchGameRequest(game_id=game_id))
    assert WatchGameResponse.FromString((await watch.read())[1]).update.events[0].HasField("game_started")

    _, trailers = await (await web.open("GameService/GetView", GetViewRequest(game_id="0" * 32))).read()
    assert b"grpc-status: 5" in trailers
    assert b"femhundre-reason: GAME_NOT_FOUND" in trailers


async def test_a_caller_who_hangs_up_frees_the_services_stream(web, stack, game_id):
    watch = await web.open("GameService/WatchGame", {"gameId": game_id})
    await watch.read()
    assert stack.process.admission.open_streams == 1
    watch.close()
    await eventually(lambda: stack.process.admission.open_streams == 0)


async def test_stopping_ends_open_streams_as_draining(web, game_id):
    watch = await web.open("GameService/WatchGame", {"gameId": game_id})
    while "caughtUp" not in await watch.json():
        pass
    await web.stop()
    end = await watch.json()
    assert (end["error"]["code"], end["metadata"]["femhundre-reason"]) == ("unavailable", ["DRAINING"])


async def test_a_claimed_address_does_not_get_round_a_limit(in_front_of, host):
    services = await host(new_players_per_address=1, trusted_proxies="127.0.0.1")
    web = await in_front_of(services)
    first, second = [
        await web.call("LobbyService/CreatePlayer", {"name": "Åse"}, {"x-forwarded-for": claimed})
        for claimed in ("192.0.2.1", "192.0.2.2")
    ]
    assert (first.status, second.status, second.reason) == (200, 429, "RATE_LIMITED")
    assert detail(second.json, RetryInfo).retry_delay.seconds > 0
