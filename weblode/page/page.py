"""One page, parsed once and read only as far as it is asked."""

from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from weblode.document import Document
from weblode.page import head, main_text, markup, navigation
from weblode.page.features import Layout, Numbers
from weblode.page.kind import Kind, headlines, kind_of
from weblode.page.lines import Lines
from weblode.page.markup import PageRejected
from weblode.page.published import Publication, find_publication
from weblode.page.title import headline_line, site_names, title_of

__all__ = ["Page", "PageRejected"]

_LONGEST_EMPHASIS = 60


class Page:
    """Only the constructor raises PageRejected; every property then has a value, if an empty one."""

    def __init__(self, body: bytes, url: str = "", captured_at: datetime | None = None) -> None:
        self.url = url
        self.captured_at = captured_at
        self._tree = markup.parse(body)

    @cached_property
    def title(self) -> str:
        return title_of(self._lines, self._declared, self._headline, self._content)

    @cached_property
    def text(self) -> str:
        """The main text without its headline, a paragraph a line."""
        return "\n".join(self._strings(self._content))

    @cached_property
    def kind(self) -> Kind:
        if not self._lines.count:
            return "other"
        asks_password = self._tree.select_one("input[type=password]") is not None
        return kind_of(self.layout, self._chances, self.title, self.url, asks_password)

    @property
    def published(self) -> str | None:
        """ISO, in the page's own zone, and no more exact than the page is."""
        return self._publication.moment.isoformat() if self._publication else None

    @property
    def published_source(self) -> str | None:
        return self._publication.source if self._publication else None

    @cached_property
    def meta_keywords(self) -> tuple[str, ...]:
        return head.meta_keywords(self._declared)

    @cached_property
    def links(self) -> tuple[str, ...]:
        return navigation.links_of(self._tree, self.url)

    @cached_property
    def site_names(self) -> tuple[str, ...]:
        return site_names(self._declared, self.title)

    @cached_property
    def breadcrumbs(self) -> tuple[str, ...]:
        before = int(self._content.argmax()) + 1 if self.kind == "article" and self.text else self._lines.count
        return navigation.breadcrumbs_of(self._lines, before, self.title, self.site_names)

    @cached_property
    def document(self) -> Document:
        lines, is_list = self._lines, self.kind == "list"
        chosen = headlines(self.layout) if is_list else self._content
        emphasis = lines.runs("bold", chosen) if lines.count else []
        return Document(
            title=self.title,
            text="\n".join(dict.fromkeys(self._strings(chosen))) if is_list else self.text,
            is_list=is_list,
            headings=tuple(self._strings(chosen & (lines.inside("heading") | lines.inside("h1")))),
            emphasis=tuple(run for run in emphasis if len(run) <= _LONGEST_EMPHASIS),
            meta_keywords=self.meta_keywords,
            breadcrumbs=self.breadcrumbs,
            site_names=self.site_names,
        )

    @cached_property
    def layout(self) -> Layout:
        """What the main-text model reads. Only a page with a visible line has one."""
        return Layout(self._lines, self._headline)

    @cached_property
    def _declared(self) -> dict[str, str]:
        return head.declarations(self._tree)

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self._tree)

    @cached_property
    def _headline(self) -> int | None:
        return headline_line(self._lines, self._declared)

    @cached_property
    def _chances(self) -> Numbers:
        if self._lines.is_bare():
            return np.ones(self._lines.count)
        return main_text.shipped_model().chances(self.layout)

    @cached_property
    def _content(self) -> NDArray[np.bool_]:
        return main_text.choose(self.layout, self._chances) if self._lines.count else np.zeros(0, bool)

    @cached_property
    def _publication(self) -> Publication | None:
        return find_publication(
            self._tree, self._declared, self._lines, self._headline, self._content, self.url, self.captured_at
        )

    def _strings(self, chosen: NDArray[np.bool_]) -> list[str]:
        return [self._lines.strings[number] for number in chosen.nonzero()[0].tolist()]
