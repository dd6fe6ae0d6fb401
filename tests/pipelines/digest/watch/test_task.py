import gzip
import time
from datetime import timedelta

import pytest

from tests.content.crawl.sites import page, redirect, rules
from tests.pipelines.digest.watch.pages import front, rss, sitemap, xml
from tests.pipelines.digest.watch.watching import CRAWL, TODAY, YESTERDAY, ago, articles, outcomes
from weblode.content.crawl.crawler import fetch_all
from weblode.content.crawl.task import Request, start_crawl
from weblode.pipelines.digest.watch.assets import new_assets
from weblode.pipelines.digest.watch.task import share_out, start_watch
from weblode.settings import Settings
from weblode.settings.watch import WatchedSite


def test_pages_are_found_every_way_and_fetched_newest_first(serve, watch, archive):
    site, other = serve(), serve()
    announced = '<link rel="alternate" type="application/rss+xml" href="/latest">'
    recent = sitemap({"/a/mapped": ago(1), "/a/old": ago(200), "/a/undated": None})[2]
    site.routes |= {
        "/robots.txt": rules(f"User-agent: *\nDisallow: /a/secret\nSitemap: {site.url}/index.xml"),
        "/": front("/a/front", "/a/old", "/a/secret", "/a/away", f"{other.url}/a/x", channels=["/c/"], head=announced),
        "/c/": front("/a/channel", "/a/fed", "/a/2019/03/04/old.html", "/a/file.pdf", channels=["/c/2"]),
        "/latest": rss({"/a/fed": ago(3)}),
        "/index.xml": sitemap({"/new.xml.gz": ago(1), "/past.xml": ago(900)}, "sitemapindex", "sitemap"),
        "/new.xml.gz": (200, {"Content-Type": "application/gzip"}, gzip.compress(recent)),
        "/a/away": redirect(f"{other.url}/a/y"),
    }
    [report] = watch(site)
    assert articles(site) == ["/a/mapped", "/a/fed", "/a/front", "/a/away", "/a/channel"]
    assert not {"/past.xml", "/c/2"} & set(site.paths)
    assert other.paths == []
    assert report.failures == [(f"{site.url}/a/secret", "disallowed"), (f"{site.url}/a/away", "left_site")]
    assert outcomes(archive) == [("ok", None)]


def test_a_second_crawl_reads_the_lists_again_and_only_the_new_pages(serve, watch):
    site = serve({"/": [front("/a/1", "/a/moved"), front("/a/2", "/a/1", "/a/moved")], "/a/moved": redirect("/a/end")})
    watch(site)
    watch(site)
    assert site.paths.count("/") == 2
    assert articles(site) == ["/a/1", "/a/moved", "/a/end", "/a/2"]


def test_what_a_reader_visited_is_fetched_anew(serve, watch, archive):
    site = serve({"/": front("/a/1")})
    visits = start_crawl(archive, Settings(crawl=CRAWL).crawl, "visit", TODAY)
    fetch_all(visits, [Request(f"{site.url}/a/1", True, "127.0.0.1")])
    watch(site)
    assert articles(site) == ["/a/1", "/a/1"]


def test_yesterday_leaves_todays_pages_to_today_and_is_then_final(serve, watch):
    site = serve({"/": front("/a/today"), "/rss": rss({"/a/today": ago(1), "/a/yesterday": ago(24)})})
    watch(site, day=YESTERDAY, feeds=[f"{site.url}/rss"])
    assert articles(site) == ["/a/yesterday"]
    assert watch(site, day=YESTERDAY) == []
    watch(site, feeds=[f"{site.url}/rss"])
    assert articles(site) == ["/a/yesterday", "/a/today"]


@pytest.mark.parametrize("days", [-2, -30, 1])
def test_no_other_day_may_fetch(serve, watch, days):
    site = serve()
    assert watch(site, day=TODAY + timedelta(days)) == site.paths == []


def test_the_budget_of_pages_keeps_the_newest_and_a_rerun_goes_on(serve, watch, archive):
    site = serve({"/": front(), "/sitemap.xml": sitemap({f"/a/{n}": ago(n) for n in (3, 1, 2)})})
    watch(site, pages_per_site=2)
    assert (articles(site), outcomes(archive)) == (["/a/1", "/a/2"], [("partial", "page_budget")])
    watch(site, pages_per_site=2)
    assert (articles(site), outcomes(archive)) == (["/a/1", "/a/2", "/a/3"], [("ok", None)])


def test_many_sitemaps_do_not_crowd_out_the_channels_and_those_left_are_a_gap(serve, watch, archive):
    index = sitemap({f"/{n}.xml": ago(1) for n in range(50)}, "sitemapindex", "sitemap")
    site = serve({"/": front(channels=["/c/"]), "/c/": front("/a/1"), "/sitemap.xml": index})
    watch(site, lists_per_site=4)
    assert site.paths == ["/robots.txt", "/", "/sitemap.xml", "/c/", "/0.xml", "/a/1"]
    assert outcomes(archive) == [("partial", "list_budget")]


