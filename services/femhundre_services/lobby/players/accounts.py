"""The calls that sign devices in and out, and set a password."""

from functools import partial

from femhundre.v1 import account_pb2 as pb
from femhundre.v1.errors_pb2 import FIELD_REQUIRED, ErrorReason
from femhundre.v1.lobby_pb2 import SignInRequest, SignInResponse
from femhundre.v1.log_pb2 import DeviceRecord, PlayerRecord
from femhundre_services.lobby.limits import HourlyLimit
from femhundre_services.lobby.players import requests
from femhundre_services.lobby.players.passwords import Guesses, hash_password
from femhundre_services.lobby.players.records import (
    Records,
    needs_current_password,
    shown_account,
    shown_player,
)
from femhundre_services.runtime.access import check_not_banned, token_invalid
from femhundre_services.runtime.call import Call
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.process import Process
from femhundre_services.store.accounts import has_link, player_id_in
from femhundre_services.store.devices import add_device, device_id, device_with, devices_of, set_devices
from femhundre_services.store.players import hash_token, user_name_key


def _sign_in(device: DeviceRecord, record: PlayerRecord) -> None:
    add_device(record, device)
    if device.may_reset_password:
        record.account.ClearField("link")


def _set_password(user_name: str, password_hash: str, record: PlayerRecord) -> None:
    record.account.user_name, record.account.password_hash = user_name, password_hash
    for device in record.account.devices:
        device.may_reset_password = False


class AccountCalls:
    def __init__(self, process: Process) -> None:
        store, settings = process.store, process.settings
        self._store = store
        self._records = Records(process)
        self._guesses = Guesses(store, settings)
        self._new_passwords = HourlyLimit(store, "new passwords", settings.changes_per_player)
        # Counted by proof, so that a stolen token cannot keep the owner from signing in with the password.
        self._sign_ins = HourlyLimit(store, "sign-ins", settings.changes_per_player)

    async def sign_in(self, request: SignInRequest, call: Call) -> SignInResponse:
        token = requests.chosen_token(request.token)
        device = requests.new_device(token, request.device_name)
        device.may_reset_password = request.HasField("link")
        while True:
            record = await self._claimed_player(request)
            if record and device_with(record, device.token_hash):
                check_not_banned(record)
                await self._records.confirm(record)
                return SignInResponse(player=shown_player(record), token=token)
            record = await self._check_proof(request, record, call)
            check_not_banned(record)
            await self._sign_ins.spend(f"{record.player_id} {request.WhichOneof('proof')}")
            if signed_in := await self._records.revise(record, partial(_sign_in, device)):
                return SignInResponse(player=shown_player(signed_in), token=token)

    async def _claimed_player(self, request: SignInRequest) -> PlayerRecord | None:
        log = self._records.log
        match request.WhichOneof("proof"):
            case "credentials":
                return await log.by_user_name(request.credentials.user_name)
            case "link":
                return (await log.by_ids([player_id_in(requests.code_in(request.link))]))[0]
            case "device_token":
                return await log.by_token(hash_token(request.device_token))
        raise invalid("proof", FIELD_REQUIRED, "Set one of credentials, link and device_token")

    async def _check_proof(
        self, request: SignInRequest, record: PlayerRecord | None, call: Call
    ) -> PlayerRecord:
        if request.HasField("credentials"):
            user_name, stored = request.credentials.user_name, record.account.password_hash if record else ""
            await self._guesses.check(
                user_name_key(user_name), call.address, stored, request.credentials.password
            )
            assert record  # no password is right for an unknown user name
        elif request.HasField("link"):
            if record is None or not has_link(record, requests.code_in(request.link)):
                message = "The sign-in link is unknown, used or expired: ask for a new one"
                raise ApiError(ErrorReason.LINK_INVALID, message)
        elif record is None or device_with(record, hash_token(request.device_token)) is None:
            raise token_invalid()
        return record

    async def get_account(self, request: pb.GetAccountRequest, call: Call) -> pb.GetAccountResponse:
        return pb.GetAccountResponse(account=shown_account(await self._records.latest(call), call.token_hash))

    async def set_password(self, request: pb.SetPasswordRequest, call: Call) -> pb.SetPasswordResponse:
        user_name = requests.checked_user_name(request.user_name)
        password = requests.checked_password(request.password)
        await self._new_passwords.spend(call.player.player_id)
        password_hash = await hash_password(password)
        while True:
            before = await self._records.latest(call)
            if needs_current_password(before, call.token_hash):
                # After a lost reply, the new password is the present one.
                tried = filter(None, (request.current_password, password))
                account = before.account
                await self._guesses.check(
                    user_name_key(account.user_name), call.address, account.password_hash, *tried
                )
            if record := await self._records.revise(before, partial(_set_password, user_name, password_hash)):
                return pb.SetPasswordResponse(account=shown_account(record, call.token_hash))

    async def sign_out_device(self, request: pb.SignOutDeviceRequest, call: Call) -> pb.SignOutDeviceResponse:
        if not request.device_id:
            raise invalid("device_id", FIELD_REQUIRED, "device_id is missing")

        def sign_out(record: PlayerRecord) -> None:
            set_devices(record, [each for each in devices_of(record) if device_id(each) != request.device_id])

        record = await self._records.revise_caller(call, sign_out)
        return pb.SignOutDeviceResponse(account=shown_account(record, call.token_hash))
