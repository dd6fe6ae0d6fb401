"""Articles that come without a page, from a CMS's export or a feed, as pages that every pipeline can read."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from html import escape
from pathlib import Path

from weblode.base.errors import WeblodeError
from weblode.base.formats.delimited import Column, match_names, read_table
from weblode.base.formats.json_lines import LONGEST_LINE
from weblode.base.formats.rows import is_workbook
from weblode.base.formats.text import read_head, read_lines
from weblode.base.formats.times import AmbiguousDate, read_time
from weblode.base.urls import with_scheme
from weblode.content.archive.records import Record, Response

COLUMNS = (
    Column("url", ("link", "网址", "链接", "原文链接", "文章链接", "permalink")),
    Column("title", ("headline", "标题", "post_title")),
    Column("text", ("content", "body", "正文", "内容", "post_content", "html"), is_prose=True),
    Column("published", ("published_at", "date", "发布时间", "发布日期", "日期", "时间", "pubdate", "post_date")),
)
HEADERS = {"content-type": "text/html; charset=utf-8"}
_IS_HTML = re.compile(r"</(p|div|section|li)>|<br ?/?>|^\s*<p[ >]", re.IGNORECASE)
_PAGE = (
    '\ufeff<!doctype html><html><head><meta charset="utf-8"><title>{title}</title>{date}</head>'
    "<body><article><h1>{title}</h1><div>{body}</div></article></body></html>"
)


def article_page(title: str, text: str, published: datetime | None) -> bytes:
    """`text` is HTML if it has paragraphs' tags, and otherwise plain, with a paragraph a line."""
    paragraphs = (f"<p>{escape(line.strip())}</p>" for line in text.splitlines() if line.strip())
    date = f'<meta property="article:published_time" content="{published.isoformat()}">' if published else ""
    page = _PAGE.format(title=escape(title), date=date, body=text if _IS_HTML.search(text) else "".join(paragraphs))
    return page.encode(errors="replace")


def read_articles(path: Path, zone: tzinfo, date_order: str | None, skipped: Counter[str]) -> Iterator[Record]:
    """Each counts as captured when it was published, so it is news on its own day, however often it is imported."""
    for line, row in _rows(path, skipped):
        try:
            published = read_time(row.get("published") or "", zone, date_order)
        except AmbiguousDate as error:
            raise WeblodeError(f"{path}, line {line}: {error} For an import, that is the one under [logs].") from None
        if not published or published.astimezone(zone).date() > datetime.now(zone).date():
            skipped["bad_date"] += 1
        elif not row.get("text"):
            skipped["no_text"] += 1
        else:
            body = article_page(row.get("title") or "", row["text"], published)
            response = Response(with_scheme(row.get("url") or ""), published.astimezone(UTC), 200, HEADERS, body)
            yield Record(response, {"warc-type": "resource"})


def count_articles(path: Path) -> int:
    return sum(1 for _ in _rows(path, Counter()))


def _rows(path: Path, skipped: Counter[str]) -> Iterator[tuple[int, dict[str, str]]]:
    if not is_workbook(path) and read_head(path).lstrip("[ \t\n").startswith("{"):
        yield from _objects(path, skipped)
        return
    for row in (row for batch in read_table(path, COLUMNS) for row in batch.to_pylist()):
        if row["fault"]:
            skipped[row["fault"]] += 1
        else:
            yield row["line"], row


def _objects(path: Path, skipped: Counter[str]) -> Iterator[tuple[int, dict[str, str]]]:
    found = 0
    for number, line in enumerate(read_lines(path, longest_line=LONGEST_LINE), 1):
        if not (line := line.strip("[], \t")):  # an array may be written an object a line
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            value = None
        places = match_names(list(value), COLUMNS) if isinstance(value, dict) else {}
        if len(places) == len(COLUMNS):
            found += 1
            cells = list(value.values())
            yield number, {name: _text(cells[place]) for name, place in places.items()}
        else:
            skipped["too_long" if len(line) > LONGEST_LINE else "not_an_article"] += 1
    if not found:
        raise WeblodeError(f"{path} needs one JSON object a line, each with url, title, text and published.")


def _text(value: object) -> str:
    return "\n".join(map(str, value)) if isinstance(value, list) else str(value or "").strip()
