import json
import ssl
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import grpc
import pytest
import trustme

from femhundre.v1 import lobby_pb2, lobby_pb2_grpc
from femhundre_client import Client, FemhundreError
from tests.deploy.deployment import deployed
from tests.deploy.play import finish, new_game

pytestmark = pytest.mark.timeout(900)

SIGN_UP = "/femhundre.v1.LobbyService/CreatePlayer"


async def test_both_ports_speak_tls_with_a_key_that_only_its_owner_can_read(tmp_path):
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    ca_file, cert, key = tmp_path / "ca.pem", tmp_path / "cert.pem", tmp_path / "key.pem"
    authority.cert_pem.write_to_path(ca_file)
    issued.cert_chain_pems[0].write_to_path(cert)
    issued.private_key_pem.write_to_path(key)
    key.chmod(0o600)
    with deployed(
        tmp_path, "deploy/compose.tls.yml", tls_cert=cert, tls_key=key, lan_address="127.0.0.1"
    ) as stack:
        async with Client(stack.address, ca_file=ca_file) as server:
            await finish(await new_game(server))
        async with Client(stack.address) as plain:
            with pytest.raises(FemhundreError):
                await plain.ping(within=1)
        page = f"https://127.0.0.1:{stack.web_port}"
        assert sign_up_by_json(page, "Åse", context=ssl.create_default_context(cafile=ca_file)) == 200
        assert f"Others can join at {page}" in stack.shell("docker compose logs gateway")


def sign_up_by_json(page, name, claimed="192.0.2.1", context=None):
    headers = {"content-type": "application/json", "x-forwarded-for": claimed}
    request = Request(page + SIGN_UP, json.dumps({"name": name}).encode(), headers)
    try:
        with urlopen(request, timeout=30, context=context) as response:
            return response.status
    except HTTPError as refusal:
        with refusal:
            return refusal.code


def test_limits_count_the_real_address_through_both_ports_and_not_a_claimed_one(tmp_path):
    with deployed(tmp_path, new_players_per_address=2) as stack:
        answers = [sign_up_by_json(stack.page, f"Player {n}", f"192.0.2.{n}") for n in (1, 2, 3)]
        assert answers == [200, 200, 429]
        with grpc.insecure_channel(stack.address) as channel, pytest.raises(grpc.RpcError) as refusal:
            lobby_pb2_grpc.LobbyServiceStub(channel).CreatePlayer(
                lobby_pb2.CreatePlayerRequest(name="Player 4"), 30, [("x-forwarded-for", "192.0.2.4")]
            )
        assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED

        # A container of the stack stands in for a caller at another address.
        request = (
            f"'http://edge:8080{SIGN_UP}', b'{{\"name\": \"Kari\"}}', {{'content-type': 'application/json'}}"
        )
        program = f"from urllib.request import *; print(urlopen(Request({request})).status)"
        assert stack.compose.exec_in_container(["python", "-c", program], "scoring")[0] == "200\n"
