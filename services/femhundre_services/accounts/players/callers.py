"""Reads and changes players' records for a call, and says what callers are shown of them."""

from collections.abc import Callable

from femhundre.v1.account_pb2 import ROLE_MEMBER, Account, Device, PendingLink
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.lobby_pb2 import Player
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.accounts.invitations.grants import Grants
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.access import token_invalid
from femhundre_services.runtime.serving.call import Call
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.devices import (
    device_id,
    device_with,
    devices_of,
    is_limited,
    is_unexpired,
)
from femhundre_services.store.shared.players import PlayerLog, Saved, revised


def token_taken() -> ApiError:
    return ApiError(ErrorReason.TOKEN_TAKEN, "That token is, or has been, in use: choose another")


def shown_player(record: PlayerRecord) -> Player:
    return Player(player_id=record.player_id, name=record.name, bot_player=record.account.bot_player or None)


def needs_current_password(record: PlayerRecord, token_hash: str) -> bool:
    device = device_with(record, token_hash)
    return bool(record.account.password_hash) and not (device and device.may_reset_password)


async def shown_account(store: Store, record: PlayerRecord, token_hash: str) -> Account:
    devices = [
        Device(
            device_id=device_id(device),
            name=device.name,
            signed_in=device.signed_in if device.HasField("signed_in") else None,
            current=device.token_hash == token_hash,
            limited=is_limited(record, device),
            link_expires=device.link.expires if is_unexpired(device.link) else None,
        )
        for device in devices_of(record)
    ]
    link = None
    if backing := await Grants(store).behind_link(record):
        link = PendingLink(
            expires=record.account.link.expires, admin_name=backing.admin.name if backing.admin else ""
        )
    return Account(
        user_name=record.account.user_name,
        role=record.account.role or ROLE_MEMBER,
        devices=devices,
        needs_current_password=needs_current_password(record, token_hash),
        pending_link=link,
    )


class Records:
    def __init__(self, process: Process) -> None:
        self._process = process
        self.log = PlayerLog(process.store)

    async def latest(self, call: Call) -> PlayerRecord:
        """The caller as the store has them, since the call's own record may be a moment old."""
        (record,) = await self.log.by_ids([call.player.player_id])
        if record is None or device_with(record, call.token_hash) is None:
            raise token_invalid()
        return record

    async def revise(
        self,
        before: PlayerRecord,
        change: Callable[[PlayerRecord], None],
        unchanged: PlayerRecord | None = None,
    ) -> PlayerRecord | None:
        """The player's record after the change, or None if another was stored first."""
        record = revised(before, change)
        if record is before:
            await self.confirm(record)
            return record
        saved = await self.log.save(record, before, unchanged=unchanged)
        if saved is Saved.TOKEN_TAKEN:
            raise token_taken()
        if saved is Saved.USER_NAME_TAKEN:
            raise ApiError(ErrorReason.USER_NAME_TAKEN, "Another player has that user name")
        if saved is Saved.STALE:
            return None
        self._process.identities.note(record)
        return record

    async def revise_caller(self, call: Call, change: Callable[[PlayerRecord], None]) -> PlayerRecord:
        """Of two devices that sign each other out at once, one succeeds and the other is refused."""
        while (record := await self.revise(await self.latest(call), change)) is None:
            pass
        return record

    async def confirm(self, record: PlayerRecord) -> None:
        """Before answering a retry: a save that is bound to be stale still waits for the replicas."""
        self._process.identities.note(record)
        if self._process.store.wait_replicas:
            await self.log.save(record, None)
