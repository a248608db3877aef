"""Takes a player who can no longer call out of the places where others would wait for them."""

import copy
from contextlib import suppress

from femhundre.v1.lobby_records_pb2 import TableRecord
from femhundre.v1.table_pb2 import TABLE_STATE_OPEN
from femhundre_log import LogError
from femhundre_log.table.commands import HandOver
from femhundre_log.table.decider import Change
from femhundre_log.table.game import Game
from femhundre_services.game.outside import change_game
from femhundre_services.game.play.commits import decided
from femhundre_services.lobby.queue import ticket_rules
from femhundre_services.lobby.queue.tickets import Tickets
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.records import Tables
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.indexes import open_game_ids

_PAGE = 100


async def leave_lobby(store: Store, settings: Settings, player_id: str) -> None:
    """Cancel the player's ticket, and give up their seats at open tables."""
    await Tickets(store, lease_seconds=settings.ticket_lease).change(player_id, ticket_rules.cancel)
    tables = Tables(store, idle_seconds=settings.table_idle, per_player=settings.tables_per_player)

    def leave(record: TableRecord | None) -> TableRecord | None:
        if record is not None and record.table.state == TABLE_STATE_OPEN:
            before = copy.copy(record)
            seating.leave(record.table, player_id)
            if record != before:
                record.table.revision += 1
                seating.set_default_clock(record, settings.match_turn_seconds)
        return record

    after = ""
    while True:
        records, after = await tables.page(player_id, _PAGE, after)
        for record in records:
            await tables.change(record.table.table_id, leave, seating.match_of)
        if not after:
            return


async def open_games_of(store: Store, player_id: str) -> list[str]:
    found: list[str] = []
    while page := await open_game_ids(store, player_id, found[-1] if found else "", _PAGE):
        found += page
    return found


async def hand_seats_over(store: Store, settings: Settings, player_id: str) -> None:
    """Let stand-ins play the player's seats. Unlike resigning, they can undo that by coming back."""

    def hand_over(game: Game) -> Change | None:
        seat = [occupant.player_id for occupant in game.setup.seats].index(player_id)
        return decided(game, HandOver(seat, seat), settings)

    for game_id in await open_games_of(store, player_id):
        # A game with a clock refuses, since its clock deals with absence. A damaged one is skipped.
        with suppress(ApiError, LogError):
            await change_game(store, game_id, settings, hand_over)
