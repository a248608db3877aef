"""Settings of the whole process that make a busy server cheaper. docs/performance.md says by how much."""

import gc
import os
import sys
from contextlib import suppress
from pathlib import Path


def tune_process() -> None:
    """Call once the services have started, and only in a process that is theirs alone."""
    gc.collect()
    gc.freeze()
    # A move leaves no cycles behind, and a collection stalls every table. The threshold counts growth, and is
    # set above the ebb and flow of the moves under way.
    gc.set_threshold(50_000, 2, 2)
    if sys.platform == "linux":
        # gRPC wakes a thread of its own for each message. These may not push the event loop off its core.
        with suppress(OSError):
            for thread in {int(task.name) for task in Path("/proc/self/task").iterdir()} - {os.getpid()}:
                os.sched_setscheduler(thread, os.SCHED_BATCH, os.sched_param(0))
