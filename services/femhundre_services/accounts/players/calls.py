"""The calls that sign a player up, and change their name and token."""

import copy
import secrets
from functools import partial

from femhundre.v1 import lobby_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.accounts.invitations.records import Invitation, Invitations
from femhundre_services.accounts.players.callers import Records, shown_player, token_taken
from femhundre_services.accounts.players.requests import (
    checked_length,
    checked_name,
    chosen_token,
    code_in,
    new_device,
)
from femhundre_services.lobby.limits import HourlyLimit
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.access import (
    check_not_banned,
    check_not_limited,
    members_only,
    token_invalid,
)
from femhundre_services.runtime.serving.call import Call
from femhundre_services.store import clock
from femhundre_services.store.shared.devices import device_with, keep_only, set_devices
from femhundre_services.store.shared.players import Saved, hash_token


class PlayerCalls:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._records = Records(process)
        self._new_players = HourlyLimit(
            process.store, "new players", process.settings.new_players_per_address
        )
        # Counted apart, so that a thief who renames cannot keep the owner from replacing the token.
        self._new_names = HourlyLimit(process.store, "new names", process.settings.changes_per_player)
        self._new_tokens = HourlyLimit(process.store, "new tokens", process.settings.changes_per_player)

    async def create_player(self, request: pb.CreatePlayerRequest, call: Call) -> pb.CreatePlayerResponse:
        name, token = checked_name(request.name), chosen_token(request.token)
        link, token_hash = checked_length(request.invitation, "invitation"), hash_token(token)
        while (record := await self._records.log.by_token(token_hash)) is None:
            record = self._first_record(request, name, token)
            try:
                invitation = await self._invitation(link)
            except ApiError:
                # An earlier copy of this request may just have taken the last use.
                if await self._records.log.by_token(token_hash):
                    continue
                raise
            await self._new_players.spend(call.address)
            if await self._save_first(record, invitation) is Saved.SAVED:
                return pb.CreatePlayerResponse(player=shown_player(record), token=token)
        if record.name != name or device_with(record, token_hash) is None:
            raise token_taken()
        check_not_banned(record)
        await self._records.confirm(record)
        return pb.CreatePlayerResponse(player=shown_player(record), token=token)

    def _first_record(self, request: pb.CreatePlayerRequest, name: str, token: str) -> PlayerRecord:
        record = PlayerRecord(player_id=secrets.token_hex(16), name=name, revision=1)
        record.time.FromDatetime(clock.moment())
        device = new_device(token, request.device_name)
        if device.name:
            set_devices(record, [device])
        else:
            record.token_hash = device.token_hash
        if request.bot_player:
            record.account.bot_player = True
        return record

    async def _save_first(self, record: PlayerRecord, invitation: Invitation | None) -> Saved:
        if invitation is None:
            return await self._records.log.save(record, None)
        assert invitation.backing  # it is open
        record.account.invitation_id = invitation.record.invitation_id
        return await self._records.log.save(
            record, None, invitation.record, unchanged=invitation.backing.admin
        )

    async def _invitation(self, link: str) -> Invitation | None:
        """None at an open server. Its code is too long to guess, so wrong ones are not counted."""
        if not self._process.admission.members_only:
            return None
        if not link:
            raise members_only()
        found = await Invitations(self._process.store).by_code(code_in(link))
        if found is None or found.status != "open":
            message = f"The invitation is {found.status if found else 'unknown'}: ask for a new one"
            raise ApiError(ErrorReason.INVITATION_INVALID, message)
        return found

    async def get_player(self, request: pb.GetPlayerRequest, call: Call) -> pb.GetPlayerResponse:
        return pb.GetPlayerResponse(player=shown_player(await self._records.latest(call)))

    async def rename_player(self, request: pb.RenamePlayerRequest, call: Call) -> pb.RenamePlayerResponse:
        name = checked_name(request.name)

        def rename(record: PlayerRecord) -> None:
            record.name = name

        if (await self._records.latest(call)).name != name:
            await self._new_names.spend(call.player.player_id)
        return pb.RenamePlayerResponse(player=shown_player(await self._records.revise_caller(call, rename)))

    async def mark_as_bot(self, request: pb.MarkAsBotRequest, call: Call) -> pb.MarkAsBotResponse:
        def mark(record: PlayerRecord) -> None:
            check_not_limited(record, call.token_hash)
            record.account.bot_player = True

        return pb.MarkAsBotResponse(player=shown_player(await self._records.revise_caller(call, mark)))

    async def replace_token(self, request: pb.ReplaceTokenRequest, call: Call) -> pb.ReplaceTokenResponse:
        # With no token at all, `call.player` says so.
        presented = call.token_hash or call.player.player_id
        log = self._records.log
        while (record := await log.by_token(presented)) and (present := device_with(record, presented)):
            check_not_limited(record, presented)
            token, device = chosen_token(request.token), copy.copy(present)
            device.token_hash = hash_token(token)
            if device_with(record, device.token_hash):
                raise token_taken()
            await self._new_tokens.spend(record.player_id)
            if await self._records.revise(record, partial(keep_only, device=device)):
                return pb.ReplaceTokenResponse(token=token)
        # An old token is good for one thing: to repeat the request of someone who knows the new one.
        if record is None or device_with(record, hash_token(request.token)) is None:
            raise token_invalid()
        await self._records.confirm(record)
        return pb.ReplaceTokenResponse(token=request.token)
