"""Finds a player in streams, and rewrites a long one while it is in use: a copy then takes its place."""

import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import suppress
from itertools import chain

from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.log import Log
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.scrubbing import Scrub

_FIND = Script(__package__, "find_entries")
_COPY = Script(__package__, "copy_entries")
_OWN = Script(__package__, "own_draft")
_FIRST = Script(__package__, "first_entries")
PAGE = 1000
_STREAMS_AT_ONCE = 200

_Page = tuple[bytes, list[tuple[bytes, bytes]]]
"""Its last entry's id, and the ids and values of some of its entries."""


async def rewrite_stream(
    store: Store, key: str, player_ids: Collection[str], scrub: Scrub, *, always: bool = False
) -> bool:
    """Says whether it held any of their names. Entries keep their ids, and those added meanwhile are kept.

    Redis keeps the bytes of deleted entries, so a stream that has such is rewritten `always`. So is a
    long log that has been trimmed.
    """
    keys, token = [key, f"{key}:rewrite", f"{key}:rewrite:owner"], secrets.token_hex(8)
    # Taken before reading, or this copy could bring back a name that a later rewrite has removed.
    await store.run(_OWN, keys[1:], [token, "take"])
    try:
        pages = await _read_pages(store, key, player_ids, scrub)
        has_names = any(replaced for _, replaced in pages)
        always = always or await store.call("EXISTS", f"{key}:trimmed")
        after = b"0-0"
        for last, replaced in [*pages, (b"+", [])] if has_names or always else []:
            if not await store.run(_COPY, keys, [token, after, last, *chain(*replaced)]):
                raise StoreUnavailable(f"another process has taken over the rewriting of {key}")
            after = last
        return has_names
    finally:
        with suppress(StoreUnavailable):
            await store.run(_OWN, keys[1:], [token, "give up"])


async def _read_pages(store: Store, key: str, player_ids: Collection[str], scrub: Scrub) -> list[_Page]:
    return [
        (last, [(at, new) for at, old in found if (new := scrub(old, player_ids)) != old])
        async for last, found in _entries_with(store, key, player_ids, b"0-0")
    ]


async def values_with(store: Store, key: str, player_id: str, after: bytes = b"0-0") -> list[bytes]:
    """The values of a stream's entries that hold a player's id. Redis passes over the rest."""
    return [value async for _, found in _entries_with(store, key, [player_id], after) for _, value in found]


async def first_entries_with(
    store: Store, keys: Iterable[str], player_ids: Collection[str]
) -> dict[str, bytes]:
    """By its key, the first value of each of the streams in which that holds one of the players' ids."""
    by_slot = defaultdict(list)
    found: dict[str, bytes] = {}
    for key in keys:
        by_slot[key.partition("}")[0]].append(key)
    for some in by_slot.values():
        for start in range(0, len(some), _STREAMS_AT_ONCE):
            firsts = await store.run(_FIRST, some[start : start + _STREAMS_AT_ONCE], list(player_ids))
            found |= {key.decode(): first for key, first in firsts}
    return found


async def _entries_with(
    store: Store, key: str, player_ids: Collection[str], last: bytes
) -> AsyncIterator[_Page]:
    # Reading stops at the present end, since a busy stream would always have another entry.
    end = (await Log(store, key).last_position()).encode()
    while last and _numbers(last) < _numbers(end):
        last, found = await store.run(_FIND, [key], [last, PAGE, *player_ids])
        if last:
            yield last, found


def _numbers(entry_id: bytes) -> list[int]:
    return list(map(int, entry_id.split(b"-")))
