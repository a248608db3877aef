"""The calls by which an admin makes, lists and withdraws read-only tokens, and the end of their streams."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from femhundre.v1 import read_token_pb2 as pb
from femhundre.v1.admin_pb2 import NamedAuditEntry
from femhundre.v1.audit_pb2 import Act, AuditEntry
from femhundre.v1.errors_pb2 import FIELD_REQUIRED, ErrorReason
from femhundre.v1.log_pb2 import ReadTokenRecord
from femhundre_services.accounts.changing import AccountPart, token_taken
from femhundre_services.accounts.invitations.grants import issuer_of
from femhundre_services.accounts.read_tokens.backup import ReadTokensBackup, position_of
from femhundre_services.runtime.acts import audited
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.runtime.serving.access import Access, token_invalid
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_length, checked_name
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.store import clock
from femhundre_services.store.shared.players import hash_token
from femhundre_services.store.shared.read_tokens import PREFIX, ReadTokenRecords, token_id_of
from femhundre_services.store.ticks import sleep_to_tick

_POLL_SECONDS = 1


class ReadTokens(AccountPart, Feature):
    stores = (ReadTokenRecords.key,)
    backup = ReadTokensBackup
    personal = "The tokens that they made as an admin, and the names that they gave them."

    @property
    def _records(self) -> ReadTokenRecords:
        return ReadTokenRecords(self.store)

    async def start(self) -> Iterable[Loop]:
        return [self._end_stale_streams]

    async def _end_stale_streams(self) -> None:
        """A new call looks its token up in the store, so only open streams need this."""
        await sleep_to_tick(_POLL_SECONDS)
        streams = self.process.admission.read_only_streams
        for token_hash in {call.token_hash for call in streams}:
            if not await self._records.id_if_valid(token_hash):
                for call in [each for each in streams if each.token_hash == token_hash]:
                    call.interrupt(token_invalid())

    async def _made_by(self, player_ids: Collection[str]) -> list[ReadTokenRecord]:
        made = (each for each in await self._records.all() if each.issuer.player_id in player_ids)
        return sorted(made, key=position_of)

    async def download(self, player_id: str) -> Mapping[str, object]:
        return {"readTokens": [await self._shown(each) for each in await self._made_by([player_id])]}

    async def erase(self, erasing: Erasing) -> bool:
        named = [each for each in await self._made_by(erasing.player_ids) if each.name]
        for record in named:
            await self._set(token_id_of(record.token_hash), name="")
        return bool(named)

    async def name_subjects(self, entries: Sequence[NamedAuditEntry]) -> None:
        about = [named for named in entries if named.entry.token_id]
        records = await self._records.get_many([named.entry.token_id for named in about])
        for named, record in zip(about, records, strict=True):
            named.token_name = record.name if record else ""

    async def _set(self, token_id: str, **fields: object) -> None:
        def edit(record: ReadTokenRecord | None) -> ReadTokenRecord | None:
            for field, value in fields.items() if record else ():
                setattr(record, field, value)
            return record

        await self._records.change(token_id, edit)

    async def _find(self, token_id: str) -> ReadTokenRecord:
        if not checked_length(token_id, "token_id"):
            raise invalid("token_id", FIELD_REQUIRED, "the token's id may not be empty")
        if (record := await self._records.get(token_id)) is None:
            raise ApiError(
                ErrorReason.TOKEN_NOT_FOUND, "no read-only token has that id: see the list of them"
            )
        return record

    async def _shown(self, record: ReadTokenRecord) -> pb.ReadToken:
        (maker_name,) = await self.process.players.names([record.issuer.player_id])
        return pb.ReadToken(
            token_id=token_id_of(record.token_hash),
            name=record.name,
            time=record.time,
            withdrawn=not await self._records.works(record),
            maker_id=record.issuer.player_id,
            maker_name=maker_name,
        )

    @rpc(Access.ADMIN)
    async def create_read_token(
        self, request: pb.CreateReadTokenRequest, call: Call
    ) -> pb.CreateReadTokenResponse:
        """Only the hash is kept. A retry derives the same token."""
        name = checked_name(request.name)
        token = PREFIX + (receipt := Receipt.of(call, request)).secret("read-only token")
        issuer = issuer_of(await self.acting_admin(call))
        record = ReadTokenRecord(token_hash=hash_token(token), name=name, issuer=issuer)
        record.time.FromDatetime(clock.moment())
        token_id = token_id_of(record.token_hash)

        async def create() -> bool:
            stored = await self._records.change(token_id, lambda old: old or record)
            if stored and stored.token_hash != record.token_hash:
                raise token_taken()
            return True

        await audited(
            self.process, receipt, AuditEntry(act=Act.ACT_CREATE_READ_TOKEN, token_id=token_id), create
        )
        return pb.CreateReadTokenResponse(
            read_token=await self._shown(await self._find(token_id)), token=token
        )

    @rpc(Access.ADMIN)
    async def list_read_tokens(
        self, request: pb.ListReadTokensRequest, call: Call
    ) -> pb.ListReadTokensResponse:
        page = Page(request, call, r"[0-9]{18}[0-9a-f]{12}")
        earlier = (
            each for each in await self._records.all() if not page.after or position_of(each) < page.after
        )
        found, token = page.cut(sorted(earlier, key=position_of, reverse=True), position_of)
        shown = [await self._shown(record) for record in found]
        return pb.ListReadTokensResponse(read_tokens=shown, next_page_token=token)

    @rpc(Access.ADMIN)
    async def withdraw_read_token(
        self, request: pb.WithdrawReadTokenRequest, call: Call
    ) -> pb.WithdrawReadTokenResponse:
        before = await self._find(token_id := request.token_id)

        async def withdraw() -> bool:
            await self._set(token_id, withdrawn=True)
            return not before.withdrawn

        entry = AuditEntry(act=Act.ACT_WITHDRAW_READ_TOKEN, token_id=token_id)
        await audited(self.process, Receipt.of(call, request), entry, withdraw)
        return pb.WithdrawReadTokenResponse(read_token=await self._shown(await self._find(token_id)))
