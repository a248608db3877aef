"""Reads seasons and their standings. A read first counts what the projector has not yet reached."""

import asyncio
import io
from collections.abc import AsyncGenerator, Sequence

from femhundre.v1 import season_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_services.runtime.errors import ApiError, season_not_found
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.settings import Settings
from femhundre_services.runtime.spreadsheet import csv_writer
from femhundre_services.scoring.projections import count_season
from femhundre_services.scoring.seasons.records import Seasons
from femhundre_services.scoring.seasons.standings import Standings
from femhundre_services.store.projections.consumer import Consumer
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.players import PlayerLog
from femhundre_services.store.shared.results import ResultLog

COLUMNS = ("rank", "name", "wins", "points", "games", "player_id")

_COUNTING_SECONDS = 3.0
_PAGE_POSITION = r"[1-9][0-9]{0,11}"


async def bring_up_to_date(standings: Standings) -> bool:
    """Count every result that is stored by now. False if the season has since been changed or deleted."""
    last = await ResultLog(standings.store).last_position()
    if (await standings.checkpoint()).position >= last:
        return True
    try:
        await Consumer(standings, count_season, lambda _: None).catch_up(last)
    finally:
        is_outdated = await Seasons(standings.store).drop_if_outdated(standings)
    return not is_outdated


async def season_by_id(store: Store, season_id: str) -> pb.Season:
    record = await Seasons(store).record(checked_id(season_id, "season_id"))
    if record is None or record.deleted:
        raise season_not_found()
    return record.season


async def current_standings(store: Store, season_id: str) -> Standings:
    while True:
        if await bring_up_to_date(standings := Standings(store, await season_by_id(store, season_id))):
            return standings


async def named(store: Store, lines: list[pb.SeasonStanding]) -> list[pb.SeasonStanding]:
    players = await PlayerLog(store).by_ids([line.player_id for line in lines])
    for line, player in zip(lines, players, strict=True):
        line.name = player.name if player else ""
    return lines


def as_csv(lines: Sequence[pb.SeasonStanding], *, semicolons: bool) -> str:
    write = csv_writer(stream := io.BytesIO(), COLUMNS, ";" if semicolons else ",")
    write(tuple(getattr(line, column) for column in COLUMNS) for line in lines)
    return stream.getvalue().decode()


class SeasonReader:
    """The client's methods for seasons, straight from the store. They count for as long as it takes."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def seasons(self) -> AsyncGenerator[pb.Season, None]:
        for season in await Seasons(self._store).all():
            yield season

    async def season_standings(self, season_id: str) -> AsyncGenerator[pb.SeasonStanding, None]:
        for line in await named(self._store, await (await current_standings(self._store, season_id)).lines()):
            yield line

    async def season_csv(self, season_id: str, *, semicolons: bool = False) -> str:
        return as_csv([line async for line in self.season_standings(season_id)], semicolons=semicolons)


class SeasonCalls:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings

    async def list_seasons(self, request: pb.ListSeasonsRequest, call: Call) -> pb.ListSeasonsResponse:
        page = Page(request, self._settings, _PAGE_POSITION)
        start = int(page.after or 0)
        seasons = (await Seasons(self._store).all())[start:]
        token = page.token_after(start + page.size) if len(seasons) > page.size else ""
        return pb.ListSeasonsResponse(seasons=seasons[: page.size], next_page_token=token)

    async def list_standings(
        self, request: pb.ListSeasonStandingsRequest, call: Call
    ) -> pb.ListSeasonStandingsResponse:
        page = Page(request, self._settings, _PAGE_POSITION, request.season_id)
        start = int(page.after or 0)
        standings = await self._standings(request.season_id, call)
        lines = await standings.lines(start, page.size + 1)
        own = None
        if call.caller and (own := await standings.line_of(call.caller.player_id)):
            own.name = call.caller.name
        return pb.ListSeasonStandingsResponse(
            season=standings.season,
            standings=await named(self._store, lines[: page.size]),
            next_page_token=page.token_after(start + page.size) if len(lines) > page.size else "",
            own=own,
        )

    async def download(self, request: pb.DownloadSeasonRequest, call: Call) -> pb.DownloadSeasonResponse:
        standings = await self._standings(request.season_id, call)
        lines = await named(self._store, await standings.lines())
        return pb.DownloadSeasonResponse(csv=as_csv(lines, semicolons=request.semicolons))

    async def _standings(self, season_id: str, call: Call) -> Standings:
        """Standings that are only partly counted would be wrong, so the caller is told to ask again."""
        try:
            async with asyncio.timeout(call.seconds_to_answer(2 * _COUNTING_SECONDS) / 2):
                return await current_standings(self._store, season_id)
        except TimeoutError:
            message = "This season's games are still being counted: try again"
            raise ApiError(ErrorReason.SEASON_BEING_COUNTED, message, retry_after=1) from None
