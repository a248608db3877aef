"""The calls that sign a player up, and change their name and token."""

import copy
import math
import secrets
from collections.abc import Iterable, Mapping, Sequence

from femhundre.v1 import lobby_pb2 as pb
from femhundre.v1.admin_pb2 import NamedAuditEntry
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.accounts.changing import AccountPart, token_taken
from femhundre_services.accounts.invitations.records import InvitationRecords
from femhundre_services.accounts.players.backup import DROPPED_KEY, PlayersBackup
from femhundre_services.accounts.requests import (
    chosen_token,
    code_in,
    new_device,
    shown_player,
)
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.runtime.serving.access import (
    Access,
    check_not_banned,
    check_not_limited,
    members_only,
    token_invalid,
)
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_length, checked_player_name
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.limits import HourlyLimit
from femhundre_services.runtime.serving.receipts import Receipt, Receipts
from femhundre_services.store import clock
from femhundre_services.store.rewriting import rewrite_stream
from femhundre_services.store.shared.devices import device_with, keep_only
from femhundre_services.store.shared.player_log import PLAYERS_KEY
from femhundre_services.store.shared.players import TokenTaken, hash_token
from femhundre_services.store.shared.scrubbing import scrub_record
from femhundre_services.store.transaction import Transaction

_RENAMES = "fh:{players}:receipts"


class SignUp(AccountPart, Feature):
    service = "lobby"
    stores = (f"{PLAYERS_KEY}*", "fh:{players}:by-*", f"{_RENAMES}*", DROPPED_KEY, "player_records")
    backup = PlayersBackup
    personal = "Every record of their names, password hash, devices, role and ban."
    outlives_restore = (DROPPED_KEY,)

    async def start(self) -> Iterable[Loop]:
        return [Receipts(self.store, _RENAMES).keep_expiring]

    async def archive(self, before: float) -> None:
        await self.process.players.log.move("+" if before == math.inf else max(int(before * 1000), 0))

    async def download(self, player_id: str) -> Mapping[str, object]:
        return {"records": await self.process.players.log.records_of(player_id)}

    async def erase(self, erasing: Erasing) -> bool:
        for player_id in erasing.player_ids:
            await Receipts(self.store, _RENAMES).forget(player_id)  # A name could be guessed from its digest.
        return await rewrite_stream(self.store, PLAYERS_KEY, erasing.player_ids, scrub_record)

    async def name_subjects(self, entries: Sequence[NamedAuditEntry]) -> None:
        ids = list({each for named in entries for each in (named.entry.actor_id, named.entry.player_id)})
        names = dict(zip(ids, await self.process.players.names(ids), strict=True))
        for named in entries:
            named.actor_name, named.player_name = names[named.entry.actor_id], names[named.entry.player_id]

    @rpc(Access.SIGN_IN)
    async def create_player(self, request: pb.CreatePlayerRequest, call: Call) -> pb.CreatePlayerResponse:
        # A marked program is shown with that mark anyway.
        name = checked_player_name(request.name.removesuffix(" (bot)" * request.bot_player))
        token, players = chosen_token(request.token), self.process.players
        link, device = (
            checked_length(request.invitation, "invitation"),
            new_device(token, request.device_name),
        )
        first = PlayerRecord(player_id=secrets.token_hex(16), name=name, revision=1)
        first.time.FromDatetime(clock.moment())
        first.account.devices.append(device)
        first.account.bot_player = request.bot_player

        async def admit(writing: Transaction, _: PlayerRecord | None) -> bool:
            if await players.by_token(device.token_hash):
                return False
            if self.process.admission.members_only:
                if not link:
                    raise members_only()
                first.account.invitation_id = await InvitationRecords(self.store).use(writing, code_in(link))
            limit = self.settings.new_players_per_address
            await HourlyLimit(self.store, "new players", limit).spend(call.address)
            return True

        try:
            record = await players.change(first.player_id, lambda _: first, admit)
        except (ApiError, TokenTaken):
            # An earlier copy of this request may just have taken the token, or the invitation's last use.
            if (record := await players.by_token(device.token_hash)) is None:
                raise
            await players.transaction().commit()
        record = record or await players.by_token(device.token_hash)
        if record is None or record.name != name or device_with(record, device.token_hash) is None:
            raise token_taken()
        check_not_banned(record)
        return pb.CreatePlayerResponse(player=shown_player(record), token=token)

    @rpc(Access.PLAYER)
    async def get_player(self, request: pb.GetPlayerRequest, call: Call) -> pb.GetPlayerResponse:
        return pb.GetPlayerResponse(player=shown_player(await self.latest(call)))

    @rpc(Access.PLAYER)
    async def rename_player(self, request: pb.RenamePlayerRequest, call: Call) -> pb.RenamePlayerResponse:
        name = checked_player_name(request.name)
        once = Receipts(self.store, _RENAMES).once(Receipt.of(call, request))

        async def count(writing: Transaction, record: PlayerRecord) -> bool:
            if (is_new := await once(writing, record)) and record.name != name:
                await self._count("new names", record)
            return is_new

        def rename(record: PlayerRecord) -> None:
            if record.name != name and record.account.renamed_by_admin:
                record.account.renamed_by_admin = 0
            record.name = name

        record = await self.change_caller(call, rename, count)
        await self.spread_name(record)
        return pb.RenamePlayerResponse(player=shown_player(record))

    @rpc(Access.PLAYER)
    async def mark_as_bot(self, request: pb.MarkAsBotRequest, call: Call) -> pb.MarkAsBotResponse:
        def mark(record: PlayerRecord) -> None:
            check_not_limited(record, call.token_hash)
            record.account.bot_player = True

        return pb.MarkAsBotResponse(player=shown_player(await self.change_caller(call, mark)))

    @rpc(Access.SIGN_IN)
    async def replace_token(self, request: pb.ReplaceTokenRequest, call: Call) -> pb.ReplaceTokenResponse:
        # With no token at all, `call.player` says so.
        owner = await self.process.players.by_token(call.token_hash or call.player.player_id)
        token = chosen_token(request.token)

        async def check(_: Transaction, record: PlayerRecord) -> bool:
            has_new = device_with(record, hash_token(token))
            if not device_with(record, call.token_hash):
                # An old token is good for one thing: to repeat the request of someone who knows the new one.
                if not has_new:
                    raise token_invalid()
                return False
            check_not_limited(record, call.token_hash)
            if has_new:
                raise token_taken()
            await self._count("new tokens", record)
            return True

        def replace(record: PlayerRecord) -> None:
            if device := copy.copy(device_with(record, call.token_hash)):
                device.token_hash = hash_token(token)
                keep_only(record, device)

        await self.change(owner.player_id if owner else "", replace, check)
        return pb.ReplaceTokenResponse(token=token)

    async def _count(self, what: str, player: PlayerRecord) -> None:
        """Each is counted apart, so that a thief's renames cannot stop the owner replacing the token."""
        await HourlyLimit(self.store, what, self.settings.changes_per_player).spend(player.player_id)
