"""Finds the tournament or the entrant that was named on the command line."""

from typing import TYPE_CHECKING

from femhundre.v1.tournament_pb2 import TOURNAMENT_STATE_FINISHED, Tournament
from femhundre_log.files.links import tournament_id_in
from femhundre_log.files.names import folded
from femhundre_services.cli.options import check_text
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.keys import HEX_ID

if TYPE_CHECKING:
    from femhundre_client import Client


async def the_tournament(client: "Client", which: str) -> Tournament:
    """By its id, its link or its name. Of several with one name, the only one that has not finished."""
    check_text({"the tournament's name": which})
    if HEX_ID.fullmatch(tournament_id := tournament_id_in(which).lower()):
        return await client.tournaments.get(tournament_id)
    found: dict[str, Tournament] = {}
    for mine in (True, False) if client.token else (False,):
        async for each in client.tournaments.list(mine=mine):
            if folded(each.settings.name) == folded(which):
                found[each.tournament_id] = each
    ids = [key for key, each in found.items() if each.state != TOURNAMENT_STATE_FINISHED] or list(found)
    if len(ids) != 1:
        problem = "several tournaments have the name" if ids else "no tournament has the name or id"
        raise OperatorError(f"{problem} {which!r}: see `femhundre tournament list`")
    return await client.tournaments.get(ids[0])


def entrant_number(tournament: Tournament, who: str) -> int:
    """From a name, or a number with or without its `#`."""
    if (number := who.strip().removeprefix("#")).isdecimal() and len(number) < 10:
        return int(number)
    entrants = (*tournament.entrants, *tournament.former_entrants)
    found = [each.number for each in entrants if folded(each.name) == folded(who)]
    if len(found) > 1:
        raise OperatorError(
            f"several entrants are called {who!r}: give the number, {' or '.join(map(str, found))}"
        )
    if not found:
        raise OperatorError(f"no entrant is called {who!r}: see `femhundre tournament show`")
    return found[0]
