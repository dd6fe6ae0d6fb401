"""What the interests pipeline keeps of a page."""

from collections.abc import Sequence
from typing import Any

from weblode.archive.records import Response
from weblode.assets import Assets
from weblode.document import Document
from weblode.language.keywords.extract import extract_keywords
from weblode.language.keywords.terms import meta_terms
from weblode.language.word_lists import is_sensitive
from weblode.page.page import Page, PageRejected
from weblode.urls import site_of


def describe_pages(captures: Sequence[tuple[str, Response | None]], assets: Assets, limit: int) -> list[dict[str, Any]]:
    """A row for each capture: the page with its keywords, or the reason why it was rejected."""
    rows: list[dict[str, Any]] = []
    documents: dict[str, Document] = {}
    for url, response in captures:
        if response is None:
            rows.append({"url": url, "reason": "unreadable_record"})
            continue
        try:
            documents[url] = Page(response.body, response.url, response.captured_at).document
        except PageRejected as rejected:
            rows.append({"url": url, "reason": rejected.reason})

    extracted = extract_keywords(list(documents.values()), assets, limit)
    for (url, document), weighed in zip(documents.items(), extracted, strict=True):
        keywords = {keyword: weight for keyword, weight in weighed if not is_sensitive(keyword, assets)}
        terms = [term for term in meta_terms(document, assets) if not is_sensitive(term, assets)]
        rows.append(
            {
                "url": url,
                "site": site_of(url),
                "title": document.title,
                "kind": "list" if document.is_list else "article",
                "breadcrumbs": document.breadcrumbs,
                "terms": terms if len(terms) > 1 else list(keywords),  # one term alone makes no pair
                "weighed": [{"keyword": keyword, "weight": weight} for keyword, weight in keywords.items()],
            }
        )
    return rows
