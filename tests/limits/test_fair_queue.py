"""The workers are shared among players by the time that each has used."""

import asyncio

import pytest

from femhundre_services.runtime.serving import fair_queue
from femhundre_services.runtime.serving.fair_queue import FairQueue


@pytest.fixture
def work(monkeypatch):
    """Runs a job that takes a stated time on one worker. `work.done` lists whose jobs have run."""
    queue, elapsed = FairQueue(1), [1.0]
    monkeypatch.setattr(fair_queue, "monotonic", lambda: sum(elapsed))

    async def work(player, seconds=1, until=None):
        async with queue.worker_for(player):
            await (until.wait() if until else asyncio.sleep(0))
            elapsed.append(seconds)
            work.done.append(player)

    work.done, work.queue = [], queue
    return work


async def test_a_newcomer_waits_for_one_job_and_not_for_anothers_backlog(work):
    await asyncio.gather(*(work("greedy") for _ in range(990)), work("kari"))
    assert work.done.index("kari") == 1


async def test_long_jobs_get_no_more_time_than_short_ones(work):
    async def one_after_another():
        for _ in range(3):
            await work("long", 10)

    await asyncio.gather(one_after_another(), *(work("short") for _ in range(30)))
    assert [at for at, player in enumerate(work.done) if player == "long"] == [0, 11, 22]


async def test_jobs_that_are_cancelled_at_any_stage_free_their_worker(work):
    never = asyncio.Event()
    running, granted, waiting = (asyncio.create_task(work(player, until=never)) for player in "abc")
    await asyncio.sleep(0)
    waiting.cancel()
    running.cancel()
    await asyncio.sleep(0)
    granted.cancel()
    await asyncio.wait_for(work("d"), 5)
    assert work.done == ["d"]
    assert [work.queue.length(player) for player in "abcd"] == [0] * 4
