"""The gRPC server: its options, ports, health and reflection."""

import socket
from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

import grpc
from google.rpc import error_details_pb2  # noqa: F401 - lets reflection describe the errors' details
from grpc_health.v1 import health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from femhundre_services.runtime.background import in_background
from femhundre_services.runtime.open_files import most_grpc_connections
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.dispatch import Method
from femhundre_services.runtime.serving.grpc_calls import grpc_service
from femhundre_services.runtime.serving.handlers import APIS
from femhundre_services.runtime.serving.health import Health
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.errors import OperatorError

_GRACE_SECONDS = 3
_SPARE_CALLS = 100


def server_options(settings: Settings) -> list[tuple[str, int]]:
    return [
        ("grpc.so_reuseport", 0),  # or two servers would share a port in silence
        ("grpc.max_receive_message_length", settings.max_message_bytes),
        # A restart brings every stream back at once, and calls past these limits are CANCELLED.
        ("grpc.server.max_pending_requests", settings.max_streams + settings.max_calls),
        ("grpc.server.max_pending_requests_hard_limit", settings.max_streams + settings.max_calls),
        ("grpc.max_allowed_incoming_connections", most_grpc_connections()),
        ("grpc.server_handshake_timeout_ms", min(int(settings.request_timeout * 1000), 2**31 - 1)),
        ("grpc.keepalive_time_ms", 30_000),
        ("grpc.keepalive_timeout_ms", 20_000),
        ("grpc.http2.ping_timeout_ms", 20_000),  # without it, an unanswered ping is waited for a minute
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.min_ping_interval_without_data_ms", 2000),
        ("grpc.http2.max_pings_without_data", 0),
        ("grpc.http2.bdp_probe", 0),  # messages are tiny, and probing costs a ping for every few
    ]


def _listen(server: grpc.aio.Server, settings: Settings, own_socket: Path) -> int:
    host, port = settings.host, settings.port
    try:
        # Try the port first, because gRPC's own error is long and does not name the cause.
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise OperatorError(
            f"Cannot listen on {host} port {port}: {cause}. Choose another with --port."
        ) from None
    server.add_insecure_port(f"unix:{own_socket}")
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    try:
        if settings.tls_cert and settings.tls_key:
            # Notepad may have put a byte order mark first, which gRPC does not skip.
            key, cert = (
                file.read_bytes().removeprefix(BOM_UTF8) for file in (settings.tls_key, settings.tls_cert)
            )
            return server.add_secure_port(address, grpc.ssl_server_credentials([(key, cert)]))
        return server.add_insecure_port(address)
    except (OSError, RuntimeError):
        hint = ": check that the TLS certificate and key are readable PEM files that belong together"
        raise OperatorError(f"Cannot listen on {address}{hint if settings.tls_cert else ''}") from None


@asynccontextmanager
async def serving(process: Process, methods: Mapping[str, Method], own_socket: Path) -> AsyncIterator[int]:
    """Serve until the block ends, then drain. Yields the port."""
    settings = process.settings
    # This also limits what Admission never sees: health watches, reflection, and calls with no request.
    max_rpcs = 2 * (settings.max_streams + settings.max_calls) + _SPARE_CALLS
    server = grpc.aio.server(options=server_options(settings), maximum_concurrent_rpcs=max_rpcs)
    for service in APIS.values():
        if service.methods[0].full_name in methods:
            server.add_generic_rpc_handlers([grpc_service(service, methods, settings)])
    health = Health(process)
    health_pb2_grpc.add_HealthServicer_to_server(health.servicer, server)
    listed = [*(descriptor.full_name for descriptor in APIS.values()), "grpc.health.v1.Health"]
    reflection.enable_server_reflection([*listed, reflection.SERVICE_NAME], server)
    port = _listen(server, settings, own_socket)
    await process.replicas.check_in()
    await health.update()
    await server.start()
    try:
        async with (
            in_background(process.replicas.keep_checking_in, health.keep_updating),
            process.admission.queue_probe.measured_through(own_socket),
        ):
            yield port
    finally:
        process.admission.drain()
        await health.update()
        await server.stop(_GRACE_SECONDS)
        await process.replicas.check_out()
