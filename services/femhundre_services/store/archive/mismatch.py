"""The promise Restorable: notices when Redis or the archive is older than the other, as after a bad copy."""

from collections.abc import Collection
from dataclasses import dataclass, field

from femhundre.v1.result_pb2 import GameResult
from femhundre_services.store.archive.marks import count_archived
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import ARCHIVED, partition_key
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.shared.set_aside import set_aside_ids

_MOST_NAMED = 3
_SECONDS = 60


@dataclass(frozen=True)
class Mismatch:
    missing: list[str] = field(default_factory=list)
    """The games that have moved to the archive, and are not there."""
    ahead: dict[str, bool] = field(default_factory=dict)
    """The archive's games whose end Redis does not know of, in their order, and whether each was rated."""

    @property
    def problems(self) -> list[str]:
        problems = []
        if self.missing:
            problems.append(
                f"The archive is older than Redis, and lacks {named_games(self.missing)}. If it is a copy, "
                "it needs its -wal file too. `femhundre import` of a backup fills them in"
            )
        if self.ahead:
            problems.append(
                f"Redis is older than the archive, and has no result of {named_games(self.ahead)}. "
                "Restore the newest backup, or one that is made now, which has these games too"
            )
        return problems


def named_games(game_ids: Collection[str]) -> str:
    count, first = len(game_ids), ", ".join(sorted(game_ids)[:_MOST_NAMED])
    return f"{count} game{'s' * (count > 1)} ({first}{', …' * (count > _MOST_NAMED)})"


def has_archive(store: Store) -> bool:
    """Looking into an SQLite archive that is not there yet would create it."""
    return store.archive is not None and (store.archive.file is None or store.archive.file.exists())


async def find_mismatch(store: Store) -> Mismatch:
    """Raises ArchiveUnavailable if the archive does not answer."""
    if store.archive is None or not has_archive(store):
        return Mismatch()
    from femhundre_services.store.archive import whole  # SQLAlchemy is slow to import

    if await count_archived(store) == await store.archive.run(whole.count_logs):
        return Mismatch()
    # A game gets its result, then its rows, then its mark. So this order passes one that is just moving.
    marked = {
        game_id.decode()
        for partition in range(store.partitions)
        for game_id in await store.call("HKEYS", partition_key(partition, ARCHIVED))
    }
    stored = await store.archive.run(whole.rated_by_id, _SECONDS)
    known = marked | await ResultLog(store).game_ids() | await set_aside_ids(store)
    ahead = {game_id: rated for game_id, rated in stored.items() if game_id not in known}
    return Mismatch(sorted(marked - stored.keys()), ahead)


async def put_back(store: Store, position: int, result: GameResult, commits: list[bytes]) -> None:
    """Give the archive a game that it has lost."""
    from femhundre_services.store.archive import rows

    assert store.archive is not None
    game = rows.EndedGame(position, result, commits)
    await store.archive.run(lambda connection: rows.put(connection, [game]), _SECONDS)


async def erased_in_archive(store: Store) -> set[str]:
    if store.archive is None or not has_archive(store):
        return set()
    from femhundre_services.store.archive import whole

    return await store.archive.run(whole.erased_ids)
