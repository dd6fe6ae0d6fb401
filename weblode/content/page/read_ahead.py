"""Pages read a few at a time, each step on all of them before the next.

A page passes through more code than the processor's caches hold, and through most of it once. A step that is repeated
finds its code and tables still there.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from weblode.content.page.page import Page

Item = TypeVar("Item")

BATCH_PAGES = 16  # more are no faster
BATCH_BYTES = 2_000_000  # so that a batch takes little more memory than one large page


def read_ahead(items: Iterable[Item], page_of: Callable[[Item], object] = lambda item: item) -> Iterator[Item]:
    """The same items in order, with their pages read. Items with no Page pass through."""
    batch, pages = list[Item](), list[Page]()
    for item in items:
        batch.append(item)
        if isinstance(page := page_of(item), Page):
            pages.append(page)
        if len(batch) == BATCH_PAGES or sum(page.size for page in pages) > BATCH_BYTES:
            _read(pages)
            yield from batch
            batch, pages = [], []
    _read(pages)
    yield from batch


def _read(pages: list[Page]) -> None:
    """Whoever asks a page that failed here will meet the error again, and count it."""
    pages = _in_step(pages, Page.steps_to_layout)
    with suppress(Exception):
        Page.score_lines(pages)
    _in_step(pages, Page.steps_to_document)


def _in_step(pages: list[Page], steps: Callable[[Page], Iterator[object]]) -> list[Page]:
    """The pages that got through their steps."""
    readings, finished = {page: steps(page) for page in pages}, []
    while readings:
        for page, reading in list(readings.items()):
            try:
                next(reading)
            except Exception as end:
                del readings[page]
                if isinstance(end, StopIteration):
                    finished.append(page)
    return finished
