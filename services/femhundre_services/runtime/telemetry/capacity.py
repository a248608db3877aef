"""Warns in the log and in the metrics before Redis's memory or a disk runs out."""

from time import monotonic

import structlog

from femhundre_services.runtime.telemetry import metrics
from femhundre_services.store.capacity import measure_capacity
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.ticks import sleep_to_tick

_MEASURE_SECONDS = 5
_REPEAT_SECONDS = 600
_log = structlog.get_logger()


async def watch_capacity(store: Store) -> None:
    reported, repeat_at = (0, 0), 0.0
    while True:
        capacity = await measure_capacity(store)
        metrics.REDIS_MEMORY_USED.set(capacity.memory_used)
        for holds, used in capacity.disks_used.items():
            metrics.DISK_USED.labels(holds).set(used)
        found = len(capacity.problems), len(capacity.warnings)
        if found != reported or monotonic() >= repeat_at:
            for problem in capacity.problems:
                _log.error("cannot store", cause=problem)
            for warning in capacity.warnings:
                _log.warning("little room", cause=warning)
            reported, repeat_at = found, monotonic() + _REPEAT_SECONDS
        await sleep_to_tick(_MEASURE_SECONDS)
