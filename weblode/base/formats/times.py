"""The one parser of times, as logs, events, feeds, pages and spreadsheets spell them."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache

from weblode.base.errors import WeblodeError

CHINA = timezone(timedelta(hours=8))

# Hours from UTC: the names of RFC 822, which feeds use, and some with one meaning. CST is China's, not Chicago's.
_ZONE_HOURS = {
    **dict.fromkeys(("z", "ut", "utc", "gmt"), 0),
    "cst": 8,
    "hkt": 8,
    "sgt": 8,
    "jst": 9,
    "kst": 9,
    "cet": 1,
    "cest": 2,
    "est": -5,
    "edt": -4,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
}
_ZONE_NAME = rf"(?:{'|'.join(_ZONE_HOURS)}|[a-z]{{1,3}}[sd]t)(?![a-z])"
_YEARS = range(1970, 2200)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LONGEST = 80
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:|\d{8}T\d{4}", re.ASCII)
_NUMBER = re.compile(r"(\d+)(?:[.,](\d+))?", re.ASCII)
_DAWN = 5  # o'clock
# The hours that lie past noon, by the part of the day.
_PAST_NOON = {
    "p": range(12),
    "下午": range(12),
    "中午": range(3),
    "晚上": range(_DAWN, 12),
}
_CLOCK = re.compile(
    r"(?P<part>上午|下午|凌晨|早上|中午|晚上)?\s*(?<!\d)(?P<hour>\d\d?)[:时時点點]"
    r"(?:(?P<minute>\d\d?)(?:[:分](?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?秒?|分)?)?"
    r"\s*(?:(?P<half>[ap])\.?m(?![a-z])\.?|(?P<part_after>上午|下午))?"
    rf"\s*(?P<zone>{_ZONE_NAME})?"
    rf"\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d)(?: {_ZONE_NAME})?)?"
)
_FILLER = re.compile(
    r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(星期|周|週)[一二三四五六日天]|(?<=\d)(st|nd|rd|th|t)\b|\bat\b|\(.*\)"
)
_DATE_PART = re.compile(r"[0-9]+|[^\W\d年月日号號]+")


class AmbiguousDate(WeblodeError):
    """The caller knows the file and line, and adds them."""


def read_time(text: str, zone: tzinfo, date_order: str | None = None) -> datetime | None:
    """None if it is no time. One with no offset is in `zone`, and a date alone is its midnight.

    `date_order` (dmy, mdy or ymd) settles dates that can be read in two ways; without it they raise AmbiguousDate.
    """
    if len(text) > _LONGEST:
        return None
    try:
        if _ISO.match(text) and (moment := _iso(text)):
            moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
        else:
            text = unicodedata.normalize("NFKC", text).strip(" \t'\"[]").lower()
            number = _NUMBER.fullmatch(text)
            moment = _numeric(number[1], number[2] or "0", zone) if number else _spelled(text, zone, date_order)
    except (ValueError, OverflowError):
        return None
    return moment if moment.year in _YEARS else None


def read_day(year: str, month: str, day: str) -> date:
    """The month may be an English name, and the year two digits. ValueError if there is no such day."""
    return date(int(f"20{year}" if len(year) == 2 else year), _MONTHS.get(month.lower()) or int(month), int(day))


def read_clock(text: str) -> time | None:
    """The first time of day in the text, with a zone only where the text gives one."""
    clock = _CLOCK.search(unicodedata.normalize("NFKC", text).lower())
    try:
        return _time_of_day(clock).replace(tzinfo=_stated_zone(clock)) if clock else None
    except ValueError:
        return None


def _iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _numeric(digits: str, fraction: str, zone: tzinfo) -> datetime:
    """The number of digits tells the unit."""
    if len(digits) == 5:  # a spreadsheet's count of days, seen when a cell has lost its date format
        return datetime(1899, 12, 30, tzinfo=zone) + timedelta(seconds=round(float(f"{digits}.{fraction}") * 86400))
    if len(digits) in (8, 12, 14) and digits.startswith(("19", "20")):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}").replace(tzinfo=zone)
    if len(digits) in (10, 13, 16, 19):  # seconds, milliseconds, microseconds or nanoseconds
        return _EPOCH + timedelta(microseconds=int((digits + fraction).ljust(16, "0")[:16]))
    raise ValueError(digits)


def _spelled(text: str, zone: tzinfo, date_order: str | None) -> datetime:
    clock = _CLOCK.search(text)
    day = _date(f"{text[: clock.start()]} {text[clock.end() :]}" if clock else text, date_order)
    if not clock:
        return datetime(day.year, day.month, day.day, tzinfo=zone)
    time_of_day = _time_of_day(clock)
    if clock["part"] == "晚上" and time_of_day.hour < _DAWN:  # the night runs into the next day
        day += timedelta(1)
    moment = datetime.combine(day, time_of_day, zone)
    if clock["zone"] and not clock["sign"] and clock["zone"].upper() == moment.tzname():  # so Chicago keeps its CST
        return moment
    return moment.replace(tzinfo=_stated_zone(clock) or zone)


def _time_of_day(clock: re.Match[str]) -> time:
    hour, minute, second = (int(clock[name] or 0) for name in ("hour", "minute", "second"))
    half = clock["half"] or clock["part"] or clock["part_after"]
    if hour in _PAST_NOON.get(half, ()):
        hour += 12
    elif half in ("a", "上午", "凌晨", "晚上") and hour == 12:
        hour = 0
    return time(hour, minute, second, int((clock["fraction"] or "").ljust(6, "0")[:6]))


def _stated_zone(clock: re.Match[str]) -> timezone | None:
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(offset if clock["sign"] == "+" else -offset)
    if not clock["zone"]:
        return None
    if clock["zone"] not in _ZONE_HOURS:
        raise ValueError(clock["zone"])
    return timezone(timedelta(hours=_ZONE_HOURS[clock["zone"]]))


@lru_cache(maxsize=1024)
def _date(text: str, date_order: str | None) -> date:
    parts = _DATE_PART.findall(_FILLER.sub(" ", text))
    if len(parts) == 1 and len(parts[0]) == 8:
        return date.fromisoformat(parts[0])
    first, second, _ = parts
    if "年" in text or (first.isdigit() and len(first) == 4):
        orders = ["ymd"]
    elif first in _MONTHS or second in _MONTHS:
        orders = ["mdy" if first in _MONTHS else "dmy"]
    else:
        orders = [date_order] if date_order else ["dmy", "mdy", "ymd"]
    readings = sorted({day for order in orders if (day := _in_order(parts, order))})
    if len(readings) > 1:
        raise AmbiguousDate(
            f"the date {text.strip()!r} could be {' or '.join(map(str, readings))}. "
            'Set date_order to "dmy" (day first), "mdy" (month first) or "ymd" in weblode.toml.'
        )
    if not readings:
        raise ValueError(text)
    return readings[0]


def _in_order(parts: list[str], order: str) -> date | None:
    try:
        found = read_day(*(parts[order.index(letter)] for letter in "ymd"))
    except (ValueError, OverflowError):
        return None
    return found if found.year in _YEARS else None
