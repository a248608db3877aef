"""The processes under measurement, each on loopback with a Redis of its own that fsyncs every write."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from femhundre_services.operations.local.data_folder import local_redis
from femhundre_services.runtime.projector import projection_lag
from femhundre_services.store.archive.finding import local_archive
from femhundre_services.store.opening import durability_problems, open_store
from femhundre_services.store.redis.connection import Store
from tests.support.operating import process_on
from tests.support.topologies import Single


@dataclass
class Servers:
    url: str
    store: Store
    _folder: Path
    _variables: dict[str, str]
    _running: AsyncExitStack
    processes: dict[str, psutil.Process] = field(default_factory=dict)
    targets: dict[str, str] = field(default_factory=dict)
    logs: dict[str, Path] = field(default_factory=dict)
    gateway_port: int = 0

    async def start(self, *names: str, gateway: bool = False) -> None:
        """After a service's name may come that of a module here, such as "game without activity"."""
        for name in names:
            service, _, variant = name.partition(" ")
            program = f"bench.{variant.replace(' ', '_')}" if variant else "femhundre_services"
            command = [program, "serve", service, "--redis", self.url, "--port", "0"]
            if gateway and service == "game":
                command += ["--gateway-port", "0", "--server", self.targets["lobby"]]
            log = self.logs[service] = self._folder / f"{service}.log"
            process, ready = await self._running.enter_async_context(_process(command, log, self._variables))
            self.processes[service], self.targets[service] = process, f"127.0.0.1:{ready['port']}"
            self.gateway_port = ready.get("gateway_port", self.gateway_port)

    def cpu_seconds(self) -> dict[str, float]:
        return {name: _cpu_seconds(process) for name, process in self.processes.items()}

    async def settle(self) -> None:
        """Wait until scoring has done all the work that the moves so far have caused."""
        while "scoring" in self.processes and await projection_lag(process_on(self.store)):  # noqa: ASYNC110
            await asyncio.sleep(0.1)


def _cpu_seconds(process: psutil.Process) -> float:
    """psutil counts in steps of 10 ms, which is all that an idle replica uses in a turn."""
    if sys.platform != "linux":
        return sum(process.cpu_times()[:2])
    return time.clock_gettime(~process.pid << 3 | 2)  # what clock_getcpuclockid(3) returns


@asynccontextmanager
async def _process(
    command: Sequence[str], log: Path, settings: dict[str, str]
) -> AsyncIterator[tuple[psutil.Process, dict[str, int]]]:
    clean = {name: value for name, value in os.environ.items() if not name.startswith("FEMHUNDRE_")}
    with log.open("w") as output:
        process = psutil.Popen([sys.executable, "-m", *command], stderr=output, env=clean | settings)
    try:
        while '"ready"' not in (text := log.read_text()):  # noqa: ASYNC240
            if process.poll() is not None:
                raise subprocess.SubprocessError(f"{' '.join(command)} did not start:\n{text}")
            await asyncio.sleep(0.05)
        yield process, next(json.loads(line) for line in text.splitlines() if '"ready"' in line)
    finally:
        process.kill()
        process.wait()


@asynccontextmanager
async def servers(
    *names: str, gateway: bool = False, topology: type[Single] | None = None, **settings: object
) -> AsyncIterator[Servers]:
    """Start services such as "game". Other settings keep their defaults.

    With `gateway`, the game service runs one, and "lobby" must come before it.
    Without a `topology`, Redis is that of `up`.
    """
    variables = {f"FEMHUNDRE_{name.upper()}": str(value) for name, value in settings.items()}
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="femhundre-bench-")))
        if topology:
            url = (await stack.enter_context(topology(folder)).start()).url
        else:
            url = stack.enter_context(local_redis(folder))
        archive = variables.setdefault("FEMHUNDRE_ARCHIVE", local_archive(folder))
        store = await stack.enter_async_context(open_store(url, archive=archive, timeout=60))
        if problems := await durability_problems(store):
            raise RuntimeError(f"this Redis is not durable: {problems}")
        started = Servers(url, store, folder, variables, stack)
        for number, info in enumerate(await store.ask_primaries("INFO", "server")):
            started.processes[f"redis {number}" if number else "redis"] = psutil.Process(info["process_id"])
        await started.start(*names, gateway=gateway)
        yield started
