"""The players' log, and the indexes derived from it."""

import copy
import hashlib
import secrets
import unicodedata
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from enum import Enum

from google.protobuf.message import DecodeError

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.errors_pb2 import FIELD_BAD_CHARACTER, FIELD_REQUIRED, FIELD_TOO_LONG, FieldReason
from femhundre.v1.log_pb2 import InvitationRecord, PlayerRecord
from femhundre_services.store import clock
from femhundre_services.store.errors import StoreUnavailable
from femhundre_services.store.redis.batching import Batcher
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.devices import device_with, devices_of

_SAVE = Script(__package__, "save_player")
_MEND = Script(__package__, "mend_player")
PLAYERS_KEY, _BY_ID, _BY_TOKEN = (f"fh:{{players}}:{name}" for name in ("log", "by-id", "by-token"))
_BY_USER_NAME = "fh:{players}:by-user-name"
INVITATIONS, INVITATION_USES = "fh:{players}:invitations", "fh:{players}:invitation-uses"
ERASED, ERASING = "fh:{players}:erased", "fh:{players}:erasing"
"""The ids of all erased players, and of those whose names may still be stored somewhere."""
LONGEST_NAME = 40
LONGEST_TYPED = 1024
"""Longer text is refused before it is normalised, which takes quadratic time on a run of combining marks."""
# Persian, Indic scripts and emoji need the joiners; other invisible characters can only mislead.
_JOINERS = "\u200c\u200d"
# Unicode counts these as letters or symbols: the Hangul fillers, empty Braille, and the like.
_BLANKS = "\u115f\u1160\u3164\uffa0\u2800\ufffc\U0001d159\U00013441\U00013442"


