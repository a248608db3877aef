"""Runs a redis-server that fsyncs every write, restarts it if it dies, and stops it on exit.

Such a server exits when its disk is full. It is then restarted read-only, until there is free space.
"""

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

from femhundre_services.operations.local import journal_files
from femhundre_services.operations.local.journal import COPIES, Journal
from femhundre_services.store.disk import why_unwritable
from femhundre_services.store.errors import OperatorError

_PID_FILE = "redis.pid"
_LOG_FILE = "redis.log"
_STOP_SECONDS = 20
_RESTARTING = "The private Redis has stopped: starting it again"
_OPTIONS = (
    *("--port", "0", "--unixsocketperm", "600", "--pidfile", _PID_FILE),
    *("--appendonly", "yes", "--appendfsync", "always", "--save", ""),
    *("--aof-load-truncated", "no"),  # see `journal`
    *("--maxmemory-policy", "noeviction"),
)
# Requiring a replica, when there is none, makes Redis refuse every write and every writing script up front.
_READ_ONLY = ("--min-replicas-to-write", "1", "--auto-aof-rewrite-percentage", "0")


@contextmanager
def running(program: Path, folder: Path, socket: Path, *, read_only: bool = False) -> Iterator[None]:
    """Keeps a server answering on the socket, starting it again should it die."""
    _stop_orphan(folder)
    done = threading.Event()
    server = _start(program, folder, socket, read_only, done)

    def supervise() -> None:
        nonlocal server
        trouble = failure = ""
        while not done.wait(1):
            if not (trouble or server.ended()):
                continue
            before, trouble = trouble, why_unwritable(folder)
            if trouble and not before:
                _say(f"Play is paused: {trouble}. Nothing is lost, and it resumes when there is room.")
            if trouble and not server.ended():
                continue
            if not (trouble or failure):
                _say("There is room again: play resumes." if before else _RESTARTING)
            server.stop()
            try:
                server, failure = _start(program, folder, socket, read_only or bool(trouble), done), ""
            except (OperatorError, OSError) as error:
                if str(error) != failure:
                    _say(failure := str(error))

    supervisor = threading.Thread(target=supervise, daemon=True)
    try:
        supervisor.start()
        yield
    finally:
        done.set()
        if supervisor.is_alive():
            supervisor.join()
        server.stop()


def journal_in(folder: Path, program: Path) -> Journal:
    return Journal(folder, folder / COPIES, program.with_name("redis-check-aof"))


def _say(notice: str) -> None:
    with suppress(OSError):  # standard error may be a file on the full disk
        print(notice, file=sys.stderr, flush=True)


def _start(program: Path, folder: Path, socket: Path, read_only: bool, done: threading.Event) -> "_Server":
    """A server that answers, unless `done` was set first."""
    journal = journal_in(folder, program)
    if notice := journal.mend():
        _say(notice)
    server = _Server(program, folder, socket, read_only)
    try:
        while not server.ended():
            if answers(socket) or done.wait(0.02):
                return server
    except BaseException:
        server.stop()
        raise
    server.stop()
    journal.whole_length(read_all=True)  # If damage is the cause, this says where it is.
    log = (folder / _LOG_FILE).read_text(errors="replace")
    last_line = log.strip().rpartition("\n")[2].split(" # ", 1)[-1]
    cause = why_unwritable(folder) or last_line or "it gave no reason"
    raise OperatorError(f"Redis could not start: {cause} (see {folder / _LOG_FILE})")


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
    def __init__(self, program: Path, folder: Path, socket: Path, read_only: bool) -> None:
        self._folder = folder
        # A session of its own keeps Ctrl-C from reaching Redis before the services have drained.
        with (folder / _LOG_FILE).open("wb") as log:
            self._redis = subprocess.Popen(
                [program, "--unixsocket", socket, *_OPTIONS, *(_READ_ONLY if read_only else ())],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"LC_ALL": "C"},  # Redis will not start under a locale that is not installed
                umask=0o077,
                start_new_session=True,
            )
        # This shell stops Redis when its stdin closes, which happens even if we are killed with SIGKILL.
        self._watchdog = subprocess.Popen(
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
            with self._watchdog:
                self._watchdog.kill()
        if self._redis.returncode == 0:
            journal_files.note_length(self._folder)


def _stop_orphan(folder: Path) -> None:
    """Stop a server left by an earlier run, since two servers on one folder would corrupt it."""
    with suppress(FileNotFoundError, ValueError, psutil.Error):
        orphan = psutil.Process(int((folder / _PID_FILE).read_text()))
        # The pid may have been reused, or the folder may be a copy of one in use.
        if not (orphan.name().startswith("redis-server") and folder.samefile(orphan.cwd())):
            return
        orphan.terminate()
        orphan.resume()
        deadline = time.monotonic() + _STOP_SECONDS
        while orphan.is_running() and orphan.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                orphan.kill()
            time.sleep(0.02)
