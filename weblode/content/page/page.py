"""One page, parsed once and read only as far as it is asked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property, partial

import numpy as np
import turbohtml

from weblode.base.characters import normalised
from weblode.content.document import Document
from weblode.content.page import head, main_text, markup, navigation, pagination, published, thread
from weblode.content.page.embedded import EmbeddedArticle, embedded_article, embedded_texts
from weblode.content.page.features import Layout
from weblode.content.page.hidden import hide_unseen
from weblode.content.page.kind import Kind, headlines, is_front_page, is_long_list, kind_of
from weblode.content.page.lines import Lines, Mask, Numbers
from weblode.content.page.markup import PageRejected, reject_page_on_error
from weblode.content.page.published import Publication
from weblode.content.page.render import Rendered, render
from weblode.content.page.title import (
    article_title,
    headline_line,
    headline_lines,
    owner_names,
    site_names,
    stated_title,
)

__all__ = ["Page", "PageRejected", "reject_page_on_error"]

_LONGEST_EMPHASIS = 60
_LONGEST_BLURB = 300
_SHORTEST_UNIQUE = 20  # characters; a shorter line may well come twice
_LONGEST_NOTICE = 60  # characters of a shell's own text, such as a plea to turn scripts on
_TOP_LINES = 100  # where a list page's trail can be


class Page:
    """Raises PageRejected when it is made, or when an article embedded in it is past the limits of a page."""

    def __init__(
        self,
        body: bytes,
        url: str = "",
        captured_at: datetime | None = None,
        *,
        model: main_text.MainTextModel | None = None,
    ) -> None:
        self._model = model  # in place of the shipped one, for cross-validation
        self.url = url
        self.captured_at = captured_at and captured_at.replace(tzinfo=captured_at.tzinfo or UTC)
        self.size = len(body)
        self._tree = markup.parse(body)

    def steps_to_layout(self) -> Iterator[object]:
        """The work that comes before the model's, with a pause after each part, for `read_ahead`."""
        yield self.stated_title
        yield self._seen_tree
        yield self._rendered
        yield self._lines
        yield self._headline
        yield self.has_text and self.layout

    @staticmethod
    def score_lines(pages: Sequence["Page"]) -> None:
        """Runs the shipped model once for all the pages that need it."""
        if pages := [page for page in pages if page._model is None and not page._lines.is_bare()]:
            scored = main_text.shipped_model().chances([page.layout for page in pages])
            for page, chances in zip(pages, scored, strict=True):
                page._chances = chances

    def steps_to_document(self) -> Iterator[object]:
        """The work that follows the model's, likewise."""
        yield (is_article := self._shown_kind == "article")
        yield is_article and self._likely
        yield is_article and self._posts
        yield self.kind
        yield self.title
        yield self.site_names
        yield self.breadcrumbs
        yield is_article and self.text

    @cached_property
    def title(self) -> str:
        """The headline, without the names of the site and channel."""
        if self._embedded and self._embedded.title and self._headline is None:
            return normalised(" ".join(self._embedded.title.split()))
        if self.kind != "article" and self.stated_title:
            return self.stated_title
        return article_title(self._lines, self._declared, self.stated_title, self._headline_lines)

    @cached_property
    def text(self) -> str:
        """The main text without its headline, a paragraph a line."""
        lines, chosen = self._body
        paragraphs = _without_repeats(lines.strings(chosen))
        repeats_headline = len(paragraphs) > 1 and paragraphs[0].split() == self.title.split()
        keeps_all = not repeats_headline or (lines.is_bare() and not self._embedded)
        return lines.unwrapped("\n".join(paragraphs if keeps_all else paragraphs[1:]))

    @cached_property
    def kind(self) -> Kind:
        return "article" if self._embedded else self._shown_kind

    @cached_property
    def next_page(self) -> str | None:
        """The canonical URL of the article's next page. A list's next page, and the next article, are not."""
        found = pagination.next_page_of(self._tree, self.url)
        return found if found and self.kind == "article" else None

    def join(self, later: Sequence["Page"]) -> None:
        """Makes `text` and `document` those of the whole article. A lead that each page repeats comes once."""
        documents = [page.document for page in (self, *later)]
        paragraphs = [paragraph for page in (self, *later) for paragraph in page.text.splitlines()]
        self.text = "\n".join(_without_repeats(paragraphs))[: markup.MOST_CHARACTERS]
        self.document = replace(
            documents[0],
            text=self.text,
            headings=tuple(heading for each in documents for heading in each.headings),
            emphasis=tuple(run for each in documents for run in each.emphasis),
        )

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
        names = site_names(self._declared, self.title) + owner_names(self._lines, self._declared, self.url)
        return tuple(dict.fromkeys(names))

    @cached_property
    def breadcrumbs(self) -> tuple[str, ...]:
        before = int(self._content.argmax()) + 1 if self.kind == "article" and self._content.any() else _TOP_LINES
        return navigation.breadcrumbs_of(self._lines, before, self.title, self.site_names)

    @cached_property
    def document(self) -> Document:
        """Of a list page, the text is the headlines that it lists. An error page or a login has none."""
        if self.kind == "other":
            return Document(title=self.title, site_names=self.site_names)
        is_list = self.kind == "list"
        lines, chosen = (self._lines, headlines(self.layout)) if is_list else self._body
        emphasis = lines.bold_runs(chosen)
        return Document(
            title=self.title,
            text="\n".join(dict.fromkeys(lines.strings(chosen))) if is_list else self.text,
            is_list=is_list,
            headings=tuple(lines.strings(chosen & (lines.inside("heading") | lines.inside("h1")))),
            emphasis=tuple(run for run in emphasis if 1 < len(run) <= _LONGEST_EMPHASIS),
            meta_keywords=self.meta_keywords,
            breadcrumbs=self.breadcrumbs,
            site_names=self.site_names,
        )

    @property
    def all_text(self) -> str:
        """All that the headline and the text could be taken from, at a part of the cost of finding them."""
        titles = [value for name, value in self._declared.items() if "title" in name]
        return "。".join([*titles, self._lines.text, *embedded_texts(self._tree)])

    @property
    def has_text(self) -> bool:
        return self._lines.count > 0

    @cached_property
    def layout(self) -> Layout:
        """What the main-text model reads. Only a page that has text has one."""
        title = self.stated_title if self._headline is None else self._lines.string(self._headline)
        description = self._declared.get("description") or self._declared.get("og:description", "")
        return Layout(self._lines, self._headline, title, description)

    @cached_property
    def _declared(self) -> dict[str, str]:
        return head.declarations(self._tree)

    @cached_property
    def stated_title(self) -> str:
        return stated_title(self._declared)

    @cached_property
    def _seen_tree(self) -> turbohtml.Document:
        hide_unseen(self._tree, self.stated_title)
        return self._tree

    @cached_property
    def _rendered(self) -> Rendered:
        return render(self._seen_tree)

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self._tree, self._rendered)

    @cached_property
    def _headline(self) -> int | None:
        return headline_line(self._lines, self._declared, self.stated_title) if self.has_text else None

    @cached_property
    def _chances(self) -> Numbers:
        if self._lines.is_bare():
            return np.ones(self._lines.count)
        return (self._model or main_text.shipped_model()).chances([self.layout])[0]

    @cached_property
    def _likely(self) -> Mask:
        return main_text.choose(self.layout, self._chances) if self.has_text else np.zeros(0, bool)

    @cached_property
    def _posts(self) -> Mask | None:
        if not self.has_text:
            return None
        return thread.thread_lines(self._tree, self._lines, self._chances, self._likely, self.url, self._declared)

    @cached_property
    def _headline_lines(self) -> range:
        return headline_lines(self._lines, self._declared, self.stated_title, self._headline, self._likely)

    @cached_property
    def _content(self) -> Mask:
        content = (self._likely if self._posts is None else self._posts).copy()
        if len(self._headline_lines) > 1:
            content[self._headline_lines] = False
        return content

    @cached_property
    def _shown_kind(self) -> Kind:
        if not self.has_text:
            return "other"
        asks_password = partial(self._tree.select_one, "input[type=password]")
        kind = kind_of(self.layout, self._chances, self.stated_title, self.url, asks_password)
        is_thread = kind != "article" and thread.is_surely_thread(self._lines, self.url) and self._posts is not None
        return "article" if is_thread else kind

    @cached_property
    def _embedded(self) -> EmbeddedArticle | None:
        """Looked for only where the page shows no article, or no more than its opening."""
        shown = int(self._lines.length @ self._content) if self._shown_kind == "article" else 0
        if shown > _LONGEST_BLURB or is_front_page(self.url):
            return None
        has_own_content = shown > _LONGEST_NOTICE or (self._shown_kind == "list" and is_long_list(self.layout))
        found = embedded_article(self._tree, self.stated_title, must_match_title=has_own_content)
        return found if found and found.lines.length.sum() > 1.5 * shown else None

    @property
    def _body(self) -> tuple[Lines, Mask]:
        if self._embedded:
            return self._embedded.lines, self._embedded.lines.length > 0
        return self._lines, self._content

    @cached_property
    def _publication(self) -> Publication | None:
        offers = [*published.declared_dates(self._tree, self._declared), *published.address_dates(self.url)]
        headline = self._headline_lines[-1] if self.kind == "article" and self._headline_lines else self._headline
        content = self._content & (self._embedded is None)
        if self._posts is not None:  # a thread is as old as its opening post
            content &= ~np.logical_or.accumulate(np.logical_or.accumulate(content) & ~content)
        shown = published.shown_dates(self._lines, headline, content, self.captured_at)
        is_own_text = self.kind == "article" or len(self.text) > _LONGEST_BLURB
        # The dates on a list are mostly those of what it lists.
        offers += [offer for offer in shown if is_own_text or offer.trust >= published.PLAIN_BYLINE_TRUST]
        found = published.elect(offers, self.captured_at)
        if found is None and self.kind == "article":
            return published.elect([*offers, *published.script_dates(self._tree)], self.captured_at)
        return found


def _without_repeats(paragraphs: list[str]) -> list[str]:
    """Pages carry a second copy of their text for other screens, and replies quote what they answer."""
    keys = (paragraph if len(paragraph) >= _SHORTEST_UNIQUE else number for number, paragraph in enumerate(paragraphs))
    return list(dict(zip(keys, paragraphs, strict=True)).values())
