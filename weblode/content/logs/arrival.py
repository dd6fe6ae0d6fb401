"""Whether a day's logs have all arrived, and which files they are."""

from collections import Counter
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from weblode.base.errors import WeblodeError
from weblode.base.filesystem.files import StoredPath, modified_at
from weblode.base.formats.text import UnreadableFile
from weblode.content.logs.coverage import Coverage, coverage
from weblode.content.logs.names import day_in_name, is_marked_done, log_files
from weblode.home import Home
from weblode.settings import Settings
from weblode.settings.logs import LogSettings

_DAY = timedelta(days=1)
_STILL_WRITTEN = timedelta(minutes=10)


class Extent(NamedTuple):
    """How much of a day the logs hold. Rotating, compressing or deleting a file never raises it."""

    microseconds: int  # of the day that each file spans, summed
    lines: int | None  # unknown if only the ends of some file were read

    def exceeds(self, earlier: "Extent") -> bool:
        if self.lines is None or earlier.lines is None:
            return self.microseconds > earlier.microseconds
        return self.lines > earlier.lines


def files_for_day(home: Home, settings: LogSettings, day: date, zone: ZoneInfo) -> list[StoredPath] | None:
    """Every file that overlaps the day, or None until a later line or a marker shows that the day is complete."""
    now = datetime.now(zone)
    if not (by_day := _coverages(home, settings, [day], now, zone)):
        return None
    files = by_day[day]
    logs = {path: found for path, found in files.items() if found.is_log}
    if files and not logs:
        raise WeblodeError(
            f"No file at {settings.path} is a log in a known format, such as {next(iter(files))}. "
            "Check [logs] path or, for a format of nginx's, set log_format. docs/logs.md lists the formats."
        )
    chosen, lines = [], Counter[date]()
    for path, found in logs.items():
        # A line from the future is a clock's mistake, and says nothing of what has arrived.
        days = {seen: count for seen, count in _days(path, found, settings).items() if seen <= max(now.date(), day)}
        lines.update(days)
        if days and min(days) <= day <= max(days):
            chosen.append(path)
    # One line of a much later day may be a stray too, so that takes a second.
    goes_on = lines[day + _DAY] or sum(count for seen, count in lines.items() if seen > day) > 1
    if not goes_on and not is_marked_done(home, settings.path, day):
        return None
    # If the day's only file is unreadable, the run must fail on it rather than publish a quiet day.
    return chosen or [path for path in files if path not in logs and day_in_name(path, settings.path) == day]


def extents_of_days(home: Home, settings: Settings, days: Collection[date]) -> dict[date, Extent]:
    by_day = _coverages(home, settings.logs, days, datetime.now(settings.zone), settings.zone)
    return {day: _extent(by_day.get(day, {}), settings, day) for day in days}


def _extent(files: dict[StoredPath, Coverage], settings: Settings, day: date) -> Extent:
    zone = settings.zone
    start, end = (int(datetime.combine(each, time(), zone).timestamp()) * 10**6 for each in (day, day + _DAY))
    microseconds, lines, is_whole = 0, 0, True
    for path, found in files.items():
        if found.is_log and (days := _days(path, found, settings.logs)) and min(days) <= day <= max(days):
            first, last = found.span or (start, end)
            microseconds += max(min(last + 1, end) - max(first, start), 0)
            lines, is_whole = lines + days[day], is_whole and found.is_whole
    return Extent(microseconds, lines if is_whole else None)


def _coverages(
    home: Home, settings: LogSettings, days: Collection[date], now: datetime, zone: ZoneInfo
) -> dict[date, dict[StoredPath, Coverage]]:
    """The files that may hold each day, from one listing. No day while one is being rotated, compressed or copied."""
    by_day: dict[date, dict[StoredPath, Coverage]] = {day: {} for day in days}
    for path in log_files(home, settings.path):
        try:
            changed, named = datetime.fromtimestamp(modified_at(path), zone), day_in_name(path, settings.path)
            # A file last written well before the day holds none of it, which spares opening a year of old logs.
            if possible := [day for day in days if changed.date() >= day - _DAY or named == day]:
                found = coverage(path, settings, zone, home.cache / "logs")
                for day in possible:
                    by_day[day][path] = found
        except FileNotFoundError:
            return {}
        except UnreadableFile:
            if now - changed < _STILL_WRITTEN:
                return {}
            raise
    return by_day


def _days(path: StoredPath, found: Coverage, settings: LogSettings) -> Counter[date]:
    days = Counter(found.days)
    if found.undated:
        if named := day_in_name(path, settings.path):
            days[named] += found.undated
        elif not days:
            raise WeblodeError(
                f"{path} has lines with no date, and no day in its name. "
                "Rename it in the manner of visits-2026-01-02.log, or move it and name it with --log."
            )
    return days
