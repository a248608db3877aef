"""Reads who was seated where."""

from femhundre_log.table.game import fold
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.matches import match_pages
from tests.support.callers import rest_of


async def matched(stream):
    """The match with which a FindMatch stream ends."""
    last = (await rest_of(stream))[-1]
    assert last.HasField("matched")
    return last.matched


async def setup_in(store, game_id):
    return fold(await GameLogs(store).read(game_id)).setup


async def pending_matches(store):
    return [entry async for page in match_pages(store) for entry in page]


def players_at(table):
    return [seat.occupant.player_id for seat in table.seats]
