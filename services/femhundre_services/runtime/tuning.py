"""Process settings that make a busy server cheaper. docs/internals/performance.md says by how much."""

import gc
import os
import sys
from contextlib import suppress
from pathlib import Path


def tune_process() -> None:
    """Call once the services have started, and only in a process that is theirs alone."""
    gc.collect()
    gc.freeze()
    # A move leaves no reference cycles, and a collection stalls every table. So the threshold is set above
    # the number of objects that the moves in progress hold.
    gc.set_threshold(50_000, 2, 2)
    if sys.platform == "linux":
        # gRPC wakes one of its threads for each message. SCHED_BATCH stops them preempting the event loop.
        with suppress(OSError):
            for thread in {int(task.name) for task in Path("/proc/self/task").iterdir()} - {os.getpid()}:
                os.sched_setscheduler(thread, os.SCHED_BATCH, os.sched_param(0))
