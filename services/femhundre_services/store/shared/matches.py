"""The stream through which the lobby asks the game service for games.

The lobby adds a Match, in the field `m`, in the same script that takes its players out of the queue or
starts their table, and deletes the entry once they know the outcome. So any entry may be read again.
"""

from collections.abc import AsyncIterator
from contextlib import suppress

from google.protobuf.message import DecodeError

from femhundre.v1.log_pb2 import Match
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import GAME_ID
from femhundre_services.store.redis.script import Script

MATCHES_KEY = "fh:{lobby}:matches"
# The script that adds a match publishes the ids of its table or tickets here.
MATCH_CHANNELS = ("fh:tables", "fh:tickets")
_PAGE = 200
_REJECT = Script(__package__, "reject_match")


def _decoded(payload: bytes) -> Match | None:
    with suppress(DecodeError):
        if GAME_ID.fullmatch((match := Match.FromString(payload)).setup.game_id):
            return match
    return None


async def match_pages(store: Store, after: str = "0-0") -> AsyncIterator[list[tuple[str, Match | None]]]:
    """The entry ids with their matches. None stands for one that is damaged or was rejected."""
    while entries := await store.call("XRANGE", MATCHES_KEY, f"({after}", "+", "COUNT", _PAGE):
        yield [(entry_id.decode(), _decoded(fields[1])) for entry_id, fields in entries]
        if len(entries) < _PAGE:
            return
        after = entries[-1][0].decode()


async def reject_match(store: Store, entry_id: str) -> None:
    await store.run(_REJECT, [MATCHES_KEY], [entry_id, MATCH_CHANNELS[0]])


async def delete_match(store: Store, entry_id: str) -> None:
    await store.call("XDEL", MATCHES_KEY, entry_id)
