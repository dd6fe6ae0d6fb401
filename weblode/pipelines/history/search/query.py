"""Searches the index that `history` published last, and what has been captured since."""

import logging
import threading
import time
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, tzinfo
from typing import Literal

import tantivy
from tantivy import Query

from weblode.base.assets import Assets
from weblode.base.days import days_between
from weblode.base.errors import NeedsAttention, WeblodeError
from weblode.base.filesystem.files import StoredPath
from weblode.base.query import Term, parse, terms
from weblode.content.language.units import Units, folded, pattern_of
from weblode.home import Home
from weblode.pipelines.history.search import matching
from weblode.pipelines.history.search.index import IN_TITLE, Entry
from weblode.pipelines.history.search.recent import RecentIndex
from weblode.pipelines.history.search.results import Hit, Results, Story
from weblode.pipelines.history.search.shards import FOLDER, open_index
from weblode.pipelines.history.search.snippets import snippet
from weblode.tables.catalog.tables import WRITERS
from weblode.tables.lake import checked, run_folder
from weblode.tables.warehouse.ledger import Ledger

log = logging.getLogger(__name__)

_MOST_DAYS = 120  # on a timeline; a longer one is by month
_LOOK_SECONDS = 10  # between the web app's looks at the archive, which cost as much as a search


class NoIndex(WeblodeError):
    pass


@dataclass(frozen=True)
class _Opened:
    folder: StoredPath | None
    searcher: tantivy.Searcher | None
    recent: RecentIndex
    assets: Assets
    zone: tzinfo
    hosts: dict[str, str]  # of the watched sites, by name


class Search:
    """Keep one, and share it between threads: it moves to a new index when one is published.

    A search first adds new captures to the index. With `patience`, it waits no more seconds than that for them.
    """

    def __init__(self, home: Home, patience: float | None = None) -> None:
        self._ledger, self._patience = Ledger(home), patience
        self._opened: _Opened | None = None
        self._recent: tantivy.Searcher | None = None
        self._updating: threading.Thread | None = None
        self._next_look = 0.0

    @property
    def is_catching_up(self) -> bool:
        return bool(self._updating and self._updating.is_alive())

    def find(
        self,
        text: str,
        *,
        order: Literal["relevance", "time"] = "relevance",
        since: date | None = None,
        until: date | None = None,
        site: str | None = None,
        limit: int = 20,
        offset: int = 0,
    ) -> Results:
        """The stories that match the query; with no text, all of them. `time` is oldest first.

        `since` and `until` are both included. `site` keeps the stories with a copy on it, or on a subdomain of it.
        """
        query = parse(text) if text.strip() else None
        opened, searchers = self._searchers()
        asked = [(term, is_negated) for term, is_negated in (terms(query) if query else ()) if term.field != "site"]
        _refuse_outdated(opened, [term for term, _ in asked])
        required = [matching.matching(query, opened.assets, opened.hosts) if query else Query.all_query()]
        required += [matching.within(since, until)] if since or until else []
        required += [matching.on_site(site, opened.hosts)] if site and site.strip() else []
        found, wanted = matching.all_of(required), [term for term, is_negated in asked if not is_negated]
        days = sum((Counter(_matches_by_day(searcher, found)) for searcher in searchers), Counter[date]())
        total, offset = days.total(), max(offset, 0)
        by_time = order == "time" or not wanted
        if not by_time:
            found = matching.ranked(found, wanted, opened.assets)
        entries = _entries(searchers, found, by_time, offset, min(limit, total - offset))
        shown = matching.shown_units(wanted, opened.assets)
        return Results(total, *_timeline(days), [_hit(entry, shown, opened.zone) for entry in entries])

    def story(self, story_id: str) -> Story | None:
        """The id of a story that was merged gives the story that it is now part of."""
        opened, searchers = self._searchers()
        found = _entries(searchers, matching.with_id(story_id), by_time=True, offset=0, limit=1)
        return _in_zone(found[0].story, opened.zone) if found else None

    def _searchers(self) -> tuple[_Opened, list[tantivy.Searcher]]:
        opened = self._open()
        if self._patience is None:
            self._catch_up(opened)
        elif time.monotonic() > self._next_look and not self.is_catching_up:
            self._next_look = time.monotonic() + _LOOK_SECONDS
            self._updating = updating = threading.Thread(target=self._catch_up, args=(opened,), daemon=True)
            updating.start()
            updating.join(self._patience)
        searchers = [searcher for searcher in (opened.searcher, self._recent) if searcher is not None]
        if not searchers:
            raise NoIndex("There is no search index yet. Run `weblode run history --day YYYY-MM-DD` to build one.")
        return opened, searchers

    def _catch_up(self, opened: _Opened) -> None:
        self._recent = opened.recent.searcher()
        try:
            if opened.recent.unread_files():
                opened.recent.update()
                self._recent = opened.recent.searcher()
        except (WeblodeError, OSError) as error:
            log.warning("The newest pages are not searched: %s", error)

    def _open(self) -> _Opened:
        home, latest = self._ledger.home, self._ledger.latest("search_index")
        day = latest.day if latest else None
        folder = run_folder(home, WRITERS["search_index"], latest.day, latest.run_id) / FOLDER if latest else None
        if not self._opened or self._opened.folder != folder:
            settings = home.settings()
            hosts = {folded(watched.name): watched.site for watched in settings.watch.sites if watched.name}
            searcher = _searcher(home, folder, day) if folder else None
            self._opened = _Opened(folder, searcher, RecentIndex(home, day), home.assets(), settings.zone, hosts)
            self._recent, self._next_look = None, 0.0
        return self._opened


