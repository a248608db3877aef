"""Lists the players as an admin sees them."""

import heapq
from operator import itemgetter

from femhundre.v1.account_pb2 import ROLE_MEMBER
from femhundre.v1.admin_pb2 import Member
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.game.search import checked_query, comparable
from femhundre_services.runtime.serving.access import is_admin
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.players import PlayerLog

POSITION = r"[0-9a-f]{2,240}-[0-9a-f]{32}"
_SHORTEST_ID = 6
# By code point, å would come before æ and ø.
_ALPHABET = str.maketrans("æøå", "åæø")


def shown_member(record: PlayerRecord) -> Member:
    account = record.account
    return Member(
        player_id=record.player_id,
        name=record.name,
        user_name=account.user_name,
        role=account.role or ROLE_MEMBER,
        bot_player=account.bot_player,
        ban_time=account.ban.time if account.HasField("ban") else None,
        ban_reason=account.ban.reason,
        invitation_id=account.invitation_id,
        ban_withdrew_invitation=account.ban.withdrew_invitation,
    )


def _position(record: PlayerRecord) -> str:
    return f"{comparable(record.name).translate(_ALPHABET).encode()[:120].hex()}-{record.player_id}"


async def find_members(
    store: Store, query: str, *, admins: bool, banned: bool, after: str = "", count: int | None = None
) -> list[tuple[str, Member]]:
    """The first players by name past a position, each with their own.

    It reads every player: an index of names would be one more place from which to erase them.
    """
    query = comparable(checked_query(query))
    id_start = query.removeprefix("#")

    def matches(record: PlayerRecord) -> bool:
        if (admins and not is_admin(record)) or (banned and not record.account.HasField("ban")):
            return False
        if record.account.erased:
            return query == record.player_id
        names = (record.name, record.account.user_name)
        is_id = len(id_start) >= _SHORTEST_ID and record.player_id.startswith(id_start)
        return not query or is_id or any(query in comparable(name) for name in names)

    found: dict[str, PlayerRecord] = {}
    async for records in PlayerLog(store).latest_records():
        found |= {
            place: record for record in filter(matches, records) if (place := _position(record)) > after
        }
        if count is not None:
            found = dict(heapq.nsmallest(count, found.items(), key=itemgetter(0)))
    return [(place, shown_member(found[place])) for place in sorted(found)]
