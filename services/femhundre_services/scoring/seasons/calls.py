"""The calls that read seasons and their standings, and those by which an admin defines them."""

import asyncio
import io
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from femhundre.v1 import season_pb2 as pb
from femhundre.v1.audit_pb2 import Act, AuditEntry
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.season_pb2 import Season, SeasonRecord
from femhundre_log.files.erased import ERASED_NAME
from femhundre_services.runtime.acts import audited
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Part, Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id, checked_name
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.reads import costly
from femhundre_services.runtime.serving.receipts import Receipt
from femhundre_services.runtime.spreadsheet import csv_writer
from femhundre_services.scoring.seasons.defining import defined
from femhundre_services.scoring.seasons.real_cards import Rankings
from femhundre_services.scoring.seasons.records import SeasonRecords, season_not_found
from femhundre_services.scoring.seasons.standings import Standings
from femhundre_services.store.shared.results import RESULTS_CHANNEL
from femhundre_services.store.wakeups import Wakeups

COLUMNS = ("rank", "name", "wins", "points", "games", "player_id")
_COUNTING_SECONDS = 3.0
_SECONDS_BETWEEN_READS = 0.25  # so that a burst of results costs a watcher few reads


def _being_counted() -> ApiError:
    message = "This season's games are still being counted: try again"
    return ApiError(ErrorReason.SEASON_BEING_COUNTED, message, retry_after=1)


class SeasonCalls(Part):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        # A new name is not announced, so the poll finds it.
        self._changes = Wakeups(process.store, RESULTS_CHANNEL, poll_seconds=5)

    @rpc(Access.READER)
    async def list_seasons(self, request: pb.ListSeasonsRequest, call: Call) -> pb.ListSeasonsResponse:
        page = Page(request, call)
        seasons, token = page.cut((await SeasonRecords(self.store).seasons())[page.offset :])
        return pb.ListSeasonsResponse(seasons=seasons, next_page_token=token)

    @rpc(Access.READER, costly=True)
    async def list_season_standings(
        self, request: pb.ListSeasonStandingsRequest, call: Call
    ) -> pb.ListSeasonStandingsResponse:
        page = Page(request, call, scope=request.season_id)
        standings = await self._standings(request.season_id, call)
        found, own = await self.process.one(Rankings).page(
            standings, page.offset, page.size + 1, call.player_id
        )
        lines, token = page.cut(found)
        if own:
            await self._named([own])
        return pb.ListSeasonStandingsResponse(
            season=standings.season, standings=await self._named(lines), next_page_token=token, own=own
        )

    @rpc(Access.READER)
    async def watch_season_standings(
        self, request: pb.WatchSeasonStandingsRequest, call: Call[pb.WatchSeasonStandingsResponse]
    ) -> None:
        first_page = pb.ListSeasonStandingsRequest(season_id=request.season_id, page_size=request.page_size)
        sent, next_heartbeat = pb.ListSeasonStandingsResponse(), monotonic() + self.settings.heartbeat
        with self._changes.waiter() as waiter:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(next_heartbeat - monotonic() + 0.002):
                        await anext(waiter)
                try:
                    async with costly(call, patient=True):
                        page = await self.list_season_standings(first_page, call)
                except ApiError as error:
                    if error.reason != ErrorReason.SEASON_BEING_COUNTED:
                        raise
                    page = sent
                    waiter.wake()
                if page != sent or monotonic() >= next_heartbeat:
                    await call.send(pb.WatchSeasonStandingsResponse(page=None if page == sent else page))
                    sent, next_heartbeat = page, monotonic() + self.settings.heartbeat
                await asyncio.sleep(_SECONDS_BETWEEN_READS)

    @rpc(Access.READER, costly=True)
    async def download_season(
        self, request: pb.DownloadSeasonRequest, call: Call
    ) -> pb.DownloadSeasonResponse:
        shown_as = {ERASED_NAME: checked_name(request.erased_name or ERASED_NAME, "erased_name")}
        standings = await self._standings(request.season_id, call)
        write = csv_writer(stream := io.BytesIO(), COLUMNS, ";" if request.semicolons else ",")
        async for lines in standings.all_lines(await standings.real_cards()):
            for line in await self._named(lines):
                line.name = shown_as.get(line.name, line.name)
            write(tuple(getattr(line, column) for column in COLUMNS) for line in lines)
        if await standings.is_outdated():  # A change of the season deletes what was being read.
            raise _being_counted()
        return pb.DownloadSeasonResponse(csv=stream.getvalue().decode())

    async def _standings(self, season_id: str, call: Call) -> Standings:
        """Standings that are only partly counted would be wrong, so the caller is told to ask again."""
        try:
            async with asyncio.timeout(call.seconds_to_answer(2 * _COUNTING_SECONDS) / 2):
                return await Standings.current(self.store, season_id)
        except TimeoutError:
            raise _being_counted() from None

    async def _named(self, lines: list[pb.SeasonStanding]) -> list[pb.SeasonStanding]:
        for line, name in zip(
            lines, await self.process.players.names([each.player_id for each in lines]), strict=True
        ):
            line.name = name
        return lines

    @rpc(Access.ADMIN)
    async def create_season(self, request: pb.CreateSeasonRequest, call: Call) -> pb.CreateSeasonResponse:
        season_id = (receipt := Receipt.of(call, request)).secret("season")

        def create(stored: SeasonRecord | None) -> SeasonRecord:
            return stored or SeasonRecord(season=defined(Season(season_id=season_id), request), revision=1)

        await self._act(receipt, Act.ACT_CREATE_SEASON, season_id, create)
        return pb.CreateSeasonResponse(season=await SeasonRecords(self.store).season(season_id))

    @rpc(Access.ADMIN)
    async def update_season(self, request: pb.UpdateSeasonRequest, call: Call) -> pb.UpdateSeasonResponse:
        def update(stored: SeasonRecord | None) -> SeasonRecord:
            if stored is None or stored.deleted:
                raise season_not_found()
            season = defined(stored.season, request)
            return (
                stored
                if season == stored.season
                else SeasonRecord(season=season, revision=stored.revision + 1)
            )

        await self._act(Receipt.of(call, request), Act.ACT_UPDATE_SEASON, request.season_id, update)
        return pb.UpdateSeasonResponse(season=await SeasonRecords(self.store).season(request.season_id))

    @rpc(Access.ADMIN)
    async def delete_season(self, request: pb.DeleteSeasonRequest, call: Call) -> pb.DeleteSeasonResponse:
        def delete(stored: SeasonRecord | None) -> SeasonRecord:
            if stored is None:
                raise season_not_found()
            gone = SeasonRecord(
                season=Season(season_id=request.season_id, name=stored.season.name),
                revision=stored.revision + 1,
                deleted=True,
            )
            return stored if stored.deleted else gone

        if not await self._act(Receipt.of(call, request), Act.ACT_DELETE_SEASON, request.season_id, delete):
            raise season_not_found()
        return pb.DeleteSeasonResponse()

    async def _act(
        self,
        receipt: Receipt,
        act: Act.ValueType,
        season_id: str,
        decide: Callable[[SeasonRecord | None], SeasonRecord],
    ) -> bool:
        records = SeasonRecords(self.store)

        async def change() -> bool:
            return await records.get(season_id) != await records.change(season_id, decide)

        entry = AuditEntry(act=act, season_id=checked_id(season_id, "season_id"))
        return await audited(self.process, receipt, entry, change)
