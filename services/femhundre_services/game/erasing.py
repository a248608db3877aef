"""Takes names out of the games that lie in Redis, and out of their score sheets."""

import re
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import chain

from google.protobuf.message import DecodeError

from femhundre.v1.log_pb2 import Commit
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store.redis.connection import Argument, Store
from femhundre_services.store.redis.keys import partition_of, stream_key
from femhundre_services.store.redis.nodes import keys_matching
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.indexes import due_game_ids
from femhundre_services.store.shared.scrubbing import scrub_commit, scrub_sheet, setup_in

_FIRST_ENTRIES = Script(__package__, "first_entries")
_REPLACE_FIRST = Script(__package__, "replace_first")
_REPLACE_SHEETS = Script(__package__, "replace_sheets")
_GAME_KEY = re.compile(r"fh:\{p\d+\}:(game|aside):[0-9a-f]{32}")
_GAMES_AT_ONCE = 200
_END_OF_TIME = 2**53


async def first_commits_with(
    store: Store, streams: Iterable[str], player_ids: Collection[str]
) -> dict[str, bytes]:
    """By its key, the first commit of each of the streams in which one of the players has a seat."""
    by_slot = defaultdict(list)
    found: dict[str, bytes] = {}
    for key in streams:
        by_slot[key.partition("}")[0]].append(key)
    for keys in by_slot.values():
        for start in range(0, len(keys), _GAMES_AT_ONCE):
            firsts = await store.run(_FIRST_ENTRIES, keys[start : start + _GAMES_AT_ONCE], list(player_ids))
            found |= {key.decode(): first for key, first in firsts}
    return found


async def live_setups_with(store: Store, player_id: str) -> list[GameSetup]:
    """The setups of the games with no result yet in which the player has a seat, resigned or not."""
    streams = [stream_key(game_id, store.partitions) async for game_id in due_game_ids(store, _END_OF_TIME)]
    setups = []
    for first in (await first_commits_with(store, streams, [player_id])).values():
        with suppress(DecodeError):
            setups.append(setup_in(Commit.FromString(first)))
    return [setup for setup in setups if any(seat.player_id == player_id for seat in setup.seats)]


async def scrub_games(store: Store, player_ids: Collection[str]) -> dict[str, bool]:
    """Gives the id of each of their games, and whether it still held a name."""
    # No index lists a live game that its player has resigned, or one whose result is missing.
    streams = [key for key in await keys_matching(store, "fh:{p*}:*") if _GAME_KEY.fullmatch(key)]
    games = {}
    for key, first in (await first_commits_with(store, streams, player_ids)).items():
        scrubbed = scrub_commit(first, player_ids)
        games[key[-32:]] = scrubbed != first
        if scrubbed != first:
            await store.run(_REPLACE_FIRST, [key], [first, scrubbed])
    return games


async def scrub_sheets(store: Store, game_ids: Iterable[str], player_ids: Collection[str]) -> bool:
    """Call it after `scrub_games`. Says whether any sheet held a name."""
    # A rebuild that loses its draft starts it again.
    for draft in await keys_matching(store, "fh:{p*}:sheets:draft:*"):
        await store.call("UNLINK", draft)
    by_partition, has_names = defaultdict(list), False
    for game_id in game_ids:
        by_partition[partition_of(game_id, store.partitions)].append(game_id)
    for partition, games in by_partition.items():
        sheets = Sheets(store, partition)
        changes: list[tuple[Argument, ...]] = [
            (game_id, old, new)
            for game_id, old in (await sheets.read(games)).items()
            if old and (new := scrub_sheet(old, player_ids)) != old
        ]
        await store.run(_REPLACE_SHEETS, sheets.keys, [secrets.token_hex(6), *chain(*changes)])
        has_names |= bool(changes)
    return has_names
