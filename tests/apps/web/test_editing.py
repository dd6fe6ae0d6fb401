from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
import turbohtml

from tests.apps.web.filling import client_of
from tests.apps.web.news import fill_news
from tests.apps.web.test_pages import texts
from tests.content.crawl.sites import page, serve  # noqa: F401
from tests.pipelines.digest.watch.pages import front
from tests.staging import put
from weblode.apps.web.access import Permissions
from weblode.content.language.opinion.corrections import Corrections
from weblode.home import Home

CHANNEL = '[[delivery]]\nchannel = "team"  # ours\n'
editor_of = cache(client_of)


def post(home, list_name, action, status=303, headers=None, **fields):
    answer = editor_of(home).post(f"settings/{list_name}", data=fields | {"action": action}, headers=headers)
    assert answer.status_code == status, answer.text
    return turbohtml.parse(answer.text)


def ids(home, name):
    links = turbohtml.parse(editor_of(home).get("settings").text).select(f"#{name} li a")
    return [link.attr("href").partition("=")[2] for link in links]


@pytest.mark.parametrize(
    ("name", "fields", "stored"),
    [
        ("sites", {"url": "a.example", "region": "北", "feeds": "a.example/1\r\na.example/2", "render": "on"}, "watch"),
        ("topics", {"name": "车", "any": "宝马，奔驰、 Model Y,1,000"}, "digest"),
        ("names", {"name": "宝马"}, "brief"),
        ("alarms", {"negative": "宝马", "burst": "３"}, "alarms"),
        ("segments", {"name": "球迷", "rule": '"足球" AND days>=3'}, "segments"),
    ],
)
def test_an_entry_is_added_saved_again_from_its_form_and_removed(home, name, fields, stored):
    home.settings_file.write_text(CHANNEL)
    before = getattr(home.settings(), stored)
    post(home, name, "save", **fields)
    assert getattr(home.settings(), stored) != before
    saved, [entry] = home.settings_file.read_text(), ids(home, name)
    assert "already" in post(home, name, "save", 400, **fields).text

    form = turbohtml.parse(editor_of(home).get(f"settings/{name}?entry={entry}").text)
    shown = {each.attr("name"): each.attr("value") or each.text for each in form.select("input, textarea")}
    post(home, name, "save", **shown | {each.attr("name"): "on" for each in form.select("[checked]")})
    assert home.settings_file.read_text() == saved
    post(home, name, "remove", entry=entry)
    assert getattr(home.settings(), stored) == before
    assert home.settings_file.read_text().startswith(CHANNEL)


def test_words_are_split_as_people_type_them(home):
    post(home, "topics", "save", name="车", any="宝马，奔驰、 Model Y,1,000")
    assert home.settings().digest.topics[0].any == ("宝马", "奔驰", "Model Y", "1,000")


@pytest.mark.parametrize(
    ("name", "fields", "english", "chinese"),
    [
        (
            "sites",
            {"url": "ftp://a.example", "region": "北"},
            "is not an address",
            "首页网址：'ftp://a.example' 不是网址",
        ),
        ("sites", {"url": "a.example", "region": " "}, "Region: This must be filled in", "地区：此项必填"),
        ("topics", {"name": "车", "query": "(宝马"}, "Query: This bracket is never closed", "这个括号没有闭合"),
        ("topics", {"name": "车"}, "needs words", "需要填写检索式"),
        ("topics", {"name": "车" * 2001}, "At most 2,000", "最多可填 2,000"),
        ("alarms", {"burst": "1"}, "Give at least 2", "不能小于 2"),
        ("alarms", {"burst": "几家"}, "a whole number", "请填整数"),
        ("alarms", {"query": "召回"}, "nobody would be told", "还没有推送渠道"),
        ("segments", {"name": "a", "rule": "days>=x"}, "needs a whole number", "应是整数"),
        ("opinions", {"text": "……", "entity": "宝马", "polarity": "negative"}, "needs a text", "都要填写"),
        ("categories", {"keywords": "茅台", "category": "乌有"}, "乌有 is no category", "乌有"),
    ],
)
def test_an_invalid_change_is_refused_with_its_cause(home, name, fields, english, chinese):
    for language, cause in (("en", english), ("zh-CN", chinese)):
        answer = post(home, name, "save", 400, {"Accept-Language": language}, **fields)
        assert cause in answer.select_one("[role=alert]").text
    assert not home.settings_file.exists() and not (home.path / "lists").exists()


def test_editors_at_once_lose_nothing(home):
    with ThreadPoolExecutor(6) as editors:
        list(editors.map(lambda number: post(home, "names", "save", name=f"名{number}"), range(12)))
    assert sorted(home.settings().brief.follow) == sorted(f"名{number}" for number in range(12))


