"""The calls by which a player downloads or erases what is kept about them. A ban does not stop these."""

from femhundre.v1 import erasure_pb2 as pb
from femhundre.v1.audit_pb2 import Act, AuditEntry
from femhundre.v1.errors_pb2 import FIELD_NOT_ALLOWED, FIELD_REQUIRED
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.accounts.erasure.download import download
from femhundre_services.accounts.erasure.progress import Erasures
from femhundre_services.accounts.players.callers import Records, needs_current_password
from femhundre_services.accounts.players.requests import checked_length
from femhundre_services.accounts.sign_in.passwords import Guesses
from femhundre_services.lobby.limits import HourlyLimit
from femhundre_services.runtime.errors import invalid
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.access import check_not_limited, is_admin, token_invalid
from femhundre_services.runtime.serving.call import Call
from femhundre_services.store.accounts import limit_devices_granted_by
from femhundre_services.store.shared.audit_log import Actor, AuditLog
from femhundre_services.store.shared.devices import device_with
from femhundre_services.store.shared.players import user_name_key
from femhundre_services.store.shared.scrubbing import erase_record

_DOWNLOADS_AN_HOUR = 10


class OwnDataCalls:
    def __init__(self, process: Process) -> None:
        self._store, self._settings = process.store, process.settings
        self._records = Records(process)
        self._guesses = Guesses(process.store, process.settings)
        self._downloads = HourlyLimit(process.store, "downloads", _DOWNLOADS_AN_HOUR)

    async def download_account(
        self, request: pb.DownloadAccountRequest, call: Call[pb.DownloadAccountResponse]
    ) -> None:
        player_id = (await self._records.latest(call)).player_id
        await self._downloads.spend(player_id)
        async for text in download(self._store, self._settings, player_id):
            await call.send(pb.DownloadAccountResponse(text=text))

    async def erase_account(self, request: pb.EraseAccountRequest, call: Call) -> pb.EraseAccountResponse:
        password = checked_length(request.current_password, "current_password", 256)
        # With no token at all, `call.player` says so.
        presented = call.token_hash or call.player.player_id
        while True:
            record = await self._records.log.by_token(presented)
            # An erased player's token is good for one thing: to repeat this request.
            if record is None or not (record.account.erased or device_with(record, presented)):
                raise token_invalid()
            if request.player_id != record.player_id:
                reason = FIELD_NOT_ALLOWED if request.player_id else FIELD_REQUIRED
                raise invalid("player_id", reason, "player_id must be the caller's own id")
            if record.account.erased:
                await self._records.confirm(record)
                erasure = await Erasures(self._store).of(record.player_id)
                return pb.EraseAccountResponse(finished=erasure.finished)
            if needs_current_password(record, presented):
                account = record.account
                await self._guesses.check(
                    user_name_key(account.user_name), call.address, account.password_hash, password
                )
            else:
                check_not_limited(record, presented)
            await self._begin(record)

    async def _begin(self, record: PlayerRecord) -> None:
        async def erase() -> bool:
            return await self._records.revise(record, erase_record) is not None

        if is_admin(record):
            await limit_devices_granted_by(self._store, record.player_id)
        what = AuditEntry(act=Act.ACT_ERASE, player_id=record.player_id)
        await AuditLog(self._store).record(Actor(record.player_id), what, erase)
