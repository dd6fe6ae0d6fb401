from datetime import UTC, date, datetime, timedelta

from weblode.archive.archive import Archive
from weblode.archive.records import Response
from weblode.archive.writer import ArchiveWriter

DAY = date(2026, 3, 9)


def keep(home, url, purpose="import", days=0, hour=1, status=200, media_type="text/html"):
    day = DAY + timedelta(days)
    time = datetime(day.year, day.month, day.day, hour, tzinfo=UTC)
    with ArchiveWriter(Archive(home.archive), purpose) as writer:
        return writer.add(Response(url, time, status, {"content-type": media_type}, b"<html>x</html>"), day)


def site_rows(written):
    return [tuple(row.values()) for row in written["site_days"]]


def test_a_past_day_is_the_archives_new_public_pages(home, run_job):
    first = keep(home, "http://www.a.example/new", "watch")
    keep(home, "http://www.a.example/new", hour=2)
    keep(home, "http://www.a.example/new", "visit", days=-1)
    keep(home, "http://a.example/mended", days=-1, status=404)
    keep(home, "http://a.example/mended")
    keep(home, "http://a.example/private", "visit")
    keep(home, "http://a.example/later", days=1)
    keep(home, "http://a.example/logo", media_type="image/png")
    keep(home, "http://a.example/robots.txt")
    keep(home, "http://quiet.example/", days=-9)
    keep(home, "http://quiet.example/")
    sites = [{"url": "a.example", "region": "北"}, {"url": "unseen.example", "region": "南"}]
    written = run_job("digest.crawl", settings={"watch": {"sites": sites}}, offline=True)
    assert [row["url"] for row in written["watch_captures"]] == ["http://a.example/mended", first.url]
    assert written["watch_captures"][1]["file"] == first.file
    assert site_rows(written) == [
        ("a.example", "北", "ok", None, 2),
        ("quiet.example", None, "ok", None, 0),
        ("unseen.example", "南", "missing", "not_crawled", None),
    ]


def test_no_site_and_no_archive_make_an_empty_day(run_job):
    written = run_job("digest.crawl")
    assert written["watch_captures"] == written["site_days"] == []
