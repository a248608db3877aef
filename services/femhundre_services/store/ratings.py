"""Reads the players' ratings and statistics, which only the scoring service writes."""

from collections.abc import Sequence

from femhundre.v1.projection_pb2 import Tally
from femhundre_services.store.connection import Store

TALLIES_KEY = "fh:{results}:tallies"
UNRATED_SKILL = 25.0


async def read_tallies(store: Store, player_ids: Sequence[str], key: str = TALLIES_KEY) -> list[Tally]:
    """An empty tally stands for a player who has finished no game."""
    stored = await store.call("HMGET", key, *player_ids) if player_ids else []
    return [Tally.FromString(tally or b"") for tally in stored]


async def skills(store: Store, player_ids: Sequence[str]) -> list[float]:
    """Each player's estimated skill: OpenSkill's mu."""
    tallies = await read_tallies(store, player_ids)
    return [tally.rating.mu if tally.rating.games else UNRATED_SKILL for tally in tallies]
