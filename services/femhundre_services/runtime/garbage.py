"""Collects garbage in steps too short for a player to feel.

A collection stops the event loop while it visits its objects, and a full one visits all that every player's
connection holds. So only new objects are collected, and often. Our calls and connections leave no
reference cycles when they end, so old objects are freed without a collection.
"""

import asyncio
import gc

import psutil

_SECONDS_BETWEEN_STEPS = 0.1
_SECONDS_BETWEEN_LOOKS = 60
_BURST = 10_000
"""So many new objects are collected without waiting for the next step."""
_NEVER = 2**31 - 1
_FEW_TASKS = 500
_BYTES_A_TASK = 32_000
"""About twice what an open stream takes for each of its tasks."""


class OldGarbage:
    """Says when to look for the few cycles that outlive a step, such as those of a rare error."""

    def __init__(self, memory: int) -> None:
        self._idle_memory, self._most_tasks = memory, 0

    def is_due(self, memory: int, tasks: int) -> bool:
        """When it is quick, since few are connected, or when memory has doubled with no cause."""
        # Freed memory seldom goes back to the system, so it is compared with the busiest time.
        self._most_tasks = max(self._most_tasks, tasks)
        unexplained = memory - _BYTES_A_TASK * self._most_tasks
        if unexplained > 2 * self._idle_memory:
            self._idle_memory = unexplained
            return True
        return tasks <= _FEW_TASKS


def start_collecting() -> None:
    """Take over from Python's own schedule, for as long as the event loop runs."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(_BURST, 0, _NEVER)
    loop, process = asyncio.get_running_loop(), psutil.Process()
    old = OldGarbage(process.memory_info().rss)

    def step() -> None:
        loop.call_later(_SECONDS_BETWEEN_STEPS, step)
        gc.collect(1)

    def look() -> None:
        loop.call_later(_SECONDS_BETWEEN_LOOKS, look)
        if old.is_due(process.memory_info().rss, len(asyncio.all_tasks())):
            gc.collect()

    step()
    look()
