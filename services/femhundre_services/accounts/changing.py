"""The one way to change a player's record, for players, admins and operators alike."""

from collections.abc import Awaitable, Callable

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.runtime.errors import ApiError, player_not_found
from femhundre_services.runtime.process import Part
from femhundre_services.runtime.serving.access import not_admin, token_invalid
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.store.shared.devices import device_with
from femhundre_services.store.shared.players import TokenTaken, UserNameTaken, is_admin, revised
from femhundre_services.store.transaction import Transaction

Edit = Callable[[PlayerRecord], object]
PlayerGuard = Callable[[Transaction, PlayerRecord], Awaitable[bool]]
"""As `records.Guard`. An unknown player's record is empty."""


def token_taken() -> ApiError:
    return ApiError(ErrorReason.TOKEN_TAKEN, "That token is, or has been, in use: choose another")


def check_signed_in(record: PlayerRecord | None, call: Call) -> PlayerRecord:
    if record is None or device_with(record, call.token_hash) is None:
        raise token_invalid()
    return record


class AccountPart(Part):
    async def latest(self, call: Call) -> PlayerRecord:
        """The caller as the store has them, since the call's own record may be a moment old."""
        return check_signed_in(await self.process.players.get(call.player.player_id), call)

    async def member(self, player_id: str, *, or_erased: bool = False) -> PlayerRecord:
        if (record := await self.process.players.get(checked_id(player_id, "player_id"))) is None:
            raise player_not_found()
        if record.account.erased and not or_erased:
            raise _erased()
        return record

    async def change(self, player_id: str, edit: Edit, guard: PlayerGuard | None = None) -> PlayerRecord:
        """Gives the record as it then is. This replica acts on it at once, and the others within a second."""
        ends_term = False

        async def prepare(writing: Transaction, record: PlayerRecord | None) -> bool:
            nonlocal ends_term
            if guard and not await guard(writing, record or PlayerRecord()):
                return False
            if ends_term := bool(record and is_admin(record) and not is_admin(revised(record, edit))):
                await self._limit_devices_granted_by(player_id)  # First, so that no crash leaves it undone.
            return True

        def decide(record: PlayerRecord | None) -> PlayerRecord:
            if record is None:
                raise player_not_found()
            if (after := revised(record, edit)) is not record and record.account.erased:
                raise _erased()
            return after

        try:
            record = await self.process.players.change(player_id, decide, prepare)
        except TokenTaken:
            raise token_taken() from None
        except UserNameTaken:
            message = "Another player has that user name: choose another, or sign in if it is yours"
            raise ApiError(ErrorReason.USER_NAME_TAKEN, message) from None
        assert record is not None
        if self.process.services:
            self.process.identities.note(record)
        if ends_term:
            await self._limit_devices_granted_by(player_id)  # Again, for a link that was used meanwhile.
        return record

    async def spread_name(self, record: PlayerRecord) -> None:
        for feature in self.process.features:
            await feature.rename(record.player_id, record.name)

    async def change_caller(self, call: Call, edit: Edit, guard: PlayerGuard | None = None) -> PlayerRecord:
        """Of two devices that sign each other out at once, one succeeds and the other is refused."""

        async def is_still_caller(writing: Transaction, record: PlayerRecord) -> bool:
            check_signed_in(record, call)
            return guard is None or await guard(writing, record)

        return await self.change(call.player.player_id, edit, is_still_caller)

    async def acting_admin(self, call: Call, writing: Transaction | None = None) -> PlayerRecord:
        """Empty for an operator. `writing` depends on it, so two admins cannot remove each other at once."""
        if call.is_operator:
            return PlayerRecord()
        if (admin := await self.process.players.get(call.player_id)) is None or not is_admin(admin):
            raise not_admin()
        if writing:
            self.process.players.hold(writing, admin.player_id, admin)
        return admin

    async def _limit_devices_granted_by(self, admin_id: str) -> None:
        """The admin may hold such a device. A member who was honestly helped can still play on it."""

        def limit(record: PlayerRecord) -> None:
            for device in record.account.devices:
                if device.granted_by == admin_id:
                    device.limited, device.may_reset_password, device.granted_by = True, False, ""

        async for record in self.process.players.scan():
            if any(device.granted_by == admin_id for device in record.account.devices):
                await self.process.players.revise(record.player_id, limit)


def _erased() -> ApiError:
    return ApiError(ErrorReason.PLAYER_NOT_FOUND, "That player has been erased")
