"""All that the score pad adds to the server."""

import json
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from functools import partial

from femhundre.v1.admin_pb2 import NamedAuditEntry
from femhundre.v1.audit_pb2 import Act
from femhundre.v1.pad_records_pb2 import PadEntry
from femhundre_log.files.writing import as_json
from femhundre_log.pad.decider import Actor
from femhundre_log.pad.state import PadState
from femhundre_services.runtime.background import Loop
from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.scoring.pad.calls import PadCalls
from femhundre_services.store.event_logs.due import keep_acting, make_due
from femhundre_services.store.shared.pads import PadLog, PadLogs, concerning


def _removing_guests(pad: PadState | None) -> list[PadEntry]:
    return [
        PadEntry(name_removed=seat) for seat, who in enumerate(pad.setup.seats if pad else ()) if who.name
    ]


class Pads(Feature):
    service = "scoring"
    calls = (PadCalls,)
    event_logs = (PadLogs,)
    stores = ("fh:{pads}:*",)
    backup = "With the event logs."
    personal = "The pads that they made, sit at or wrote on, by id, and the guests' names that they typed."

    @property
    def _pads(self) -> PadLogs:
        return self.process.event_logs(PadLogs)

    async def start(self) -> Iterable[Loop]:
        return [partial(keep_acting, self._pads, self._pass_result_on)]

    async def _pass_result_on(self, log: PadLog) -> None:
        if tournament_id := log.state.tournament_id:
            await make_due(self.store, "tournaments", tournament_id)
        await self._pads.derive(log.state)

    async def download(self, player_id: str) -> Mapping[str, object]:
        async def texts() -> AsyncIterator[str]:
            async for log in self._pads.all_under(concerning(player_id)):
                pad = await self.process.one(PadCalls).shown(log.state, Actor(player_id))
                yield json.dumps(as_json(pad), ensure_ascii=False)

        return {"pads": texts()}

    async def erase(self, erasing: Erasing) -> bool:
        """The maker's own name is often among those that they typed."""
        found = False
        for player_id in erasing.player_ids:
            async for log in self._pads.all_under(player_id):
                if (
                    log.state.keeper == player_id
                    and not log.state.tournament_id
                    and _removing_guests(log.state)
                ):
                    await self._pads.change(log.id, _removing_guests)
                    found = True
        return found

    async def name_subjects(self, entries: Sequence[NamedAuditEntry]) -> None:
        for named in entries:
            if named.entry.act == Act.ACT_CHANGE_PAD and (
                log := await self._pads.read_if_sound(named.entry.game_id)
            ):
                named.seats.extend((await self.process.one(PadCalls).shown(log.state, Actor())).setup.seats)
