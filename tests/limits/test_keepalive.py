"""The server and the gateway give up on a gRPC peer that has gone silent."""

import asyncio

import grpc
import pytest

from femhundre_services.gateway.channels import OPTIONS as GATEWAY_OPTIONS
from femhundre_services.runtime.serving.server import server_options
from femhundre_services.runtime.settings import Settings
from tests.support.relay import Relay


def hurried(options):
    """Every time that we set is cut to a twentieth. gRPC's own default for a ping stays at a minute."""
    return [
        (name, value // 20 if "keepalive_time" in name or "ping_timeout" in name else value)
        for name, value in options
    ]


async def silence_is_noticed(by_server, by_client):
    ended = asyncio.Event()

    async def watch(request, context):
        context.add_done_callback(lambda _: ended.set())
        yield b""
        await asyncio.Future()

    server = grpc.aio.server(options=hurried(by_server))
    methods = {"Watch": grpc.unary_stream_rpc_method_handler(watch)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Test", methods)])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    try:
        async with (
            Relay(f"127.0.0.1:{port}") as relay,
            grpc.aio.insecure_channel(relay.target, hurried(by_client)) as channel,
        ):
            call = channel.unary_stream("/Test/Watch")(b"")
            await call.read()
            relay.freeze()
            if by_server:
                await ended.wait()
            else:
                assert await call.code() == grpc.StatusCode.UNAVAILABLE
    finally:
        await server.stop(None)


@pytest.mark.slow
async def test_the_server_and_the_gateway_do_not_wait_a_minute_for_a_ping():
    async with asyncio.timeout(40):
        await asyncio.gather(
            silence_is_noticed(server_options(Settings()), ()),
            silence_is_noticed((), GATEWAY_OPTIONS),
        )
