import asyncio
import json
import socket
import stat
from contextlib import closing
from http.client import HTTPConnection
from urllib.request import urlopen

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from playwright.async_api import expect

from femhundre_client import Client
from tests.browser.clicks import button, hand
from tests.browser.site import HOSTNAME
from tests.deploy.deployment import deployed
from tests.deploy.play import finish, move_once, new_game
from tests.gateway.web import envelope
from tests.stack.processes import wait_until

pytestmark = pytest.mark.timeout(900)

SERVICES = [f"femhundre.v1.{name}Service" for name in ("Game", "Scoring", "Lobby")]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("compose"), allowed_hosts=HOSTNAME) as stack:
        yield stack


def is_serving(stack, service):
    with grpc.insecure_channel(stack.address) as channel:
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service), 10)
    return answer.status == health_pb2.HealthCheckResponse.SERVING


def test_the_page_health_and_reflection_answer_as_soon_as_it_is_up(stack):
    with urlopen(stack.page, timeout=30) as page:
        assert "Fem hundre" in page.read().decode()
    with grpc.insecure_channel(stack.address) as channel:
        assert set(SERVICES) <= set(ProtoReflectionDescriptorDatabase(channel).get_services())
    wait_until(lambda: all(is_serving(stack, service) for service in SERVICES))
    status = stack.femhundre("status")
    assert status["healthy"]
    assert status["store"]["durable"]


async def test_a_browser_plays_a_turn_against_bots_and_sees_theirs_streamed(stack, chromium):
    page = await chromium.new_page(locale="en-GB", reduced_motion="reduce")
    await page.goto(f"http://{HOSTNAME}:{stack.web_port}")
    await button(page, "Play against bots").click()
    await button(page, "Draw a card").click(timeout=60_000)
    await expect(hand(page)).to_have_count(8, timeout=30_000)
    await hand(page).last.click()
    await page.get_by_role("button", name="Discard ").last.click()
    await expect(hand(page)).to_have_count(7, timeout=30_000)
    # A bot may have gone out meanwhile.
    await expect(button(page, "Draw a card").or_(button(page, "Next round")).first).to_be_visible(
        timeout=60_000
    )


def test_only_the_edge_is_published_and_nothing_runs_as_root(stack):
    published = {
        (container.Service, port.URL, port.PublishedPort)
        for container in stack.compose.get_containers()
        for port in container.Publishers
        if port.PublishedPort
    }
    assert published == {("edge", "127.0.0.1", stack.port), ("edge", "127.0.0.1", stack.web_port)}
    for container in stack.containers():
        assert stack.shell(f"docker exec {container} stat -c %u /proc/1").strip() != "0"


def test_one_variable_opens_both_ports_to_the_home_network_and_names_the_invite_address(stack):
    config = json.loads(stack.shell("FEMHUNDRE_LAN_ADDRESS=192.0.2.7 docker compose config --format json"))
    assert [port["host_ip"] for port in config["services"]["edge"]["ports"]] == ["192.0.2.7"] * 2
    for service in ("gateway", "game", "lobby"):
        public_url = config["services"][service]["environment"]["FEMHUNDRE_PUBLIC_URL"]
        assert public_url == f"http://192.0.2.7:{stack.web_port}"


def test_the_image_gets_the_tracing_extra_when_a_variable_asks_for_traces(stack):
    def extras(variable):
        config = json.loads(stack.shell(f"{variable} docker compose config --format json"))
        return config["services"]["game"]["build"]["args"]["EXTRAS"].split()

    assert extras("") == []
    assert extras("OTEL_EXPORTER_OTLP_ENDPOINT=http://collector:4318") == ["tracing"]


