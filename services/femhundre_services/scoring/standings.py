"""Reads pages of the leaderboard and of a player's history."""

from contextlib import suppress

from google.protobuf.message import DecodeError

from femhundre.v1.projection_pb2 import Tally
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.scoring_pb2 import Standing
from femhundre_services.scoring.generations import LIVE
from femhundre_services.scoring.results_consumer import history_member
from femhundre_services.store.connection import Store
from femhundre_services.store.results import RESULTS_KEY
from femhundre_services.store.script import Script

_LEADERBOARD = Script(__package__, "leaderboard")
_HISTORY = Script(__package__, "history")
_KEYS = LIVE.results()


async def read_leaderboard(store: Store, skip: int, count: int) -> list[Standing]:
    """The lines, best first and with no names yet."""
    lines = await store.run(_LEADERBOARD, [_KEYS.leaderboard, _KEYS.tallies], [skip, skip + count - 1])
    return [
        Standing(rank=rank, player_id=player_id.decode(), rating=Tally.FromString(tally or b"").rating)
        for rank, (player_id, tally) in enumerate(lines, skip + 1)
    ]


async def read_history(store: Store, player_id: str, before: int, count: int) -> list[tuple[int, GameResult]]:
    """A player's results with their positions in the log, newest first. A `before` of 0 starts at the end."""
    upper = history_member(player_id, before) if before else f"{player_id};"
    entries = await store.run(_HISTORY, [_KEYS.history, RESULTS_KEY], [f"({upper}", f"({player_id}:", count])
    results = []
    for position, stored in entries:
        with suppress(DecodeError):
            results.append((int(position), GameResult.FromString(stored)))
    return results
