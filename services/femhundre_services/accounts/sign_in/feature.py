"""The calls that sign devices in and out, and set a password."""

import secrets
from datetime import timedelta
from functools import partial

from femhundre.v1 import account_pb2 as pb
from femhundre.v1 import lobby_pb2
from femhundre.v1.errors_pb2 import FIELD_REQUIRED, ErrorReason
from femhundre.v1.lobby_pb2 import SignInRequest, SignInResponse
from femhundre.v1.log_pb2 import DeviceRecord, PlayerRecord
from femhundre_services.accounts.invitations.grants import Grants
from femhundre_services.accounts.links import page_address, secret_link
from femhundre_services.accounts.players import requests
from femhundre_services.accounts.players.callers import (
    Records,
    needs_current_password,
    shown_account,
    shown_player,
)
from femhundre_services.accounts.sign_in.passwords import Guesses, check_strength, hash_password, is_same
from femhundre_services.lobby.limits import HourlyLimit
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.access import (
    check_not_banned,
    check_not_limited,
    is_limited_token,
    token_invalid,
)
from femhundre_services.runtime.serving.call import Call
from femhundre_services.store.accounts import link_code, new_link, opens, player_id_in
from femhundre_services.store.shared.devices import (
    add_device,
    device_id,
    device_with,
    devices_of,
    end_links,
    set_devices,
)
from femhundre_services.store.shared.players import hash_token, user_name_key

_OWN_LINK_LASTS = timedelta(minutes=10)


def _use_link(code: str, device: DeviceRecord, record: PlayerRecord) -> None:
    if record.account.link.code_hash == hash_token(code):
        record.account.ClearField("link")
    for maker in record.account.devices:
        if maker.link.code_hash == hash_token(code):
            maker.ClearField("link")
    add_device(record, device)


def _set_password(
    user_name: str, password_hash: str, caller: str, is_change: bool, record: PlayerRecord
) -> None:
    record.account.user_name, record.account.password_hash = user_name, password_hash
    end_links(record)
    for device in record.account.devices:
        device.may_reset_password = False
        if device.token_hash == caller:
            device.limited, device.granted_by = False, ""
    if is_change:
        set_devices(record, [each for each in devices_of(record) if each.token_hash == caller])


