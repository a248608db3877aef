"""Takes names out of the games that lie in Redis, and out of the results."""

import re

from femhundre_log.table.commands import Resign
from femhundre_services.game.outside import change_open_games, outside_context
from femhundre_services.game.play.creation import create_game
from femhundre_services.runtime.feature import Erasing
from femhundre_services.runtime.process import Process
from femhundre_services.store.redis.nodes import keys_matching
from femhundre_services.store.redis.script import Script
from femhundre_services.store.rewriting import first_entries_with, rewrite_stream
from femhundre_services.store.shared.matches import pending_matches
from femhundre_services.store.shared.results import KEPT_RESULTS, RESULTS_KEY, ResultLog
from femhundre_services.store.shared.rewritten import announce_rewritten
from femhundre_services.store.shared.scrubbing import scrub_commit, scrub_result

_REPLACE_FIRST = Script(__package__, "replace_first")
_GAME_KEY = re.compile(r"fh:\{p\d+\}:(game|aside):[0-9a-f]{32}")


async def erase_from_games(process: Process, erasing: Erasing) -> bool:
    store, player_ids, found = process.store, erasing.player_ids, False
    # A game that is on its way is created here, so that no replica can create it later with the name.
    async for position, match in pending_matches(store):
        if any(seat.player_id in player_ids for seat in match.setup.seats):
            await create_game(store, position, match, outside_context(process))
    # Resign after the name is removed, so that the update sent to the other players does not hold it.
    for player_id in () if erasing.is_first else player_ids:
        await change_open_games(process, player_id, lambda _, seat: Resign(seat))

    await ResultLog(store).leave_out_names(player_ids)
    # No index lists a live game that its player has resigned, or one whose result is missing.
    streams = [key for key in await keys_matching(store, "fh:{p*}:*") if _GAME_KEY.fullmatch(key)]
    for key, first in (await first_entries_with(store, streams, player_ids)).items():
        erasing.game_ids.add(key[-32:])
        if (scrubbed := scrub_commit(first, player_ids)) != first:
            await store.run(_REPLACE_FIRST, [key], [first, scrubbed])
            found = True
    await announce_rewritten(store, erasing.game_ids)

    set_aside = await store.call("HGETALL", KEPT_RESULTS)
    for position, stored in zip(set_aside[::2], set_aside[1::2], strict=True):
        if (scrubbed := scrub_result(stored, player_ids)) != stored:
            await store.call("HSET", KEPT_RESULTS, position, scrubbed)
            found = True
    return await rewrite_stream(store, RESULTS_KEY, player_ids, scrub_result, always=bool(set_aside)) or found
