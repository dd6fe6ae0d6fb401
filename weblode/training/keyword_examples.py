"""Documents with known keywords, from JSON Lines or from the meta keywords of archived pages."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from weblode.archive.records import read_responses
from weblode.assets import Assets
from weblode.document import Document, Genre
from weblode.errors import WeblodeError
from weblode.files.json_lines import read_json_lines
from weblode.language.keywords.terms import meta_terms
from weblode.language.keywords.tokens import TEXT_READ
from weblode.page.page import Page, PageRejected
from weblode.training.keyword_fitting import Example
from weblode.urls import site_of

SEPARATOR = re.compile("[,，;；、|]")


def fingerprint(name: str) -> str:
    return hashlib.sha1(name.encode()).hexdigest()[:12]


def labelled_rows(path: Path, genre: Genre = "page") -> Iterator[Example]:
    for number, row in read_json_lines(path):
        yield _example(row, genre, f"{path}, line {number}")


def _example(row: dict[str, Any], genre: Genre, where: str) -> Example:
    title, text, keywords = row.get("title") or "", row.get("text") or "", row.get("keywords")
    if isinstance(keywords, str):
        keywords = SEPARATOR.split(keywords)
    if not isinstance(keywords, list) or not all(isinstance(keyword, str) for keyword in keywords):
        raise WeblodeError(f'{where} needs "keywords", a list of strings.')
    if not isinstance(title, str) or not isinstance(text, str) or not {"title", "text"} & row.keys():
        raise WeblodeError(f'{where} needs a "title" or a "text", as strings.')
    named = str(row.get("genre") or genre).strip().lower()
    genres = [known for known in get_args(Genre) if known == named]
    if not genres:
        raise WeblodeError(f'{where} has the genre {named[:40]!r}. Write "page" or "abstract".')
    row_id = str(row.get("id", title + text)).encode(errors="replace").decode()
    return Example(row_id, Document(title, text[:TEXT_READ], genres[0]), tuple(filter(None, map(str.strip, keywords))))


def labelled_pages(documents: Iterable[tuple[str, Document]], assets: Assets) -> list[Example]:
    """Pages with their cleaned meta keywords as the label, and hidden from the model.

    A list that a site repeats on different pages describes the site, and is left out.
    """
    pages = {(site_of(url), document.title): (url, document) for url, document in documents if document.meta_keywords}
    uses = Counter((site, frozenset(document.meta_keywords)) for (site, _), (_, document) in pages.items())
    return [
        Example(url, replace(document, meta_keywords=()), tuple(terms))
        for (site, _), (url, document) in pages.items()
        if uses[site, frozenset(document.meta_keywords)] == 1 and (terms := meta_terms(document, assets))
    ]


def archived_documents(path: Path) -> Iterator[tuple[str, Document]]:
    for response in read_responses(path):
        if response.status != 200:
            continue
        try:
            page = Page(response.body, response.url, response.captured_at)
        except PageRejected:
            continue
        yield response.url, page.document
