"""The processes under measurement, each on loopback with a Redis of its own that fsyncs every write."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from femhundre_services.operations.local_redis import local_redis
from femhundre_services.scoring.projector import projection_lag
from femhundre_services.store.connection import Store
from femhundre_services.store.opening import durability_problems, open_store


@dataclass
class Servers:
    url: str
    store: Store
    is_floor: bool
    processes: dict[str, psutil.Process] = field(default_factory=dict)
    targets: dict[str, str] = field(default_factory=dict)

    def game_targets(self) -> list[str]:
        return [target for name, target in self.targets.items() if name != "scoring"]

    def cpu_seconds(self) -> dict[str, float]:
        return {name: sum(process.cpu_times()[:2]) for name, process in self.processes.items()}

    async def settle(self) -> None:
        """Wait until scoring has done all the work that the moves so far have caused."""
        while "scoring" in self.processes and await projection_lag(self.store):  # noqa: ASYNC110
            await asyncio.sleep(0.1)


@asynccontextmanager
async def _process(
    command: Sequence[str], log: Path, settings: dict[str, str]
) -> AsyncIterator[tuple[psutil.Process, int]]:
    clean = {name: value for name, value in os.environ.items() if not name.startswith("FEMHUNDRE_")}
    with log.open("w") as output:
        process = psutil.Popen([sys.executable, "-m", *command], stderr=output, env=clean | settings)
    try:
        while '"ready"' not in (text := log.read_text()):  # noqa: ASYNC240
            if process.poll() is not None:
                raise subprocess.SubprocessError(f"{' '.join(command)} did not start:\n{text}")
            await asyncio.sleep(0.05)
        yield process, next(json.loads(line)["port"] for line in text.splitlines() if '"ready"' in line)
    finally:
        process.kill()
        process.wait()


@asynccontextmanager
async def servers(*names: str, **settings: object) -> AsyncIterator[Servers]:
    """Start "floor", "tuned floor", or services such as "game". Other settings keep their defaults."""
    variables = {f"FEMHUNDRE_{name.upper()}": str(value) for name, value in settings.items()}
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="femhundre-bench-")))
        url = stack.enter_context(local_redis(folder))
        store = await stack.enter_async_context(open_store(url, timeout=60))
        if problems := await durability_problems(store):
            raise RuntimeError(f"this Redis is not durable: {problems}")
        started = Servers(url, store, is_floor=any("floor" in name for name in names))
        started.processes["redis"] = psutil.Process((await store.call("INFO", "server"))["process_id"])
        for index, name in enumerate(names):
            serve = ["femhundre_services", "serve", name, "--redis", url, "--port", "0"]
            command = ["bench.floor", url, name] if started.is_floor else serve
            process, port = await stack.enter_async_context(
                _process(command, folder / f"{index}.log", variables)
            )
            label = f"{name} {index + 1}" if name in started.processes else name
            started.processes[label], started.targets[label] = process, f"127.0.0.1:{port}"
        yield started
