"""Finds the player whom a command names."""

from typing import TYPE_CHECKING

from femhundre.v1.admin_pb2 import Member
from femhundre_services.cli.options import check_text
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client

_MOST_IDS_NAMED = 5


async def members_called(client: "Client", who: str) -> dict[str, Member]:
    """By id, those with this id, name or user name, in any letter case, or shown as `Name #1a2b3c`."""
    from femhundre_services.runtime.names import id_tag, is_called

    check_text({"the player's name": who})
    return {
        member.player_id: member
        for query in filter(None, (who, id_tag(who)))
        async for member in client.admin.members(query)
        if is_called(who, member.player_id, member.name, member.user_name)
    }


async def the_member(client: "Client", who: str) -> Member:
    found = await members_called(client, who)
    # Anyone may take another player's id as their name, so an id comes first.
    if (as_id := who.strip().lower()) in found:
        return found[as_id]
    if not found:
        raise OperatorError(f"no player has the name or id {who!r}")
    if len(found) > 1:
        some = ", ".join(list(found)[:_MOST_IDS_NAMED]) + ", …" * (len(found) > _MOST_IDS_NAMED)
        raise OperatorError(f"{len(found)} players are called {who!r}: name one by id ({some})")
    return found.popitem()[1]
