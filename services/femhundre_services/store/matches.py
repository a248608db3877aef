"""The stream through which the lobby asks the game service for games.

The lobby adds a Match, in the field `m`, in the same script that takes its players out of the queue or
closes their table, and deletes the entry once the game exists. So any entry may be read again.
"""

from femhundre.v1.log_pb2 import Match
from femhundre_services.store.connection import Store

MATCHES_KEY = "fh:{lobby}:matches"
MATCHES_PAGE = 200


async def read_matches(store: Store, after: str = "0-0", *, block_ms: int = 0) -> list[tuple[str, Match]]:
    """The next matches with their entry ids, waiting up to `block_ms` for one."""
    block = ("BLOCK", block_ms) if block_ms else ()
    reply = await store.call("XREAD", "COUNT", MATCHES_PAGE, *block, "STREAMS", MATCHES_KEY, after)
    return [(entry.decode(), Match.FromString(fields[1])) for entry, fields in reply[0][1]] if reply else []
