"""What a Cluster adds to the cost of a move."""

from contextlib import AsyncExitStack

from bench.figures import Figure, Samples
from bench.load import load_on
from bench.servers import servers
from tests.support.topologies import SLOTS, Cluster, Single
from tests.support.waiting import eventually

_MOVES = 6_000


class _ThreePrimaries(Cluster):
    """With no replicas, as the single server that it is compared with has none."""

    async def start(self) -> "_ThreePrimaries":
        first, *_ = nodes = [await self.add_node() for _ in range(3)]
        for number, node in enumerate(nodes):
            await node.ask("CLUSTER", "ADDSLOTSRANGE", SLOTS * number // 3, SLOTS * (number + 1) // 3 - 1)
            await node.ask("CLUSTER", "MEET", "127.0.0.1", first.port, first.bus_port)

        async def is_whole() -> bool:
            return all([b"cluster_state:ok" in await node.ask("CLUSTER", "INFO") for node in nodes])

        await eventually(is_whole, 60)
        return self


async def cost(turns: int) -> list[Figure]:
    """Both kinds of Redis are reached over TCP."""
    samples = Samples()
    async with AsyncExitStack() as stack:
        loads = {}
        for name, topology in {"single": Single, "cluster": _ThreePrimaries}.items():
            started = await stack.enter_async_context(servers("game", "scoring", topology=topology))
            loads[name] = await stack.enter_async_context(load_on(started))
            await loads[name].flat_out(_MOVES // 3)
        for _ in range(turns):
            for name, load in loads.items():
                samples.add(name, (await load.flat_out(_MOVES)).total)
    return [samples.ratio("cluster_vs_single", "cluster", "single", "µs")]
