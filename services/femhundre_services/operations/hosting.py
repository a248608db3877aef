"""Wires services into one running process."""

import asyncio
import signal
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from importlib import import_module

import structlog
from prometheus_client import start_http_server

from femhundre_services.operations.local_redis import private_socket
from femhundre_services.runtime import metrics
from femhundre_services.runtime.admission import Admission
from femhundre_services.runtime.background import in_background
from femhundre_services.runtime.health import SERVICES
from femhundre_services.runtime.identity import Identities
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.replicas import Replicas
from femhundre_services.runtime.server import serving
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.opening import durability_problems, open_store
from femhundre_services.store.players import PlayerLog

_log = structlog.get_logger()


@dataclass(frozen=True)
class Hosted:
    process: Process
    port: int

    @property
    def target(self) -> str:
        """Where a client on this machine connects."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(
            self.process.settings.host, self.process.settings.host
        )
        return f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"


@contextmanager
def _metrics_served(host: str, port: int) -> Iterator[None]:
    try:
        server, _ = start_http_server(port, host)
    except OSError as error:
        raise OperatorError(f"Cannot serve metrics on {host} port {port}: {error.strerror}") from None
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()


@asynccontextmanager
async def hosting(settings: Settings, names: Sequence[str] = tuple(SERVICES)) -> AsyncIterator[Hosted]:
    """Serve the named services on one port until the block ends."""
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(
            open_store(settings.redis, wait_replicas=settings.wait_replicas, timeout=settings.redis_timeout)
        )
        if problems := await durability_problems(store):
            _log.warning(f"This Redis may lose moves that were acknowledged: {'; '.join(problems)}")
        admission = Admission(settings)
        players = PlayerLog(store)
        identities = Identities(players, await players.last_position(), admission.end_stale_streams)
        process = Process(settings, store, admission, identities, Replicas(store, names))
        await stack.enter_async_context(in_background(identities.follow_log))
        services = {
            name: await stack.enter_async_context(
                import_module(f"femhundre_services.{name}.service").running(process)
            )
            for name in names
        }
        if settings.metrics_port is not None:
            metrics.OPEN_STREAMS.set_function(lambda: admission.open_streams)
            stack.enter_context(_metrics_served(settings.host, settings.metrics_port))
        own_socket = settings.private_socket or stack.enter_context(private_socket())
        yield Hosted(process, await stack.enter_async_context(serving(process, services, own_socket)))


def stop_signal() -> asyncio.Event:
    """An event that SIGTERM and Ctrl-C set from now on, in place of ending the process."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop
