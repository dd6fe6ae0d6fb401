from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weblode.base.formats.times import AmbiguousDate, read_time

ZONE = ZoneInfo("Asia/Shanghai")


@pytest.mark.parametrize(
    "text",
    [
        "2026-01-02T20:05:00",
        "2026-01-02T12:05:00.000Z",
        "2026-01-02 07:05-05:00",
        "2026-01-02 12:05:00 UTC",
        "2026-1-2T20:05",
        "2026-01-02 12:05:00 +0000 UTC",
        "2026-01-02 08:05:00 PM +08:00",
        "2026-01-02 04:05 PST",
        "2026/1/2 20:05",
        "2026.01.02 8:05 PM",
        "2026/1/2 下午8:05:00",
        "2026年1月2日 星期五 20时05分",
        "２０２６年１月２日晚上８点０５分",
        "[02/Jan/2026:12:05:00 +0000]",
        "Fri, 02 Jan 2026 12:05:00 GMT",
        "Fri Jan 2 20:05:00 CST 2026",
        "Fri Jan 02 2026 20:05:00 GMT+0800 (中国标准时间)",
        "January 2nd, 2026 at 8:05 p.m.",
        "2-Jan-26 20:05",
        "20260102200500",
        "20260102 20:05",
        "1767355500",
        "1767355500.000",
        "1767355500000",
        "46024.83680556",
    ],
)
def test_spellings_of_one_moment(text):
    assert read_time(text, ZONE) == datetime(2026, 1, 2, 20, 5, tzinfo=ZONE)


@pytest.mark.parametrize(("hour", "wanted"), [(11, (2, 23)), (12, (3, 0)), (1, (3, 1)), (23, (2, 23))])
def test_an_evening_runs_past_midnight(hour, wanted):
    assert read_time(f"2026年1月2日晚上{hour}点30分", ZONE) == datetime(2026, 1, *wanted, 30, tzinfo=ZONE)


@pytest.mark.parametrize("text", ["2026-01-13", "2026年1月13日", "20260113", "13/01/2026", "1/13/2026 12:00 AM"])
def test_a_date_alone_is_its_midnight(text):
    assert read_time(text, ZONE) == datetime(2026, 1, 13, tzinfo=ZONE)


@pytest.mark.parametrize(
    "text", ["", "soon", "42", "2026-02-30", "2026-01-02 25:00", "9999-01-01", "1.76736E+12", "2026-01-02 08:05 IST"]
)
def test_what_is_no_time(text):
    assert read_time(text, ZONE) is None


@pytest.mark.parametrize(("zone", "hour"), [("UTC", 2), ("Asia/Tokyo", 2), ("America/Chicago", 16)])
def test_cst_is_chinas_except_where_the_home_has_its_own(zone, hour):
    assert read_time("2026-01-02 10:00 CST", ZoneInfo(zone)) == datetime(2026, 1, 2, hour, tzinfo=UTC)


def test_an_ambiguous_date_needs_the_setting():
    with pytest.raises(AmbiguousDate, match=r"2026-01-02 or 2026-02-01.*date_order"):
        read_time("01/02/2026 08:05", ZONE)
    assert read_time("01/02/2026", ZONE, "dmy").month == 2
    assert read_time("01/02/2026", ZONE, "mdy").month == 1
    assert read_time("26/1/2", ZONE, "ymd") == datetime(2026, 1, 2, tzinfo=ZONE)
    assert read_time("13/01/2026", ZONE, "mdy") is None


@given(st.text("0123456789-/:. TZ+年月日时apm²") | st.text())
def test_any_text_is_a_time_or_none(text):
    moment = read_time(text, ZONE, "dmy")
    assert moment is None or moment.utcoffset() is not None
