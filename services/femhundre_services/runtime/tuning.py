"""Process settings that make a busy server cheaper."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from femhundre_services.runtime.garbage import start_collecting


def tune_process() -> None:
    """Call once the services have started, and only in a process that is theirs alone."""
    start_collecting()
    if sys.platform == "linux":
        # gRPC wakes one of its threads for each message. SCHED_BATCH stops them preempting the event loop.
        with suppress(OSError):
            for thread in {int(task.name) for task in Path("/proc/self/task").iterdir()} - {os.getpid()}:
                os.sched_setscheduler(thread, os.SCHED_BATCH, os.sched_param(0))
