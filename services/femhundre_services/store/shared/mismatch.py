"""The promise Restorable: notices when Redis or the archive is older than the other, as after a bad copy."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

from femhundre_log.files.story import counted
from femhundre_services.store.archive import log_rows, result_rows, whole
from femhundre_services.store.archive.connection import SCAN_SECONDS
from femhundre_services.store.archive.finding import is_bound
from femhundre_services.store.event_logs import moving
from femhundre_services.store.projections.projection import ANY_POSITION
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.audit_log import AuditLog
from femhundre_services.store.shared.game_results import sound_results
from femhundre_services.store.shared.player_log import PlayerLog
from femhundre_services.store.shared.results import ResultLog
from femhundre_services.store.shared.set_aside import set_aside_ids

_MOST_NAMED = 3
_AT_ONCE = 1000


@dataclass(frozen=True)
class Mismatch:
    missing: list[str] = field(default_factory=list)
    """The games whose logs have moved to the archive, and are not there."""
    lost: dict[str, int] = field(default_factory=dict)
    """By what they are called, how many other things have. Redis no longer knows which."""
    ahead: list[str] = field(default_factory=list)
    """The archive's games whose end Redis does not know of."""

    @property
    def problems(self) -> list[str]:
        problems = []
        lacks = [named_games(self.missing)] if self.missing else []
        if lacks := lacks + [counted(count, noun) for noun, count in self.lost.items()]:
            problems.append(
                f"The archive is older than Redis, and lacks {' and '.join(lacks)}. If it is a copy, "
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
    return f"{counted(count, 'game')} ({first}{', …' * (count > _MOST_NAMED)})"


def has_archive(store: Store) -> bool:
    """Looking into an SQLite archive that is not there yet would create it."""
    return store.archive.file is None or store.archive.file.exists()


async def find_mismatch(store: Store) -> Mismatch:
    """It reads whole tables. Raises ArchiveUnavailable if the archive does not answer."""
    ahead = await games_ahead(store)
    if store.is_older or not await is_bound(store):
        return Mismatch(ahead=ahead)
    results, scan = ResultLog(store), partial(store.archive.run, seconds=SCAN_SECONDS)
    # A game gets its result, then its log, and then stops waiting. This order passes one that is moving.
    recorded, waiting = await results.recorded(), await results.waiting()
    missing = await scan(partial(whole.games_with_no_log, until=recorded))
    for result in sound_results(await scan(partial(whole.results_with_no_rows, until=recorded))).values():
        game_ids = {result.setup.game_id}
        missing |= game_ids - await scan(partial(log_rows.held_logs, game_ids=game_ids))
    lost = {
        "game": await results.log.count_lost(),
        "old player record": await PlayerLog(store).count_lost(),
        "audit record": await AuditLog(store).count_lost(),
        "score pad or tournament event": await moving.count_lost(store),
    }
    missing -= waiting.keys() | await set_aside_ids(store)
    return Mismatch(sorted(missing), {noun: count for noun, count in lost.items() if count}, ahead)


async def games_ahead(store: Store) -> list[str]:
    if not await is_bound(store):
        return []
    results, scan = ResultLog(store), partial(store.archive.run, seconds=SCAN_SECONDS)
    if store.is_older:  # Redis then has every result, and `games` only those that have moved.
        moved = await scan(
            partial(result_rows.games_between, after=0, until=ANY_POSITION, count=ANY_POSITION)
        )
        known = {result.setup.game_id async for _, result in results.entries() if result}
        return [game_id for _, game_id in moved if game_id not in known]
    later, ahead = await scan(partial(whole.logs_past, position=await results.recorded())), []
    for start in range(0, len(later), _AT_ONCE):
        ahead += await results.lacking(later[start : start + _AT_ONCE])
    set_aside = await set_aside_ids(store)
    return [game_id for game_id in ahead if game_id not in set_aside]
