"""Processes that a test starts, and may then kill, freeze and start again."""

import asyncio
import fcntl
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager

import psutil

from tests.support.waiting import eventually

# Where util-linux has it, a child goes even if the test itself is killed.
_DIE_WITH_PARENT = ["setpriv", "--pdeathsig", "KILL"] if shutil.which("setpriv") else []
_handed_out = set()
# A process locks one byte for each port that it has chosen, since it may not be listening there yet.
_RESERVED = os.open(f"/tmp/femhundre-test-ports-{os.getuid()}", os.O_CREAT | os.O_RDWR, 0o600)


def lasting_port():
    """A free port below the range that the system hands out, so that it stays free across a restart."""
    while True:
        port = random.SystemRandom().randrange(20_000, 32_000)
        with socket.socket() as probe:
            try:
                fcntl.lockf(_RESERVED, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        if port not in _handed_out:
            _handed_out.add(port)
            return port


class Child:
    def __init__(self, command, log, environment=None):
        self.log = log
        self.process = None
        self._command = [*_DIE_WITH_PARENT, *map(str, command)]
        self._environment = environment

    def spawn(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self._environment
            )

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def kill(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def freeze(self):
        """Its sockets stay open, and nothing answers on them."""
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def megabytes(self):
        return psutil.Process(self.process.pid).memory_info().rss / 2**20


class Service(Child):
    """`femhundre serve NAME` on loopback. The keywords are its settings. It may be a `Released` program."""

    def __init__(self, name, folder, released=None, gateway=False, **settings):
        self.name, self.port = name, lasting_port()
        self.target = f"127.0.0.1:{self.port}"
        environment = {key: value for key, value in os.environ.items() if not key.startswith("FEMHUNDRE_")}
        environment |= {f"FEMHUNDRE_{key.upper()}": str(value) for key, value in settings.items()}
        if released:
            environment["PYTHONPATH"] = released.environment["PYTHONPATH"]
        environment["TMPDIR"] = str(folder)  # so that a killed one leaves nothing elsewhere
        command = [sys.executable, "-m", "femhundre_services", "serve", name, "--port", self.port]
        if gateway:
            self.gateway_port = lasting_port()
            command += ["--gateway-port", self.gateway_port]
        super().__init__(command, folder / f"{name}-{self.port}.log", environment)

    async def start(self, attempts=1):
        """Wait until it serves. It exits if Redis is away, so further attempts stand in for a supervisor."""
        for _ in range(attempts):
            self._log_start = self.log.stat().st_size if self.log.exists() else 0
            self.spawn()
            await eventually(lambda: not self.running or self._is_ready(), 90)
            if self.running:
                return self
            await asyncio.sleep(1)
        raise AssertionError(f"{self.name} did not start: {self.log.read_text()[-2000:]}")

    def _is_ready(self):
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return b'"event": "ready"' in log.read()

    def log_lines(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


@asynccontextmanager
async def killed_at_the_end(*arguments):
    """Runs `femhundre ARGUMENTS` until the block ends, then sends it SIGKILL."""
    process = await asyncio.create_subprocess_exec(sys.executable, "-m", "femhundre_services", *arguments)
    try:
        yield process
    finally:
        process.kill()
        await process.wait()
