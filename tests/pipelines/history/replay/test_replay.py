import os
import shutil

import pytest

from tests.pipelines.history.replay.captured import at, keep, response
from weblode.content.archive.archive import Archive
from weblode.pipelines.history.replay.replay import Replay

URL = "http://paper.example/"
WWW = "http://www.paper.example/"


def found(home, url, day=9):
    snapshot = Replay(home).find(url, at(day))
    return snapshot and (snapshot.url, snapshot.captured_at.day, snapshot.status)


@pytest.mark.parametrize(("asked", "shown"), [(1, 3), (3, 3), (6, 3), (7, 10), (16, 20), (31, 20)])
def test_the_capture_nearest_in_time_is_shown(home, asked, shown):
    keep(home, *(response(URL, day=day) for day in (10, 3, 20)))
    assert found(home, URL, asked) == (URL, shown, 200)


@pytest.mark.parametrize("url", [URL, WWW, "https://paper.example/"])
def test_a_redirect_to_www_in_the_same_second_does_not_loop(home, url):
    keep(home, response(URL, status=301, location=WWW), response(WWW))
    assert found(home, url) == (WWW, 9, 200)


def test_redirects_that_were_turned_round_end_at_a_page(home):
    a, b = f"{URL}a", f"{URL}b"
    keep(home, response(a, status=302, location=b), response(b, status=302, location=a), response(a, day=1))
    assert found(home, a) == (a, 1, 200)


def test_a_redirect_out_of_the_archive_is_itself_the_answer(home):
    keep(home, response(URL, status=301, location="http://other.example/"))
    assert found(home, URL) == (URL, 9, 301)


@pytest.mark.parametrize(("seconds", "shown"), [(0, f"{URL}new"), (30, URL)])
def test_only_an_immediate_refresh_is_followed(home, seconds, shown):
    keep(home, response(URL, f"<meta http-equiv=Refresh content='{seconds}; URL=new'>"), response(f"{URL}new"))
    assert found(home, URL)[0] == shown


def test_an_error_page_is_shown_only_when_asked_for_or_alone(home):
    keep(home, response(URL, day=1), response(URL, status=404), response(f"{URL}gone", status=404))
    assert found(home, URL, 10) == (URL, 1, 200)
    assert found(home, URL, 9) == (URL, 9, 404)
    assert found(home, f"{URL}gone", 1)[2] == 404


def test_what_readers_visited_is_nowhere(home):
    keep(home, response(URL), response(f"{URL}private"), response("http://clinic.example/"), purpose="visit")
    keep(home, response(URL, day=1), response(f"{URL}short", status=302, location="/private"), purpose="import")
    index = Replay(home).index
    assert found(home, URL) == (URL, 1, 200)
    assert found(home, f"{URL}private") is None
    assert found(home, f"{URL}short")[2] == 302
    assert [capture.captured_at for capture in index.captures(URL)] == [at(1)]
    assert index.pages_under(URL, "", 10) == []
    assert index.sites(10) == [("paper.example", 1, at(1), at(1))]


def test_the_index_follows_the_archive_and_survives_its_own_deletion(home):
    index = Replay(home).index
    assert index.captures(URL) == []
    keep(home, response(URL, day=1))
    [first] = Archive(home.archive).index_files()
    assert len(index.captures(URL)) == 1
    keep(home, response(URL, day=2))
    assert len(index.captures(URL)) == 2
    first.unlink()
    assert index.sites(1) == [("paper.example", 1, at(2), at(2))]
    assert len(index.captures(URL)) == 1
    shutil.rmtree(home.cache)
    assert [capture.captured_at for capture in index.captures(URL)] == [at(2)]


def test_a_look_up_does_not_list_an_unchanged_archive(home):
    keep(home, response(URL))
    [file] = Archive(home.archive).index_files()
    os.utime(file.parent, (1, 1))
    assert found(home, URL)
    file.unlink()
    os.utime(file.parent, (1, 1))
    assert found(home, URL)


def test_pages_under_an_address_come_a_page_at_a_time(home):
    keep(home, *(response(URL + path) for path in ("a/1", "a/2", "a/3", "b")), response(f"{URL}a/x", type="image/png"))
    index = Replay(home).index
    assert [row[0] for row in index.pages_under(f"{WWW}a/", "", 2)] == [f"{URL}a/1", f"{URL}a/2"]
    assert [row[0] for row in index.pages_under(f"{URL}a/", f"{URL}a/2", 2)] == [f"{URL}a/3"]


@pytest.mark.parametrize(
    ("declared", "served", "opens"),
    [
        ("application/xhtml+xml", "text/html", True),
        ("application/rss+xml", "text/plain", True),
        ("text/javascript", "text/plain", True),
        ("image/svg+xml", "image/svg+xml", False),
        ("application/pdf", "application/octet-stream", False),
        ("multipart/x-mixed-replace", "application/octet-stream", False),
    ],
)
def test_only_rewritten_pages_and_plain_text_open_as_documents(home, declared, served, opens):
    keep(home, response(URL, type=declared))
    replay = Replay(home)
    content = replay.content(replay.find(URL, at(9)), "", at(9))
    assert (content.media_type, content.is_inert) == (served, opens)
