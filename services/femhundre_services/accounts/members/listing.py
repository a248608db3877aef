"""Lists the players as an admin sees them."""

import heapq
from operator import itemgetter

from femhundre.v1.account_pb2 import ROLE_ADMIN, ROLE_MEMBER
from femhundre.v1.admin_pb2 import ListMembersRequest, Member
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.runtime.errors import too_long
from femhundre_services.runtime.serving.fields import comparable
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.store.shared.players import Players

POSITION = r"[0-9a-f]{2,240}-[0-9a-f]{32}"
_SHORTEST_ID, _LONGEST_QUERY = 6, 128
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


def position_of(record: PlayerRecord) -> str:
    return f"{comparable(record.name).translate(_ALPHABET).encode()[:120].hex()}-{record.player_id}"


async def find_members(players: Players, request: ListMembersRequest, page: Page) -> list[PlayerRecord]:
    """The players by name from a page's start, to one past its end.

    It reads every player: an index of names would be one more place from which to erase them.
    """
    if len(request.query) > _LONGEST_QUERY:
        raise too_long("query", _LONGEST_QUERY)
    query, admins, banned = comparable(request.query), request.admins, request.banned
    id_start = query.removeprefix("#")

    def matches(record: PlayerRecord) -> bool:
        if (admins and record.account.role != ROLE_ADMIN) or (banned and not record.account.HasField("ban")):
            return False
        if record.account.erased:
            return query == record.player_id
        names = (record.name, record.account.user_name)
        is_id = len(id_start) >= _SHORTEST_ID and record.player_id.startswith(id_start)
        return not query or is_id or any(query in comparable(name) for name in names)

    found: dict[str, PlayerRecord] = {}
    async for record in players.scan():
        if matches(record) and (position := position_of(record)) > page.after:
            found[position] = record
            if len(found) > 4 * page.size:
                found = dict(heapq.nsmallest(page.size + 1, found.items(), key=itemgetter(0)))
    return [found[position] for position in sorted(found)]
