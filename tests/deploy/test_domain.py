"""The guide to going public, step by step. For the name localhost, Caddy is its own authority."""

import asyncio
import json
import re
import ssl
import stat
from contextlib import closing
from http.client import HTTPConnection
from urllib.request import Request, urlopen

import grpc
import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre_client import Client, FemhundreError
from femhundre_services.store.redis.keys import stream_key
from tests.deploy.callers import SIGN_UPS, sign_up_by_grpc, sign_up_by_json, sign_up_from_a_container
from tests.deploy.deployment import cloned, commands_in
from tests.deploy.play import finish, move_once, new_game, play_on_sockets
from tests.gateway.web import envelope

pytestmark = pytest.mark.timeout(900)

OVERLAY = "deploy/compose.domain.yml"


def follow_guide(stack, heading):
    """As written, but for the name, the ports and the place of cron's file."""
    commands = commands_in("hosting/going-public.md", heading).replace("kort.example.org", "localhost")
    return stack.shell(commands.replace(OVERLAY, f"{OVERLAY}:ports.yml").replace("/etc/cron.d/", "cron-"))


def trust_caddy(stack):
    stack.ca_file = stack.folder / "ca.pem"
    root = stack.shell("docker compose exec -T caddy cat /data/caddy/pki/authorities/local/root.crt")
    stack.ca_file.write_text(root)
    stack.trust = ssl.create_default_context(cafile=stack.ca_file)


def invitation_in(printed):
    return re.search(r"^https://localhost/#/invite/(\w+)$", printed, re.M)[1]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with cloned(tmp_path_factory.mktemp("domain"), new_players_per_address=SIGN_UPS) as stack:
        ports = [f"127.0.0.1:{stack.web_port}:80", f"127.0.0.1:{stack.port}:443"]
        (stack.folder / "ports.yml").write_text(f"services:\n  caddy:\n    ports: !override {ports}\n")
        follow_guide(stack, "Start")
        stack.address, stack.page = f"localhost:{stack.port}", f"https://localhost:{stack.port}"
        trust_caddy(stack)
        yield stack


@pytest.fixture(scope="module")
def invitation(stack):
    return stack.femhundre("invite --uses 100")["link"].rpartition("/")[2]


def test_only_ports_80_and_443_are_published_whatever_else_is_set(stack):
    files = f"-f docker-compose.yml -f {OVERLAY}"
    config = stack.shell(f"FEMHUNDRE_LAN_ADDRESS=192.0.2.7 docker compose {files} config --format json")
    published = {
        (name, port["host_ip"], port["published"], port["protocol"])
        for name, service in json.loads(config)["services"].items()
        for port in service.get("ports", [])
    }
    assert published == {("caddy", "0.0.0.0", "80", "tcp"), ("caddy", "0.0.0.0", "443", "tcp")}
    assert stack.shell("docker compose exec -T caddy stat -c %u /proc/1").strip() != "0"


def test_a_missing_name_or_a_url_in_its_place_is_refused_with_the_cause(stack):
    assert "name the server" in stack.shell("! FEMHUNDRE_DOMAIN= docker compose config 2>&1")
    run = "docker compose run --rm --no-deps -e FEMHUNDRE_DOMAIN=https://localhost/ caddy"
    assert "must be one bare name" in stack.shell(f"! {run} 2>&1")


def test_plain_http_leads_to_the_page_over_https(stack):
    with closing(HTTPConnection("127.0.0.1", stack.web_port, timeout=30)) as plain:
        plain.request("GET", "/", headers={"host": "localhost"})
        assert plain.getresponse().getheader("location") == "https://localhost/"
    with urlopen(stack.page, timeout=30, context=stack.trust) as page:
        assert "Fem hundre" in page.read().decode()
        assert page.headers["strict-transport-security"]


async def test_the_organiser_signs_up_becomes_admin_and_invites_members(stack):
    async with Client(stack.address, ca_file=stack.ca_file) as server:
        with pytest.raises(FemhundreError, match="members"):
            await server.sign_up("Stranger")
        kari = await server.sign_up("Kari", invitation=invitation_in(follow_guide(stack, "Sign up")))
        await move_once(await new_game(server, invitation_in(follow_guide(stack, "Invite the members"))))
        assert (await kari.account()).role == ROLE_ADMIN


