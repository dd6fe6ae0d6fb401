"""The last days' articles, each read once and put in its story. It is a cache, made from the archive."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from weblode.base.filesystem.files import writing_whole
from weblode.base.urls import domain_of, site_of
from weblode.content.archive.archive import Archive
from weblode.content.archive.index import IS_WHOLE_PAGE, Capture
from weblode.content.document import Document
from weblode.content.page.pagination import stem_of
from weblode.content.reprints.candidates import NEW_PAGE_BIT
from weblode.content.reprints.grouping import find_roundups, join_stories
from weblode.content.reprints.linking import find_links
from weblode.content.reprints.templates import remove_templates
from weblode.pipelines.digest.analysis.mentions import read_articles
from weblode.pipelines.digest.articles.reading import article_rows
from weblode.tables.arrow import rows_of
from weblode.tables.warehouse.ledger import Ledger

Row = dict[str, Any]

WINDOW = timedelta(days=2)  # most reprints come within it; set by judgement
OPENING_CHARACTERS = 2000  # that the models read: a name that first comes later is not what the article is about
ARTICLES_A_BATCH = 200
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("url", "site", "outlet", "title", "text", "story_id"), pa.string()),
        **dict.fromkeys(("captured_at", "public_by"), pa.timestamp("us", "UTC")),
        **dict.fromkeys(("keywords", "words", "names"), pa.list_(pa.string())),
        **dict.fromkeys(("word_weights", "word_discounts", "name_weights"), pa.list_(pa.float32())),
        "value": pa.float64(),
        "is_roundup": pa.bool_(),
    }
)
_IS_WATCHED_PAGE = (pc.field("purpose") == "watch") & IS_WHOLE_PAGE


class RecentArticles:
    """A story's id is the URL of its first copy. A page that is no article has a row too, with no text."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._settings, self._archive = ledger, ledger.home.settings(), Archive(ledger.home.archive)
        self._file = ledger.home.cache / "alarm-articles.parquet"
        self._since = datetime.now(UTC) - WINDOW
        self._unsaved: list[Row] = []

    def read_new(self) -> tuple[list[Row], list[Row]]:
        """The articles that were not read before, with their `mentions`; and, if there are any, the earlier ones."""
        known = set(self._stored(["url"])["url"].to_pylist())
        watched = {site.site for site in self._settings.watch.sites}
        captures = self._archive.captures(_IS_WATCHED_PAGE, self._since)
        firsts = {c.url: c for c in reversed(captures) if c.url not in known and site_of(c.url) in watched}
        self._unsaved = list(self._pages(sorted(firsts.values(), key=lambda capture: stem_of(capture.url))))
        self._remove_templates([row for row in self._unsaved if row.get("text")])
        new = sorted((row for row in self._unsaved if row.get("text")), key=lambda row: (row["public_by"], row["url"]))
        if not new:
            return [], []
        earlier = [row for row in self._stored().to_pylist() if row["text"]]
        _put_in_stories(earlier, new)
        self._add_readings(new)
        return new, earlier

    def save(self) -> None:
        """After this, those articles are no longer new."""
        if self._unsaved:
            table = pa.concat_tables([self._stored(), pa.Table.from_pylist(self._unsaved, SCHEMA)])
            with writing_whole(self._file) as stream:
                pq.write_table(table, stream, compression="zstd")

    def _stored(self, columns: list[str] | None = None) -> pa.Table:
        try:
            return pq.read_table(self._file, columns=columns, filters=pc.field("captured_at") >= self._since)
        except (FileNotFoundError, pa.ArrowInvalid):
            return SCHEMA.empty_table()

    def _pages(self, captures: list[Capture]) -> Iterator[Row]:
        times = {capture.url: capture.captured_at for capture in captures}
        responses = self._archive.read_many((capture.file, capture.offset) for capture in captures)
        for row in article_rows(zip(times, responses, strict=True), self._settings.zone):
            url = row["url"]
            yield row | {"site": site_of(url), "outlet": domain_of(url), "captured_at": times[url]}

    def _remove_templates(self, articles: list[Row]) -> None:
        """With the samples of the latest digest, since an hour brings too few of a site's pages to show them."""
        by_site, urls = defaultdict(list), {article["url"] for article in articles}
        day = max(self._ledger.published_runs("site_samples"), default=None)
        sites = [article["site"] for article in articles]
        samples = rows_of(self._ledger, "site_samples", day, site=sites) if day and sites else []
        for row in (*articles, *(sample for sample in samples if sample["url"] not in urls)):
            by_site[row["site"]].append(row)
        for rows in by_site.values():
            texts = remove_templates([row["title"] for row in rows], [row["text"] for row in rows])
            for row, text in zip(rows, texts, strict=True):
                row["text"] = text

    def _add_readings(self, articles: list[Row]) -> None:
        assets, names = self._ledger.home.assets(), self._settings.watch.site_names
        for start in range(0, len(articles), ARTICLES_A_BATCH):
            rows = articles[start : start + ARTICLES_A_BATCH]
            outlets = [(names[row["site"]],) if row["site"] in names else () for row in rows]
            documents = [
                Document(row["title"], row["text"][:OPENING_CHARACTERS], site_names=outlet)
                for row, outlet in zip(rows, outlets, strict=True)
            ]
            for row, reading in zip(rows, read_articles(documents, assets), strict=True):
                row.update(reading._asdict())


def _put_in_stories(earlier: list[Row], new: list[Row]) -> None:
    """Earlier articles keep their stories. Of the stories that a new one joins, it takes the oldest."""
    rows = dict(enumerate(earlier)) | dict(enumerate(new, NEW_PAGE_BIT))
    links = find_links([(key, row["site"], row["title"], row["text"]) for key, row in rows.items()])
    roundups = find_roundups(links)
    own_stories: dict[Any, Any] = {key: key for key in rows}
    first_of: dict[Any, Any] = join_stories(links, roundups, own_stories)
    for key, row in enumerate(new, NEW_PAGE_BIT):
        row["story_id"] = rows[first_of[key]]["story_id"] if key in first_of else row["url"]
        row["is_roundup"] = key in roundups
