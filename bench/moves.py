"""What a move costs on the standard load, beside the floor and the peers."""

import asyncio
import json
import os
import sys
from contextlib import AsyncExitStack
from pathlib import Path

from bench.figures import Figure, Samples
from bench.load import Load, load_on
from bench.servers import servers

_MOVES = 10_000
_LONE_MOVES = 500
_PEERS = Path(__file__).parent / "peers" / "run"


async def peer_cost(name: str) -> float | None:
    process = await asyncio.create_subprocess_exec(
        _PEERS, name, stdout=asyncio.subprocess.PIPE, env=os.environ | {"RUNS": "1"}
    )
    output, _ = await process.communicate()
    if process.returncode:
        print(f"  {name} did not run, and is left out", file=sys.stderr)
        return None
    return float(json.loads(output)["median"]["server_us"])


async def warm_load(stack: AsyncExitStack, *names: str, tables: int = 50, **style: bool) -> Load:
    started = await stack.enter_async_context(servers(*names))
    load = await stack.enter_async_context(load_on(started, tables, **style))
    await load.flat_out(40 * tables)
    return load


async def stream(turns: int, peers: tuple[str, ...] = ("boardgame-io", "colyseus")) -> list[Figure]:
    samples, running = Samples(), list(peers)
    async with AsyncExitStack() as stack:
        floor, ours = await warm_load(stack, "floor"), await warm_load(stack, "game", "scoring")
        tuned = await warm_load(stack, "tuned floor")
        for _ in range(turns):
            samples.add("tuned floor", (await tuned.flat_out(_MOVES)).total)
            samples.add("floor", (await floor.flat_out(_MOVES)).total)
            measured = await ours.flat_out(_MOVES)
            for name, cost in {"ours": measured.total, **measured.cpu}.items():
                samples.add(name, cost)
            for peer in running[:]:
                if (theirs := await peer_cost(peer)) is None:
                    running.remove(peer)
                else:
                    samples.add(peer, theirs)
    parts = ", ".join(f"{name} {samples.median(name):.0f}" for name in measured.cpu)
    return [
        samples.ratio("move_vs_floor", "ours", "floor", "µs"),
        samples.ratio("move_vs_tuned_floor", "ours", "tuned floor", "µs"),
        *(samples.ratio(f"move_vs_{peer.replace('-', '')}", "ours", peer, "µs") for peer in running),
        Figure("move_us", samples.median("ours"), parts),
    ]


async def unary(turns: int) -> list[Figure]:
    samples = Samples()
    async with AsyncExitStack() as stack:
        floor = await warm_load(stack, "floor", unary=True)
        ours = await warm_load(stack, "game", "scoring", unary=True)
        for _ in range(turns):
            samples.add("floor", (await floor.flat_out(_MOVES // 2)).total)
            samples.add("ours", (await ours.flat_out(_MOVES // 2)).total)
    return [samples.ratio("unary_vs_floor", "ours", "floor", "µs")]


async def latency(turns: int) -> list[Figure]:
    samples = Samples()
    async with AsyncExitStack() as stack:
        floor = await warm_load(stack, "floor", tables=1)
        ours = await warm_load(stack, "game", "scoring", tables=1)
        for _ in range(turns):
            samples.add("floor", (await floor.flat_out(_LONE_MOVES)).percentile(50))
            samples.add("ours", (await ours.flat_out(_LONE_MOVES)).percentile(50))
    return [samples.ratio("latency_vs_floor", "ours", "floor", "ms")]


async def variants(turns: int) -> list[Figure]:
    """The standard load with a view in every update, and with each table spread over two replicas."""
    samples = Samples()
    async with AsyncExitStack() as stack:
        loads = {
            "plain": await warm_load(stack, "game", "scoring"),
            "views": await warm_load(stack, "game", "scoring", views=True),
            "spread": await warm_load(stack, "game", "game", "scoring"),
        }
        for _ in range(turns):
            for name, load in loads.items():
                samples.add(name, (await load.flat_out(_MOVES // 2)).total)
    return [
        samples.ratio("views_vs_events", "views", "plain", "µs"),
        samples.ratio("spread_vs_together", "spread", "plain", "µs"),
    ]
