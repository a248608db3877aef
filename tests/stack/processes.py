"""Waiting on real processes."""

import time

import psutil


def wait_until(condition, *, despite=(), seconds=60):
    """The first true value of the condition."""
    limit = time.monotonic() + seconds
    while True:
        try:
            if value := condition():
                return value
        except despite:
            if time.monotonic() > limit:
                raise
        assert time.monotonic() < limit, "the condition never came true"
        time.sleep(0.05)


def gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
