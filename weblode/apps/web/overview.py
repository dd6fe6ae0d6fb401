"""The first page: what is set up, what is new, and what needs attention."""

from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from fastapi import APIRouter, Response

from weblode.apps.web.audience import most_read_keywords, rising_keywords
from weblode.apps.web.groups import smallest_group
from weblode.apps.web.health import pipeline_statuses
from weblode.apps.web.view import Row, View, Viewing
from weblode.content.logs.names import log_files
from weblode.pipelines.digest.report.digest import LEAST_RISE, LEAST_STORIES
from weblode.runner.operating.alerts import latest_alerts

router = APIRouter()

_EVENTS_SHOWN = 5  # as many as a brief has
_NAMES_SHOWN = 10
_FINDINGS_SHOWN = 3  # the latest; Health has them all
_ALERTS_WITHIN = timedelta(days=1)


class Job(NamedTuple):
    is_set_up: bool
    day: date | None  # the latest that is published


@router.get("/")
def overview(view: Viewing) -> Response:
    settings = view.sources.home.settings()
    jobs = {
        "digest": _job(view, "reports", bool(settings.watch.sites)),
        "interests": _job(view, "user_interests", "path" in settings.logs.model_fields_set or _has_logs(view)),
        "recommend": _job(view, "popular_items", settings.recommend.has_source),
    }
    day, since = jobs["digest"].day, datetime.now(UTC) - _ALERTS_WITHIN
    statuses = pipeline_statuses(view)
    spans = [
        span for status in statuses for span in status.spans() if span.status.state not in ("published", "running")
    ]
    spans.sort(key=lambda span: (span.status.state != "stale", span.last), reverse=True)
    return view.page(
        "home.html",
        settings=settings,
        jobs=jobs,
        yesterday=datetime.now(view.zone).date() - timedelta(1),
        total=next(iter(view.rows("SELECT * FROM topic_days WHERE day = :day AND topic = '*'", day=day)), None),
        events=view.rows(
            f"""SELECT * FROM events WHERE day = :day ORDER BY COALESCE(importance, 0) DESC,
            sites DESC, stories DESC, pages DESC, event_id LIMIT {_EVENTS_SHOWN}""",
            day=day,
        ),
        names=view.rows(
            f"""SELECT * FROM entity_days WHERE day = :day AND topic = '*' AND rise >= {LEAST_RISE}
            AND stories >= {LEAST_STORIES} ORDER BY stories - stories / rise DESC, entity LIMIT {_NAMES_SHOWN}""",
            day=day,
        ),
        keywords=_keywords(view, jobs["interests"].day),
        missing=view.rows("SELECT site FROM site_days WHERE day = :day AND outcome = 'missing' ORDER BY site", day=day),
        findings=spans[:_FINDINGS_SHOWN],
        more_findings=len(spans[_FINDINGS_SHOWN:]),
        unchecked=next(filter(None, (status.unchecked for status in statuses)), None),
        alerts=[alert for alert in latest_alerts(view.sources.home, _FINDINGS_SHOWN) if alert.sent_at >= since],
    )


def _job(view: View, table: str, is_configured: bool) -> Job:
    """A job that is run with its files named on the command line needs no settings."""
    day = max(view.days(table), default=None)
    return Job(is_configured or day is not None, day)


def _has_logs(view: View) -> bool:
    return bool(log_files(view.sources.home, view.sources.home.settings().logs.path))


def _keywords(view: View, day: date | None) -> list[Row]:
    """Those that are rising among readers and, after them, the most read."""
    least = smallest_group(view.may)
    rows = most_read_keywords(view, day, least)
    return list({row["keyword"]: row for row in rising_keywords(rows, least) + rows}.values())[:_NAMES_SHOWN]
