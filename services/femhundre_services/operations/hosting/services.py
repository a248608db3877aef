"""Wires services into one running process."""

import asyncio
import math
import signal
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

import structlog

from femhundre_services.features import FEATURES
from femhundre_services.operations.local.data_folder import private_socket
from femhundre_services.runtime.background import Loop, in_background
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.projector import Projector
from femhundre_services.runtime.serving.dispatch import Method, methods_of
from femhundre_services.runtime.serving.handlers import SERVICES
from femhundre_services.runtime.serving.server import serving
from femhundre_services.runtime.settings import Settings
from femhundre_services.runtime.telemetry import metrics
from femhundre_services.runtime.telemetry.capacity import watch_capacity
from femhundre_services.store import clock
from femhundre_services.store.archive.binding import check_archive, record_url, refuse_if_copy
from femhundre_services.store.errors import ArchiveUnavailable, OperatorError
from femhundre_services.store.opening import (
    check_durability,
    open_store,
    refuse_if_restoring,
)
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.rights import check_rights

_log = structlog.get_logger()


@dataclass(frozen=True)
class Hosted:
    process: Process
    port: int
    methods: Mapping[str, Method]

    @property
    def target(self) -> str:
        """Where a client on this machine connects."""
        listening = self.process.settings.host
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(listening, listening)
        return f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"


def _check_partitions(store: Store, wanted: int | None) -> None:
    """The proxy routes by the same setting, so it would otherwise disagree with the store in silence."""
    if wanted not in (None, store.partitions):
        raise OperatorError(
            f"This store has {store.partitions} partitions, not {wanted}: "
            f"set FEMHUNDRE_PARTITIONS={store.partitions}, or change the number by restoring a backup"
        )


async def _open_archive(stack: AsyncExitStack, store: Store) -> None:
    """The wrong archive stops the start. A database server that is down does not: live games need none."""
    archive = store.archive

    async def keep_trying() -> None:
        if not archive.id:
            await archive.holds_history()
        await asyncio.sleep(1)

    await refuse_if_copy(store)
    try:
        await check_archive(store)
    except ArchiveUnavailable as error:
        if archive.file and not archive.expected_id:
            raise
        _log.warning("archive unavailable", cause=str(error))
        await stack.enter_async_context(in_background(keep_trying))
    if archive.id or not archive.expected_id:  # A mistyped URL must not replace the one that holds history.
        await record_url(store)


async def _start_features(stack: AsyncExitStack, process: Process) -> None:
    process.identities.position = await process.players.log.last_position()
    await stack.enter_async_context(process.on_stop)
    loops: list[Loop] = [process.identities.keep_following]
    loops += (partial(clock.keep_in_sync, process.store), partial(watch_capacity, process.store))
    for feature in process.features:
        if feature.service in ("", *process.services):
            loops += await feature.start()
            if type(feature).projections is not Feature.projections:
                loops.append(partial(process.one(Projector).keep_projecting, feature))
    await stack.enter_async_context(in_background(*loops))


@asynccontextmanager
async def hosting(settings: Settings, names: Sequence[str] = tuple(SERVICES)) -> AsyncIterator[Hosted]:
    """Serve the named services on one port until the block ends."""
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(
            open_store(
                settings.redis,
                archive=settings.archive,
                data=settings.data,
                wait_replicas=settings.wait_replicas,
                timeout=settings.redis_timeout,
                partitions=settings.partitions,
            )
        )
        _check_partitions(store, settings.partitions)
        await check_rights(store)
        problems = await check_durability(store, accept_loss=settings.accept_data_loss)
        if problems is None:
            _log.info("This Redis forbids CONFIG GET, so whether it keeps every write is not checked")
        elif problems:
            _log.warning(f"This Redis can lose moves that were acknowledged: {'; '.join(problems)}")
        process = Process(settings, store, FEATURES, names)
        await process.upgrade_store()
        await _open_archive(stack, store)
        await _start_features(stack, process)
        if settings.metrics_port is not None:
            metrics.OPEN_STREAMS.set_function(lambda: process.admission.open_streams)
            metrics.CLOCK_SKEW.set_function(clock.skew)
            metrics.STORE_DURABLE.set(math.nan if problems is None else not problems)
            metrics.MAX_STREAMS.set(settings.max_streams)
            metrics.ARCHIVE_CONFIGURED.set("game" in names)
            for name in SERVICES:
                metrics.REPLICAS.labels(name).set_function(partial(process.replicas.count, name))
            metrics.STORE_UP.set_function(lambda: bool(process.replicas.alive))
            stack.enter_context(metrics.serving(settings.host, settings.metrics_port))
        own_socket = settings.private_socket or stack.enter_context(private_socket())
        methods = methods_of(process)
        port = await stack.enter_async_context(serving(process, methods, own_socket))
        # A restore looks for replicas after it has marked the store, so one of the two sees the other.
        await refuse_if_restoring(store)
        yield Hosted(process, port, methods)


def stop_signal() -> asyncio.Event:
    """An event that SIGTERM and Ctrl-C set from now on, in place of ending the process."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop
