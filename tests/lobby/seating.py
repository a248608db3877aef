"""Reads who was seated where."""

from femhundre_log.table.game import fold
from femhundre_services.store.log import Log
from femhundre_services.store.shared import matches
from femhundre_services.store.shared.games import GameLogs
from tests.support.callers import rest_of


async def matched(stream):
    """The match with which a FindMatch stream ends."""
    last = (await rest_of(stream))[-1]
    assert last.HasField("matched")
    return last.matched


async def setup_in(store, game_id):
    return fold(await GameLogs(store).read(game_id)).setup


async def pending_matches(store):
    """Every entry of the log with its match. None stands for one that is damaged or was rejected."""
    positions = [entry.position async for entry in Log(store, matches.MATCHES_KEY).entries()]
    sound = {position: match async for position, match in matches.pending_matches(store)}
    return [(position, sound.get(position)) for position in positions]


def players_at(table):
    return [seat.occupant.player_id for seat in table.seats]
