"""Spreads a command's work over the cores, and gives the results in order."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from femhundre_services.runtime.parent import exit_with_parent
from femhundre_services.store.errors import OperatorError

Job = TypeVar("Job")
Result = TypeVar("Result")

SECONDS_ALONE = 1.0
"""About what it costs to start the workers."""
_QUEUED_PER_WORKER = 8


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_every_core(function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Like `map`. Workers start only once the jobs have proved to be much work."""
    jobs, spent, workers = iter(jobs), 0.0, cores()
    for job in jobs:
        start = time.thread_time()
        result = function(job)
        spent += time.thread_time() - start
        yield result
        if spent >= SECONDS_ALONE and workers > 1:
            yield from in_workers(function, jobs, workers)


def in_workers(function: Callable[[Job], Result], jobs: Iterable[Job], workers: int) -> Iterator[Result]:
    """Like `map`, for a module's function. Everything is pickled, and only a few jobs are taken ahead."""
    context = multiprocessing.get_context("spawn")  # gRPC does not survive a fork
    pool = ProcessPoolExecutor(workers, context, _prepare_worker)
    pending: deque[Future[Result]] = deque()
    try:
        for future in _submitted(pool, function, jobs):
            pending.append(future)
            if len(pending) >= workers * _QUEUED_PER_WORKER:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise OperatorError("a worker process died in the middle of a game") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _submitted(
    pool: ProcessPoolExecutor, function: Callable[[Job], Result], jobs: Iterable[Job]
) -> Iterator[Future[Result]]:
    """A failure to get the next job takes that job's place, so that the earlier results come first."""
    try:
        for job in jobs:
            yield pool.submit(function, job)
    except Exception as error:
        failed: Future[Result] = Future()
        failed.set_exception(error)
        yield failed


def _prepare_worker() -> None:
    os.nice(10)  # Games may be played on this machine meanwhile.
    # Ctrl-C reaches the whole process group, and only the parent should report it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # What a job prints must not end up in the command's output.
    sys.stdout = sys.stderr
    threading.Thread(target=exit_with_parent, daemon=True).start()
