"""One open inbox: reads what has changed for its player, and makes the next message of it."""

import asyncio
from contextlib import suppress

from femhundre.v1 import inbox_pb2 as pb
from femhundre.v1.account_pb2 import ROLE_MEMBER
from femhundre.v1.activity_records_pb2 import ActivityRecord
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre.v1.table_pb2 import TABLE_STATE_OPEN, TABLE_STATE_STARTING
from femhundre_log import LogError
from femhundre_log.files.erased import erase_seats
from femhundre_log.table.game import fold
from femhundre_log.table.schedule import set_time
from femhundre_services.lobby.inbox.delivery import Delivery, Mailbox
from femhundre_services.lobby.inbox.standing import Standing
from femhundre_services.lobby.occupants import person
from femhundre_services.lobby.tables import seating
from femhundre_services.lobby.tables.records import TableRecords
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.access import token_invalid
from femhundre_services.runtime.serving.call import Call
from femhundre_services.store import clock
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.shared.devices import device_with
from femhundre_services.store.shared.happenings import record_of
from femhundre_services.store.shared.indexes import open_games_of
from femhundre_services.store.shared.player_results import results_between
from femhundre_services.store.shared.results import ResultLog

_MOST_TABLES = 100
_MOST_ENDINGS = 100


class InboxReader:
    def __init__(self, process: Process, call: Call, cursor: str) -> None:
        self._process, self._call, self._delivery = process, call, process.one(Delivery)
        self._player, self._standing = call.player, Standing(call.player.player_id, cursor, clock.now())
        self._cursor, self._lacks_results = cursor, True
        self._lacks_finishes = bool(cursor)
        self._sent: object = None
        self._named: set[str] = set()
        """The players whose names the last message had in its games."""
        self._erased: set[str] = set()
        self._erasures = 0

    async def next_message(self, mailbox: Mailbox, *, beyond_games: bool) -> pb.WatchInboxResponse | None:
        """None if nothing has changed. Without `beyond_games`, only the mailbox's entries are looked at."""
        standing = self._standing
        if beyond_games:
            await self._read_player()
        inbox = _account(self._player)
        if inbox.banned:
            # The cursor stays as it is, so that all is told once the ban is lifted.
            mailbox.unread.clear()
            mailbox.tournaments.close()
            mailbox.has_missed = True
            return pb.WatchInboxResponse(inbox=inbox, cursor=self._cursor) if self._differs(inbox) else None
        if mailbox.has_missed:
            mailbox.has_missed = False
            standing.replace_games(await self._read_games(mailbox.except_game_id))
        if beyond_games:
            standing.note_account(self._player)
            await self._read_tables()
            await self._read_declines()
            await mailbox.tournaments.find_new()
        while mailbox.unread:
            standing.note_game(*mailbox.unread.popleft())
        if beyond_games or self._lacks_results:
            await self._read_results()
        if self._lacks_finishes:
            with suppress(ArchiveUnavailable):
                standing.note_finishes(await mailbox.tournaments.finished_after(standing.last_finish))
                self._lacks_finishes = False
        tournaments, finished = mailbox.tournaments.take()
        standing.note_tournaments(tournaments)
        standing.note_finishes(finished)
        await self._read_erasures()
        notices, self._cursor = standing.tell()
        state = (inbox, dict(standing.games), standing.tables, standing.tournaments, len(self._erased))
        if not (self._differs(state) or notices):
            return None
        message = pb.WatchInboxResponse(inbox=inbox, notices=notices, cursor=self._cursor)
        message.inbox.tables.extend(standing.tables)
        message.inbox.tournaments.extend(standing.tournaments)
        for game_id, game in sorted(standing.games.items()):
            if setup := await self._delivery.setups.get(game_id):
                shown = message.inbox.games.add(
                    setup=setup, seat=game.seat, your_turn=bool(game.turn_time), stand_in=game.stand_in
                )
                erase_seats(shown.setup, self._erased)
                if game.deadline:
                    set_time(shown.deadline, game.deadline)
        seats = (who for game in message.inbox.games for who in game.setup.seats)
        if (named := {who.player_id for who in seats if who.player_id and not who.erased}) - self._named:
            self._erasures = 0  # A setup can be older than the last count.
        self._named = named
        return message

    async def _read_erasures(self) -> None:
        """An erasure changes no game's turn, so nothing else would take the name off the player's screen."""
        if (erasures := await self._delivery.erasures()) != self._erasures:
            self._erased |= await self._process.players.erased_among(list(self._named))
            self._erasures = erasures

    def _differs(self, shown: object) -> bool:
        before, self._sent = self._sent, shown
        return before != shown

    async def _read_player(self) -> None:
        record = await self._process.players.get(self._player.player_id)
        if record is None or device_with(record, self._call.token_hash) is None:
            raise token_invalid()
        self._player = record

    async def _read_games(self, but: str) -> dict[str, tuple[int, ActivityRecord]]:
        game_ids = await open_games_of(self._process.store, self._player.player_id)
        games = await asyncio.gather(*(self._read_game(each) for each in game_ids if each != but))
        return {game[1].game_id: game for game in games if game}

    async def _read_game(self, game_id: str) -> tuple[int, ActivityRecord] | None:
        """None for a game that is damaged, which must not keep the others out."""
        with suppress(LogError):
            if setup := await self._delivery.setups.get(game_id):
                seat = [occupant.player_id for occupant in setup.seats].index(self._player.player_id)
                record = await self._delivery.activity.latest(game_id)
                return seat, record or record_of(fold(await self._process.logs.read(game_id)))
        return None

    async def _read_tables(self) -> None:
        player_id = self._player.player_id
        records, _ = await self._process.one(TableRecords).page(player_id, _MOST_TABLES, "")
        # The index was read a moment before the tables.
        self._standing.note_tables(
            [
                seating.view(record, player_id)
                for record in records
                if record.table.state in (TABLE_STATE_OPEN, TABLE_STATE_STARTING)
                and seating.seat_of(record.table, player_id) is not None
            ]
        )

    async def _read_declines(self) -> None:
        tables = await self._process.one(TableRecords).declined(self._player.player_id, _MOST_TABLES)
        players = await self._process.players.get_many([each.declined_id for each in tables])
        self._standing.note_declines(
            {each.table.table_id: person(who) for each, who in zip(tables, players, strict=True) if who}
        )

    async def _read_results(self) -> None:
        """While the archive is away, the endings that only it has wait, and the rest of the inbox goes on."""
        store, standing = self._process.store, self._standing
        self._lacks_results, last = True, await ResultLog(store).last_position()
        after = last if standing.last_result is None else standing.last_result
        with suppress(ArchiveUnavailable):
            standing.note_results(
                await results_between(store, standing.player_id, after, last, _MOST_ENDINGS)
            )
            standing.last_result, self._lacks_results = last, False


def _account(player: PlayerRecord) -> pb.Inbox:
    account = player.account
    return pb.Inbox(
        player_id=player.player_id,
        name=player.name,
        role=account.role or ROLE_MEMBER,
        bot_player=account.bot_player,
        banned=account.HasField("ban"),
        ban_reason=account.ban.reason,
    )
