"""Clears Redis's files of the names that have been removed from score pads and tournaments."""

import structlog

from femhundre_services.accounts.erasure.redis_files import rewrite_redis_files
from femhundre_services.runtime.process import Process
from femhundre_services.store import clock
from femhundre_services.store.event_logs.keys import Keys
from femhundre_services.store.transaction import Transaction

WAIT_SECONDS = 600
"""Anyone can remove a name, so the removals of this long share one rewrite."""
_log = structlog.get_logger()


async def clear_files_if_due(process: Process) -> None:
    store, before = process.store, clock.now() - WAIT_SECONDS * 1000
    keys = [Keys(kind.name).in_files for feature in process.features for kind in feature.event_logs]
    if not any([await store.call("ZCOUNT", key, "-inf", before) for key in keys]):
        return
    removals = {key: await store.call("ZRANGE", key, 0, -1) for key in keys}
    for warning in await rewrite_redis_files(store):
        _log.warning(warning)
    for key, cleared in removals.items():
        writing = Transaction(store, key, frees_memory=True)
        for each in cleared:
            writing.write("ZREM", key, each)
        await writing.commit()
