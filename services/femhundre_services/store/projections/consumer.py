"""Every projection's consumer. It stores its checkpoint with its result, so nothing is counted twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from femhundre_services.store.projections.projection import (
    ANY_POSITION,
    DRAFT_SECONDS,
    Checkpoint,
    Entries,
    Projection,
    Report,
    Write,
)
from femhundre_services.store.redis.connection import Argument
from femhundre_services.store.redis.script import Script

_READ = Script(__package__, "read_batches")
_SAVE = Script(__package__, "save")
_SAVE_WHEN_FULL = Script(__package__, "save", flags="allow-oom")
_SWITCH = Script(__package__, "switch")
_BATCH_SIZE = 100


class Batch(NamedTuple):
    checkpoint: Checkpoint
    lag: int
    """At most so many entries follow the checkpoint. It is 0 if none does."""
    entries: Entries


async def read_batches(
    projections: Sequence[Projection], size: int = _BATCH_SIZE, until: int = ANY_POSITION
) -> list[Batch]:
    """The next entries for each of some projections in one slot group."""
    keys = [key for each in projections for key in (each.keys[0], each.source, f"{each.source}:trimmed")]
    replies = await projections[0].store.run(_READ, keys, [size, until]) if keys else []
    batches = []
    for projection, (stored, lag, trimmed, tail) in zip(projections, replies, strict=True):
        checkpoint = Checkpoint.parse(stored)
        archived = await projection.archived(checkpoint.position, min(trimmed, until), size) if size else {}
        batches.append(Batch(checkpoint, lag, archived or {int(position): value for position, value in tail}))
    return batches


@dataclass
class Consumer:
    projection: Projection
    report: Report = lambda problem: None
    on_entry: Callable[[], None] = lambda: None
    """Called by `catch_up` for each entry consumed."""

    async def consume(self, batch: Batch) -> int:
        """Returns the number of entries consumed, which is 0 if the checkpoint or the source has changed."""
        if not batch.entries:
            return 0
        writes, problems = await self.projection.project(batch.entries)
        if problems:
            # Across a failover, an entry can name something that the new primary never got.
            # So a problem counts only if a second reading, from the source on, finds it too.
            suspected = set(problems)
            (batch,) = await read_batches([self.projection], until=max(batch.entries))
            writes, problems = await self.projection.project(batch.entries)
            if not batch.entries or not suspected.issuperset(problems):
                return 0
            for problem in problems:
                self.report(problem)
        return len(batch.entries) if await self._save(batch, writes) else 0

    async def _save(self, batch: Batch, writes: list[Write]) -> bool:
        projection, (before, _, entries) = self.projection, batch
        after = Checkpoint(max(entries), before.generation or projection.draft_name)
        arguments: list[Argument] = [DRAFT_SECONDS if projection.draft_name else 0, str(before), str(after)]
        rows: list[tuple[Argument, ...]] = [*entries.items(), *writes]
        arguments += (len(entries), *chain(*rows))
        keys = [projection.source, f"{projection.source}:trimmed", *projection.keys]
        try:
            save = _SAVE_WHEN_FULL if projection.saves_when_full else _SAVE
            return bool(await projection.store.run(save, keys, arguments, replicated=False))
        finally:
            await projection.after_write()

    async def catch_up(self, until: int = ANY_POSITION) -> Checkpoint:
        """Consume up to a position, or else to the source's end."""
        while True:
            (batch,) = await read_batches([self.projection], until=until)
            for _ in range(consumed := await self.consume(batch)):
                self.on_entry()
            if not batch.entries or consumed == batch.lag:
                return await self.projection.checkpoint()

    async def reach(self, position: int) -> bool:
        """Bring a draft to a position. It stops short if that entry is gone and later ones follow."""
        await self.projection.renew_draft()
        await self.catch_up(position)
        ((checkpoint, lag, _),) = await read_batches([self.projection], size=0)
        return checkpoint.position == position or (checkpoint.position < position and lag > 0)

    async def replace(self, live: Projection) -> None:
        """Fill this consumer's draft, and make it live in one step once it is not behind the live one."""
        keys, before = [*self.projection.keys, *live.keys], None
        while True:
            checkpoint = await self.catch_up()
            # A live checkpoint that stays ahead of a draft with nothing left to read is itself damaged.
            force = int(checkpoint == before)
            if await live.store.run(_SWITCH, keys, [str(checkpoint), checkpoint.position, force]):
                return await live.after_write()
            before = checkpoint
