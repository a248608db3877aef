"""The calls that make, read and write on score pads. The pad's decider says who may do what."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress

from femhundre.v1 import pad_pb2 as pb
from femhundre.v1.audit_pb2 import Act, AuditEntry
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.pad_records_pb2 import PadEntry
from femhundre_log.pad.counting import count_round
from femhundre_log.pad.decider import Actor, Command, decide, start
from femhundre_log.pad.refusals import PadRefused
from femhundre_log.pad.state import PadState
from femhundre_log.pad.views import view
from femhundre_log.wire.codec import decode_rules
from femhundre_services.runtime.acts import audited
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id, checked_rules
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.reads import give_way
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.scoring.pad.seating import admit_members, checked_setup
from femhundre_services.store.errors import ArchiveUnavailable
from femhundre_services.store.event_logs.folded import POSITION, id_at
from femhundre_services.store.shared.pad_results import names_in
from femhundre_services.store.shared.pads import PadLog, PadLogs

_MOST_PAGE_BYTES = 2**20


def _not_found() -> ApiError:
    return ApiError(ErrorReason.PAD_NOT_FOUND, "No score pad has that id")


def _found(log: PadLog | None) -> PadLog:
    if log is None:
        raise _not_found()
    return log


def _actor(call: Call) -> Actor:
    return Actor(call.player_id, call.is_by_admin)


@contextmanager
def _refusals_as_errors() -> Iterator[None]:
    try:
        yield
    except PadRefused as refusal:
        (error := ApiError(refusal.reason, refusal.message)).field_error = refusal.field_error
        raise error from None


def _takes_an_admin(pad: PadState, by: Actor, command: Command) -> bool:
    """An admin who keeps the score of their own game does nothing for the audit log."""
    if not by.is_admin:
        return False
    with suppress(PadRefused):
        return decide(pad, by._replace(is_admin=False), command) != decide(pad, by, command)
    return True


class PadCalls(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._pads = process.event_logs(PadLogs)

    async def shown(self, pad: PadState, viewer: Actor) -> pb.Pad:
        return view(pad, viewer, await names_in(self.process.players, pad))

    @rpc(Access.PLAYER)
    async def create_pad(self, request: pb.CreatePadRequest, call: Call) -> pb.CreatePadResponse:
        maker_id, receipt = call.player.player_id, Receipt.of(call, request)
        pad_id, log = receipt.secret("pad"), None
        with suppress(ArchiveUnavailable):  # A new pad does not need it.
            log = await self._pads.read(pad_id)
        if not (log and log.has(receipt.stored)):
            setup = checked_setup(pad_id, request)
            by_lot = secrets.randbelow(len(setup.seats))
            with _refusals_as_errors():
                first = start(
                    setup, request.first_dealer if request.HasField("first_dealer") else by_lot, maker_id
                )
            await admit_members(self.process, maker_id, first.started.setup)
            log = await self._pads.open(first, receipt.stored)
        return pb.CreatePadResponse(pad=await self.shown(_found(log).state, _actor(call)))

    @rpc(Access.READER)
    async def get_pad(self, request: pb.GetPadRequest, call: Call) -> pb.GetPadResponse:
        log = _found(await self._pads.read(checked_id(request.pad_id, "pad_id")))
        return pb.GetPadResponse(pad=await self.shown(log.state, _actor(call)))

    @rpc(Access.READER)
    async def watch_pad(self, request: pb.WatchPadRequest, call: Call[pb.WatchPadResponse]) -> None:
        """It is shown anew at each heartbeat, since a renaming or an erasure does not change the log."""
        pad_id, sent = checked_id(request.pad_id, "pad_id"), None
        async with aclosing(self._pads.watch(pad_id, self.settings.heartbeat)) as updates:
            async for log, _ in updates:
                pad = await self.shown(log.state, _actor(call))
                await call.send(pb.WatchPadResponse(pad=None if pad == sent else pad))
                sent = pad
        raise _not_found()

    @rpc(Access.PLAYER, costly=True)
    async def list_pads(self, request: pb.ListPadsRequest, call: Call) -> pb.ListPadsResponse:
        page = Page(request, call, POSITION)
        found = await self._pads.listed(call.player.player_id, page.size + 1, page.after)
        positions, token = page.cut(found, str)
        response, size = pb.ListPadsResponse(next_page_token=token), 0
        for position in positions:
            if log := await self._pads.read(id_at(position)):
                response.pads.append(pad := await self.shown(log.state, _actor(call)))
                if (size := size + pad.ByteSize()) > _MOST_PAGE_BYTES:
                    response.next_page_token = page.token_after(position)
                    break
            await give_way()
        return response

    @rpc(Access.SPECTATOR)
    async def count_pad_round(self, request: pb.CountPadRoundRequest, call: Call) -> pb.CountPadRoundResponse:
        with _refusals_as_errors():
            _, scores = count_round(request.written, decode_rules(checked_rules(request.rules)))
        for score in scores:
            score.total = score.points
        return pb.CountPadRoundResponse(scores=scores)

    @rpc(Access.PLAYER)
    async def enter_pad_round(self, request: pb.EnterPadRoundRequest, call: Call) -> pb.EnterPadRoundResponse:
        return pb.EnterPadRoundResponse(pad=await self._change(request, call))

    @rpc(Access.PLAYER)
    async def correct_pad_round(
        self, request: pb.CorrectPadRoundRequest, call: Call
    ) -> pb.CorrectPadRoundResponse:
        return pb.CorrectPadRoundResponse(pad=await self._change(request, call))

    @rpc(Access.PLAYER)
    async def end_pad(self, request: pb.EndPadRequest, call: Call) -> pb.EndPadResponse:
        return pb.EndPadResponse(pad=await self._change(request, call))

    @rpc(Access.PLAYER)
    async def confirm_pad(self, request: pb.ConfirmPadRequest, call: Call) -> pb.ConfirmPadResponse:
        return pb.ConfirmPadResponse(pad=await self._change(request, call))

    @rpc(Access.PLAYER)
    async def remove_pad_name(self, request: pb.RemovePadNameRequest, call: Call) -> pb.RemovePadNameResponse:
        return pb.RemovePadNameResponse(pad=await self._change(request, call))

    async def _change(self, command: Command, call: Call) -> pb.Pad:
        pad_id, by, receipt = checked_id(command.pad_id, "pad_id"), _actor(call), Receipt.of(call, command)
        log = _found(await self._pads.read(pad_id))

        def entries(pad: PadState | None) -> Sequence[PadEntry]:
            with _refusals_as_errors():
                return decide(pad, by, command) if pad else ()

        async def change() -> bool:
            nonlocal log
            before = log.version
            log = _found(await self._pads.change(pad_id, entries, receipt.stored if receipt.fields else None))
            return log.version > before

        if _takes_an_admin(log.state, by, command):
            await audited(self.process, receipt, AuditEntry(act=Act.ACT_CHANGE_PAD, game_id=pad_id), change)
        else:
            await change()
        return await self.shown(log.state, by)