def test_a_form_finds_its_entry_after_others_changes_unless_that_one_changed(home):
    home.settings_file.write_text('[brief]\nfollow = ["甲", "乙"]\n')
    first, second = ids(home, "names")
    post(home, "names", "remove", entry=first)
    post(home, "names", "save", entry=second, name="丙")
    for action in ("save", "remove"):
        assert post(home, "names", action, 409, entry=second, name="丁").select_one("#field-name").attr("value") == "丁"
    assert home.settings().brief.follow == ("丙",)


def test_a_file_that_cannot_be_written_is_explained(home):
    (home.path / "lists").write_text("")
    fields = {"text": "很好", "entity": "宝马", "polarity": "neutral"}
    assert "cannot be written" in post(home, "opinions", "save", 500, **fields).text


def test_corrections_keep_the_users_columns_and_comments(home):
    (file := home.path / "lists" / "Opinions.csv").parent.mkdir()
    rows = ["# 三月", "情感;备注;对象;句子", '负面;小李;宝马;"召回\r\n汽车"', "正面;小王;宝马;获得大奖"]
    file.write_bytes("\r\n".join(rows).encode("utf-16"))
    post(home, "opinions", "save", entry=ids(home, "opinions")[0], text="主动召回", entity="宝马", polarity="neutral")
    post(home, "opinions", "save", text='=道歉;"了"', entity="宝马", polarity="negative")
    rows[2:] = ["neutral;小李;宝马;主动召回", rows[3], 'negative;;宝马;"道歉;""了"""', ""]
    assert file.read_bytes().decode("utf-8-sig") == "\r\n".join(rows)
    assert Corrections(home.assets()).get("宝马道歉了。", "宝马") == "negative"
    post(home, "opinions", "remove", entry=ids(home, "opinions")[1])
    assert Corrections(home.assets()).get("宝马获得大奖。", "宝马") is None


def test_an_empty_file_of_corrections_gets_its_header(home):
    (file := home.path / "lists" / "opinions.csv").parent.mkdir()
    file.touch()
    post(home, "opinions", "save", text="召回", entity="宝马", polarity="negative")
    assert file.read_text("utf-8-sig") == "text,entity,polarity\n召回,宝马,negative\n"


def test_a_category_is_corrected_unless_its_list_has_no_columns(home):
    post(home, "categories", "save", keywords="茅台,股价", category="财经/股票")
    file = home.path / "lists" / "categories.csv"
    assert file.read_text("utf-8-sig") == "keywords,category\n茅台、股价,财经/股票\n"
    file.write_text("财经/股票: 茅台 股价")
    assert "save it as CSV" in post(home, "categories", "remove", 400, entry=ids(home, "categories")[0]).text


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("published"))
    home.settings_file.write_text(CHANNEL)
    fill_news(home)
    summary = {"pages": 2, "days": 1, "idle_days": 0, "other_keywords": []}
    put(home, user_summaries=[summary | {"user_id": word, "keywords": [word]} for word in ("足球", "股票")])
    put(home, user_categories=[])
    described = [("a", "茅台"), ("a", "股价"), ("b", "茅台")]
    put(home, page_keywords=[{"url": url, "keyword": keyword, "weight": 1.0} for url, keyword in described])
    return home


@pytest.mark.parametrize(
    ("name", "fields", "summary"),
    [
        ("topics", {"name": "奖", "query": "获奖 NOT site:c.example"}, "It matches 6 of 12 articles"),
        ("names", {"name": "川普"}, "2 stories named it"),
        ("alarms", {"negative": "宝马"}, "About 1 event of"),
        ("alarms", {"negative": "特朗普"}, "About 0 events of"),
        ("alarms", {"burst": "3"}, "About 1 event of"),
        ("segments", {"name": "球迷", "rule": "足球"}, "It matches 1 of 2 readers"),
        ("opinions", {"text": "次获奖！", "entity": "宝马", "polarity": "neutral"}, "It fits 7 sentences"),
        ("categories", {"keywords": "茅台、股價", "category": "财经/股票"}, "It fits 1 page of"),
    ],
)
def test_a_preview_tries_the_entry_on_published_days(published, name, fields, summary):
    assert texts(post(published, name, "preview", 200, **fields), "[role=status]")[0].startswith(summary)
    assert published.settings_file.read_text() == CHANNEL and not (published.path / "lists").exists()


def test_a_preview_blurs_a_segment_for_an_editor_who_may_not_see_readers(published):
    editor = client_of(published, lambda: Permissions(edit=True))
    assert "under 10 of under 10" in editor.post("settings/segments", data={"name": "a", "rule": "足球"}).text


def test_a_sites_preview_obeys_the_crawlers_address_rules(home, serve):  # noqa: F811
    site = serve({"/": front("/news/10001.html"), "/news/10001.html": page("<title>市运会今天开幕</title><p>正文")})
    assert "not a public one" in post(home, "sites", "preview", 200, url=site.url, region="北").text
    assert site.hits == []
    home.settings_file.write_text('[crawl]\nallow_networks = ["127.0.0.1/32"]\ndelay = 0')
    assert "市运会今天开幕" in post(home, "sites", "preview", 200, url=site.url, region="北").text
    assert not home.archive.exists()
