"""Turns what an admin asks for into a season."""

import copy
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from femhundre.v1.errors_pb2 import FIELD_MALFORMED, FIELD_NOT_ALLOWED, FIELD_REQUIRED
from femhundre.v1.season_pb2 import CreateSeasonRequest, Season, UpdateSeasonRequest
from femhundre_services.runtime.errors import invalid, out_of_range
from femhundre_services.runtime.serving.fields import checked_name

_DEFAULT_TIME_ZONE = "Europe/Oslo"
_FIRST_YEAR, _LAST_YEAR = 2000, 2200


def defined(before: Season, request: CreateSeasonRequest | UpdateSeasonRequest) -> Season:
    """With the fields that the request sets.

    Its times are stored, so that a newer time zone database cannot move a game out of it.
    """
    season = copy.copy(before)
    for field, value in request.ListFields():
        if field.name != "request_id":
            setattr(season, field.name, value)
    if not season.real_cards:
        season.ClearField("real_cards")
    season.name = checked_name(season.name)
    first, last = _day(season.first_day, "first_day"), _day(season.last_day, "last_day")
    if last < first:
        raise invalid("last_day", FIELD_NOT_ALLOWED, f"the last day, {last}, is before the first, {first}")
    zone = _time_zone(season.time_zone)
    season.first_day, season.last_day, season.time_zone = str(first), str(last), zone.key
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
