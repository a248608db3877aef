"""What an operator sees of a service: its logs, metrics, health, TLS and its way of stopping."""

import asyncio
import signal
from urllib.request import ProxyHandler, build_opener

import grpc
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest
from grpc_reflection.v1alpha.reflection_pb2_grpc import ServerReflectionStub
from prometheus_client.parser import text_string_to_metric_families

from femhundre.v1.errors_pb2 import ErrorReason as Reason
from femhundre_client import Client, FemhundreError, Patience
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.runtime.serving.handlers import SERVICES
from tests.chaos.contents import CARD
from tests.support.callers import refused, rest_of
from tests.support.children import lasting_port
from tests.support.tables import until_caught_up
from tests.support.topologies import certificates
from tests.support.waiting import eventually


async def scrape(port):
    def fetch():
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/metrics") as answer:
            return answer.read().decode()

    text = await asyncio.to_thread(fetch)
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return text, {(sample.name, *sample.labels.values()): sample.value for sample in samples}


@pytest.mark.slow
async def test_logs_are_json_with_ids_and_neither_they_nor_metrics_hold_a_secret(deal, serve, connect):
    table, port = await deal(), lasting_port()
    service = await serve("game", log_level="debug", metrics_port=port)
    stub, seat = await connect(service), await table.turn()
    forged = 'x"}\n{"event": "forged"}'
    with refused(Reason.MUST_DRAW_FIRST):
        await table.move(stub, seat, f"discard {(await table.view(stub, seat)).hand[0]}", request_id=forged)
    for number in range(20):
        await table.play(stub, 1, request_id=f"move {number}")
    lines = [(line["event"], line.get("game_id"), line.get("request_id")) for line in service.log_lines()]
    assert lines[1:] == [
        ("refused", table.game_id, forged),
        *(("moved", table.game_id, f"move {number}") for number in range(20)),
    ]
    metrics, _ = await scrape(port)
    for text in (service.log.read_text(), metrics):
        assert not CARD.search(text)
        assert not any(token in text for token in table.tokens)
    assert table.game_id not in metrics


async def test_metrics_count_calls_latency_conflicts_streams_games_and_waits(deal, host, connect, replica):
    table, port = await deal(), lasting_port()
    hosted, rival = await host(metrics_port=port), await replica()
    stub, seat = await connect(hosted), await table.turn()
    _, before = await scrape(port)
    await table.view(stub)
    await table.move(rival, seat, "draw")
    with refused(Reason.ALREADY_DRAWN):
        await table.move(stub, seat, "draw")
    await until_caught_up(watch := table.watch(stub))
    _, between = await scrape(port)  # The two replicas may also race to make a bot's move.
    assert between["femhundre_conflicts_total",] - before["femhundre_conflicts_total",] == 1
    async with Client(hosted.target) as server:
        await (await server.sign_up("Åse")).find_match(bots_after=0)
    _, after = await scrape(port)
    rises = {
        ("femhundre_calls_total", "MakeMoves", "OK"): 1,
        ("femhundre_calls_total", "MakeMoves", "ALREADY_DRAWN"): 1,
        ("femhundre_call_seconds_count", "MakeMoves"): 2,
        ("femhundre_queue_wait_seconds_count",): 1,
    }
    assert {key: after[key] - before.get(key, 0) for key in rises} == rises
    assert after["femhundre_store_up",] == 1
    assert after["femhundre_open_streams",] >= 1
    assert after["femhundre_live_games",] >= 1
    assert ("femhundre_projection_lag",) in after
    watch.cancel()


async def test_any_replica_answers_health_and_reflection_for_all_three(host, settings):
    async with grpc.aio.insecure_channel((await host("scoring")).target) as channel:

        async def serving_are(*expected):
            asked = {name: HealthCheckRequest(service=known.full_name) for name, known in SERVICES.items()}
            answers = {name: await HealthStub(channel).Check(request) for name, request in asked.items()}
            return {name for name in asked if answers[name].status == HealthCheckResponse.SERVING} == {
                *expected
            }

        assert await serving_are("scoring")
        async with hosting(settings(), ["game", "lobby"]):
            await eventually(lambda: serving_are(*SERVICES))
        await eventually(lambda: serving_are("scoring"))
        names = [service.full_name for service in SERVICES.values()]
        requests = [ServerReflectionRequest(file_containing_symbol=name) for name in names]
        call = ServerReflectionStub(channel).ServerReflectionInfo(
            [ServerReflectionRequest(list_services=""), *requests]
        )
        listing, *files = [answer async for answer in call]
    assert set(names) <= {service.name for service in listing.list_services_response.service}
    assert [bool(file.file_descriptor_response.file_descriptor_proto) for file in files] == [True] * 3


async def test_with_a_certificate_the_port_takes_only_tls(host, tmp_path):
    authority, certificate, key = certificates(tmp_path)
    target = (await host("lobby", tls_cert=certificate, tls_key=key)).target
    async with Client(target, ca_file=authority) as server:
        await server.sign_up("Åse")
    for options in ({}, {"tls": True}):
        async with Client(target, patience=Patience(overall=0, attempt=20), **options) as server:
            with pytest.raises(FemhundreError, match="UNAVAILABLE"):
                await server.sign_up("Åse")


@pytest.mark.slow
async def test_sigterm_ends_streams_at_once_and_lets_a_move_in_progress_finish(deal, serve, connect, store):
    table, service = await deal(), await serve("game", redis_timeout=30)
    stub, seat = await connect(service), await table.turn()
    await until_caught_up(watch := table.watch(stub, seat))
    await store.call("CLIENT", "PAUSE", 30_000, "WRITE")
    try:
        move = asyncio.create_task(table.move(stub, seat, "draw"))
        await asyncio.sleep(0)
        # Calls on one connection are taken in order, so this answer shows that the server has begun the move.
        with refused(Reason.INVALID_REQUEST):
            await table.act(stub, "ListEvents", None, page_size=10**6)
        service.process.send_signal(signal.SIGTERM)
        with refused(Reason.DRAINING):
            await watch.read()
    finally:
        await store.call("CLIENT", "UNPAUSE")
    assert (await move).update.cursor.version == (await table.stored()).version
    await eventually(lambda: not service.running)
    assert service.process.returncode == 0
    assert [line["event"] for line in service.log_lines()] == ["ready", "draining"]


async def test_a_stream_that_is_drained_in_its_first_write_still_learns_why(deal, host, connect):
    table, hosted = await deal(), await host("game")
    stub, admission = await connect(hosted), hosted.process.admission
    await table.view(stub)
    streams = [table.watch(stub) for _ in range(200)]
    while admission.open_streams < 100:  # noqa: ASYNC110 - it must strike between two turns of the loop
        await asyncio.sleep(0)
    admission.drain()
    for stream in streams:
        with refused(Reason.DRAINING):
            await rest_of(stream)
