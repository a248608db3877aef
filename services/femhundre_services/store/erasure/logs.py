"""One pass over every log, and what follows from the logs, in Redis and in the archive."""

from collections.abc import Collection
from functools import partial

from femhundre_services.accounts.erasure.progress import Erasures
from femhundre_services.game.erasing import scrub_games, scrub_sheets
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.opening import ARCHIVE_KEY
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.rewriting import rewrite_stream
from femhundre_services.store.shared.matches import MATCHES_KEY
from femhundre_services.store.shared.players import PLAYERS_KEY
from femhundre_services.store.shared.results import RESULTS_KEY, ResultLog
from femhundre_services.store.shared.scrubbing import scrub_match, scrub_record, scrub_result
from femhundre_services.store.shared.set_aside import KEPT_RESULTS

_ARCHIVED_AT_ONCE = 32
_WRITE_SECONDS = 20


async def scrub_redis(store: Store, player_ids: Collection[str]) -> bool:
    """Says whether it found any of their names."""
    await ResultLog(store).leave_out_names(player_ids)
    games = await scrub_games(store, player_ids)
    await Erasures(store).announce(games)
    has_deleted_results = bool(await store.call("EXISTS", KEPT_RESULTS))
    found = [
        *games.values(),
        await scrub_sheets(store, games, player_ids),
        await rewrite_stream(store, MATCHES_KEY, player_ids, scrub_match, always=True),
        await rewrite_stream(store, RESULTS_KEY, player_ids, scrub_result, always=has_deleted_results),
        await _scrub_results_set_aside(store, player_ids),
        await rewrite_stream(store, PLAYERS_KEY, player_ids, scrub_record),
    ]
    return any(found)


async def _scrub_results_set_aside(store: Store, player_ids: Collection[str]) -> bool:
    kept, found = await store.call("HGETALL", KEPT_RESULTS), False
    for position, stored in zip(kept[::2], kept[1::2], strict=True):
        if (scrubbed := scrub_result(stored, player_ids)) != stored:
            await store.call("HSET", KEPT_RESULTS, position, scrubbed)
            found = True
    return found


async def scrub_archive(store: Store, player_ids: Collection[str]) -> bool:
    """Says whether it found any of their names."""
    if store.archive is None:
        if await store.call("EXISTS", ARCHIVE_KEY):
            raise ArchiveUnavailable("Games have moved to an archive, and this process was given none")
        return False
    from femhundre_services.store.archive import erasing as archive  # SQLAlchemy is slow to import

    run, found = partial(store.archive.run, seconds=_WRITE_SECONDS), False
    game_ids = await run(partial(archive.mark_erased, player_ids=player_ids))
    for start in range(0, len(game_ids), _ARCHIVED_AT_ONCE):
        some = game_ids[start : start + _ARCHIVED_AT_ONCE]
        found |= await run(partial(archive.scrub_logs, game_ids=some, player_ids=player_ids))
    await Erasures(store).announce(game_ids)
    await run(archive.drop_old_pages)
    return found
