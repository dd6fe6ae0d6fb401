from itertools import islice

import pytest

from tests.content.page.pages import PARAGRAPHS, framed, paged, story_links
from tests.content.page.test_articles import capture
from weblode.content.archive.records import read_responses
from weblode.content.page import page as page_module
from weblode.content.page.articles import read_articles
from weblode.content.page.main_text import shipped_model
from weblode.content.page.page import Page
from weblode.content.page.read_ahead import BATCH_BYTES, BATCH_PAGES, read_ahead

BODIES = [paged(PARAGRAPHS, "/next.html"), framed(f"<ul>{story_links(30)}</ul>", "体育频道"), b"<p></p>"]


def test_pages_read_together_say_what_they_say_alone():
    bodies = BODIES * BATCH_PAGES + BODIES[:1]
    together = [(page.kind, page.document, page.published) for page in read_ahead(map(Page, bodies))]
    assert together == [(page.kind, page.document, page.published) for page in map(Page, bodies)]
    assert [kind for kind, _, _ in together[:3]] == ["article", "list", "other"]


def test_a_page_is_scored_alike_beside_any_others(data):
    pages = [Page(page.body) for page in islice(read_responses(data / "pages/pages.warc.gz"), 0, 120, 6)]
    layouts = [page.layout for page in pages if page.has_text]
    for layout, chances in zip(layouts, shipped_model().chances(layouts), strict=True):
        assert chances == pytest.approx(shipped_model().chances([layout])[0], abs=1e-6)


def test_other_items_keep_their_places():
    items = ["rejected", Page(BODIES[0]), None] * BATCH_PAGES
    assert list(read_ahead(items)) == items


def test_no_page_is_held_behind_a_large_one():
    bodies = iter([BODIES[0] + b" " * BATCH_BYTES, *BODIES])
    next(read_ahead(map(Page, bodies)))
    assert list(bodies) == BODIES


def test_an_error_in_a_step_costs_only_its_page(monkeypatch):
    render = page_module.render

    def failing(tree):
        if tree.select_one("#unforeseen"):
            raise ValueError("unforeseen")
        return render(tree)

    monkeypatch.setattr(page_module, "render", failing)
    captures = [capture("/a", BODIES[0]), capture("/b", b'<p id="unforeseen">text</p>'), capture("/c", BODIES[1])]
    readings = read_articles(captures, lambda page: page.kind)
    assert [each.value or each.reason for each in readings] == ["article", "reader_error", "list"]
