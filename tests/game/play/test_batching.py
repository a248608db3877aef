import asyncio

from femhundre_services.store.redis.batching import Batcher
from tests.support.waiting import eventually


async def test_callers_who_wait_for_the_next_batch_still_join_it():
    batches, release = [], asyncio.Event()

    async def send(batch):
        batches.append(batch)
        await release.wait()
        return [-number for number in batch]

    batcher = Batcher(send)

    async def ask(number):
        await batcher.wait_for_batch()
        return await batcher.submit(number)

    first = asyncio.create_task(ask(1))
    await eventually(lambda: batches)
    later, gone = asyncio.gather(ask(2), ask(3)), asyncio.create_task(ask(4))
    direct = batcher.submit(5)
    await asyncio.sleep(0)
    gone.cancel()
    release.set()
    assert (await first, await later, await direct) == (-1, [-2, -3], -5)
    assert batches == [[1], [5, 2, 3]]
