"""Traces and the gateway's metrics, from real processes to a real OTLP receiver."""

import asyncio
import re
import subprocess
import sys
from contextlib import asynccontextmanager

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as otlp
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2_grpc as otlp_grpc

import femhundre_engine as engine
from femhundre_services.runtime.telemetry import tracing
from femhundre_services.store.errors import OperatorError
from tests.gateway.web import Web
from tests.support.children import lasting_port
from tests.support.games import GameBuilder, steady
from tests.support.metrics import measured, scrape
from tests.support.sockets import socket_to
from tests.support.waiting import eventually

TRACE_ID = "0af7651916cd43dd8448eb211c80319c"


class Receiver(otlp_grpc.TraceServiceServicer):
    """Takes OTLP over gRPC and over HTTP."""

    def __init__(self):
        self.exports = []

    async def Export(self, request, context):
        self.exports.append(request)
        return otlp.ExportTraceServiceResponse()

    async def post(self, reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        assert head.startswith(b"POST /v1/traces ")
        body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
        self.exports.append(otlp.ExportTraceServiceRequest.FromString(body))
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
        writer.close()

    def spans(self):
        """Each with the name of its service."""
        return [
            (next(a.value.string_value for a in batch.resource.attributes if a.key == "service.name"), span)
            for export in self.exports
            for batch in export.resource_spans
            for scope in batch.scope_spans
            for span in scope.spans
        ]

    def paths_to(self, name):
        """For each span with this name, its trace's id and its line of ancestors, oldest first."""
        by_id, paths = {span.span_id: (service, span) for service, span in self.spans()}, []
        for _, last in by_id.values():
            path, span_id = [], last.span_id
            while last.name == name and span_id in by_id:
                service, span = by_id[span_id]
                path, span_id = [f"{service}: {span.name}", *path], span.parent_span_id
            paths += [(last.trace_id.hex(), path)] if path else []
        return paths


@asynccontextmanager
async def receiving():
    receiver, server = Receiver(), grpc.aio.server()
    otlp_grpc.add_TraceServiceServicer_to_server(receiver, server)
    receiver.grpc = f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    await server.start()
    try:
        async with await asyncio.start_server(receiver.post, "127.0.0.1", 0) as http:
            receiver.http = f"http://127.0.0.1:{http.sockets[0].getsockname()[1]}"
            yield receiver
    finally:
        await server.stop(0)


def last_move_of_a_round():
    """How many moves come before it, and the seat and the move."""
    built = GameBuilder()
    while not built.game.state.history:
        state = built.game.state
        built.move(move := steady(engine.view(state, state.turn)))
    return len(built.commits) - 2, state.turn, str(move)


@pytest.mark.slow
async def test_one_trace_follows_a_move_from_the_gateway_to_redis_and_scoring(deal, serve, monkeypatch):
    moves, seat, move = last_move_of_a_round()
    posted, streamed, port = await deal(moves=moves), await deal(moves=moves), lasting_port()
    async with receiving() as receiver:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "100")
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.http)
        game, _ = await asyncio.gather(serve("game"), serve("scoring"))
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.grpc)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
        monkeypatch.setenv("OTEL_SERVICE_NAME", "web")
        web = Web((await serve("gateway", server=game.target, metrics_port=port)).port)

        headers = {"authorization": f"Bearer {posted.tokens[seat]}"}
        for text, parent, status in (
            ("discard XX", "rubbish", 400),
            (move, f"00-{TRACE_ID}-{'1' * 16}-01", 200),
        ):
            request = {"gameId": posted.game_id, "moves": [{"text": text}]}
            answer = await web.call("GameService/MakeMoves", request, headers | {"traceparent": parent})
            assert answer.status == status
        async with socket_to(web.port) as socket:
            watch = {"watch": {"gameId": streamed.game_id}}
            play = await socket.open("GameService/Play", watch, streamed.tokens[seat])
            await play.send(request={"moves": {"moves": [{"text": move}]}})
            await play.until("answer")
            assert await measured(port, "femhundre_gateway_open_sockets") == 1
            assert await measured(port, "femhundre_gateway_open_streams", transport="websocket") == 1

        def lines(method, last):
            return [f"web: gateway {method}", f"femhundre-game: {method}", last]

        for last in ("femhundre-game: redis append", "femhundre-scoring: score"):
            expected = [lines("MakeMoves", last), lines("Play.moves", last)]
            name = last.partition(": ")[2]
            await eventually(lambda n=name, e=expected: sorted(p for _, p in receiver.paths_to(n)) == e)
            assert (TRACE_ID, expected[0]) in receiver.paths_to(name)

    spans = [span for _, span in receiver.spans()]
    assert not any(span.events or span.status.message for span in spans)
    values = {attribute.value.string_value for span in spans for attribute in span.attributes}
    assert values == {"", "redis", "INVALID_REQUEST", "Failure", posted.game_id, streamed.game_id}
    assert not any(token in str(receiver.exports) for token in (*posted.tokens, *streamed.tokens))

    assert (await web.fetch("/nowhere")).status == 404
    assert await measured(port, "femhundre_gateway_requests_total", route="page", status="404") == 1
    assert await measured(port, "femhundre_gateway_requests_total", route="socket", status="101") == 1
    calls = {"transport": "http", "method": "MakeMoves"}
    for code in ("ok", "invalid_argument"):
        assert await measured(port, "femhundre_gateway_calls_total", code=code, **calls) == 1
    assert await measured(port, "femhundre_gateway_call_seconds_count", transport="http") == 2
    # A gateway has no Redis, and must not look like a replica that has lost it.
    assert "femhundre_store_up" not in [family.name for family in await scrape(port)]


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"OTEL_SERVICE_NAME": "mine"},
        {"OTEL_TRACES_EXPORTER": "console", "OTEL_SDK_DISABLED": "TRUE"},
        {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:1", "OTEL_TRACES_EXPORTER": "none"},
    ],
)
def test_unless_it_is_asked_for_tracing_adds_nothing_to_a_call(variables, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with tracing.tracing_as("test"):
        assert tracing.traced(work := object(), "name", "") is work


@pytest.mark.slow
def test_the_services_do_not_import_the_sdks_tracing():
    """redis-py imports its metrics, if it is installed."""
    modules = ", ".join(f"femhundre_services.{name}" for name in ("operations.hosting.services", "gateway"))
    code = f"import sys, {modules}; sys.exit('opentelemetry.sdk.trace' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("name", "value"), [("OTEL_TRACES_EXPORTER", "jaeger"), ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")]
)
def test_a_setting_that_cannot_work_is_named(name, value, monkeypatch):
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", "otlp")
    monkeypatch.setenv(name, value)
    with pytest.raises(OperatorError, match=f"{name}.*{value}"), tracing.tracing_as("test"):
        pass


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", "console")
    monkeypatch.setitem(sys.modules, "femhundre_services.runtime.telemetry.tracer", None)
    with pytest.raises(OperatorError, match=r"femhundre\[tracing\]"), tracing.tracing_as("test"):
        pass