async def test_websockets_and_grpc_web_streams_share_the_port_with_grpc(stack, invitation):
    async with Client(stack.address, ca_file=stack.ca_file) as server:
        player = await server.sign_up("Åse", invitation=invitation)
    options = {"scheme": "wss", "hostname": "localhost", "ssl": stack.trust, "origin": "https://localhost"}
    await play_on_sockets(stack.port, player.token, **options)
    headers = {"content-type": "application/grpc-web+proto", "authorization": f"Bearer {player.token}"}
    feed = Request(f"{stack.page}/femhundre.v1.ScoringService/WatchFeed", envelope(b""), headers)
    with await asyncio.to_thread(urlopen, feed, timeout=30, context=stack.trust) as stream:
        assert stream.headers["content-type"].startswith("application/grpc-web")
        assert stream.read(5)[0] == 0, "the first message comes while the stream is open"


async def test_the_nightly_backup_can_be_tried_and_restored(stack, invitation):
    async with Client(stack.address, ca_file=stack.ca_file) as server:
        ended, unfinished = await new_game(server, invitation), await new_game(server, invitation)
        view, _ = await finish(ended)
    backups = stack.folder / "backups"
    follow_guide(stack, "Back up every night")
    for day in range(10, 30):
        (backups / f"2020-01-{day}T041700Z.jsonl.gz").touch()
    nightly = (stack.folder / "cron-femhundre").read_text().split(maxsplit=6)[6]
    stack.shell(f"cd /; {nightly}")
    kept = sorted(backups.glob("*.gz"))
    assert (len(kept), kept[0].name[:10]) == (14, "2020-01-18")
    assert stat.S_IMODE(kept[-1].stat().st_mode) == 0o600
    assert kept[-1].name in (backups / "log").read_text()

    before = stack.shell("docker ps --all --quiet; docker volume ls --quiet")
    assert f"{kept[-1].name} can be restored" in follow_guide(stack, "Try a restore")
    assert "the file is empty" in stack.shell(f"! deploy/try-restore {kept[0]} 2>&1")
    assert stack.shell("docker ps --all --quiet; docker volume ls --quiet") == before

    stack.shell("docker compose stop game; ! deploy/backup")
    assert sorted(backups.iterdir()) == [*kept, backups / "log"]

    follow_guide(stack, "Restore for real")  # The certificate stays, so the same authority is trusted.
    async with Client(stack.address, ca_file=stack.ca_file) as server:
        ended, unfinished = (
            [server.sign_in(seat._caller.token).game(seat.id) for seat in seats]
            for seats in (ended, unfinished)
        )
        assert (await ended[0].view()).seats == view.seats
        await move_once(unfinished)

    # With a game damaged, the new backup is marked, and the one that has the game is not rotated out.
    for day in range(10, 30):
        (backups / f"2099-01-{day}T041700Z.jsonl.gz").touch()
    key = stream_key(game_id := unfinished[0].id, 32)
    stack.shell(f"docker compose exec -T redis redis-cli xadd '{key}' 99999-1 c oops")
    assert f"{kept[-1].name} stays" in stack.shell("! deploy/backup 2>&1")
    assert game_id in stack.shell("! docker compose exec -T game femhundre status")
    assert (kept[-1].exists(), len(list(backups.glob("*.partial.jsonl.gz")))) == (True, 1)
    stack.femhundre(f"set-aside {game_id}")


def test_limits_count_the_real_address_and_not_a_claimed_one(stack, invitation):
    answers = [
        sign_up_by_json(stack.page, stack.trust, f"192.0.2.{n}", invitation) for n in range(SIGN_UPS + 1)
    ]
    assert (answers[0], answers[-1]) == (200, 429)
    refusal = sign_up_by_grpc(stack.address, stack.ca_file, "192.0.2.99", invitation)
    assert refusal == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert sign_up_from_a_container(stack, ("caddy", 443), "localhost", invitation) == 200
