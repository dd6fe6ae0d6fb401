"""An item as its source gives it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from zoneinfo import ZoneInfo

from weblode.base.formats.times import read_time

_BETWEEN_SUBJECTS = re.compile(r"[;；|、\n]")
_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)
# The entity types of DSpace and DSpace-CRIS that are items without being something to read.
_AGENTS = {"person", "orgunit"}
_NOT_WORKS = {*_AGENTS, "project", "funding", "equipment", "journal", "journalvolume", "journalissue"}


@dataclass(frozen=True)
class Record:
    place: str  # in the source, for a reject; a later record of an id replaces an earlier one
    item_id: str | None = None
    title: str | None = None
    abstract: str | None = None
    url: str | None = None
    subjects: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)  # other ids that events may use
    owners: list[str] = field(default_factory=list)
    collections: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    added_on: date | None = None
    changed_on: date | None = None
    available: bool = True
    reason: str | None = None  # why it cannot be used


def are_works(entity_types: Iterable[str], types: Iterable[str]) -> bool:
    """Where a source gives no entity type, a plain type may say the same. A "Project" there may well be a report."""
    return _NOT_WORKS.isdisjoint(map(str.lower, entity_types)) and _AGENTS.isdisjoint(map(str.lower, types))


def split_subjects(values: Iterable[str]) -> list[str]:
    """Depositors often type a whole list into one field. A comma may be part of a name, so it does not split."""
    return [subject for value in values for part in _BETWEEN_SUBJECTS.split(value) if (subject := part.strip())]


def web_address(values: Iterable[str]) -> str | None:
    """Pages link to it, so it is http or https. A handle's address is the lasting one."""
    return min(filter(_ADDRESS.fullmatch, values), key=lambda url: "handle" not in url, default=None)


def day_of(text: str, zone: ZoneInfo, date_order: str | None = None) -> date | None:
    """A year or a month alone stands for its first day."""
    if coarse := re.fullmatch(r"([12]\d{3})(?:-(0[1-9]|1[0-2]))?", text, re.ASCII):
        return date(int(coarse[1]), int(coarse[2] or 1), 1)
    moment = read_time(text, zone, date_order)
    return moment.astimezone(zone).date() if moment else None
