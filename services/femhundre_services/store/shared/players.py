"""The players: a log of every record that each has had, with the latest by id, token and user name."""

import copy
import hashlib
import secrets
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.log_pb2 import IssuerRecord, PlayerRecord
from femhundre_log.files.names import without_marks
from femhundre_services.store import clock
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.records import Records
from femhundre_services.store.redis.batching import Batcher
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import INBOX_CHANNEL
from femhundre_services.store.shared.devices import device_with, devices_of
from femhundre_services.store.shared.player_index import entries_of
from femhundre_services.store.shared.player_log import PLAYERS_KEY, PlayerLog, entry_for, parse_record
from femhundre_services.store.transaction import Transaction

INVITATION_USES = "fh:{players}:invitation-uses"
ERASED, ERASING = "fh:{players}:erased", "fh:{players}:erasing"
"""The ids of all erased players, and of those whose names may still be stored somewhere."""
_BY_TOKEN, _BY_USER_NAME = "fh:{players}:by-token", "fh:{players}:by-user-name"


class TokenTaken(Exception):
    """A token that has been revoked stays taken, so that it can never come back to life."""


class UserNameTaken(Exception):
    pass


def new_token() -> str:
    return secrets.token_urlsafe(32)


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def name_key(name: str) -> str:
    """Of names that must be unique, two with the same key are the same name."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).strip()


def shown_name(record: PlayerRecord) -> str:
    """A name that was stored before such were refused must not pass for one of the server's marks."""
    return record.name if record.account.erased else without_marks(record.name)


def is_admin(record: PlayerRecord) -> bool:
    """A banned admin keeps the role, but is none until the ban is lifted."""
    return record.account.role == ROLE_ADMIN and not record.account.HasField("ban")


def is_in_term(admin: PlayerRecord | None, issuer: IssuerRecord) -> bool:
    """Whether the admin who granted something has had the role ever since."""
    return admin is not None and is_admin(admin) and admin.account.admin_term == issuer.admin_term


def revised(before: PlayerRecord, edit: Callable[[PlayerRecord], object]) -> PlayerRecord:
    """The player's next record, or `before` itself if the edit makes no difference."""
    edit(record := copy.deepcopy(before))
    if record == before:
        return before
    record.revision += 1
    if is_admin(record) and not is_admin(before):
        record.account.admin_term = record.revision
    record.time.FromDatetime(clock.moment())
    return record


class Players(Records[PlayerRecord]):
    kind, key, index_key = PlayerRecord, "fh:{players}:by-id", "fh:{players}:by-name"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.log = PlayerLog(store)
        self._token_lookups = Batcher(self._by_tokens)

    def index_entries(self, record: PlayerRecord) -> dict[str, None]:
        return dict.fromkeys(entries_of(record))

    def on_write(
        self, writing: Transaction, record_id: str, old: PlayerRecord | None, new: PlayerRecord | None
    ) -> None:
        assert new is not None  # Erasure leaves a record too.
        before = old or PlayerRecord()
        writing.write("XADD", PLAYERS_KEY, "*", "p", entry_for(new, before))
        if old is not None:
            writing.announce(INBOX_CHANNEL, record_id)
        for device in devices_of(new):
            if not device_with(before, device.token_hash):
                writing.claim(_BY_TOKEN, device.token_hash, record_id, TokenTaken())
        old_name, name = name_key(before.account.user_name), name_key(new.account.user_name)
        if old_name not in ("", name):
            writing.write("HDEL", _BY_USER_NAME, old_name)
        if name not in ("", old_name):
            writing.claim(_BY_USER_NAME, name, record_id, UserNameTaken())
        if old is None and new.account.invitation_id:
            writing.write("HINCRBY", INVITATION_USES, new.account.invitation_id, 1)
        if new.account.erased and not before.account.erased:
            writing.write("SADD", ERASED, record_id)
            if old is not None:  # Otherwise it comes from a backup, and has never had a name here.
                writing.write("SADD", ERASING, record_id)

    async def save(self, record: PlayerRecord, before: PlayerRecord | None) -> bool:
        """Store a record as it is, unless `before` is no longer the player's latest."""
        self.put(
            writing := self.transaction(), record.player_id, before and before.SerializeToString(), record
        )
        return await writing.commit()

    async def revise(self, player_id: str, edit: Callable[[PlayerRecord], object]) -> PlayerRecord | None:
        return await self.change(player_id, lambda record: record and revised(record, edit))

    async def mended(self, ids: Sequence[str], stored: list[bytes | None]) -> list[bytes | None]:
        return [
            await self._from_log(player_id, record) if record and not parse_record(record) else record
            for player_id, record in zip(ids, stored, strict=True)
        ]

    async def _from_log(self, player_id: str, damaged: bytes) -> bytes | None:
        found = [record.SerializeToString() for record in await self.log.records_of(player_id)]
        if not found:
            return None
        writing = self.transaction()
        writing.expect(self.key, player_id, damaged)
        writing.write("HSET", self.key, player_id, found[-1])
        with suppress(StoreUnavailable):  # A backup may be reading a store that takes no writes.
            await writing.commit()
        return found[-1]

    async def by_user_name(self, user_name: str) -> PlayerRecord | None:
        key = name_key(user_name)
        record = await self.get((await self.store.call("HGET", _BY_USER_NAME, key) or b"").decode())
        return record if record and name_key(record.account.user_name) == key else None

    async def by_token(self, token_hash: str) -> PlayerRecord | None:
        """The latest record of whoever has, or once had, this token. `device_with` tells which."""
        return await self._token_lookups.submit(token_hash)

    async def _by_tokens(self, token_hashes: list[str]) -> list[PlayerRecord | None]:
        player_ids = await self.store.call("HMGET", _BY_TOKEN, *token_hashes)
        return await self.get_many([(player_id or b"").decode() for player_id in player_ids])

    async def names(self, player_ids: Sequence[str]) -> list[str]:
        return [shown_name(record) if record else "" for record in await self.get_many(player_ids)]

    async def are_none(self) -> bool:
        return not await self.store.call("EXISTS", PLAYERS_KEY)

    async def erased_ids(self) -> set[str]:
        return await self.store.members(ERASED)

    async def erased_count(self) -> int:
        return int(await self.store.call("SCARD", ERASED))

    async def erased_among(self, player_ids: Sequence[str]) -> set[str]:
        found = await self.store.call("SMISMEMBER", ERASED, *player_ids) if player_ids else []
        return {player_id for player_id, is_erased in zip(player_ids, found, strict=True) if is_erased}
