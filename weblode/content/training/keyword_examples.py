"""Documents with known keywords, from JSON Lines or from the meta keywords of archived pages."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from weblode.base.assets import Assets
from weblode.base.errors import WeblodeError
from weblode.base.formats.delimited import Column
from weblode.base.urls import site_of
from weblode.content.archive.records import read_responses
from weblode.content.document import Document, Genre
from weblode.content.language.keywords.terms import meta_terms
from weblode.content.language.keywords.tokens import TEXT_READ
from weblode.content.page.page import Page, PageRejected
from weblode.content.training.keyword_fitting import LabelledDocument
from weblode.content.training.rows import KEYWORDS, TEXT_NAMES, listed_words, read_rows

COLUMNS_READ = (
    KEYWORDS,
    Column("title", ("headline", "标题"), required=False),
    Column("text", TEXT_NAMES, required=False, is_prose=True),
    Column("genre", required=False),
    Column("id", required=False),
)
MOST_PAGES = 20_000  # read from a WARC and held in memory; training uses fewer still


def fingerprint(name: str) -> str:
    return hashlib.sha1(name.encode()).hexdigest()[:12]


def labelled_rows(path: Path, genre: Genre = "page") -> Iterator[LabelledDocument]:
    for row, where in read_rows(path, COLUMNS_READ):
        yield _example(row, genre, where)


def _example(row: dict[str, Any], genre: Genre, where: str) -> LabelledDocument:
    title, text, keywords = row.get("title") or "", row.get("text") or "", listed_words(row.get("keywords"), where)
    if not isinstance(title, str) or not isinstance(text, str) or not {"title", "text"} & row.keys():
        raise WeblodeError(f'{where} needs a "title" or a "text", as strings.')
    named = str(row.get("genre") or genre).strip().lower()
    genres = [known for known in get_args(Genre) if known == named]
    if not genres:
        raise WeblodeError(f'{where} has the genre {named[:40]!r}. Write "page" or "abstract".')
    row_id = str(title + text if row.get("id") is None else row["id"]).encode(errors="replace").decode()
    return LabelledDocument(row_id, Document(title, text[:TEXT_READ], genres[0]), tuple(keywords))


def labelled_pages(documents: Iterable[tuple[str, Document]], assets: Assets) -> list[LabelledDocument]:
    """Pages with their cleaned meta keywords as the label, and hidden from the model.

    A list that a site repeats on different pages describes the site, and is left out.
    """
    pages = {(site_of(url), document.title): (url, document) for url, document in documents if document.meta_keywords}
    uses = Counter((site, frozenset(document.meta_keywords)) for (site, _), (_, document) in pages.items())
    return [
        LabelledDocument(url, replace(document, meta_keywords=()), tuple(terms))
        for (site, _), (url, document) in pages.items()
        if uses[site, frozenset(document.meta_keywords)] == 1 and (terms := meta_terms(document, assets))
    ]


def archived_documents(path: Path) -> Iterator[tuple[str, Document]]:
    for response in islice((found for found in read_responses(path) if found.status == 200), MOST_PAGES):
        try:
            page = Page(response.body, response.url, response.captured_at)
        except PageRejected:
            continue
        yield response.url, page.document
