"""What a replica does as it starts, if Redis or the archive is an older copy than the other."""

from contextlib import suppress

import structlog

from femhundre_log import LogError
from femhundre_log.table.game import fold
from femhundre_services.accounts.erasure.progress import Erasures
from femhundre_services.game.deadlines import clock
from femhundre_services.game.play.commits import append_of
from femhundre_services.store.accounts import PlayerNotFound, erase
from femhundre_services.store.archive.mismatch import erased_in_archive, find_mismatch
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.games import GameLogs, Head, decoded

_log = structlog.get_logger()


async def check_ages(store: Store) -> None:
    """Name the games, and keep an older Redis from undoing an erasure or the end of a game."""
    if not (store.archive and store.archive.id):
        return
    with suppress(StoreUnavailable):  # `status` says it later, and the next start tries again.
        mismatch = await find_mismatch(store)
        for problem in mismatch.problems:
            _log.error(problem)
        for game_id in mismatch.ahead:
            with suppress(LogError):
                await _play_to_its_end(GameLogs(store), game_id)
        for player_id in await erased_in_archive(store) - await Erasures(store).erased_ids():
            with suppress(PlayerNotFound):
                await erase(store, player_id)


async def _play_to_its_end(logs: GameLogs, game_id: str) -> None:
    """A game that is still live in Redis would otherwise end in another way, and replace the real one."""
    if not (known := await logs.read(game_id)):
        return
    whole = decoded(await logs.archived(game_id))
    if (rest := whole[len(known) :]) and Head.of(whole[len(known) - 1]) == Head.of(known[-1]):
        await logs.append(append_of(game_id, rest, fold(known), fold(whole), clock.now()))
