"""How things stand for one player, and which of it they have yet to be told. No I/O.

Whatever calls for a notice is a fact that holds for a while, such as "this turn is mine". A notice is due
when a fact begins to hold. A cursor lists the facts that held, so it never gets too old.
"""

import re
import zlib
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from femhundre.v1 import inbox_pb2 as pb
from femhundre.v1.activity_records_pb2 import ActivityRecord
from femhundre.v1.errors_pb2 import FIELD_MALFORMED
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.setup_pb2 import Occupant
from femhundre.v1.table_pb2 import Table
from femhundre.v1.tournament_pb2 import InboxTournament
from femhundre_services.runtime.errors import invalid

_CURSOR = re.compile(r"([0-9]{1,12})-((?:[0-9a-f]{8})*)(?:-([0-9]{1,15}))?")
_ENDINGS_REMEMBERED = 100
_ACCOUNT, _TABLES, _DECLINES, _TOURNAMENTS = "account", "tables", "declines", "tournaments"


class OwnGame(NamedTuple):
    """What an inbox shows of a game. Times are Unix milliseconds."""

    seat: int
    turn_time: int
    """When the player's turn began. 0 unless the game waits for them."""
    deadline: int
    stand_in: bool


class Standing:
    def __init__(self, player_id: str, cursor: str, now: int) -> None:
        if not (parts := _CURSOR.fullmatch(cursor)) and cursor:
            raise invalid("after", FIELD_MALFORMED, "after must be a cursor of the inbox, or empty")
        self.player_id = player_id
        self.games: dict[str, OwnGame] = {}
        self.tables: list[Table] = []
        self.tournaments: list[InboxTournament] = []
        self.last_result: int | None = int(parts[1]) if parts else None
        """The position in the log of results up to which the player has been told."""
        self.last_finish = min(int(parts[3]), now) if parts and parts[3] else now
        """The player has been told of each tournament that finished by this time."""
        self._versions: dict[str, int] = {}
        self._ended: deque[str] = deque(maxlen=_ENDINGS_REMEMBERED)
        """A result can be read before its game's last turns have been delivered."""
        self._facts: dict[str, set[str]] = {}
        """By their subject: a game's id, the account, the tables, the declines or the tournaments."""
        self._resumed: Collection[str] | None = set(re.findall(".{8}", parts[2])) if parts else None
        """Until the first message, the cursor's facts. None with no cursor, when nothing counts as new."""
        self._notices: list[pb.Notice] = []

    def _hold(self, subject: str, facts: Mapping[str, pb.Notice]) -> None:
        known = self._facts.pop(subject, set())
        for fact, notice in facts.items():
            self._facts.setdefault(subject, set()).add(digest := f"{zlib.crc32(fact.encode()):08x}")
            if self._resumed is not None and digest not in known and digest not in self._resumed:
                self._notices.append(notice)

    def note_account(self, record: PlayerRecord) -> None:
        revision = record.account.renamed_by_admin
        self._hold(
            _ACCOUNT, {f"renamed {revision}": pb.Notice(kind=pb.NOTICE_KIND_RENAMED)} if revision else {}
        )

    def note_tables(self, tables: list[Table]) -> None:
        self.tables = tables
        offers = {
            # A rematch that is withdrawn and offered again has the same id.
            f"offer {table.table_id} {table.create_time.ToMilliseconds()}": pb.Notice(
                kind=pb.NOTICE_KIND_OFFERED, table_id=table.table_id
            )
            for table in reversed(tables)
            if any(seat.invited and seat.occupant.player_id == self.player_id for seat in table.seats)
        }
        self._hold(_TABLES, offers)

    def note_declines(self, declines: dict[str, Occupant]) -> None:
        """Who declined each of the player's challenges, by its table and newest first."""
        notice = partial(pb.Notice, kind=pb.NOTICE_KIND_DECLINED)
        self._hold(
            _DECLINES,
            {
                f"declined {each}": notice(table_id=each, player=who)
                for each, who in reversed(declines.items())
            },
        )

    def note_tournaments(self, tournaments: list[InboxTournament]) -> None:
        self.tournaments, notice = tournaments, partial(pb.Notice, kind=pb.NOTICE_KIND_REAL_CARDS)
        facts = {f"real cards {each.pad_id}": notice(tournament=each) for each in tournaments if each.pad_id}
        self._hold(_TOURNAMENTS, facts)

    def note_finishes(self, endings: Iterable[tuple[int, InboxTournament]]) -> None:
        for time, tournament in endings:
            self.last_finish = max(self.last_finish, time)
            self._notices.append(pb.Notice(kind=pb.NOTICE_KIND_TOURNAMENT_ENDED, tournament=tournament))

    def note_game(self, seat: int, record: ActivityRecord) -> None:
        if record.version <= self._versions.get(game_id := record.game_id, 0) or game_id in self._ended:
            return
        if record.end or seat in record.resigned:
            return self._drop(game_id)
        self._versions[game_id], stand_in = record.version, seat in record.stand_ins
        is_waiting = record.seat == seat and not stand_in
        game = OwnGame(seat, record.turn_time * is_waiting, record.deadline * is_waiting, stand_in)
        if game != self.games.get(game_id):
            self.games[game_id], facts = game, {"began": pb.NOTICE_KIND_GAME_BEGAN}
            if is_waiting:
                facts[f"turn {record.turn_time}"] = pb.NOTICE_KIND_YOUR_TURN
            if stand_in:
                facts["stand-in"] = pb.NOTICE_KIND_BOT_HAS_SEAT
            notice = partial(pb.Notice, game_id=game_id, version=record.version)
            self._hold(game_id, {f"{game_id} {fact}": notice(kind=kind) for fact, kind in facts.items()})

    def replace_games(self, games: Mapping[str, tuple[int, ActivityRecord]]) -> None:
        """After a failover a game may be at an earlier version, or gone."""
        for game_id in self.games.keys() - games.keys():
            self._drop(game_id)
        self._versions.clear()
        self._ended.clear()
        for seat, record in games.values():
            self.note_game(seat, record)

    def _drop(self, game_id: str) -> None:
        for known in (self.games, self._versions, self._facts):
            known.pop(game_id, None)

    def note_results(self, results: Iterable[GameResult]) -> None:
        for result in results:
            self._drop(game_id := result.setup.game_id)
            self._ended.append(game_id)
            self._notices.append(pb.Notice(kind=pb.NOTICE_KIND_GAME_ENDED, game_id=game_id, result=result))

    def tell(self) -> tuple[list[pb.Notice], str]:
        """The notices that are due, and the cursor after them."""
        notices, self._notices, self._resumed = self._notices, [], ()
        facts = sorted(fact for each in self._facts.values() for fact in each)
        return notices, f"{self.last_result}-{''.join(facts)}-{self.last_finish}"