async def test_a_stream_ends_on_its_replica_when_the_browser_closes_the_connection(stack):
    def open_streams():
        return sum(stack.metric_by_replica("game", "open_streams").values())

    async with Client(stack.address) as server:
        seats = await new_game(server)
    wait_until(lambda: open_streams() == 0)
    with closing(HTTPConnection("127.0.0.1", stack.web_port, timeout=30)) as tab:
        watch = envelope(json.dumps({"gameId": seats[0].id}).encode())
        tab.request(
            "POST", "/femhundre.v1.GameService/WatchGame", watch, {"content-type": "application/connect+json"}
        )
        wait_until(lambda: open_streams() == 1)
        # This is all that the proxy sees of a tab that has read everything and is closed.
        tab.sock.shutdown(socket.SHUT_WR)
        wait_until(lambda: open_streams() == 0)


async def test_up_after_a_pull_runs_the_new_code_and_an_archived_game_is_intact(stack):
    async with Client(stack.address) as server:
        seats = await new_game(server)
        view, scoreboard = await finish(seats)
        assert stack.femhundre("archive")["moved"]
        (stack.folder / "services" / "femhundre_services" / "pulled.py").touch()
        stack.shell("docker compose down")
        stack.follow_manual("Compose")
        stack.shell("docker compose exec -T lobby python -c 'import femhundre_services.pulled'")
        assert await seats[0].view() == view
        assert await seats[0].scoreboard() == scoreboard
    assert stack.femhundre(f"replay {seats[0].id}")["totals"] == list(scoreboard.totals)


async def test_play_goes_on_while_scoring_is_down_and_health_says_so(stack):
    async with Client(stack.address) as server:
        stack.shell("docker compose stop scoring")
        seats = await new_game(server)
        await move_once(seats)
        wait_until(lambda: not is_serving(stack, "femhundre.v1.ScoringService"))
        assert is_serving(stack, "femhundre.v1.GameService")
        stack.shell("docker compose up --wait")
        await finish(seats)


@pytest.mark.slow
async def test_a_quiet_stream_outlasts_two_keepalive_pings(stack):
    retried = []
    async with Client(stack.address) as server:
        seats = await new_game(server)
        async with Client(stack.address, on_retry=retried.append) as spectator:
            watch = spectator.game(seats[0].id).watch()
            async for news in watch:
                if news.caught_up:
                    break
            next_news = asyncio.ensure_future(anext(watch))
            await asyncio.sleep(65)
            version = await move_once(seats)
            assert (await next_news).view.cursor.version == version
            await watch.aclose()
    assert not retried


@pytest.mark.slow
async def test_the_manual_s_backup_survives_the_loss_of_the_volume(stack):
    async with Client(stack.address) as server:
        ended, unfinished = await new_game(server), await new_game(server)
        view, scoreboard = await finish(ended)
        await move_once(unfinished)
        hand = (await unfinished[0].view()).seats[0]
        stack.follow_manual("Back up", "backups.md")
        assert stat.S_IMODE((stack.folder / "backup.jsonl").stat().st_mode) == 0o600
        stack.shell("docker compose down -v")
        stack.follow_manual("Restore", "backups.md")
        assert (await ended[0].view()).seats == view.seats
        assert (await ended[0].scoreboard(min_version=view.cursor.version)).rounds == scoreboard.rounds
        assert (await unfinished[0].view()).seats[0] == hand
        await finish(unfinished)


@pytest.mark.slow
async def test_a_restore_looks_at_the_file_first_and_needs_no_redis_that_starts(stack):
    async with Client(stack.address) as server:
        player = await server.sign_up("Åse")
        stack.shell("deploy/backup; head -c 200 backups/*.gz > cut.gz")
        running = stack.containers()
        assert "cut off" in stack.shell("! deploy/restore cut.gz 2>&1")
        assert stack.containers() == running

        await player.rename("Åse B")
        spoil = "for file in /data/appendonlydir/*.incr.aof; do printf oops >>$file; done"
        stack.shell(f"docker compose stop redis; docker compose run --rm --entrypoint sh redis -c '{spoil}'")
        assert "Redis does not start" in stack.shell("deploy/restore 2>&1")
        assert (await player.player()).name == "Åse B"
        assert stack.femhundre("status")["members_only"]
    kept = "tar -xOf /archive/replaced/*/redis.tar --wildcards '*.incr.aof' | tail -c 4"
    assert stack.shell(f'docker compose exec -T game sh -c "{kept}"') == "oops"
