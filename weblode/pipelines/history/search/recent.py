"""A small index of what was captured since `history` last ran, so that today's articles are found today.

It is a cache, made from the archive. Only copies with the very same text are one story here.
"""

import fcntl
import logging
from collections.abc import Iterator
from datetime import date, datetime, time, tzinfo
from hashlib import sha256
from pathlib import Path
from typing import Any

import pyarrow.compute as pc
import tantivy

from weblode.base.errors import WeblodeError
from weblode.base.filesystem.files import StoredPath, dataset, remove_tree
from weblode.base.formats.times import read_time
from weblode.base.urls import site_of
from weblode.content.archive.archive import Archive, file_stamp
from weblode.content.archive.index import IS_WHOLE_PAGE, SCHEMA
from weblode.content.archive.merging import sources_of
from weblode.content.archive.records import Response
from weblode.content.language.words import segmenter
from weblode.content.page.page import Page, PageRejected, reject_page_on_error
from weblode.home import Home
from weblode.pipelines.history.search.index import Entry, document_of, schema
from weblode.pipelines.history.search.matching import with_id
from weblode.tables.warehouse.ledger import Ledger

log = logging.getLogger(__name__)

MOST_PAGES = 50_000  # the newest, in one update: about five minutes. A larger import waits for `history`
_PAGES_A_COMMIT = 500
_IS_PUBLIC_PAGE = (pc.field("purpose") != "visit") & IS_WHOLE_PAGE


class RecentIndex:
    def __init__(self, home: Home, after: date | None) -> None:
        """`after` is the last day that `history` has."""
        self._home, self._archive, self._zone, self.after = home, Archive(home.archive), home.settings().zone, after
        self._folder = home.cache / "recent-stories" / str(after)

    def searcher(self) -> tantivy.Searcher | None:
        try:
            index = tantivy.Index.open(str(self._folder / "index"))
        except (OSError, ValueError):
            return None
        index.config_reader("manual")
        return searcher if (searcher := index.searcher()).num_docs else None

    def unread_files(self) -> list[StoredPath]:
        """One that was merged from files which were read, or which are too early, brings nothing new."""
        since = datetime.combine(self.after, time(), self._zone) if self.after else None
        read, first = {mark.name for mark in (self._folder / "read").glob("*")}, file_stamp(since) if since else ""
        unmarked = (file for file in self._archive.index_files(since) if file.name not in read)
        return [file for file in unmarked if any(name >= first and name not in read for name in sources_of(file))]

    def update(self) -> None:
        """Safe to repeat, and to run in several processes at once."""
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        with (self._folder.parent / ".lock").open("wb") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            for other in self._folder.parent.glob("[!.]*"):
                if other != self._folder:
                    remove_tree(other)
            if files := self.unread_files():
                self._add(files)
                (self._folder / "read").mkdir(parents=True, exist_ok=True)
                for name in {name for file in files for name in (file.name, *sources_of(file))}:
                    (self._folder / "read" / name).touch()

    def _add(self, files: list[StoredPath]) -> None:
        wanted = _IS_PUBLIC_PAGE & (pc.field("day") > (self.after or date.min))
        rows = dataset(files, SCHEMA).to_table(columns=["captured_at", "file", "offset"], filter=wanted)
        newest = rows.sort_by([("captured_at", "descending")]).slice(0, MOST_PAGES)
        places = list(dict.fromkeys(zip(newest["file"].to_pylist(), newest["offset"].to_pylist(), strict=True)))
        if len(places) > _PAGES_A_COMMIT:
            log.info("Adding %s new pages to the search.", f"{len(places):,}")
        for start in range(0, len(places), _PAGES_A_COMMIT):
            self._commit(
                list(_copies(self._archive.read_many(sorted(places[start : start + _PAGES_A_COMMIT])), self._zone))
            )

    def _commit(self, copies: list[dict[str, Any]]) -> None:
        (folder := self._folder / "index").mkdir(parents=True, exist_ok=True)
        index, stories = _open(folder), dict[str, dict[str, Any]]()
        searcher = index.searcher()
        for copy in copies:
            text = copy.pop("text")
            story_id = sha256(text.encode()).hexdigest()[:16]
            if story_id not in stories:
                stories[story_id] = {"story_id": story_id, "text": text, "copies": _stored_copies(searcher, story_id)}
            stories[story_id]["copies"].append(copy)
        writer, words = index.writer(heap_size=50_000_000, num_threads=1), segmenter(self._home.assets())
        for story_id, story in stories.items():
            for copy in story["copies"]:
                copy["public_by"] = min(copy["published_at"] or copy["captured_at"], copy["captured_at"])
            story["copies"].sort(key=lambda copy: (copy["public_by"], copy["url"]))
            dated = story["copies"][0]["public_by"].astimezone(self._zone).date()
            writer.delete_documents_by_term("id", story_id)
            writer.add_document(document_of(story | {"dated": dated, "longest": None, "former_ids": None}, words))
        writer.commit()
        writer.wait_merging_threads()


def update_recent(ledger: Ledger) -> None:
    """After a crawl, so that no search has to wait for it."""
    RecentIndex(ledger.home, max(ledger.published_runs("search_index"), default=None)).update()


def _open(folder: Path) -> tantivy.Index:
    try:
        return tantivy.Index(schema(), str(folder))
    except ValueError as error:
        raise WeblodeError(f"The cache at {folder.parent} is damaged ({error}). Delete that folder.") from None


def _stored_copies(searcher: tantivy.Searcher, story_id: str) -> list[dict[str, Any]]:
    entries = (
        Entry.model_validate_json(searcher.doc(at)["entry"][0]) for _, at in searcher.search(with_id(story_id), 1).hits
    )
    return [dict(vars(copy)) for entry in entries for copy in entry.story.copies]


def _copies(responses: Iterator[Response | None], zone: tzinfo) -> Iterator[dict[str, Any]]:
    for response in filter(None, responses):
        try:
            with reject_page_on_error():
                page = Page(response.body, response.url, response.captured_at)
                if page.kind != "article" or not page.text:
                    continue
                found = {"title": page.title, "text": page.text, "published_at": read_time(page.published or "", zone)}
        except PageRejected:  # `history` counts it
            continue
        yield found | {"url": response.url, "site": site_of(response.url), "captured_at": response.captured_at}
