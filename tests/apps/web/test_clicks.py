import re
from datetime import timedelta

import pytest

from tests.apps.web.filling import client_of
from tests.pipelines.recommend.live.library import message
from tests.staging import put
from weblode.base.days import today
from weblode.pipelines.recommend.live.click_counts import ClickRate, count_clicks
from weblode.pipelines.recommend.live.consumer import Consumer
from weblode.pipelines.recommend.live.landed import landed_days, landed_files
from weblode.pipelines.recommend.visitors import VISITOR


def reported(user, action, view, rank, **fields):
    return message(user, "x", action, view_id=view, rank=rank, **{"list_name": "for_you", "method": "model"} | fields)


def rate(impressions, clicks, squares):
    return ClickRate.of([{"impressions": impressions, "clicks": clicks, "squares": squares}])


def test_a_list_counts_once_and_a_click_only_where_it_was_seen(home):
    events = [
        reported("ann", "impression", "1", 2),
        reported("ann", "impression", "1", 2),
        reported("ann", "impression", "2", 1),
    ]
    events += [
        reported("ann", "click", "1", 2),
        reported("ann", "click", "1", 2),
        reported("ann", "click", "unseen", 1),
    ]
    Consumer(home, home.settings()).consume([*events, reported(VISITOR + "1", "impression", "3", 1), message()])
    rows = [row for day in landed_days(home) for row in count_clicks(day, landed_files(home, day))]
    assert {(row["list_name"], row["place"]): (row["impressions"], row["clicks"], row["squares"]) for row in rows} == {
        ("for_reader", None): (2, 1, 4),
        ("for_reader", 1): (2, 0, 4),
        ("for_reader", 2): (1, 1, 1),
        ("for_visitor", None): (1, 0, 1),
        ("for_visitor", 1): (1, 0, 1),
    }


def test_intervals_agree_with_newcombes_examples_and_one_person_proves_nothing():
    assert rate(263, 81, 263)[3:] == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert rate(70, 56, 70).lead_over(rate(80, 48, 80)) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
    assert rate(1000, 1000, 1000**2).low == pytest.approx(rate(1, 1, 1).low)


def test_the_page_adds_todays_events_to_each_earlier_days_latest_count(home):
    day = today(home.settings().zone) - timedelta(2)

    def counted(method, impressions, clicks):
        figures = {"impressions": impressions, "clicks": clicks, "squares": impressions}
        return {"shown_on": day, "list_name": "for_reader", "method": method} | figures

    put(home, day, list_clicks=[counted("model", 5, 5)])
    put(home, day + timedelta(1), list_clicks=[counted("model", 70, 56), counted("popular", 80, 48)])
    Consumer(home, home.settings()).consume([reported("ann", "impression", "1", 1)])
    page = " ".join(re.sub("<[^>]+>", " ", client_of(home).get("/clicks").text).split())
    assert "For you, logged in model 71 56 78.9%" in page
    assert "model is clicked more. Over 1 day with both, model less popular is +20.0 points (+5.2 to +33.4)" in page
    assert "个性化模型的点击率更高" in client_of(home).get("/clicks", headers={"Accept-Language": "zh"}).text
