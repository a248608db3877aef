"""Loops that run for as long as a service does."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from time import monotonic

import structlog

from femhundre_services.store.errors import StoreUnavailable

Loop = Callable[[], Awaitable[None]]

_RESTART_SECONDS = 0.2
_QUIET_SECONDS = 30
_log = structlog.get_logger()


async def _keep_running(loop: Loop) -> None:
    name = getattr(loop, "func", loop).__qualname__
    next_report = 0.0
    while True:
        try:
            await loop()
        except Exception as error:
            if monotonic() >= next_report:
                next_report = monotonic() + _QUIET_SECONDS
                if isinstance(error, StoreUnavailable):
                    _log.warning("store unavailable", loop=name, cause=str(error))
                else:
                    _log.exception("fault", loop=name)
        await asyncio.sleep(_RESTART_SECONDS)


async def stop_tasks(tasks: Collection["asyncio.Task[None]"]) -> None:
    # Cancel until it takes: a cancellation that meets a socket's time-out is lost in it.
    while running := [task for task in tasks if not task.done()]:
        for task in running:
            task.cancel()
        await asyncio.wait(running, timeout=0.1)


@asynccontextmanager
async def in_background(*loops: Loop) -> AsyncIterator[None]:
    """Run each loop until the block ends, starting it again whenever it fails or returns."""
    tasks = [asyncio.create_task(_keep_running(loop)) for loop in loops]
    try:
        yield
    finally:
        await stop_tasks(tasks)