def _searcher(home: Home, folder: StoredPath, day: date | None) -> tantivy.Searcher:
    try:
        index = open_index(checked(folder), home.cache / "search")
    except (OSError, ValueError) as error:
        raise WeblodeError(
            f"The search index at {folder} cannot be read ({error}). Run `weblode run history --day {day}`."
        ) from None
    index.config_reader("manual")  # it never changes, so nothing need watch it
    return index.searcher()


def _refuse_outdated(opened: _Opened, asked: list[Term]) -> None:
    """The first release indexed neither headlines apart nor symbols, and would find nothing without saying why."""
    has_symbol = any(
        word[-1] in "+#-"
        for word in matching.shown_units([replace(t, field="", is_phrase=True) for t in asked], opened.assets)
    )
    searcher, day = opened.searcher, opened.recent.after
    is_old = searcher and searcher.num_docs and not searcher.doc_freq("units", IN_TITLE)
    if is_old and (has_symbol or any(term.field == "title" for term in asked)):
        raise NeedsAttention(
            f"The index predates title: and symbols. Run `weblode run history --day {day} --from index`."
        )


def _entries(searchers: list[tantivy.Searcher], query: Query, by_time: bool, offset: int, limit: int) -> list[Entry]:
    if limit <= 0:
        return []
    hits = []
    for searcher in searchers:
        if by_time:
            found = searcher.search(query, offset + limit, False, "time", 0, tantivy.Order.Asc).hits
        else:
            found = searcher.search(query, offset + limit, False).hits
        hits += [(key if by_time else -key, searcher, address) for key, address in found]
    hits.sort(key=lambda hit: hit[0])
    return [
        Entry.model_validate_json(searcher.doc(at)["entry"][0]) for _, searcher, at in hits[offset : offset + limit]
    ]


def _matches_by_day(searcher: tantivy.Searcher, query: Query) -> dict[date, int]:
    by_day = {"days": {"terms": {"field": "day", "size": 65_000, "segment_size": 65_000}}}
    buckets = searcher.aggregate(query, by_day)["days"]["buckets"]
    return {date.fromordinal(int(bucket["key"])): bucket["doc_count"] for bucket in buckets}


def _timeline(days: dict[date, int]) -> tuple[list[tuple[date, int]], Literal["day", "month"]]:
    if not days:
        return [], "day"
    first, last = min(days), max(days)
    if (last - first).days < _MOST_DAYS:
        return [(day, days.get(day, 0)) for day in days_between(first, last)], "day"
    months: Counter[int] = Counter()
    for day, count in days.items():
        months[day.year * 12 + day.month - 1] += count
    return [(date(m // 12, m % 12 + 1, 1), months[m]) for m in range(min(months), max(months) + 1)], "month"


def _hit(entry: Entry, shown: list[Units], zone: tzinfo) -> Hit:
    story, first = entry.story, entry.story.copies[0]
    passage = snippet(f"{story.text}\n{entry.more}".rstrip(), pattern_of(shown))
    captured_at = first.captured_at.astimezone(zone)
    return Hit(story.story_id, story.title, story.date, first.site, first.url, captured_at, len(story.copies), passage)


def _in_zone(story: Story, zone: tzinfo) -> Story:
    copies = [
        replace(
            copy,
            published_at=copy.published_at and copy.published_at.astimezone(zone),
            captured_at=copy.captured_at.astimezone(zone),
        )
        for copy in story.copies
    ]
    return replace(story, copies=copies)
