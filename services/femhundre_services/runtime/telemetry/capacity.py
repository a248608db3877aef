"""Warns in the log and in the metrics before Redis's memory or a disk runs out."""

from time import monotonic

import structlog

from femhundre_services.runtime.telemetry import metrics
from femhundre_services.store.capacity import measure_room
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.ticks import sleep_to_tick

_MEASURE_SECONDS = 5
_REPEAT_SECONDS = 600
_log = structlog.get_logger()


async def watch_room(store: Store) -> None:
    reported, repeat_at = (0, 0), 0.0
    while True:
        room = await measure_room(store)
        metrics.REDIS_MEMORY_USED.set(room.memory_used)
        for holds, used in room.disks_used.items():
            metrics.DISK_USED.labels(holds).set(used)
        found = len(room.problems), len(room.warnings)
        if found != reported or monotonic() >= repeat_at:
            for problem in room.problems:
                _log.error("cannot store", cause=problem)
            for warning in room.warnings:
                _log.warning("little room", cause=warning)
            reported, repeat_at = found, monotonic() + _REPEAT_SECONDS
        await sleep_to_tick(_MEASURE_SECONDS)
