"""What an operator or an admin may change in a player's record. Every replica sees it within a second.

Each function gives the record as it then is, and raises PlayerNotFound for an unknown id.
"""

import secrets
from collections.abc import Callable
from datetime import timedelta

from femhundre.v1.account_pb2 import ROLE_MEMBER, Role
from femhundre.v1.log_pb2 import DeviceRecord, InvitationRecord, IssuerRecord, PlayerRecord, SignInLinkRecord
from femhundre_services.accounts.invitations.records import Invitation, Invitations
from femhundre_services.store import clock
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.devices import is_unexpired, keep_only
from femhundre_services.store.shared.players import (
    PlayerLog,
    Saved,
    hash_token,
    is_acting_admin,
    new_token,
    revised,
)
from femhundre_services.store.shared.scrubbing import erase_record


class PlayerNotFound(OperatorError):
    pass


class NoLongerAdmin(OperatorError):
    pass


async def _acting_admin(store: Store, player_id: str) -> PlayerRecord:
    (admin,) = await PlayerLog(store).by_ids([player_id])
    if admin is None or not is_acting_admin(admin):
        raise NoLongerAdmin(f"player {player_id} is no longer an admin")
    return admin


async def issuer(store: Store, by: str) -> IssuerRecord:
    """What a link or an invitation keeps of the admin who makes it now. `by` is empty for an operator."""
    term = (await _acting_admin(store, by)).account.admin_term if by else 0
    return IssuerRecord(player_id=by, admin_term=term)


async def _change(
    store: Store,
    player_id: str,
    change: Callable[[PlayerRecord], None],
    by: str = "",
    withdrawn: InvitationRecord | None = None,
) -> PlayerRecord:
    """With `by`, only while that player is an admin, so that two admins cannot remove each other at once."""
    players = PlayerLog(store)
    while True:
        (before,) = await players.by_ids([player_id])
        if before is None:
            raise PlayerNotFound(f"no player has the id {player_id!r}")
        admin = await _acting_admin(store, by) if by else None
        record = revised(before, change)
        if before.account.erased and record is not before:
            raise PlayerNotFound(f"player {player_id} has been erased")
        if record is before:
            return record
        # First, so that no crash leaves it undone, and again for a link that is used meanwhile.
        if ends_term := is_acting_admin(before) and not is_acting_admin(record):
            await limit_devices_granted_by(store, player_id)
        if await players.save(record, before, unchanged=admin, withdrawn=withdrawn) is Saved.SAVED:
            if ends_term:
                await limit_devices_granted_by(store, player_id)
            return record


async def limit_devices_granted_by(store: Store, admin_id: str) -> None:
    """The admin may hold such a device themself. A member who was honestly helped can still play on it."""

    def limit(record: PlayerRecord) -> None:
        for device in record.account.devices:
            if device.granted_by == admin_id:
                device.limited, device.may_reset_password, device.granted_by = True, False, ""

    async for records in PlayerLog(store).latest_records():
        for record in records:
            if any(device.granted_by == admin_id for device in record.account.devices):
                await _change(store, record.player_id, limit)


async def rename(store: Store, player_id: str, name: str, *, by: str = "") -> PlayerRecord:
    """`name` has been through `normalise_name`."""

    def change(record: PlayerRecord) -> None:
        record.name = name

    return await _change(store, player_id, change, by)


async def set_role(store: Store, player_id: str, role: Role.ValueType, *, by: str = "") -> PlayerRecord:
    def change(record: PlayerRecord) -> None:
        if role != (record.account.role or ROLE_MEMBER):
            record.account.role = role

    return await _change(store, player_id, change, by)


async def set_bot(store: Store, player_id: str, is_bot: bool, *, by: str = "") -> PlayerRecord:
    def change(record: PlayerRecord) -> None:
        if is_bot != record.account.bot_player:
            record.account.bot_player = is_bot

    return await _change(store, player_id, change, by)


async def open_invitation_of(store: Store, player_id: str) -> Invitation | None:
    """The invitation that the player came by, if it would let them sign up again."""
    (record,) = await PlayerLog(store).by_ids([player_id])
    found = await Invitations(store).by_id(record.account.invitation_id) if record else None
    return found if found and found.status == "open" else None


async def ban(store: Store, player_id: str, reason: str = "", *, by: str = "") -> PlayerRecord:
    """Refuse the player's calls and end their streams. Their devices work again once it is lifted.

    The same write withdraws the invitation that they came by, for good.
    """
    invitation = await open_invitation_of(store, player_id)

    def change(record: PlayerRecord) -> None:
        if not record.account.HasField("ban"):
            record.account.ban.time.FromDatetime(clock.moment())
        record.account.ban.reason = reason
        record.account.ban.withdrew_invitation |= invitation is not None

    return await _change(store, player_id, change, by, invitation.as_withdrawn() if invitation else None)


async def lift_ban(store: Store, player_id: str, *, by: str = "") -> PlayerRecord:
    def change(record: PlayerRecord) -> None:
        if record.account.HasField("ban"):
            record.account.ClearField("ban")

    return await _change(store, player_id, change, by)


async def erase(store: Store, player_id: str, *, by: str = "") -> PlayerRecord:
    """Begin an erasure, which any replica then finishes. It cannot be undone."""
    return await _change(store, player_id, erase_record, by)


async def issue_token(store: Store, player_id: str) -> tuple[PlayerRecord, str]:
    """Also gives the new token. Every device is signed out."""
    token = new_token()
    device = DeviceRecord(token_hash=hash_token(token))
    return await _change(store, player_id, lambda record: keep_only(record, device)), token


async def issue_link(
    store: Store, player_id: str, lasts: timedelta, secret: str = "", *, by: str = ""
) -> tuple[PlayerRecord, str]:
    """Also gives the code of a link that signs in one device. An earlier link stops working."""
    code = link_code(player_id, secret or secrets.token_hex(16))
    link = new_link(code, lasts, await issuer(store, by))

    def change(record: PlayerRecord) -> None:
        if record.account.link.code_hash != hash_token(code):  # A retry must not extend the link.
            record.account.link.CopyFrom(link)

    return await _change(store, player_id, change, by), code


def new_link(code: str, lasts: timedelta, issuer: IssuerRecord | None = None) -> SignInLinkRecord:
    link = SignInLinkRecord(code_hash=hash_token(code), issuer=issuer)
    link.expires.FromDatetime(clock.moment() + lasts)
    return link


def link_code(player_id: str, secret: str) -> str:
    return f"{player_id}-{secret}"


def player_id_in(code: str) -> str:
    return code.rpartition("-")[0]


def opens(code: str, link: SignInLinkRecord) -> bool:
    return link.code_hash == hash_token(code) and is_unexpired(link)