def new_token() -> str:
    return secrets.token_urlsafe(32)


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class BadName(ValueError):
    def __init__(self, reason: FieldReason.ValueType, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def is_blank(text: str) -> bool:
    """Whether the text draws nothing. An unassigned character may be an emoji that is newer than Python."""
    return all(
        each in _BLANKS
        or (unicodedata.category(each)[0] in "CMZ" and not "\U0001f000" <= each <= "\U0001faff")
        for each in text
    )


def normalise_name(text: str) -> str:
    """The name as it is stored. Raises BadName, saying why, for one that is not allowed."""
    too_long = BadName(FIELD_TOO_LONG, f"a name may have at most {LONGEST_NAME} characters")
    if len(text) > LONGEST_TYPED:
        raise too_long
    for character in text:
        if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") and character not in _JOINERS:
            raise BadName(
                FIELD_BAD_CHARACTER, f"a name may not hold the control character U+{ord(character):04X}"
            )
    if "\N{REPLACEMENT CHARACTER}" in text:
        raise BadName(
            FIELD_BAD_CHARACTER, "a letter of the name was lost (U+FFFD): check the text's encoding"
        )
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if is_blank(name):
        raise BadName(FIELD_REQUIRED, "a name may not be empty or invisible")
    if len(name) > LONGEST_NAME:
        raise too_long
    return name


def user_name_key(user_name: str) -> str:
    """User names with the same key are the same name."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", user_name).casefold()).strip()


def is_acting_admin(record: PlayerRecord) -> bool:
    return record.account.role == ROLE_ADMIN and not record.account.HasField("ban")


def revised(before: PlayerRecord, change: Callable[[PlayerRecord], None]) -> PlayerRecord:
    """The player's next record, or `before` itself if the change makes no difference."""
    record = copy.deepcopy(before)
    change(record)
    if record == before:
        return before
    record.revision += 1
    if is_acting_admin(record) and not is_acting_admin(before):
        record.account.admin_term = record.revision
    record.time.FromDatetime(clock.moment())
    return record


def parse_record(stored: bytes) -> PlayerRecord | None:
    """None if the record is damaged."""
    try:
        return PlayerRecord.FromString(stored)
    except DecodeError:
        return None


class Saved(Enum):
    SAVED = b"SAVED"
    STALE = b"STALE"
    TOKEN_TAKEN = b"TOKEN_TAKEN"
    USER_NAME_TAKEN = b"USER_NAME_TAKEN"
    INVITATION_ENDED = b"INVITATION_ENDED"


class PlayerLog:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._token_lookups = Batcher(self._by_tokens)

    async def save(
        self,
        record: PlayerRecord,
        before: PlayerRecord | None,
        invitation: InvitationRecord | None = None,
        *,
        unchanged: PlayerRecord | None = None,
        withdrawn: InvitationRecord | None = None,
    ) -> Saved:
        """Append a record with compare-and-set: only if `before` is still the player's latest.

        A new player's `invitation` must also be unchanged in the store, and have a use left.
        `unchanged` is another player's record, which must still be their latest.
        `withdrawn` is an invitation that is stored in the same step.
        """
        arguments: list[str | bytes | int] = [
            record.player_id,
            before.SerializeToString() if before else b"",
            record.SerializeToString(),
            user_name_key(before.account.user_name) if before else "",
            user_name_key(record.account.user_name),
            "" if before else record.account.invitation_id,
            invitation.SerializeToString() if invitation else b"",
            invitation.uses if invitation else 0,
            unchanged.player_id if unchanged else "",
            unchanged.SerializeToString() if unchanged else b"",
            int(record.account.erased and not (before and before.account.erased)),
            withdrawn.invitation_id if withdrawn else "",
            withdrawn.SerializeToString() if withdrawn else b"",
            *(d.token_hash for d in devices_of(record) if not (before and device_with(before, d.token_hash))),
        ]
        keys = [PLAYERS_KEY, _BY_ID, _BY_TOKEN, _BY_USER_NAME, INVITATIONS, INVITATION_USES, ERASED, ERASING]
        return Saved(await self._store.run(_SAVE, keys, arguments))

    async def by_user_name(self, user_name: str) -> PlayerRecord | None:
        key = user_name_key(user_name)
        (record,) = await self.by_ids([await self._store.call("HGET", _BY_USER_NAME, key) or b""])
        return record if record and user_name_key(record.account.user_name) == key else None

    async def by_ids(self, player_ids: Sequence[str | bytes]) -> list[PlayerRecord | None]:
        stored = await self._store.call("HMGET", _BY_ID, *player_ids) if player_ids else []
        return await self._from_index(player_ids, stored)

    async def _from_index(
        self, player_ids: Sequence[str | bytes], stored: Sequence[bytes | None]
    ) -> list[PlayerRecord | None]:
        return [
            parse_record(record) or await self._mended(player_id, record) if record else None
            for player_id, record in zip(player_ids, stored, strict=True)
        ]

    async def _mended(self, player_id: str | bytes, damaged: bytes) -> PlayerRecord | None:
        """Replace a damaged record in the index by the player's last one in the log."""
        wanted, last = player_id.decode() if isinstance(player_id, bytes) else player_id, None
        async for _, record in self.records():
            if record.player_id == wanted:
                last = record
        if last:
            with suppress(StoreUnavailable):  # A backup may be reading a store that takes no writes.
                await self._store.run(_MEND, [_BY_ID], [player_id, damaged, last.SerializeToString()])
        return last

    async def by_token(self, token_hash: str) -> PlayerRecord | None:
        """The latest record of whoever has, or once had, this token. `device_with` tells which."""
        return await self._token_lookups.submit(token_hash)

    async def _by_tokens(self, token_hashes: list[str]) -> list[PlayerRecord | None]:
        player_ids = await self._store.call("HMGET", _BY_TOKEN, *token_hashes)
        return await self.by_ids([player_id or b"" for player_id in player_ids])

    async def latest_records(self) -> AsyncIterator[list[PlayerRecord]]:
        """Each player's latest record, in batches and in no order. One may come twice."""
        cursor = b""
        while cursor != b"0":
            cursor, fields = await self._store.call("HSCAN", _BY_ID, cursor or 0, "COUNT", 250)
            yield [record for record in await self._from_index(fields[::2], fields[1::2]) if record]

    async def last_position(self) -> str:
        last = await self._store.call("XREVRANGE", PLAYERS_KEY, "+", "-", "COUNT", 1)
        return last[0][0].decode() if last else "0-0"

    async def records(
        self, after: str = "0-0", on_damage: Callable[[str], None] = lambda position: None
    ) -> AsyncIterator[tuple[str, PlayerRecord]]:
        """Every sound record after a position, oldest first, each with its own position."""
        while entries := await self._store.call("XRANGE", PLAYERS_KEY, f"({after}", "+", "COUNT", 1000):
            for entry_id, fields in entries:
                after = entry_id.decode()
                if record := parse_record(fields[1]):
                    yield after, record
                else:
                    on_damage(after)
