import shutil
from datetime import UTC, datetime, timedelta

from tests.pipelines.history.search.indexing import publish_index, story
from tests.staging import DAY
from weblode.content.archive.archive import Archive
from weblode.content.archive.articles import HEADERS, article_page
from weblode.content.archive.records import Response
from weblode.content.archive.writer import ArchiveWriter
from weblode.pipelines.history.search.query import Search

TEXT = "白沙港大桥今天上午正式通车，两岸之间的车程从一个小时缩短到十分钟，沿线八个乡镇的居民从中受益。"


def capture(home, url, days_after, purpose="watch", text=TEXT):
    time = datetime(DAY.year, DAY.month, DAY.day, 4, tzinfo=UTC) + timedelta(days_after)
    with ArchiveWriter(Archive(home.archive), purpose) as writer:
        writer.add(Response(url, time, 200, HEADERS, article_page("大桥通车", text, time)), time.date())


def hits(search, **options):
    return [(hit.site, hit.copies) for hit in search.find("大桥", order="time", **options).hits]


def test_what_was_captured_since_the_last_history_is_found_at_once(home):
    capture(home, "http://old.example/1", 0)
    publish_index(home, [story("大桥通车", TEXT, str(DAY), sites=("old.example",))])
    search = Search(home)
    capture(home, "http://a.example/1", 1, text=f"{TEXT}今天车流平稳。")
    capture(home, "http://private.example/1", 1, purpose="visit")
    assert hits(search) == [("old.example", 1), ("a.example", 1)]

    capture(home, "http://b.example/1", 2, text=f"{TEXT}今天车流平稳。")
    assert hits(search, offset=1) == [("a.example", 2)]
    assert search.story(search.find("车流").hits[0].story_id).copies[1].site == "b.example"
    shutil.rmtree(home.cache)
    assert hits(Search(home)) == [("old.example", 1), ("a.example", 2)]

    publish_index(home, [story("大桥通车", TEXT, str(DAY), sites=("new.example",))], DAY + timedelta(2))
    assert hits(search) == [("new.example", 1)]


def test_a_home_with_no_history_is_searched_too(home):
    capture(home, "http://a.example/1", 0)
    assert hits(Search(home, patience=120)) == [("a.example", 1)]
