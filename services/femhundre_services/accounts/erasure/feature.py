"""The calls that download or erase what is kept about a player. A ban does not stop their own."""

from collections.abc import Iterable

from femhundre.v1 import admin_pb2
from femhundre.v1 import erasure_pb2 as pb
from femhundre.v1.audit_pb2 import Act, AuditEntry
from femhundre.v1.errors_pb2 import FIELD_NOT_ALLOWED, FIELD_REQUIRED
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.accounts.changing import AccountPart, PlayerGuard
from femhundre_services.accounts.erasure.download import download
from femhundre_services.accounts.erasure.erasing import Eraser
from femhundre_services.accounts.requests import check_not_self
from femhundre_services.accounts.sign_in.passwords import Guesses
from femhundre_services.runtime.acts import audited
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.backup import Backup, Import
from femhundre_services.runtime.errors import invalid
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.access import Access, token_invalid
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_length
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.limits import HourlyLimit
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.store.shared.devices import device_with
from femhundre_services.store.shared.players import ERASED, ERASING
from femhundre_services.store.shared.scrubbing import erase_record
from femhundre_services.store.transaction import Transaction

_DOWNLOADS_AN_HOUR = 10


class ErasuresBackup(Backup[pb.Erasure]):
    """It has no lines of its own, since an erased player's record says so."""

    kind = pb.Erasure

    async def load(self, loading: Import) -> None:
        """No service may be running to finish them. Doing one again also makes that player resign."""
        eraser = self.process.one(Eraser)
        done = [await eraser.finished(player_id) for player_id in await self.store.members(ERASING)]
        if loading.erase_again:
            await self.store.call("SADD", ERASING, *loading.erase_again)
        done += [await eraser.finished(player_id) for player_id in loading.erase_again]
        warnings = list(dict.fromkeys(warning for erasure in done for warning in erasure.warnings))
        loading.tell("erasure_warnings", warnings, *warnings)


class Erasure(AccountPart, Feature):
    stores = (ERASED, f"{ERASING}*")
    backup = ErasuresBackup
    personal = "Their id, once they are erased."
    # An unfinished erasure has still to clear Redis's files, which outlive the keys.
    outlives_restore = (ERASING,)

    async def start(self) -> Iterable[Loop]:
        eraser = self.process.one(Eraser)
        return [eraser.keep_erasing, eraser.keep_clearing_files]

    @rpc(Access.OWN_DATA, costly=True)
    async def download_account(
        self, request: pb.DownloadAccountRequest, call: Call[pb.DownloadAccountResponse]
    ) -> None:
        player_id = (await self.latest(call)).player_id
        await HourlyLimit(self.store, "downloads", _DOWNLOADS_AN_HOUR).spend(player_id)
        async for text in download(self.process, player_id):
            await call.send(pb.DownloadAccountResponse(text=text))

    @rpc(Access.ADMIN, costly=True)
    async def download_member(
        self, request: admin_pb2.DownloadMemberRequest, call: Call[admin_pb2.DownloadMemberResponse]
    ) -> None:
        await self.member(request.player_id, or_erased=True)
        async for text in download(self.process, request.player_id):
            await call.send(admin_pb2.DownloadMemberResponse(text=text))

    @rpc(Access.OWN_DATA)
    async def erase_account(self, request: pb.EraseAccountRequest, call: Call) -> pb.EraseAccountResponse:
        password = checked_length(request.current_password, "current_password", 256)

        async def is_as_checked(_: Transaction, latest: PlayerRecord) -> bool:
            return latest == record

        while True:
            # With no token at all, `call.player` says so.
            record = await self.process.players.by_token(call.token_hash or call.player.player_id)
            # An erased player's token is good for one thing: to repeat this request.
            if record is None or not (record.account.erased or device_with(record, call.token_hash)):
                raise token_invalid()
            if request.player_id != record.player_id:
                reason = FIELD_NOT_ALLOWED if request.player_id else FIELD_REQUIRED
                raise invalid("player_id", reason, "player_id must be the caller's own id")
            if record.account.erased:
                await self.change(record.player_id, erase_record)  # It waits for Redis's replicas.
                erasure = await self.process.one(Eraser).progress(record.player_id)
                return pb.EraseAccountResponse(finished=erasure.finished)
            await self.process.one(Guesses).check_owner(record, call, password)
            await self._begin(Receipt(record.player_id), record.player_id, is_as_checked)

    @rpc(Access.ADMIN)
    async def erase_member(
        self, request: admin_pb2.EraseMemberRequest, call: Call
    ) -> admin_pb2.EraseMemberResponse:
        """A repeat tells how far it has come. An operator's does the rest, as no service need be running."""
        player_id, eraser = request.player_id, self.process.one(Eraser)
        check_not_self(call, player_id, "To erase yourself, use your Profile or `femhundre account erase`")

        async def is_by_admin(writing: Transaction, _: PlayerRecord) -> bool:
            await self.acting_admin(call, writing)
            return True

        if not (await self.member(player_id, or_erased=True)).account.erased:
            await self._begin(Receipt.of(call, request), player_id, is_by_admin)
        elif call.is_operator:
            await eraser.finished(player_id)
        return admin_pb2.EraseMemberResponse(erasure=await eraser.progress(player_id))

    async def _begin(self, receipt: Receipt, player_id: str, guard: PlayerGuard) -> None:
        async def erase() -> bool:
            return (await self.change(player_id, erase_record, guard)).account.erased

        await audited(self.process, receipt, AuditEntry(act=Act.ACT_ERASE, player_id=player_id), erase)
