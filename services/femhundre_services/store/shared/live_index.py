"""The games being played, by their starts. The entries lie among each partition's open games.

An append adds and removes `OWNER:GAME` there, so these are written as owners beside the players.
"""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from itertools import chain, product
from typing import NamedTuple

from femhundre.v1.setup_pb2 import GameSetup
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import partition_key
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.game_results import is_private

PUBLIC, PRIVATE = "public", "private"
_RANGES = Script(__package__, "ranges_back")
_MOST_AT_ONCE = 1000
_TIME_DIGITS = 15


class LiveEntry(NamedTuple):
    position: str
    """The game's start, and then its id."""
    seats: int
    rated: bool

    @property
    def game_id(self) -> str:
        return self.position[_TIME_DIGITS:]

    @property
    def start(self) -> int:
        return int(self.position[:_TIME_DIGITS])


def position_at(millis: int, game_id: str = "") -> str:
    return f"{max(millis, 0):0{_TIME_DIGITS}d}{game_id}"


def live_owners(setup: GameSetup, start: int) -> list[str]:
    """A game is in one of the two lists of all games, and in that of each of its players."""
    lists = [
        PRIVATE if is_private(setup) else PUBLIC,
        *(seat.player_id for seat in setup.seats if seat.player_id),
    ]
    entry = f"{position_at(start, setup.game_id)}:{len(setup.seats)}:{setup.rated:d}"
    return [f"live:{name}:{entry}" for name in lists]


def _parsed(member: bytes) -> LiveEntry:
    _, _, position, seats, rated, _ = member.decode().split(":")
    return LiveEntry(position, int(seats), rated == "1")


async def newest_live(
    store: Store, lists: Sequence[str], lowest: str, below: str, wanted: int
) -> AsyncGenerator[list[LiveEntry], None]:
    """The lists' games between two positions, newest first. The first page has about `wanted` of them."""

    async def read(group: Sequence[int]) -> list[list[bytes]]:
        ranges = list(product(group, lists))
        keys = [partition_key(partition, "open") for partition, _ in ranges]
        bounds = chain(*((f"(live:{name}:{below}", f"[live:{name}:{lowest}") for _, name in ranges))
        return list(await store.run(_RANGES, keys, [count, *bounds]))

    count = 2 * wanted // store.partitions + 3
    while below:
        replies = chain(*await asyncio.gather(*map(read, store.slot_groups())))
        pages = [list(map(_parsed, reply)) for reply in replies]
        # Past the end of a range that was cut short, the order is not yet known.
        below = max((page[-1].position for page in pages if len(page) == count), default="")
        yield sorted((entry for entry in chain(*pages) if entry.position >= below), reverse=True)
        count = max(count, min(2 * count, _MOST_AT_ONCE // store.partitions))
