import csv
import io
import json
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest
from python_calamine import load_workbook
from typer.testing import CliRunner

from tests.staging import interest, put
from weblode.apps.cli.main import app
from weblode.base.errors import WeblodeError


def export(table, form, day="2026-03-09"):
    arguments = ["export", table, "--day", day, "--format", form]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout_bytes


def test_words_is_a_line_for_each_reader_heaviest_first(home):
    put(home, user_interests=[interest("b", "machine learning"), interest("a", "中超", 0.25), interest("a", "足球")])
    assert export("user_interests", "words").decode() == "a 足球 1 中超 0.25\nb machine_learning 1\n"


def test_csv_keeps_chinese_and_has_no_live_formula(home):
    cells = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", '足球,"中超"\n']
    put(home, user_interests=[interest(str(i), cell) for i, cell in enumerate(cells)])
    data = export("user_interests", "csv")
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert [row["keyword"] for row in rows] == [*(f"'{cell}" for cell in cells[:-1]), cells[-1]]


def test_times_are_in_the_configured_zone(home):
    put(home, visits=[{"user_id": "a", "url": "u", "visited_at": datetime(2026, 3, 8, 16, 30, tzinfo=UTC)}])
    row = json.loads(export("visits", "jsonl"))
    assert (row["day"], row["visited_at"]) == ("2026-03-09", "2026-03-09T00:30:00+08:00")
    assert b"2026-03-09 00:30:00" in export("visits", "csv")
    assert pq.read_table(io.BytesIO(export("visits", "parquet")))["user_id"].to_pylist() == ["a"]


def test_a_workbook_has_local_times_lists_and_the_rest_of_a_row_with_too_long_a_text(home):
    article = {"url": "u", "text": "长😀" * 20_000, "topics": ["体育", "财经"], "story_id": "007"}
    put(home, articles=[article | {"captured_at": datetime(2026, 3, 8, 16, 30, tzinfo=UTC)}])
    header, cells = load_workbook(io.BytesIO(export("articles", "xlsx"))).get_sheet_by_index(0).to_python()
    row = dict(zip(header, cells, strict=True))
    assert (str(row["captured_at"]), row["topics"], row["story_id"]) == ("2026-03-09 00:30:00", "体育, 财经", "007")
    assert row["text"] == "长😀" * 10_922 + "…"


def test_an_empty_day_is_a_header_and_a_missing_day_is_an_error(home):
    put(home, pages=[])
    assert export("pages", "csv").decode("utf-8-sig").startswith('"day","url"')
    assert export("pages", "jsonl", "2026/3/9") == b""
    with pytest.raises(WeblodeError, match="not published for 2026-03-10"):
        export("pages", "jsonl", "2026-03-10")
    with pytest.raises(WeblodeError, match=r"Did you mean visits\b"):
        export("visit", "jsonl")
