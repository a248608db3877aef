"""What a move costs by each way in, beside boardgame.io."""

import asyncio
import json
import sys
from contextlib import AsyncExitStack
from pathlib import Path

from bench.figures import Figure, Samples
from bench.load import load_on
from bench.servers import servers
from bench.table import Table
from bench.web import BrowserTable, JsonTable, PageTable

_PEER = Path(__file__).parent / "boardgame-io" / "run"
_SERVICES = ("lobby", "scoring", "game")
_MOVES = 6_000
_TABLES = {"page": PageTable, "page_with_inbox": BrowserTable, "move": Table, "json": JsonTable}


async def _peer_cost() -> float | None:
    process = await asyncio.create_subprocess_exec(_PEER, stdout=asyncio.subprocess.PIPE)
    output, _ = await process.communicate()
    return None if process.returncode else float(json.loads(output)["server_us"])


async def costs(turns: int, peers: bool) -> list[Figure]:
    """Every service runs and is counted, with Redis. The game service has its gateway, as in compose."""
    samples = Samples()
    async with AsyncExitStack() as stack:
        plain = await stack.enter_async_context(servers(*_SERVICES, gateway=True))
        with_inboxes = await stack.enter_async_context(servers(*_SERVICES, gateway=True))
        loads = {}
        for name, table in _TABLES.items():
            # While any inbox is open, the lobby follows every game.
            started = with_inboxes if table is BrowserTable else plain
            loads[name] = await stack.enter_async_context(load_on(started, table=table))
            await loads[name].flat_out(_MOVES // 5)
        for _ in range(turns):
            for name, load in reversed(loads.items()):
                samples.add(name, (await load.flat_out(_MOVES // 2 if name == "json" else _MOVES)).total)
            if peers and (cost := await _peer_cost()) is not None:
                samples.add("boardgame.io", cost)
            elif peers:
                print("  boardgame.io did not run, and is left out", file=sys.stderr)
                peers = False
    if not peers:
        return [Figure(f"{name}_us", samples.median(name), "CPU a move") for name in loads]
    return [samples.ratio(f"{name}_vs_boardgameio", name, "boardgame.io", "µs") for name in loads]
