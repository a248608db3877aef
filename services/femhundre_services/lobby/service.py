"""Puts the lobby together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from femhundre.v1 import account_pb2 as account_api
from femhundre.v1 import erasure_pb2 as erasure_api
from femhundre.v1 import lobby_pb2 as api
from femhundre.v1 import table_pb2 as table_api
from femhundre_services.accounts.erasure.calls import OwnDataCalls
from femhundre_services.accounts.players.calls import PlayerCalls
from femhundre_services.accounts.sign_in.feature import AccountCalls
from femhundre_services.lobby.limits import HourlyLimit, OpenGamesLimit
from femhundre_services.lobby.matches.feature import Handover
from femhundre_services.lobby.queue import ticket_rules
from femhundre_services.lobby.queue.calls import QueueCalls
from femhundre_services.lobby.queue.matchmaker import Matchmaker
from femhundre_services.lobby.queue.tickets import Tickets
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.absence import Absence
from femhundre_services.lobby.tables.calls import TableCalls
from femhundre_services.lobby.tables.records import Tables
from femhundre_services.lobby.tables.rematch import RematchWatch
from femhundre_services.runtime.background import in_background
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.handlers import Handler, Rpc
from femhundre_services.store.presence import Presence
from femhundre_services.store.shared.games import GameLogs


def _handlers(
    players: PlayerCalls, accounts: AccountCalls, tables: TableCalls, queue: QueueCalls
) -> list[Handler]:
    return [
        Rpc(api.CreatePlayerRequest, api.CreatePlayerResponse, Access.SIGN_IN).unary(players.create_player),
        Rpc(api.GetPlayerRequest, api.GetPlayerResponse, Access.PLAYER).unary(players.get_player),
        Rpc(api.RenamePlayerRequest, api.RenamePlayerResponse, Access.PLAYER).unary(players.rename_player),
        Rpc(api.ReplaceTokenRequest, api.ReplaceTokenResponse, Access.SIGN_IN).unary(players.replace_token),
        Rpc(api.MarkAsBotRequest, api.MarkAsBotResponse, Access.PLAYER).unary(players.mark_as_bot),
        Rpc(api.SignInRequest, api.SignInResponse, Access.SIGN_IN).unary(accounts.sign_in),
        Rpc(api.CreateOwnLinkRequest, api.CreateOwnLinkResponse, Access.PLAYER).unary(
            accounts.create_own_link
        ),
        Rpc(api.CheckTokenRequest, api.CheckTokenResponse, Access.SIGN_IN).unary(accounts.check_token),
        Rpc(account_api.GetAccountRequest, account_api.GetAccountResponse, Access.PLAYER).unary(
            accounts.get_account
        ),
        Rpc(account_api.SetPasswordRequest, account_api.SetPasswordResponse, Access.PLAYER).unary(
            accounts.set_password
        ),
        Rpc(account_api.SignOutDeviceRequest, account_api.SignOutDeviceResponse, Access.PLAYER).unary(
            accounts.sign_out_device
        ),
        Rpc(table_api.CreateTableRequest, table_api.CreateTableResponse, Access.PLAYER).unary(
            tables.create_table
        ),
        Rpc(table_api.GetTableRequest, table_api.GetTableResponse, Access.SPECTATOR).unary(tables.get_table),
        Rpc(table_api.ListTablesRequest, table_api.ListTablesResponse, Access.SPECTATOR).unary(
            tables.list_tables
        ),
        Rpc(table_api.JoinTableRequest, table_api.JoinTableResponse, Access.PLAYER).unary(tables.join_table),
        Rpc(table_api.LeaveTableRequest, table_api.LeaveTableResponse, Access.PLAYER).unary(
            tables.leave_table
        ),
        Rpc(table_api.UpdateTableRequest, table_api.UpdateTableResponse, Access.PLAYER).unary(
            tables.update_table
        ),
        Rpc(table_api.AddBotRequest, table_api.AddBotResponse, Access.PLAYER).unary(tables.add_bot),
        Rpc(table_api.ClearSeatRequest, table_api.ClearSeatResponse, Access.PLAYER).unary(tables.clear_seat),
        Rpc(table_api.StartTableRequest, table_api.StartTableResponse, Access.PLAYER).unary(
            tables.start_table
        ),
        Rpc(table_api.WatchTableRequest, table_api.WatchTableResponse, Access.SPECTATOR).stream(
            tables.watch_table
        ),
        Rpc(table_api.RematchRequest, table_api.RematchResponse, Access.PLAYER).unary(tables.rematch),
        Rpc(api.FindMatchRequest, api.FindMatchResponse, Access.PLAYER).stream(queue.find_match),
        Rpc(api.CancelTicketRequest, api.CancelTicketResponse, Access.PLAYER).unary(queue.cancel_ticket),
    ]


def _own_data_handlers(calls: OwnDataCalls) -> list[Handler]:
    download = Rpc(erasure_api.DownloadAccountRequest, erasure_api.DownloadAccountResponse, Access.OWN_DATA)
    erase = Rpc(erasure_api.EraseAccountRequest, erasure_api.EraseAccountResponse, Access.OWN_DATA)
    return [download.stream(calls.download_account), erase.unary(calls.erase_account)]


@asynccontextmanager
async def running(process: Process) -> AsyncIterator[list[Handler]]:
    """Run the lobby's loops, and yield its handlers."""
    store, settings = process.store, process.settings
    tables = Tables(store, idle_seconds=settings.table_idle, per_player=settings.tables_per_player)
    tickets = Tickets(store, lease_seconds=settings.ticket_lease)
    logs, matchmaker = GameLogs(store), Matchmaker(tickets, settings)
    new_games = HourlyLimit(store, "new games", settings.games_per_player)
    presence = Presence(store, "tables", settings.away_after)
    handlers = _handlers(
        PlayerCalls(process),
        AccountCalls(process),
        TableCalls(process, tables, logs, new_games, Absence(presence, tables)),
        QueueCalls(tickets, matchmaker, new_games, OpenGamesLimit(store, settings.open_games_per_player)),
    )
    handlers += _own_data_handlers(OwnDataCalls(process))
    rematches = RematchWatch(tables, logs, Absence(presence, tables), settings.heartbeat)
    watch_rematch = Rpc(table_api.WatchRematchRequest, table_api.WatchRematchResponse, Access.PLAYER)
    handlers.append(watch_rematch.stream(rematches.watch_rematch))
    async with in_background(
        *matchmaker.loops,
        presence.keep_exchanging,
        partial(tables.keep_expiring, seating.expire),
        partial(tickets.keep_expiring, ticket_rules.expire),
        Handover(logs, tables, tickets).keep_following,
    ):
        yield handlers
