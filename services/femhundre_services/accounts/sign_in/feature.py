"""The calls that sign devices in and out, and set a password. All of that is kept in the player's record."""

import secrets
from datetime import timedelta

from femhundre.v1 import account_pb2 as pb
from femhundre.v1 import lobby_pb2
from femhundre.v1.errors_pb2 import FIELD_REQUIRED, ErrorReason
from femhundre.v1.lobby_pb2 import SignInRequest, SignInResponse
from femhundre.v1.log_pb2 import AccountRecord, DeviceRecord, PlayerRecord
from femhundre_services.accounts import requests
from femhundre_services.accounts.changing import AccountPart
from femhundre_services.accounts.invitations.grants import Grants
from femhundre_services.accounts.invitations.records import InvitationRecords, problem_with
from femhundre_services.accounts.links import new_link, opens, page_address, secret_link
from femhundre_services.accounts.sign_in.passwords import (
    Guesses,
    check_strength,
    hash_password,
    is_same,
    needs_current_password,
)
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.access import (
    Access,
    check_not_banned,
    check_not_limited,
    is_limited_token,
    token_invalid,
)
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_length
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.limits import HourlyLimit
from femhundre_services.store.shared import devices
from femhundre_services.store.shared.devices import device_with, devices_of
from femhundre_services.store.shared.players import hash_token
from femhundre_services.store.transaction import Transaction

_OWN_LINK_LASTS = timedelta(minutes=10)
_LINK_PROBLEM = (
    "The sign-in link is unknown, used, withdrawn or expired: ask the organiser for a new one, "
    "or make your own on a device that is signed in"
)


