"""Reads dates and times as people type them. What could mean two moments is refused."""

import re
import unicodedata
from datetime import UTC, date, datetime, time

from femhundre_services.store.errors import OperatorError

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar mars april mai juni juli august september oktober november desember",
)
_MONTHS = {
    spelling: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3])
} | {"sept": 9}

_DAYS = (
    r"(?P<iso>\d{8}|\d{4}-?w\d\d(?:-?\d)?)",
    r"(?P<year>\d{4})[-./](?P<month>\d\d?)[-./](?P<day>\d\d?)",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)[. ] ?(?P<year>\d{4})",
    r"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/ ](?P<year>\d{4})",
    r"(?P<day>\d\d?)(?:st|nd|rd|th)?[-. ]*(?P<month>[a-z]+)[-., ]*(?P<year>\d{4})",
    r"(?P<month>[a-z]+)\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
)
# Only seconds may have a fraction, because 10.30 is how Norwegians write half past ten.
_TIME = re.compile(
    r"(?:[t_]|,? (?:kl\.? ?|at )?)"
    r"(?P<hour>\d\d|\d(?!\d))"
    r"(?:(?P<mark>[:.]?)(?P<minute>\d\d)(?:(?P=mark)(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r" ?(?P<half>am|pm)? ?(?:z|utc|gmt)?(?P<offset>[-+](?:0\d|1[0-4])(?::?[0-5]\d)?)?",
    re.ASCII,
)


def parse_day(text: str, what: str) -> date:
    """A date with no time of day. `what` names the option in an error."""
    day, rest = _split_day(text, what)
    if rest:
        raise OperatorError(f"{what} takes a date with no time, such as 2026-03-01, not {text!r}")
    # Its Monday would be taken, even where the last day of a period is meant.
    if re.search(r"w\d\d$", text.strip(), re.IGNORECASE):
        raise OperatorError(f"{what} takes a day, such as 2026-03-01, and {text!r} is a whole week")
    return day


def parse_moment(text: str, what: str) -> datetime:
    """A date and perhaps a time, which is UTC unless it names an offset."""
    day, rest = _split_day(text, what)
    try:
        clock = _time_of_day(rest) if rest else time()
    except ValueError:
        raise OperatorError(
            f"{what} takes a time such as 2026-03-01 18:00 (UTC) or 2026-03-01T18:00+01:00, not {text!r}"
        ) from None
    return datetime.combine(day, clock, clock.tzinfo or UTC)


def _split_day(text: str, what: str) -> tuple[date, str]:
    """The date at the start of the text, and what follows it."""
    tidy = " ".join(re.sub("[‐-―−]", "-", unicodedata.normalize("NFKC", text)).lower().split())
    found = next(filter(None, (re.match(pattern, tidy, re.ASCII) for pattern in _DAYS)), None)
    if found is None:
        raise OperatorError(f"{what} takes a date such as 2026-03-01 or 1.3.2026, not {text!r}")
    parts = found.groupdict()
    if "first" in parts:
        low, high = sorted((int(parts["first"]), int(parts["second"])))
        if low != high and high <= 12:
            raise OperatorError(
                f"{what}: {text!r} could have its day or its month first. Write it as in 2026-03-01"
            )
        parts |= {"month": str(low), "day": str(high)}
    try:
        if "iso" in parts:
            day = date.fromisoformat(parts["iso"].upper())
        else:
            day = date(
                int(parts["year"]), int(_MONTHS.get(parts["month"], parts["month"])), int(parts["day"])
            )
    except ValueError:
        raise OperatorError(f"{what}: there is no day {text!r}. Write it as in 2026-03-01") from None
    return day, tidy[found.end() :]


def _time_of_day(text: str) -> time:
    found = _TIME.fullmatch(text)
    # 10-11 is more likely a time with a dash, or a span of hours, than ten o'clock in UTC-11.
    if found is None or (not found["minute"] and re.fullmatch(r"-\d\d", found["offset"] or "")):
        raise ValueError(text)
    parts = found.groupdict("00")
    # So is 10:00-11:00, unless a T, seconds or a space show that it is meant as an offset.
    span = re.fullmatch(r"\D*[ .](\d\d?)[:.]\d\d-(\d\d):\d\d", text)
    if span and int(span[1]) <= int(span[2]):
        raise ValueError(text)
    hour = int(parts["hour"])
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    return time.fromisoformat(
        f"{hour:02}:{parts['minute']}:{parts['second']}.{parts['fraction']}{found['offset'] or ''}"
    )
