"""Runs the gateway in the caller's event loop."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from uvicorn.lifespan.off import LifespanOff

from femhundre_services.gateway.channels import Channels
from femhundre_services.gateway.relay import Relay
from femhundre_services.gateway.site import site
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.errors import OperatorError

GRACE_SECONDS = 3


@asynccontextmanager
async def serving(settings: Settings, upstream: str) -> AsyncIterator[int]:
    """Serves in front of the gRPC target `upstream`, and yields the port. Leaving ends open streams."""
    channels = Channels(upstream)
    relay = Relay(settings, channels)
    server = _server(settings, relay)
    with _listen(settings.host, settings.web_port) as listener:
        # Server.serve would take over the process's signals, so its steps are run one by one.
        await server.startup([listener])
        ticking = asyncio.create_task(server.main_loop())
        try:
            yield listener.getsockname()[1]
        finally:
            relay.drain()
            ticking.cancel()
            await server.shutdown()
            await channels.close()


def _server(settings: Settings, relay: Relay) -> uvicorn.Server:
    config = uvicorn.Config(
        site(settings, relay),
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        # The relay decides whose x-forwarded-for to believe.
        proxy_headers=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
    )
    try:
        config.load()
    except OSError as error:
        files = f"{settings.tls_cert} and {settings.tls_key}"
        raise OperatorError(f"Cannot use {files} as a TLS certificate and its key: {error}") from error
    server = uvicorn.Server(config)
    server.lifespan = LifespanOff(config)
    return server


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family, dualstack_ipv6=":" in host)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        advice = "Choose another with --web-port."
        raise OperatorError(f"Cannot serve the page on {host}:{port}: {cause}. {advice}") from error
    # Headers and body are written apart, and asyncio leaves Nagle's delay on for a socket made this way.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