class AccountCalls:
    def __init__(self, process: Process) -> None:
        store, settings = process.store, process.settings
        self._store, self._settings = store, settings
        self._records = Records(process)
        self._guesses = Guesses(store, settings)
        self._new_passwords = HourlyLimit(store, "new passwords", settings.changes_per_player)
        self._new_links = HourlyLimit(store, "new links", settings.changes_per_player)
        # Counted by proof, so that a stolen token cannot keep the owner from signing in with the password.
        self._sign_ins = HourlyLimit(store, "sign-ins", settings.changes_per_player)

    async def sign_in(self, request: SignInRequest, call: Call) -> SignInResponse:
        token = requests.chosen_token(request.token)
        device = requests.new_device(token, request.device_name)
        while True:
            record = await self._claimed_player(request)
            if record and device_with(record, device.token_hash):
                check_not_banned(record)
                await self._records.confirm(record)
                return SignInResponse(player=shown_player(record), token=token)
            if request.HasField("credentials"):
                signed_in = await self._by_password(record, request.credentials, device, call.address)
            elif request.HasField("link"):
                signed_in = await self._by_link(record, requests.code_in(request.link), device)
            else:
                signed_in = await self._by_token(record, hash_token(request.device_token), device)
            if signed_in:
                return SignInResponse(player=shown_player(signed_in), token=token)

    async def _claimed_player(self, request: SignInRequest) -> PlayerRecord | None:
        log = self._records.log
        match request.WhichOneof("proof"):
            case "credentials":
                requests.checked_length(request.credentials.password, "credentials.password", 256)
                user_name = requests.checked_length(
                    request.credentials.user_name, "credentials.user_name", 64
                )
                return await log.by_user_name(user_name)
            case "link":
                return (await log.by_ids([player_id_in(requests.code_in(request.link))]))[0]
            case "device_token":
                token = requests.checked_length(request.device_token, "device_token", 256)
                return await log.by_token(hash_token(token))
        raise invalid("proof", FIELD_REQUIRED, "Set one of credentials, link and device_token")

    # Each of these three gives the record with the device in it, or None if another was stored first.

    async def _by_password(
        self, record: PlayerRecord | None, given: pb.Credentials, device: DeviceRecord, address: str
    ) -> PlayerRecord | None:
        stored = record.account.password_hash if record else ""
        limit = (self._sign_ins, f"{record.player_id} credentials") if record else None
        await self._guesses.check(
            user_name_key(given.user_name), address, stored, given.password, if_right=limit
        )
        assert record  # no password is right for an unknown user name
        check_not_banned(record)
        return await self._records.revise(record, partial(add_device, device=device))

    async def _by_link(
        self, record: PlayerRecord | None, code: str, device: DeviceRecord
    ) -> PlayerRecord | None:
        backing = None
        if record and opens(code, record.account.link):
            backing = await Grants(self._store).behind_link(record)
        is_own = record is not None and any(opens(code, each.link) for each in devices_of(record))
        if record is None or not (backing or is_own):
            message = "The sign-in link is unknown, used, withdrawn or expired: ask for a new one"
            raise ApiError(ErrorReason.LINK_INVALID, message)
        check_not_banned(record)
        await self._sign_ins.spend(f"{record.player_id} {'own link' if is_own else 'link'}")
        device.limited, device.may_reset_password = is_own, not is_own
        device.granted_by = backing.admin.player_id if backing and backing.admin else ""
        return await self._records.revise(
            record, partial(_use_link, code, device), backing.admin if backing else None
        )

    async def _by_token(
        self, record: PlayerRecord | None, token_hash: str, device: DeviceRecord
    ) -> PlayerRecord | None:
        if record is None or (parent := device_with(record, token_hash)) is None:
            raise token_invalid()
        device.granted_by = parent.granted_by
        check_not_banned(record)
        check_not_limited(record, token_hash)
        await self._sign_ins.spend(f"{record.player_id} device_token")
        return await self._records.revise(record, partial(add_device, device=device))

    async def create_own_link(
        self, request: lobby_pb2.CreateOwnLinkRequest, call: Call
    ) -> lobby_pb2.CreateOwnLinkResponse:
        page = await page_address(request.page_url, self._store, self._settings)
        code = link_code(call.player.player_id, secrets.token_hex(16))
        link = new_link(code, _OWN_LINK_LASTS)

        def keep_link(record: PlayerRecord) -> None:
            check_not_limited(record, call.token_hash)
            devices = devices_of(record)
            for device in devices:
                if device.token_hash == call.token_hash:
                    device.link.CopyFrom(link)
                    device.limited = False  # or its own link's device would limit it again
            set_devices(record, devices)

        # Also before the count, which a limited device must not use up.
        check_not_limited(await self._records.latest(call), call.token_hash)
        await self._new_links.spend(call.player.player_id)
        await self._records.revise_caller(call, keep_link)
        return lobby_pb2.CreateOwnLinkResponse(link=secret_link(f"{page}/carry/{code}", link.expires))

    async def check_token(
        self, request: lobby_pb2.CheckTokenRequest, call: Call
    ) -> lobby_pb2.CheckTokenResponse:
        token_hash = hash_token(requests.checked_length(request.token, "token", 256))
        record = await self._records.log.by_token(token_hash)
        return lobby_pb2.CheckTokenResponse(
            revoked=record is not None and device_with(record, token_hash) is None
        )

    async def get_account(self, request: pb.GetAccountRequest, call: Call) -> pb.GetAccountResponse:
        record = await self._records.latest(call)
        return pb.GetAccountResponse(account=await shown_account(self._store, record, call.token_hash))

    async def set_password(self, request: pb.SetPasswordRequest, call: Call) -> pb.SetPasswordResponse:
        user_name = requests.checked_user_name(request.user_name)
        password = requests.checked_password(request.password)
        current = requests.checked_length(request.current_password, "current_password", 256)
        caller = await self._records.latest(call)
        # A limited device has a count of its own, so that it cannot use up the owner's.
        is_limited = is_limited_token(caller, call.token_hash)
        await self._new_passwords.spend(f"{caller.player_id} limited" if is_limited else caller.player_id)
        await check_strength(password, user_name, caller.name)
        password_hash = await hash_password(password)
        while True:
            before = await self._records.latest(call)
            account, is_change = before.account, bool(before.account.password_hash)
            if needs_current_password(before, call.token_hash):
                # After a lost reply, the new password is the present one.
                tried = filter(None, (current, password))
                present = await self._guesses.check(
                    user_name_key(account.user_name), call.address, account.password_hash, *tried
                )
                is_change = not is_same(present, password)
            else:
                check_not_limited(before, call.token_hash)
            change = partial(_set_password, user_name, password_hash, call.token_hash, is_change)
            if record := await self._records.revise(before, change):
                return pb.SetPasswordResponse(
                    account=await shown_account(self._store, record, call.token_hash)
                )

    async def sign_out_device(self, request: pb.SignOutDeviceRequest, call: Call) -> pb.SignOutDeviceResponse:
        if not requests.checked_length(request.device_id, "device_id"):
            raise invalid("device_id", FIELD_REQUIRED, "device_id is missing")

        def sign_out(record: PlayerRecord) -> None:
            kept = [each for each in devices_of(record) if device_id(each) != request.device_id]
            if any(each.token_hash == call.token_hash for each in kept):
                check_not_limited(record, call.token_hash)
            set_devices(record, kept)

        record = await self._records.revise_caller(call, sign_out)
        return pb.SignOutDeviceResponse(account=await shown_account(self._store, record, call.token_hash))
