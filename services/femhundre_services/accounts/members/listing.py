"""Lists the players as an admin sees them, and finds them for other members."""

import math
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from femhundre.v1.account_pb2 import ROLE_ADMIN, ROLE_MEMBER
from femhundre.v1.admin_pb2 import ListMembersRequest, Member
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_log.files.names import folded
from femhundre_services.runtime.errors import too_long
from femhundre_services.runtime.serving.fields import comparable
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.reads import give_way
from femhundre_services.store.redis.keys import HEX_ID
from femhundre_services.store.shared.player_index import PART_LENGTH, names_of, position_of
from femhundre_services.store.shared.players import Players

POSITION = r"[0-9a-f]{2,240}-[0-9a-f]{32}"
_SHORTEST_ID, _LONGEST_QUERY = 6, 128
_ID_LENGTH = 32
_READ_AT_ONCE = 100
_MOST_PARTS = 12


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


def is_open_to(searcher_id: str, query: str) -> Callable[[PlayerRecord], bool]:
    """Whom an ordinary member's search may find. It must not reveal whose a user name is."""

    def is_open(record: PlayerRecord) -> bool:
        text, account = comparable(query), record.account
        id_start = text.removeprefix("#")
        is_id = len(id_start) >= _SHORTEST_ID and record.player_id.startswith(id_start)
        is_hidden = account.erased or account.HasField("ban") or record.player_id == searcher_id
        return not is_hidden and (is_id or text in folded(record.name))

    return is_open


async def find_members(
    players: Players, request: ListMembersRequest, page: Page, only: Callable[[PlayerRecord], bool] = bool
) -> list[PlayerRecord]:
    """The players by name from a page's start, to one past its end at least, if there are so many."""
    if len(request.query) > _LONGEST_QUERY:
        raise too_long("query", _LONGEST_QUERY)
    query, admins, banned = comparable(request.query), request.admins, request.banned
    id_start = query.removeprefix("#")

    def matches(record: PlayerRecord) -> bool:
        if (admins and record.account.role != ROLE_ADMIN) or (banned and not record.account.HasField("ban")):
            return False
        if record.account.erased:
            return query == record.player_id
        is_id = len(id_start) >= _SHORTEST_ID and record.player_id.startswith(id_start)
        return is_id or any(query in name for name in names_of(record))

    found: dict[str, PlayerRecord] = {}

    async def consider(player_ids: list[str]) -> None:
        for record in await players.get_many(player_ids):
            if record and matches(record) and only(record) and (position := position_of(record)) > page.after:
                found[position] = record
        await give_way()

    def in_order() -> list[PlayerRecord]:
        return [found[position] for position in sorted(found)]

    if is_whole_id := HEX_ID.fullmatch(query):
        await consider([query])  # The index has no erased player.
    part, with_part = await _rarest_part(players, query) if query else ("", math.inf)
    # Going by name soon fills a page if many match. It is given up once it has cost as much as the other way.
    group, read = "banned:" if banned else "admin:" if admins else "name:", 0
    if with_part > page.size and not is_whole_id:
        async with aclosing(_ids(players, group, page.after, page.size + 1)) as pages:
            async for player_ids in pages:
                await consider(player_ids)
                if (read := read + len(player_ids)) > with_part or len(found) > page.size:
                    break
        if read <= with_part:
            return in_order()
    for prefix in [part, f"id:{id_start}"] if len(id_start) >= _SHORTEST_ID else [part]:
        async for player_ids in _ids(players, prefix):
            await consider(player_ids)
    return in_order()


def _end_of(prefix: str) -> bytes:
    return b"(%b\xff" % prefix.encode()


async def _rarest_part(players: Players, query: str) -> tuple[str, int]:
    """A prefix in the index that every name with the query in it has, and the number of its entries."""
    starts = range(min(max(len(query) - PART_LENGTH, 0) + 1, _MOST_PARTS))
    parts = [f"part:{query[start : start + PART_LENGTH]}" for start in starts]
    counts = [await players.store.call("ZLEXCOUNT", players.index_key, f"[{p}", _end_of(p)) for p in parts]
    return parts[counts.index(min(counts))], min(counts)


async def _ids(
    players: Players, prefix: str, after: str = "", count: int = _READ_AT_ONCE
) -> AsyncGenerator[list[str], None]:
    """The players in the index's entries that have a prefix, a page at a time."""
    start = f"({prefix}{after}".encode() if after else f"[{prefix}".encode()
    limit = ("BYLEX", "LIMIT", 0, min(count, _READ_AT_ONCE))
    while entries := await players.store.call("ZRANGE", players.index_key, start, _end_of(prefix), *limit):
        yield [entry[-_ID_LENGTH:].decode() for entry in entries]
        start = b"(" + entries[-1]
