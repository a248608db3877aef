"""The promise Erasable: finishes the erasures that have begun, on whichever process gets there first.

An erasure begins with one write, the player's last record. Every step after it can be repeated, so after a
crash the work simply starts again.
"""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from time import monotonic

import structlog

from femhundre.v1.erasure_pb2 import Erasure
from femhundre.v1.lobby_records_pb2 import TableRecord, TicketRecord
from femhundre_log import LogError
from femhundre_log.files.erased import erase_occupant
from femhundre_log.table.commands import Resign
from femhundre_log.table.decider import Change
from femhundre_log.table.game import Game
from femhundre_services.accounts.erasure.progress import Erasures
from femhundre_services.accounts.erasure.redis_files import rewrite_redis_files
from femhundre_services.game.outside import change_game, operators_context
from femhundre_services.game.play.commits import decided
from femhundre_services.game.play.creation import create_game
from femhundre_services.lobby.queue.tickets import Tickets
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.records import Tables
from femhundre_services.operations.admin.unseating import leave_lobby, open_games_of
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.erasure.logs import scrub_archive, scrub_redis
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.replaced import replaced_data
from femhundre_services.store.shared.matches import match_pages

SETTLE_SECONDS = 1.5
"""By then every replica refuses the player's tokens, and has read their games again."""
_POLL_SECONDS = 0.5
_LONGEST_REST_SECONDS = 15
_log = structlog.get_logger()


async def take_a_turn(store: Store, settings: Settings) -> None:
    """For a replica: do the work unless another is at it, and then rest."""
    began = monotonic()
    try:
        await finish_erasures(store, settings, _log.warning)
    except StoreUnavailable as error:
        _log.warning("an erasure must wait", cause=str(error))
        await asyncio.sleep(_LONGEST_REST_SECONDS)
    else:
        # Anyone can sign up and be erased, so those who come during a rest share the next run.
        await asyncio.sleep(min((monotonic() - began) / 2, _LONGEST_REST_SECONDS))


async def finished_erasure(store: Store, settings: Settings, player_id: str) -> Erasure:
    """Do the work, or wait for the replica that is doing it."""
    while not (erasure := await Erasures(store).of(player_id)).finished:
        if not await finish_erasures(store, settings):
            await asyncio.sleep(_POLL_SECONDS)
    return erasure


async def finish_erasures(
    store: Store, settings: Settings, warn: Callable[[str], None] = lambda text: None
) -> bool:
    """False if there was nothing to do, or another process is doing it.

    `warn` hears where a name may be left, which is also stored with each erasure.
    """
    erasures = Erasures(store)
    async with erasures.lease() as is_ours:
        if not is_ours or not (player_ids := await erasures.unfinished_ids()):
            return False
        try:
            await _remove_everywhere(store, settings, player_ids)
            warnings = await rewrite_redis_files(store)
            warnings += [
                f"The data that a restore set aside in {place} may still hold the names: delete it"
                for place in await replaced_data(store)
            ]
        except StoreUnavailable as error:
            with suppress(StoreUnavailable):
                await erasures.warn(player_ids, [str(error)])
            raise
        await erasures.finish(player_ids, warnings)
    for warning in warnings:
        warn(warning)
    _log.debug("players erased", player_ids=sorted(player_ids))
    return True


async def _remove_everywhere(store: Store, settings: Settings, player_ids: Collection[str]) -> None:
    """A call that was under way may store a name behind our back, so the last pass must find none."""
    await _scrub_lobby(store, settings, player_ids)
    await scrub_redis(store, player_ids)
    with suppress(StoreUnavailable):  # An archive that is down must not keep their games from going on.
        await scrub_archive(store, player_ids)
    found = [True]
    while any(found):
        await asyncio.sleep(SETTLE_SECONDS)
        found = [await _scrub_lobby(store, settings, player_ids)]
        # Only now, so that the view that tells the others of it no longer has the name.
        for player_id in player_ids:
            await _resign_everywhere(store, settings, player_id)
        found += [await scrub_redis(store, player_ids), await scrub_archive(store, player_ids)]


async def _resign_everywhere(store: Store, settings: Settings, player_id: str) -> None:
    def resign(game: Game) -> Change | None:
        seat = [occupant.player_id for occupant in game.setup.seats].index(player_id)
        return decided(game, Resign(seat), settings)

    for game_id in await open_games_of(store, player_id):
        with suppress(ApiError, LogError):  # It has just ended, or is damaged and cannot go on.
            await change_game(store, game_id, settings, resign)


async def _scrub_lobby(store: Store, settings: Settings, player_ids: Collection[str]) -> bool:
    """Says whether it found any of their names."""
    tables = Tables(store, idle_seconds=settings.table_idle, per_player=settings.tables_per_player)
    tickets = Tickets(store, lease_seconds=settings.ticket_lease)
    found = False
    for player_id in player_ids:
        await leave_lobby(store, settings, player_id)
        if (ticket := await tickets.get(player_id)) and not ticket.player.erased:
            await tickets.change(player_id, _ticket_without_name)
            found = True
    async for record in tables.scan():
        if any(
            seat.occupant.player_id in player_ids and not seat.occupant.erased for seat in record.table.seats
        ):
            await tables.change(
                record.table.table_id, partial(_table_without_names, player_ids), seating.match_of
            )
            found = True
    # A game that is on its way is created here, so that no replica can create it later with the name.
    async for page in match_pages(store):
        for entry_id, match in page:
            if match and any(seat.player_id in player_ids for seat in match.setup.seats):
                await create_game(store, entry_id, match, operators_context(store, settings))
    return found


def _ticket_without_name(ticket: TicketRecord | None) -> TicketRecord | None:
    if ticket is not None:
        erase_occupant(ticket.player)
    return ticket


def _table_without_names(player_ids: Collection[str], record: TableRecord | None) -> TableRecord | None:
    if record is not None:
        for seat in record.table.seats:
            if seat.occupant.player_id in player_ids:
                erase_occupant(seat.occupant)
                record.practice_seed = ""  # the player wrote it
                record.table.revision += 1
    return record
