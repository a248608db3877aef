"""One redis-server that fsyncs every write into a folder, and lives as long as this process wants it."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from femhundre_services.store.errors import OperatorError

_PID_FILE = "redis.pid"
_LOG_FILE = "redis.log"
_STOP_SECONDS = 20
_OPTIONS = (
    *("--port", "0", "--unixsocketperm", "600", "--pidfile", _PID_FILE),
    *("--appendonly", "yes", "--appendfsync", "always", "--save", ""),
    # A write that a crash cut short was never acknowledged, so it is right to drop it.
    *("--aof-load-truncated", "yes"),
    *("--maxmemory-policy", "noeviction"),
)


@contextmanager
def running(program: Path, folder: Path, socket: Path) -> Iterator[None]:
    """Keeps a server answering on the socket, starting it again should it die."""
    _stop_orphan(folder)
    server = _Server(program, folder, socket)
    done = threading.Event()

    def revive() -> None:
        nonlocal server
        while not done.wait(1):
            if server.ended():
                print("The private Redis has stopped: starting it again", file=sys.stderr, flush=True)
                server.stop()
                with suppress(OSError):
                    server = _Server(program, folder, socket)

    reviver = threading.Thread(target=revive, daemon=True)
    try:
        while not answers(socket):
            if server.ended():
                raise OperatorError(_why_it_stopped(folder))
            time.sleep(0.02)
        reviver.start()
        yield
    finally:
        done.set()
        if reviver.is_alive():
            reviver.join()
        server.stop()


def answers(socket: Path) -> bool:
    """Whether a server is on the socket and has loaded its data."""
    try:
        with redis.Redis(
            unix_socket_path=str(socket), socket_timeout=2, retry=Retry(NoBackoff(), 0)
        ) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False


class _Server:
    def __init__(self, program: Path, folder: Path, socket: Path) -> None:
        # A session of its own keeps Ctrl-C from reaching Redis before the services have drained.
        with (folder / _LOG_FILE).open("wb") as log:
            self._redis = subprocess.Popen(
                [program, "--unixsocket", socket, *_OPTIONS],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"LC_ALL": "C"},  # Redis will not start under a locale that is not installed
                umask=0o077,
                start_new_session=True,
            )
        # The pipe closes however this process ends, even by kill -9, and then Redis goes too.
        self._lifeline = subprocess.Popen(
            ["/bin/sh", "-c", f"read -r line; kill {self._redis.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def ended(self) -> bool:
        return self._redis.poll() is not None

    def stop(self) -> None:
        try:
            self._redis.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._redis.wait(_STOP_SECONDS)
        finally:
            self._redis.kill()
            self._redis.wait()
            with self._lifeline:
                self._lifeline.kill()


def _stop_orphan(folder: Path) -> None:
    """Ends a server that outlived its owner, since two on one folder would ruin it."""
    with suppress(FileNotFoundError, ValueError, psutil.Error):
        orphan = psutil.Process(int((folder / _PID_FILE).read_text()))
        # The number may have passed to another process, or the folder may be a copy of one in use.
        if not (orphan.name().startswith("redis-server") and folder.samefile(orphan.cwd())):
            return
        orphan.terminate()
        orphan.resume()
        patience = time.monotonic() + _STOP_SECONDS
        while orphan.is_running() and orphan.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > patience:
                orphan.kill()
            time.sleep(0.02)


def _why_it_stopped(folder: Path) -> str:
    log = folder / _LOG_FILE
    last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
    return f"Redis could not start: {last_line.split(' # ', 1)[-1] or 'it gave no reason'} (see {log})"
