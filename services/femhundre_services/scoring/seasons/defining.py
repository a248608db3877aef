"""Defines, changes and deletes seasons."""

import copy
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from femhundre.v1.errors_pb2 import FIELD_MALFORMED, FIELD_NOT_ALLOWED, FIELD_REQUIRED, ErrorReason
from femhundre.v1.season_pb2 import Season, SeasonRecord
from femhundre_services.accounts.players.requests import checked_name
from femhundre_services.runtime.errors import ApiError, invalid, out_of_range, season_not_found
from femhundre_services.scoring.seasons.records import Seasons
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.players import user_name_key

_DEFAULT_TIME_ZONE = "Europe/Oslo"
_FIRST_YEAR, _LAST_YEAR = 2000, 2200


async def create_season(store: Store, season: Season) -> bool:
    """`season` has its id, and its fields as they were given. A repeat changes nothing."""
    seasons = Seasons(store)
    if await seasons.record(season.season_id):
        return False
    return await seasons.save(SeasonRecord(season=await _checked(seasons, season), revision=1), None)


async def update_season(store: Store, season_id: str, changes: dict[str, date | str | bool | None]) -> bool:
    """`changes` are by field, and None leaves one as it is. Says whether anything changed."""
    seasons = Seasons(store)
    while True:
        before = await seasons.record(season_id)
        if before is None or before.deleted:
            raise season_not_found()
        season = copy.copy(before.season)
        for field, value in changes.items():
            if value is not None:
                setattr(season, field, str(value) if isinstance(value, date) else value)
        if (season := await _checked(seasons, season)) == before.season:
            return False
        if await seasons.save(SeasonRecord(season=season, revision=before.revision + 1), before):
            return True


async def delete_season(store: Store, season_id: str) -> bool:
    """False if it was deleted already."""
    seasons = Seasons(store)
    while True:
        if (before := await seasons.record(season_id)) is None:
            raise season_not_found()
        if before.deleted:
            return False
        gone = SeasonRecord(season=Season(season_id=season_id), revision=before.revision + 1, deleted=True)
        if await seasons.save(gone, before):
            return True


async def _checked(seasons: Seasons, given: Season) -> Season:
    """Its times are stored, so that a newer time zone database cannot move a game out of it."""
    name = checked_name(given.name)
    first, last = _day(given.first_day, "first_day"), _day(given.last_day, "last_day")
    if last < first:
        raise invalid("last_day", FIELD_NOT_ALLOWED, f"the last day, {last}, is before the first, {first}")
    zone = _time_zone(given.time_zone)
    for other in await seasons.all():
        if other.season_id != given.season_id and user_name_key(other.name) == user_name_key(name):
            raise ApiError(ErrorReason.SEASON_NAME_TAKEN, "Another season has that name")
    season = Season(
        season_id=given.season_id,
        name=name,
        first_day=str(first),
        last_day=str(last),
        time_zone=zone.key,
        private_tables=given.private_tables,
    )
    season.start_time.FromDatetime(datetime.combine(first, time(), zone))
    season.end_time.FromDatetime(datetime.combine(last + timedelta(days=1), time(), zone))
    return season


def _day(text: str, field: str) -> date:
    if not (text := text.strip()):
        raise invalid(field, FIELD_REQUIRED, f"{field} is missing")
    day = None
    with suppress(ValueError):
        day = date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else None
    if day is None:
        raise invalid(
            field, FIELD_MALFORMED, f"{field} must be a day of the calendar, written as in 2026-08-15"
        )
    if not _FIRST_YEAR <= day.year <= _LAST_YEAR:
        message = f"{field} must be in a year from {_FIRST_YEAR} to {_LAST_YEAR}"
        raise out_of_range(field, _FIRST_YEAR, _LAST_YEAR, message)
    return day


@cache
def _time_zones() -> dict[str, str]:
    """Without "localtime", which is another zone on another machine."""
    return {key.lower(): key for key in available_timezones() - {"localtime"}}


def _time_zone(text: str) -> ZoneInfo:
    typed = "_".join(text.split()) or _DEFAULT_TIME_ZONE
    if (key := _time_zones().get(typed.lower())) is None:
        raise invalid("time_zone", FIELD_MALFORMED, "the time zone must be a name such as Europe/Oslo or UTC")
    return ZoneInfo(key)
