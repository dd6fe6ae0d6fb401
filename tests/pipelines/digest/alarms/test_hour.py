"""Articles come out on local sites, and a webhook hears of them."""

import json
from datetime import time

import pytest

from tests.content.crawl.sites import page
from tests.pipelines.digest.brief.news import FLOOD
from tests.pipelines.digest.watch.pages import front
from tests.pipelines.digest.watch.watching import TODAY, ZONE, ago, articles
from weblode.content.archive.archive import Archive
from weblode.pipelines.digest.alarms.articles import RecentArticles
from weblode.pipelines.digest.watch.task import start_watch, watch_sites
from weblode.runner.hourly import run_hour
from weblode.settings.delivery import Delivery
from weblode.tables.warehouse.ledger import Ledger

RESCUE = (
    "临江县特大洪水围困村庄 消防员转移居民",
    "特大洪水7日深夜涌入临江县的六个村庄，消防员驾驶冲锋舟转移被困居民。\n"
    "临江县应急管理局介绍，洪水最深处超过三米，全县转移的居民约有三万人。\n省里调来的两百名救援队员已在天亮前赶到临江县。",
)
RAIN = (
    "暴雨引发临江县特大洪水 居民紧急转移",
    "连续四天的暴雨使江水漫过堤坝，临江县出现特大洪水，大批居民紧急转移。\n"
    "水文站测得的洪水水位比警戒线高出两米，为临江县有记录以来最高。\n气象台预计，临江县的降雨还会持续两天，居民暂时不能回家。",
)
FINED = (
    "特斯拉因严重质量问题被罚款 遭车主强烈谴责",
    "特斯拉因隐瞒严重的刹车缺陷被监管部门重罚，声誉严重受损。\n"
    "数千名车主强烈谴责特斯拉欺骗消费者，并向法院提起了集体诉讼。\n受丑闻拖累，特斯拉销量暴跌，亏损进一步扩大。",
)
PRAISED = (
    "特斯拉新工厂顺利投产 销量创下新高",
    "特斯拉的新工厂提前三个月顺利投产，赢得了业界的广泛好评。\n"
    "凭借出色的续航表现，特斯拉本季度销量大幅增长，创下历史新高。\n多家机构称赞特斯拉的制造效率处于领先水平。",
)


@pytest.fixture
def sites(serve):
    return [serve({"/": front("/a/0"), "/a/0": (404, {}, b""), "/sitemap.xml": (404, {}, b"")}) for _ in range(3)]


@pytest.fixture
def team(webhook):
    return webhook("team")


def configure(home, sites, alarms, channel="", watch=""):
    watched = "".join(f'[[watch.sites]]\nurl = "{site.url}"\nregion = "北"\n' for site in sites)
    crawl = f"[crawl]\nallow_networks = {json.dumps(['127.0.0.0/8'])}\ndelay = 0\nretries = 0\n"
    delivery = f'[[delivery]]\nchannel = "team"\n{channel}\n'
    rules = "".join(f"[[alarms]]\n{alarm}\n" for alarm in alarms)
    home.settings_file.write_text(f'zone = "{ZONE.key}"\n{crawl}[watch]\n{watch}\n{watched}{delivery}{rules}')


def publish(site, report, hours_ago=0.5):
    title, text = report
    dated = f'<meta property="article:published_time" content="{ago(hours_ago).isoformat()}">'
    body = "".join(f"<p>{line}</p>" for line in text.split("\n"))
    path = f"/a/{len(site.routes)}"
    site.routes[path] = page(f"<html><title>{title}</title>{dated}<article><h1>{title}</h1>{body}</article></html>")
    site.routes["/"] = front(*(path for path in site.routes if path.startswith("/a/")))
    return site.url + path


def hour(home):
    return run_hour(Ledger(home))