class SignIn(AccountPart, Feature):
    def _hourly(self, what: str) -> HourlyLimit:
        return HourlyLimit(self.store, what, self.settings.changes_per_player)

    @rpc(Access.SIGN_IN)
    async def sign_in(self, request: SignInRequest, call: Call) -> SignInResponse:
        token, code = requests.chosen_token(request.token), requests.code_in(request.link)
        device = requests.new_device(token, request.device_name)

        async def prove(writing: Transaction, record: PlayerRecord) -> bool:
            if device_with(record, device.token_hash):
                check_not_banned(record)
                return False
            # Counted by proof, so that a stolen token cannot block the owner's password.
            sign_ins = self._hourly("sign-ins")
            if request.HasField("credentials"):
                given, limit = request.credentials, (sign_ins, f"{record.player_id} credentials")
                guesses = self.process.one(Guesses)
                await guesses.check(record, call, given.password, user_name=given.user_name, if_right=limit)
                check_not_banned(record)
            elif request.HasField("link"):
                await sign_ins.spend(
                    f"{record.player_id} {await self._by_link(writing, record, code, device)}"
                )
            elif parent := device_with(record, hash_token(request.device_token)):
                check_not_banned(record)
                check_not_limited(record, parent.token_hash)
                await sign_ins.spend(f"{record.player_id} device_token")
                device.granted_by = parent.granted_by
            else:
                raise token_invalid()
            return True

        def add(record: PlayerRecord) -> None:
            holders: list[DeviceRecord | AccountRecord] = [record.account, *record.account.devices]
            for holder in holders:
                if holder.link.code_hash == hash_token(code):
                    holder.ClearField("link")
            devices.add_device(record, device)

        record = await self.change(await self._claimed_player(request, code), add, prove)
        return SignInResponse(player=requests.shown_player(record), token=token)

    async def _claimed_player(self, request: SignInRequest, code: str) -> str:
        players = self.process.players
        match request.WhichOneof("proof"):
            case "credentials":
                checked_length(request.credentials.password, "credentials.password", 256)
                user_name = checked_length(request.credentials.user_name, "credentials.user_name", 64)
                record = await players.by_user_name(user_name)
            case "link":
                return code.rpartition("-")[0]
            case "device_token":
                record = await players.by_token(
                    hash_token(checked_length(request.device_token, "device_token", 256))
                )
            case _:
                raise invalid("proof", FIELD_REQUIRED, "Set one of credentials, link and device_token")
        return record.player_id if record else ""

    async def _by_link(
        self, writing: Transaction, record: PlayerRecord, code: str, device: DeviceRecord
    ) -> str:
        """Give the device the rights that its link brings, and say which kind of link that is."""
        backing = await Grants(self.store).behind_link(record) if opens(code, record.account.link) else None
        is_own = any(opens(code, each.link) for each in devices_of(record))
        if not (backing or is_own):
            raise ApiError(ErrorReason.LINK_INVALID, _LINK_PROBLEM)
        check_not_banned(record)
        device.limited, device.may_reset_password = is_own, not is_own
        if backing and backing.admin:
            device.granted_by = backing.admin.player_id
            self.process.players.hold(writing, device.granted_by, backing.admin)
        return "own link" if is_own else "link"

    @rpc(Access.PLAYER)
    async def create_own_link(
        self, request: lobby_pb2.CreateOwnLinkRequest, call: Call
    ) -> lobby_pb2.CreateOwnLinkResponse:
        page = await page_address(request.page_url, self.process)
        link = new_link(code := f"{call.player_id}-{secrets.token_hex(16)}", _OWN_LINK_LASTS)

        async def count(_: Transaction, record: PlayerRecord) -> bool:
            check_not_limited(record, call.token_hash)
            await self._hourly("new links").spend(record.player_id)
            return True

        def keep_link(record: PlayerRecord) -> None:
            devices.set_devices(record, devices_of(record))
            if device := device_with(record, call.token_hash):
                device.link.CopyFrom(link)
                device.limited = False  # or its own link's device would limit it again

        await self.change_caller(call, keep_link, count)
        return lobby_pb2.CreateOwnLinkResponse(link=secret_link(f"{page}/carry/{code}", link.expires))

    @rpc(Access.SIGN_IN)
    async def check_token(
        self, request: lobby_pb2.CheckTokenRequest, call: Call
    ) -> lobby_pb2.CheckTokenResponse:
        token_hash = hash_token(checked_length(request.token, "token", 256))
        record = await self.process.players.by_token(token_hash)
        return lobby_pb2.CheckTokenResponse(
            revoked=record is not None and not device_with(record, token_hash),
            erased=(record is not None and record.account.erased) or None,
        )

    @rpc(Access.SIGN_IN)
    async def check_link(
        self, request: lobby_pb2.CheckLinkRequest, call: Call
    ) -> lobby_pb2.CheckLinkResponse:
        if request.HasField("link"):
            status, problem = await self._link_status(requests.code_in(request.link)), _LINK_PROBLEM
        elif not request.HasField("invitation"):
            raise invalid("kind", FIELD_REQUIRED, "Set either invitation or link")
        elif self.process.admission.members_only:
            code = requests.code_in(checked_length(request.invitation, "invitation"))
            found = await InvitationRecords(self.store).with_code(code)
            status, problem = found.status if found else "unknown", problem_with(found)
        else:
            status, problem = "open", ""
        state = lobby_pb2.LinkState.Value(f"LINK_STATE_{status.upper().replace(' ', '_')}")
        return lobby_pb2.CheckLinkResponse(state=state, problem="" if status == "open" else problem)

    async def _link_status(self, code: str) -> str:
        record = await self.process.players.get(code.rpartition("-")[0]) or PlayerRecord()
        for link in (record.account.link, *(device.link for device in devices_of(record))):
            if link.code_hash == hash_token(code):
                if not devices.is_unexpired(link):
                    return "expired"
                is_backed = link != record.account.link or await Grants(self.store).behind_link(record)
                return "open" if is_backed else "withdrawn"
        return "unknown"

    @rpc(Access.PLAYER)
    async def get_account(self, request: pb.GetAccountRequest, call: Call) -> pb.GetAccountResponse:
        return pb.GetAccountResponse(account=await self._shown(await self.latest(call), call))

    @rpc(Access.PLAYER)
    async def set_password(self, request: pb.SetPasswordRequest, call: Call) -> pb.SetPasswordResponse:
        user_name = requests.checked_user_name(request.user_name)
        password = requests.checked_password(request.password)
        current = checked_length(request.current_password, "current_password", 256)
        caller, is_change = await self.latest(call), False
        # A limited device has a count of its own, so that it cannot use up the owner's.
        counted_as = caller.player_id + " limited" * is_limited_token(caller, call.token_hash)
        await self._hourly("new passwords").spend(counted_as)
        await check_strength(password, user_name, caller.name)
        password_hash = await hash_password(password)

        async def prove(_: Transaction, record: PlayerRecord) -> bool:
            nonlocal is_change
            # After a lost reply, the new password is the present one.
            present = await self.process.one(Guesses).check_owner(
                record, call, *filter(None, (current, password))
            )
            is_change = bool(record.account.password_hash) and not is_same(present, password)
            return True

        def set_it(record: PlayerRecord) -> None:
            record.account.user_name, record.account.password_hash = user_name, password_hash
            devices.end_links(record)
            for device in record.account.devices:
                device.may_reset_password = False
                if device.token_hash == call.token_hash:
                    device.limited, device.granted_by = False, ""
            if is_change:
                devices.set_devices(
                    record, [d for d in devices_of(record) if d.token_hash == call.token_hash]
                )

        return pb.SetPasswordResponse(
            account=await self._shown(await self.change_caller(call, set_it, prove), call)
        )

    @rpc(Access.PLAYER)
    async def sign_out_device(self, request: pb.SignOutDeviceRequest, call: Call) -> pb.SignOutDeviceResponse:
        if not checked_length(request.device_id, "device_id"):
            raise invalid("device_id", FIELD_REQUIRED, "device_id is missing")

        def sign_out(record: PlayerRecord) -> None:
            kept = [each for each in devices_of(record) if devices.device_id(each) != request.device_id]
            if any(each.token_hash == call.token_hash for each in kept):
                check_not_limited(record, call.token_hash)
            devices.set_devices(record, kept)

        return pb.SignOutDeviceResponse(
            account=await self._shown(await self.change_caller(call, sign_out), call)
        )

    async def _shown(self, record: PlayerRecord, call: Call) -> pb.Account:
        account = pb.Account(
            user_name=record.account.user_name,
            role=record.account.role or pb.ROLE_MEMBER,
            needs_current_password=needs_current_password(record, call.token_hash),
        )
        for device in devices_of(record):
            account.devices.add(
                device_id=devices.device_id(device),
                name=device.name,
                signed_in=device.signed_in if device.HasField("signed_in") else None,
                current=device.token_hash == call.token_hash,
                limited=devices.is_limited(record, device),
                link_expires=device.link.expires if devices.is_unexpired(device.link) else None,
            )
        if backing := await Grants(self.store).behind_link(record):
            account.pending_link.expires.CopyFrom(record.account.link.expires)
            account.pending_link.admin_name = backing.admin.name if backing.admin else ""
        return account
