"""The pages or texts in a file of HTML, WARC or JSON Lines, told apart by content."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

from weblode.base.characters import normalised
from weblode.base.errors import WeblodeError
from weblode.base.formats.json_lines import read_json_lines
from weblode.base.formats.text import open_bytes
from weblode.content.archive.records import read_responses
from weblode.content.document import Document, Genre
from weblode.content.page.dates import moments
from weblode.content.page.head import split_keywords
from weblode.content.page.markup import MOST_BYTES
from weblode.content.page.page import Page, PageRejected

_WARC = b"WARC/"
_BEFORE_JSON = b"\xef\xbb\xbf\xff\xfe\x84\x31\x95\x33\x00 \t\r\n"  # byte-order marks, UTF-16's zeros and blank lines


@dataclass(frozen=True)
class Text:
    """Answers as a Page does, for a row that came without markup or for a page that was rejected."""

    url: str | None = None
    title: str | None = None
    text: str | None = None
    published: str | None = None
    published_source: str | None = None
    kind: str | None = None
    links: tuple[str, ...] = ()
    breadcrumbs: tuple[str, ...] = ()
    site_names: tuple[str, ...] = ()
    given_keywords: tuple[str, ...] = ()
    genre: Genre = "page"
    entity: str | None = None
    rejected: str | None = None

    @property
    def meta_keywords(self) -> tuple[str, ...]:
        return self.given_keywords

    @property
    def document(self) -> Document:
        return Document(
            normalised(self.title or ""), normalised(self.text or ""), self.genre, meta_keywords=self.given_keywords
        )


Input = Page | Text


def read_inputs(path: Path, skipped: Counter[str], url: str = "") -> Iterator[Input]:
    """`url` is the address of an HTML file. Damaged WARC records are counted in `skipped`."""
    with open_bytes(path) as stream:
        opening = stream.read(len(_WARC))
        if opening != _WARC:
            opening += stream.read(MOST_BYTES)
    if opening == _WARC:
        for response in read_responses(path, skipped):
            if 200 <= response.status < 300:
                yield _page(response.body, response.url, response.captured_at)
            else:
                yield Text(response.url, rejected=f"http_{response.status}")
    elif opening.lstrip(_BEFORE_JSON).startswith(b"{") or {".jsonl", ".json", ".ndjson"} & set(path.suffixes):
        for number, row in read_json_lines(path):
            yield _text(row, f"{path}, line {number}")
    else:
        yield _page(opening, url, None)


def _page(body: bytes, url: str, captured_at: datetime | None) -> Input:
    try:
        return Page(body, url, captured_at)
    except PageRejected as rejection:
        return Text(url, rejected=rejection.reason)


def _text(row: dict[str, Any], place: str) -> Text:
    row = {key.strip().lower(): value for key, value in row.items()}
    if not row.keys() & {"title", "text", "keywords"}:
        raise WeblodeError(f"{place} has none of the keys title, text and keywords. Give it one.")
    for key in ("url", "title", "text", "entity", "genre"):
        if not isinstance(row.get(key), str | None):
            raise WeblodeError(f"{place}: {key} must be text.")
    keywords = row.get("keywords") or []
    keywords = split_keywords(keywords) if isinstance(keywords, str) else keywords
    if not isinstance(keywords, list | tuple) or not all(isinstance(keyword, str) for keyword in keywords):
        raise WeblodeError(f'{place}: keywords must be a list of texts, such as ["足球", "世界杯"].')
    genre: Any = (row.get("genre") or "page").strip().lower()
    if genre not in get_args(Genre):
        raise WeblodeError(f"{place}: genre must be page or abstract, not {genre[:40]!r}.")
    written = str(row.get("published") or "").strip()
    published = next((moment.isoformat() for _, moment in moments(written)), None)
    if written and not published:
        raise WeblodeError(f"{place}: published must be a date such as 2024-08-08, not {written[:40]!r}.")
    return Text(
        url=row.get("url"),
        title=row.get("title"),
        text=row.get("text"),
        published=published,
        given_keywords=tuple(map(normalised, keywords)),
        genre=genre,
        entity=row.get("entity"),
    )