def test_an_article_raises_one_alarm_and_its_reprints_and_other_reports_none(home, sites, team):
    configure(home, sites, ['query = "临江 洪水"', "burst = 2"])
    publish(sites[2], PRAISED)
    assert hour(home).alarms == 0
    url = publish(sites[0], FLOOD)
    hour(home)
    [alarm] = team.received
    assert alarm["title"] == f"新闻提醒：{FLOOD[0]}" and url in alarm["message"]
    publish(sites[1], ("五十年一遇！临江洪水来袭", FLOOD[1] + "\n（来源：临江日报）"))
    hour(home)
    (home.cache / "alarm-articles.parquet").unlink()
    publish(sites[2], FLOOD)
    publish(sites[1], RESCUE)
    hour(home)
    assert team.received == [alarm]

    settings = home.settings()  # nothing was asked for twice, and the digest's crawl finds no page left to fetch
    assert articles(sites[0]) == ["/a/0", url.removeprefix(sites[0].url)]
    watch = start_watch(Archive(home.archive), settings, TODAY, settings.watch.sites)
    assert [report.captures for report in watch_sites(watch, settings.watch.sites)] == [[], [], []]


def test_a_burst_counts_reports_and_not_reprints(home, sites, team):
    configure(home, sites, ["burst = 3"])
    for number, site in enumerate(sites):
        publish(site, FLOOD, hours_ago=2 - number / 10)
    publish(sites[1], RESCUE)
    assert hour(home).alarms == 0
    publish(sites[2], RAIN)
    hour(home)
    [alarm] = team.received
    assert "3 家媒体各自报道" in alarm["message"]


def test_a_name_raises_an_alarm_only_in_negative_news_of_the_last_day(home, sites, team):
    configure(home, sites, ['negative = ["特斯拉公司"]', 'query = "洪水"'])
    publish(sites[0], PRAISED)
    publish(sites[0], FLOOD, hours_ago=30)
    assert hour(home).alarms == 0
    publish(sites[1], FINED)
    hour(home)
    [alarm] = team.received
    assert FINED[0] in alarm["title"] and "特斯拉公司的负面报道" in alarm["message"]


def test_alarms_of_quiet_hours_come_afterwards_in_one_message(home, sites, team):
    rules = ['query = "洪水 OR 特斯拉"']
    configure(home, sites, rules, 'quiet_hours = "09:00-15:00"')
    for report in (FLOOD, FINED):
        publish(sites[0], report)
        assert hour(home).alarms == 1
    assert team.received == []
    configure(home, sites, rules, 'quiet_hours = "22:00-07:00"')
    hour(home)
    [alarm] = team.received
    assert FLOOD[0] in alarm["message"] and FINED[0] in alarm["message"]


def test_an_hour_that_ends_before_its_articles_are_saved_sends_its_alarm_once(home, sites, team, monkeypatch):
    configure(home, sites, ['query = "洪水"'])
    publish(sites[0], FLOOD)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(RecentArticles, "save", lambda _: 1 / 0)
        hour(home)
    hour(home)
    assert len(team.received) == 1


def test_a_poll_reads_the_lists_that_bring_news_and_the_others_in_turn(home, serve):
    channels = [f"/{letter}/" for letter in "bcdefg"]
    site = serve({"/": front(channels=channels), "/sitemap.xml": (404, {}, b"")} | dict.fromkeys(channels, front()))
    site.routes["/c/"] = front("/a/1")
    configure(home, [site], [], watch="lists_per_poll = 3")
    for _ in range(7):
        site.hits, before = [], site.hits
        hour(home)
        assert len([path for path in site.paths if path not in ("/robots.txt", "/a/1")]) == 3
        site.hits = before + site.hits
    assert set(channels) <= set(site.paths) and site.paths.count("/a/1") == 1
    assert site.paths.count("/c/") > max(site.paths.count(path) for path in channels if path != "/c/")


@pytest.mark.parametrize(("hour", "is_quiet"), [(21, False), (22, True), (0, True), (6, True), (7, False)])
def test_quiet_hours_may_span_midnight(hour, is_quiet):
    assert Delivery(channel="a", quiet_hours="22：00 ~ 7").is_quiet(time(hour)) == is_quiet
