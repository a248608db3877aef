"""Runs the gateway in the caller's event loop."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.lifespan.off import LifespanOff

from femhundre_services.gateway.calls import Services
from femhundre_services.gateway.channels import Channels
from femhundre_services.gateway.connections import Listener, PendingConnections
from femhundre_services.gateway.host_names import HostNames
from femhundre_services.gateway.observing import counting_requests
from femhundre_services.gateway.site import site
from femhundre_services.gateway.socket import Sockets
from femhundre_services.runtime.background import in_background
from femhundre_services.runtime.serving.dispatch import Method
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.errors import OperatorError

GRACE_SECONDS = 3
_BACKLOG = 2048


@asynccontextmanager
async def serving(
    settings: Settings, upstream: str, local: Mapping[str, Method] | None = None
) -> AsyncIterator[int]:
    """Serves the `local` methods, and the others of the gRPC target `upstream`. Yields the port.

    Leaving ends open streams.
    """
    channels = Channels(upstream)
    services = Services(settings, channels, local or {})
    pending = PendingConnections(settings.request_timeout)
    names = HostNames(settings)
    sockets = Sockets(settings, services, pending, names)
    server = _server(settings, names.guarding(site(settings, services, channels)), sockets)
    with _listen(settings.host, settings.web_port) as listening:
        # Server.serve would take over the process's signals, so its steps are run one by one.
        await server.startup([])
        listener = Listener(listening, server, pending)
        ticking = asyncio.create_task(server.main_loop())
        try:
            async with in_background(listener.accept, pending.close_overdue, sockets.drop_dead_peers):
                yield listening.getsockname()[1]
        finally:
            await listener.close()
            services.drain()
            ticking.cancel()
            await server.shutdown()
            await channels.close()


def _server(settings: Settings, app: ASGIApp, sockets: Sockets) -> uvicorn.Server:
    config = uvicorn.Config(
        app if settings.metrics_port is None else counting_requests(app),
        http="httptools",
        ws=cast(Any, sockets.protocol),
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        # `client_address` decides whose x-forwarded-for to believe.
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
        listener = socket.create_server(
            (host.strip("[]"), port), family=family, backlog=_BACKLOG, dualstack_ipv6=":" in host
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        advice = "Choose another with --web-port."
        raise OperatorError(f"Cannot serve the page on {host}:{port}: {cause}. {advice}") from error
    # Headers and body are written separately, and asyncio leaves Nagle's delay on for a socket made this way.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
