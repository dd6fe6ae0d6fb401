import json
from datetime import date
from io import BytesIO
from zipfile import ZipFile
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.base.formats.workbook import xlsx
from tests.content.archive.warcs import members, record
from weblode.base.errors import WeblodeError
from weblode.content.archive.archive import Archive
from weblode.content.archive.importing import import_warcs

A, PAGE = "http://a.example/1", b"<html>page</html>"
TITLE, FIRST, SECOND = (
    "大桥<今日>通车",
    "白沙港大桥今天上午正式通车。",
    "大桥全长三公里，1 < 2 & 3。",
)
ROW = {"url": A, "title": TITLE, "text": f"{FIRST}\n{SECOND}", "published": "2026-03-09T00:30:00+08:00"}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    def run(content, name="in", times=1):
        folder = tmp_path_factory.mktemp("import")
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        archive = Archive(folder / "archive")
        counts = [import_warcs(archive, [folder / name], ZoneInfo("Asia/Shanghai")) for _ in range(times)]
        return counts[-1], [(found, archive.read(found.file, found.offset).body) for found in archive.captures()]

    return run


def wacz(files):
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def bare(kind, media_type, block, url=A):
    fields = f"WARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2026-03-09T01:00:00Z\r\n"
    return (
        f"WARC/1.1\r\n{fields}Content-Type: {media_type}\r\nContent-Length: {len(block)}\r\n\r\n".encode()
        + block
        + b"\r\n\r\n"
    )


@pytest.mark.parametrize(
    "content",
    [
        wacz(
            {"archive/data.warc.gz": members([record(A)]), "indexes/index.cdx.gz": b"\x1f\x8b", "datapackage.json": ""}
        ),
        bare("resource", "text/html", PAGE) + bare("resource", "text/plain", b"log", "metadata://wget/log"),
        bare("response", "application/http", b"HTTP/1.1 103 Early\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK\r\n\r\n" + PAGE),
        *(record(A, headers=f"Content-Encoding: {name}\r\n") for name in ("gzip", "br", "zstd", "deflate")),
    ],
)
def test_each_kind_of_capture_is_imported(load, content):
    counts, [(capture, body)] = load(content)
    assert (capture.url, capture.status, capture.media_type, body, counts.skipped) == (A, 200, "text/html", PAGE, {})


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROW),
        json.dumps({"Link": A, "Title": TITLE, "Content": [FIRST, SECOND], "Date": 1772987400}),
        f'稿件\n标题;链接;发布时间;正文\n{TITLE};a.example/1;2026/3/9 0:30;"{FIRST}\r\n{SECOND}"\r\n'.encode("gbk"),
        xlsx({1: list(ROW), 2: [cell.replace("&", "&amp;").replace("<", "&lt;") for cell in ROW.values()]}),
    ],
)
def test_an_article_becomes_a_page_of_its_own_day_once(load, content):
    counts, [(capture, body)] = load(content, times=2)
    assert (capture.url, capture.day, counts.added, counts.known) == (A, date(2026, 3, 9), 0, 1)
    assert "<h1>大桥&lt;今日&gt;通车</h1>" in body.decode()
    assert f"<p>{FIRST}</p><p>大桥全长三公里，1 &lt; 2 &amp; 3。</p>" in body.decode()


def test_a_long_article_in_a_table_is_imported_whole_or_not_at_all(load):
    texts = ["\n\n".join([FIRST] * 300), "\n".join([FIRST * 100] * 100), SECOND]
    rows = "".join(f'{A}{number},{TITLE},2026-03-09,"{text}"\n' for number, text in enumerate(texts))
    counts, captures = load(f"url,title,published,text\n{rows}")
    assert {capture.url: body.count(b"<p>") for capture, body in captures} == {f"{A}0": 300, f"{A}2": 1}
    assert counts.skipped["too_long"] == 1


def test_a_bad_article_costs_only_itself(load):
    changes = [{}, {"url": "none"}, {"published": "soon"}, {"published": "2199-01-01"}, {"text": None}]
    counts, captures = load("\n".join([*(json.dumps(ROW | change) for change in changes), "{", "[1]"]))
    assert (len(captures), counts.skipped) == (1, {"bad_url": 1, "bad_date": 2, "no_text": 1, "not_an_article": 2})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("url,title\na,b", "needs: url"),
        ('{"url": "a"}', "url, title, text and published"),
        (json.dumps(ROW | {"published": "03/04/2026"}), "line 1.*date_order"),
        (wacz({"a.txt": ""}), "no WARC"),
        (wacz({"a.warc": record(A)})[:-30], "cut short"),
    ],
    ids=range(5),
)
def test_a_wrong_file_is_named(load, content, message):
    with pytest.raises(WeblodeError, match=message):
        load(content)


@given(st.integers(0, 150), st.integers(0, 9), st.text('{}[]",:\\u0医'))
def test_a_damaged_line_costs_only_itself(load, at, dropped, junk):
    line = json.dumps(ROW | {"url": f"{A}0", "published": "2026-03-09"})
    assert A in [found.url for found, _ in load(f"{json.dumps(ROW)}\n{line[:at]}{junk}{line[at + dropped :]}")[1]]
