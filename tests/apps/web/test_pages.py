import pytest

from tests.apps.web.filling import ADDRESSES, CLOSING, EARLIER, MARKUP, NAME, OPENING, client_of
from tests.pipelines.history.replay.captured import keep, response
from tests.pipelines.history.search.indexing import publish_index, story
from tests.staging import DAY, interest, put
from weblode.pipelines.history.search.query import Search


def texts(page, selector):
    return [element.text.strip() for element in page.select(selector)]


def target(page, selector):
    element = page.select_one(selector)
    return element.attr("href") or element.attr("src")


def test_the_digest_leads_to_other_days_to_replay_and_to_entities(open_page):
    latest = open_page("digest")
    assert str(EARLIER) in open_page(target(latest, '[title="Earlier day"]')).select_one("title").text
    assert target(latest, ".event h3 a").startswith(f"/weblode/read/{DAY}?url=")
    assert texts(open_page(target(latest, ".evidence h4 a")), "h1") == [NAME]


def test_entities_are_found_by_part_of_a_name_in_either_script(open_page):
    assert texts(open_page("entities?q=小舟"), "td[lang] a") == [NAME]
    assert texts(open_page("entities?q=%25"), "td a") == []
    assert texts(open_page("entity?name=雲溪", 404), ".empty h2") == ["Not named on these days"]


def test_an_entitys_page_sums_its_days_and_shows_each_days_story(open_page):
    page = open_page(ADDRESSES["/entity"])
    assert texts(page, ".figure b") == ["7", "7", "+1.00", str(DAY)]
    assert len(page.select(".trend circle")) == 2
    assert [cell.attr("title") for cell in page.select(".heat a")] == [f"{EARLIER}: 2 stories", f"{DAY}: 5 stories"]
    assert texts(page, ".verb span") == [f"云溪 表彰 {NAME}"]
    assert texts(page, ".said p:not(.note)") == [f"云溪表彰{NAME}。"] * 2


def test_a_reader_has_two_lists_and_a_tree_of_categories_with_reasons(open_page):
    page = open_page("reader?id=ann")
    assert texts(page, ".read a") == ["足球", "股票"]
    assert texts(page, ".related td:first-child") == [f"{MARKUP} ← 足球"]
    rows = page.select_one("table").rows()
    assert [(row[0], row[-1]) for row in rows] == [("体育", "足球"), ("足球", "足球"), ("财经", "股票")]


def test_readers_come_a_page_at_a_time(home):
    put(home, user_interests=[interest(f"{kind}{number:02}", "茶") for kind in "abc" for number in range(45)])
    client = client_of(home)
    first, second = client.get("readers?q=b").text, client.get("readers?q=b&after=b39").text
    assert (first.count("reader?id=b"), first.count("reader?id="), "after=b39" in first) == (40, 40, True)
    assert (second.count("reader?id=b4"), second.count("reader?id="), "More readers" in second) == (5, 5, False)


def test_search_orders_filters_and_marks(open_page):
    closing = [CLOSING["copies"][0]["title"]]
    page = open_page("search?q=市运会&order=relevance&since=&until=&site=")
    assert texts(page, "h3")[:1] == closing
    assert set(texts(page, "mark")) == {"市运会"}
    assert texts(open_page("search?q=市运会&order=time"), "h3")[1:] == closing
    assert texts(open_page("search?q=市运会&site=c.example"), "h3") == closing
    assert texts(open_page(target(page, ".timeline a:last-child")), "h3") == closing


def test_search_points_at_a_mistake_and_has_no_page_past_its_last(open_page):
    assert texts(open_page("search?q=市运会 (<b>"), "[role=alert]")[0].endswith("市运会 ▶(<b>")
    assert texts(open_page("search?q=市运会&page=99"), "h3") == texts(open_page("search?q=市运会"), "h3") != []


def test_a_bar_stays_within_the_dates_that_were_asked_for(home):
    publish_index(home, [story("市运会", "开幕", day) for day in ("2004-02-10", "2024-02-10", "2024-06-01")])
    assert "until=2024-03-01&amp;since=2024-01-01" in client_of(home).get("search?q=市运会&until=2024-03-01").text


@pytest.mark.parametrize(
    ("first", "period"),
    [("2024-02-10", "2024-02-01&amp;until=2024-02-29"), ("2004-02-10", "2004-01-01&amp;until=2004-12-31")],
)
def test_a_long_timeline_is_by_month_or_by_year(home, first, period):
    publish_index(home, [story("市运会", "开幕", first), CLOSING])
    assert f"since={period}" in client_of(home).get("search?q=市运会").text


def test_a_storys_copies_lead_to_replay_and_its_links_to_the_nearest_capture(open_page):
    story = open_page(ADDRESSES["/story/{story_id}"])
    assert texts(story, "td:nth-child(2)") == ["a.example", "b.example"]
    first = open_page(target(open_page(target(story, "td a")), "iframe"))
    viewer = open_page(target(first, "a"))
    assert texts(open_page(target(viewer, "iframe")), "h1") == ["2日的下一篇"]
    later = open_page(target(viewer, '[title="Later capture"]'))
    assert texts(open_page(target(later, "iframe")), "h1") == ["20日的下一篇"]


def test_archived_content_is_sandboxed_and_a_picture_is_never_a_document(home):
    keep(home, response("http://a.example/a.svg", "<svg><script>run()</script></svg>", type="image/svg+xml"))
    headers = client_of(home).get("archived/20260309000000?url=a.example/a.svg").headers
    assert headers["content-disposition"] == "attachment"
    assert headers["content-security-policy"].startswith("sandbox ")
    assert "allow-scripts" not in headers["content-security-policy"]


def test_the_bow_tie_is_drawn_to_scale(open_page):
    page = open_page("shape")
    assert texts(page, "g.part-scc text") == ["Core", "40 · 40.0%"]
    assert texts(page, "g.none .name") == ["Tubes"]
    areas = [
        sum(float(c.attr("r")) ** 2 for c in page.select(f"g.part-{part} circle")) for part in ("scc", "disconnected")
    ]
    assert round(areas[0] / areas[1]) == 8
    assert texts(page, "h2") == ["Degrees", "How long pages live", "Growth"]
    assert texts(open_page("shape?level=host"), "g.part-scc text") == ["Core", "1 · 100.0%"]


def test_recommendations_show_their_accuracy_and_lead_to_a_readers_list(open_page):
    page = open_page("recommendations")
    assert texts(page, "section > table td.n")[:5] == ["0.050", "0.500", "", "", "0.360"]  # an earlier day's gaps
    assert texts(page, "details td")[5:7] == [str(EARLIER), "0.320"]
    reader = open_page(target(page, "a.tag"))
    assert texts(reader, "main > section td")[1::3] == [f"湿地的碳汇{MARKUP}", "b"]
    assert "城市热岛" in texts(reader, ".columns td")
    assert "No list" in open_page("recommended?id=nobody", 404).select_one(".empty").text


def test_a_story_and_its_hit_call_a_site_by_its_name(home):
    home.settings_file.write_text('[[watch.sites]]\nurl = "a.example"\nregion = "北"\nname = "甲报"', encoding="utf-8")
    publish_index(home, [OPENING])
    for address in ("search?q=市运会", f"story/{OPENING['story_id']}"):
        assert "甲报" in client_of(home).get(address).text


def test_a_first_search_says_that_the_index_is_on_its_way(home, monkeypatch):
    monkeypatch.setattr(Search, "is_catching_up", True)
    page = client_of(home).get("search").text
    assert "is being built" in page and "weblode run" not in page
