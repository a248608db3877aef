"""Normalising takes quadratic time on a run of combining marks, so no long text may get that far."""

import unicodedata

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.setup_pb2 import Occupant
from femhundre_log.files.names import seat_names
from femhundre_services.operations.in_process import operator_client
from tests.support import operating
from tests.support.callers import RPCS, reason_of, refused
from tests.support.games import GameBuilder, add_player

MARKS = "a" + "\u0315\u0316" * 15_000
HARMLESS = 2000


@pytest.fixture
def normalised(monkeypatch):
    """The lengths of the texts that have been normalised."""
    lengths, normalize = [], unicodedata.normalize

    def noting(form, text):
        lengths.append(len(text))
        return normalize(form, text[:HARMLESS])

    monkeypatch.setattr(unicodedata, "normalize", noting)
    return lengths


def text_fields(message, path=()):
    """The path to each text field, at any depth."""
    for field in message.fields:
        if field.type == field.TYPE_STRING:
            yield *path, field
        elif field.message_type:
            yield from text_fields(field.message_type, (*path, field))


def request_with(rpc, path, text, sound):
    """The other fields of each message on the way are `sound`, so that the request gets as far as it can."""
    request = message = GetMessageClass(rpc.input_type)()
    for field in path:
        for other in message.DESCRIPTOR.fields:
            if other.type == other.TYPE_STRING and other.name in sound:
                setattr(message, other.name, sound[other.name])
        if field.message_type:
            inner = getattr(message, field.name)
            message = inner.add() if field.is_repeated else inner
        elif field.is_repeated:
            getattr(message, field.name).append(text)
        else:
            setattr(message, field.name, text)
    return request


@pytest.mark.slow
async def test_no_text_field_of_any_rpc_is_normalised_at_any_length(store, replica, normalised):
    server, tried = await replica("game", "scoring", "lobby", heartbeat=0.1), 0
    operator = operator_client(operating.process_on(store)).admin
    season = await operator.create_season("Høst", "2020-01-01", "2020-12-31")
    for rpc in RPCS.values():
        for path in text_fields(rpc.input_type):
            (admin, token), (other, _) = await add_player(store), await add_player(store)
            await operating.set_role(store, admin.player_id, ROLE_ADMIN)
            await (game := GameBuilder([admin, other], private=True)).store(store)
            sound = {"game_id": game.id, "player_id": other.player_id, "season_id": season.season_id}
            sound |= {
                "name": f"Navn {tried}",
                "user_name": f"navn{tried}",
                "password": "fire ord uten mening",
            }
            sound |= {"first_day": "2021-01-01", "last_day": "2021-12-31"}
            request, where = request_with(rpc, path, MARKS, sound), (rpc.name, *(f.name for f in path))
            call = getattr(server.with_token(token), rpc.name)(
                iter([request]) if rpc.client_streaming else request
            )
            try:
                await (call.read() if rpc.server_streaming else call)
            except grpc.aio.AioRpcError as error:
                assert reason_of(error) not in (None, "INTERNAL_ERROR"), where  # noqa: PT017
            call.cancel()
            assert max(normalised, default=0) <= HARMLESS, where
            tried += 1
    assert tried > 100


async def test_the_refusal_names_the_field_and_its_limit(replica, deal, normalised):
    table, server = await deal(2, private=True), await replica("game", "lobby")
    player = server.with_token(table.tokens[0])
    with refused("INVALID_REQUEST", "at most 40"):
        await server.CreatePlayer(name=MARKS)
    with refused("INVALID_REQUEST", "text may have at most 200"):
        await player.Say(game_id=table.game_id, text=MARKS)
    with refused("INVALID_REQUEST", "code may have at most 1000"):
        await player.JoinTable(code=MARKS)
    with refused("INVALID_REQUEST", "limit of 1,000 characters"):
        await player.MakeMoves(game_id=table.game_id, moves=[{"text": f"discard {MARKS}"}])
    assert max(normalised, default=0) <= HARMLESS


def test_long_names_from_a_file_are_told_apart_by_their_ends(normalised):
    assert [name[-3:] for name in seat_names([Occupant(name=MARKS)] * 2)] == ["(1)", "(2)"]
    assert max(normalised) <= HARMLESS
