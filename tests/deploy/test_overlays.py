"""TLS at the edge and PostgreSQL as the archive, on one stack."""

import re
import ssl

import grpc
import pytest
import trustme

from femhundre_client import Client, FemhundreError
from tests.deploy.callers import SIGN_UPS, sign_up_by_grpc, sign_up_by_json, sign_up_from_a_container
from tests.deploy.deployment import deployed
from tests.deploy.play import finish, move_once, new_game, play_on_sockets
from tests.stack.processes import wait_until

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("overlays"), trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    ca_file, cert, key = folder / "ca.pem", folder / "cert.pem", folder / "key.pem"
    authority.cert_pem.write_to_path(ca_file)
    issued.cert_chain_pems[0].write_to_path(cert)
    issued.private_key_pem.write_to_path(key)
    key.chmod(0o600)
    with deployed(
        folder,
        "deploy/compose.tls.yml",
        "deploy/compose.postgres.yml",
        tls_cert=cert,
        tls_key=key,
        lan_address="127.0.0.1",
        archive_after=0,
        new_players_per_address=SIGN_UPS,
    ) as stack:
        stack.page = f"https://127.0.0.1:{stack.web_port}"
        stack.ca_file, stack.trust = ca_file, ssl.create_default_context(cafile=ca_file)
        yield stack


async def test_games_move_to_postgresql_and_play_goes_on_without_it(stack):
    async with Client(stack.address, ca_file=stack.ca_file) as server:
        ended = await new_game(server)
        view, scoreboard = await finish(ended)
        wait_until(lambda: stack.femhundre("status")["archive"]["games"] == 1, despite=AssertionError)
        assert stack.femhundre("status")["archive"]["place"] == "PostgreSQL at postgres/femhundre"
        stack.shell("docker compose stop postgres")
        await move_once(await new_game(server))
        stack.shell("docker compose down; docker compose up --wait")
        assert await ended[0].view() == view
        assert await ended[0].scoreboard() == scoreboard


@pytest.mark.slow
async def test_a_restore_sets_postgresqls_games_aside_and_can_be_undone(stack):
    def wait_for_archived(count):
        wait_until(lambda: stack.femhundre("status")["archive"]["games"] == count, despite=AssertionError)

    async with Client(stack.address, ca_file=stack.ca_file) as server:
        seats, archived = await new_game(server), stack.femhundre("status")["archive"]["games"]
        stack.shell("deploy/backup")
        view, _ = await finish(seats)
        wait_for_archived(archived + 1)
        said = stack.shell("deploy/restore")
        wait_for_archived(archived)
        stack.shell(f"deploy/restore {re.search('To go back, restore (.*)', said)[1]}")
        assert (await seats[0].view()).ended == view.ended


async def test_both_ports_speak_tls_with_a_key_that_only_its_owner_can_read(stack):
    async with Client(stack.address, ca_file=stack.ca_file) as server:
        player = await server.sign_up("Åse")
    async with Client(stack.address) as plain:
        with pytest.raises(FemhundreError):
            await plain.ping(within=1)
    await play_on_sockets(stack.web_port, player.token, scheme="wss", ssl=stack.trust)
    assert f"Others can join at {stack.page}" in stack.shell("docker compose logs gateway")


def test_limits_count_the_real_address_through_both_ports_and_not_a_claimed_one(stack):
    answers = [sign_up_by_json(stack.page, stack.trust, f"192.0.2.{n}") for n in range(SIGN_UPS + 1)]
    assert (answers[0], answers[-1]) == (200, 429)
    assert sign_up_by_grpc(stack.address, stack.ca_file, "192.0.2.99") == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert sign_up_from_a_container(stack, ("edge", 8080), "127.0.0.1") == 200