def test_the_budget_of_time_ends_one_site_and_keeps_its_pages(serve, watch, archive):
    slow = serve({"/": front("/a/1", "/a/2", "/a/3"), "/a/2": lambda: time.sleep(8) or page()})
    watch(slow, serve({"/": front("/a/1")}), seconds_per_site=3)
    assert outcomes(archive) == [("partial", "time_budget"), ("ok", None)]
    assert f"{slow.url}/a/1" in [capture.url for capture in archive.captures()]


@pytest.mark.parametrize(
    ("routes", "outcome"),
    [
        ({"/robots.txt": (503, {}, b"")}, ("missing", "robots_unavailable")),
        ({"/robots.txt": rules("User-agent: *\nDisallow: /")}, ("missing", "disallowed")),
        ({"/": (403, {}, b"")}, ("missing", "forbidden")),
        ({"/": page("<html><script>render()</script></html>")}, ("partial", "needs_browser")),
        ({"/": page("<html>请稍候</html>")}, ("partial", "no_links")),
        (
            {"/": front("/a/1"), "/a/1": page("<div id=app></div><script src=/app.js></script>")},
            ("partial", "needs_browser"),
        ),
        (
            {"/": front("/a/1"), "/sitemap.xml": xml("<urlset><url><loc>/a/1</loc></url><url>")},
            ("partial", "cut_short"),
        ),
        ({"/": front("/a/1"), "/robots.txt": rules("Sitemap: /m"), "/m": page()}, ("partial", "unreadable_list")),
        ({"/": front("/a/1"), "/robots.txt": rules("Sitemap: /m"), "/m": (403, {}, b"")}, ("partial", "forbidden")),
        ({"/": front("/a/1"), "/robots.txt": rules("Sitemap: /m"), "/m": (404, {}, b"")}, ("ok", None)),
        ({"/": front("/a/1", "/a/2"), "/a/1": (500, {}, b"")}, ("partial", "server_error")),
        ({"/": front("/a/1", channels=["/c/"]), "/c/": (503, {}, b"")}, ("partial", "server_error")),
        ({"/": front("/a/1", channels=["/c/"]), "/c/": (401, {}, b""), "/a/1": (404, {}, b"")}, ("ok", None)),
        ({"/": front("/a/1"), "/sitemap.xml": (200, {}, b"\x1f\x8bbroken")}, ("ok", None)),
    ],
)
def test_what_counts_as_a_gap(serve, watch, archive, routes, outcome):
    watch(serve({"/sitemap.xml": (404, {}, b"")} | routes))
    assert outcomes(archive) == [outcome]


def test_a_site_that_fails_later_in_the_day_is_partial(serve, watch, archive):
    site = serve({"/": [front("/a/1"), (503, {}, b"")], "/sitemap.xml": (404, {}, b"")})
    watch(site)
    watch(site)
    assert outcomes(archive) == [("partial", "server_error")]


def test_a_killed_crawl_leaves_a_gap(archive):
    settings = Settings(watch={"sites": [{"url": "a.example", "region": "北"}]})
    start_watch(archive, settings, TODAY, settings.watch.sites)
    assert outcomes(archive) == [("missing", "interrupted")]


def test_sites_that_share_a_feed_host_keep_its_delay(serve, watch):
    first, second = serve({"/": front("/a/1")}), serve({"/": front("/a/1")})
    hub = serve({"/1": rss({f"{first.url}/a/fed": ago(1)}), "/2": rss({})})
    watch(first, second, feeds=[f"{hub.url}/1", f"{hub.url}/2"], crawl={"delay": 0.1})
    assert hub.paths == ["/robots.txt", "/1", "/2"]
    assert min(hub.gaps + first.gaps) >= 0.1
    assert (articles(first), articles(second)) == (["/a/fed", "/a/1"], ["/a/1"])


def test_one_task_holds_each_host():
    feeds = {"a": ["x.example/a"], "b": ["y.example/b"], "c": [], "d": ["x.example/d", "y.example/d"]}
    sites = [WatchedSite(url=f"{name}.example", region="北", feeds=urls) for name, urls in feeds.items()]
    shares = [sorted(site.site[0] for site in share) for share in share_out(sites, 8)]
    assert sorted(shares) == [["a", "b", "d"], ["c"]]


def test_a_page_whose_assets_cannot_be_read_is_still_captured(serve, watch, monkeypatch):
    monkeypatch.setattr("weblode.pipelines.digest.watch.visit.assets_of", lambda response: 1 / 0)
    [report] = watch(serve({"/": front("/a/1"), "/a/1": page("<html>text</html>")}), keep_assets=True)
    assert (len(report.captures), list(report.assets)) == (1, [])


def test_assets_that_the_archive_lacks_are_chosen_within_the_budget(serve, watch, archive):
    html = '<img src="/a/1"><img src="data:,x" data-src="1.png"><img src="2.png"><link rel=StyleSheet href=/s.css>'
    site = serve({"/": front("/a/1"), "/a/1": page(f"<html>{html}</html>")})
    [report] = watch(site, keep_assets=True)
    assert new_assets(archive, [report.assets], 2) == [f"{site.url}/a/1.png", f"{site.url}/s.css"]
