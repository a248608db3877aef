"""Finds a token's player, and notices when their record changes."""

from collections.abc import Callable

from cachetools import TTLCache

from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.store.log import Entry, Follower
from femhundre_services.store.shared.devices import device_with
from femhundre_services.store.shared.player_log import parse_record
from femhundre_services.store.shared.players import Players

_CACHED_PLAYERS = 50_000
# Changes arrive through the log. The time limit matters only after a restore has shortened the log.
_CACHE_SECONDS = 300


class Identities(Follower):
    """Set `position` to the end of the players' log before the first lookup."""

    def __init__(self, players: Players, on_change: Callable[[PlayerRecord], None]) -> None:
        super().__init__(players.log)
        self._players = players
        self._on_change = on_change
        self._ids: TTLCache[str, str] = TTLCache(_CACHED_PLAYERS, _CACHE_SECONDS)
        self._records: TTLCache[str, PlayerRecord] = TTLCache(_CACHED_PLAYERS, _CACHE_SECONDS)

    async def player_of(self, token_hash: str) -> PlayerRecord | None:
        """The player who has a device signed in with this token."""
        try:
            record: PlayerRecord | None = self._records[self._ids[token_hash]]
        except KeyError:
            record = await self._players.by_token(token_hash)
            if record is not None:
                self._ids[token_hash] = record.player_id
                record = self._remember(record)
        return record if record is not None and device_with(record, token_hash) is not None else None

    def _remember(self, record: PlayerRecord) -> PlayerRecord:
        # A lookup can return after the log has brought something newer.
        known = self._records.get(record.player_id)
        if known is not None and known.revision > record.revision:
            return known
        self._records[record.player_id] = record
        return record

    def note(self, record: PlayerRecord) -> None:
        """Take a changed record into account at once."""
        self._on_change(self._remember(record))

    async def handle(self, entries: list[Entry]) -> None:
        changed = [
            record for entry in entries if (record := parse_record(entry.value)) and record.revision > 1
        ]
        # An entry that leaves something out stands for the player's latest record.
        shortened = list({record.player_id for record in changed if record.HasField("unchanged")})
        for record in (*changed, *filter(None, await self._players.get_many(shortened))):
            if not record.HasField("unchanged"):
                self.note(record)
