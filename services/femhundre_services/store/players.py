"""The players' log, and the two indexes that follow from it."""

import hashlib
import secrets
import unicodedata
from collections.abc import AsyncIterator, Sequence
from enum import Enum

from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.store.batching import Batcher
from femhundre_services.store.connection import Store
from femhundre_services.store.script import Script

_SAVE = Script(__package__, "save_player")
_LOG, _BY_ID, _BY_TOKEN = (f"fh:{{players}}:{name}" for name in ("log", "by-id", "by-token"))
_LONGEST_NAME = 40
# Persian, Indic scripts and emoji need the joiners; other invisible characters can only mislead.
_JOINERS = "\u200c\u200d"


def new_token() -> str:
    return secrets.token_urlsafe(32)


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def normalise_name(text: str) -> str:
    """The name as it is stored. Raises ValueError, saying why, for one that is not allowed."""
    for character in text:
        if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") and character not in _JOINERS:
            raise ValueError(f"a name may not hold the control character U+{ord(character):04X}")
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not any(unicodedata.category(character)[0] not in "CMZ" for character in name):
        raise ValueError("a name may not be empty")
    if len(name) > _LONGEST_NAME:
        raise ValueError(f"a name may have at most {_LONGEST_NAME} characters")
    return name


class Saved(Enum):
    SAVED = b"SAVED"
    STALE = b"STALE"
    TOKEN_TAKEN = b"TOKEN_TAKEN"


class PlayerLog:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._token_lookups = Batcher(self._by_tokens)

    async def save(self, record: PlayerRecord, before: PlayerRecord | None) -> Saved:
        """Append a record, provided that `before` is still the player's latest."""
        keeps_token = before is not None and before.token_hash == record.token_hash
        arguments: list[str | bytes] = [
            record.player_id,
            before.SerializeToString() if before else b"",
            record.SerializeToString(),
            "" if keeps_token else record.token_hash,
        ]
        return Saved(await self._store.run(_SAVE, [_LOG, _BY_ID, _BY_TOKEN], arguments))

    async def by_ids(self, player_ids: Sequence[str | bytes]) -> list[PlayerRecord | None]:
        stored = await self._store.call("HMGET", _BY_ID, *player_ids) if player_ids else []
        return [PlayerRecord.FromString(record) if record else None for record in stored]

    async def by_token(self, token_hash: str) -> PlayerRecord | None:
        """The latest record of whoever has, or once had, this token. Compare `token_hash` to tell which."""
        return await self._token_lookups.submit(token_hash)

    async def _by_tokens(self, token_hashes: list[str]) -> list[PlayerRecord | None]:
        player_ids = await self._store.call("HMGET", _BY_TOKEN, *token_hashes)
        return await self.by_ids([player_id or b"" for player_id in player_ids])

    async def last_position(self) -> str:
        last = await self._store.call("XREVRANGE", _LOG, "+", "-", "COUNT", 1)
        return last[0][0].decode() if last else "0-0"

    async def records(self, after: str = "0-0") -> AsyncIterator[tuple[str, PlayerRecord]]:
        """Every record after a position, oldest first, each with its own position."""
        while entries := await self._store.call("XRANGE", _LOG, f"({after}", "+", "COUNT", 1000):
            for entry_id, fields in entries:
                after = entry_id.decode()
                yield after, PlayerRecord.FromString(fields[1])
