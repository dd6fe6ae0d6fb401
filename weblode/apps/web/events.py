"""Events, the storylines that join them from day to day, and topics."""

from datetime import date
from itertools import groupby

import pyarrow as pa
from fastapi import APIRouter, HTTPException, Response

from weblode.apps.web.paging import PageNumber, paged
from weblode.apps.web.periods import IN_PERIOD, DayByDefault, MonthByDefault, Period
from weblode.apps.web.view import OptionalDay, Row, View, Viewing
from weblode.base.messages import _
from weblode.pipelines.digest.report.trends import trend
from weblode.tables.catalog.digest.coverage_tables import ALL

router = APIRouter()

_NAMES_SHOWN = 15  # about a screen
_EVENTS_SHOWN = 10  # on a topic's page, which links to them all


@router.get("/events")
def events(view: Viewing, period: DayByDefault, topic: str = ALL, page: PageNumber = 1) -> Response:
    found = _events(view, period, topic)
    topics = view.rows(
        f"""SELECT topic, CAST(SUM(stories) AS BIGINT) AS stories FROM topic_days WHERE {IN_PERIOD}
        GROUP BY topic ORDER BY 2 DESC, topic""",
        **period.bounds,
    )
    lists = {"events": found.to_pylist}
    return view.page("events.html", lists=lists, period=period, topic=topic, topics=topics, events=paged(found, page))


@router.get("/event/{event_id}")
def event(view: Viewing, event_id: str, day: OptionalDay = None) -> Response:
    """An event has the id of its leading story, which may lead another on a later day."""
    found = view.rows("SELECT * FROM events WHERE event_id = :id ORDER BY day DESC", id=event_id)
    shown = next((row for row in found if day in (None, row["day"])), None)
    if shown is None:
        raise HTTPException(404, _("There is no such event. If its day was made again, find it under Events."))
    reports = _reports(view, [shown["day"]], "event_id", event_id)
    names = view.rows(
        """SELECT o.entity, COUNT(DISTINCT o.story_id) AS stories
        FROM event_stories e JOIN opinions o ON o.day = e.day AND o.story_id = e.story_id
        WHERE e.day = :day AND e.event_id = :id GROUP BY o.entity ORDER BY 2 DESC, SUM(o.sentences) DESC, o.entity""",
        day=shown["day"],
        id=event_id,
    )
    line = view.rows("SELECT DISTINCT day FROM events WHERE storyline_id = :id", id=shown["storyline_id"])
    stories: dict[str, list[Row]] = {}
    for report in reports:
        stories.setdefault(report["story_id"], []).append(report)
    return view.page(
        "event.html",
        lists={"reports": reports, "names": names},
        event=shown,
        stories=list(stories.values()),
        names=names[:_NAMES_SHOWN],
        storyline_days=len(line),
    )


@router.get("/storyline/{storyline_id}")
def storyline(view: Viewing, storyline_id: str) -> Response:
    found = view.rows(
        "SELECT * FROM events WHERE storyline_id = :id ORDER BY day, importance DESC, event_id", id=storyline_id
    )
    if not found:
        raise HTTPException(404, _("There is no such storyline. If its days were made again, find it under Events."))
    reports = _reports(view, sorted({row["day"] for row in found}), "storyline_id", storyline_id)
    outlets: dict[str, Row] = {}
    for report in reports:
        outlets.setdefault(report["site"], report | {"pages": 0})["pages"] += 1
    return view.page(
        "storyline.html",
        lists={"timeline": found, "outlets": list(outlets.values()), "reports": reports},
        events=found,
        timeline=[(day, list(group)) for day, group in groupby(found, lambda row: row["day"])],
        outlets=list(outlets.values()),
    )


@router.get("/topic")
def topic(view: Viewing, period: MonthByDefault, name: str) -> Response:
    where = {"topic": name, **period.bounds}
    rows = view.rows(f"SELECT * FROM topic_days WHERE topic = :topic AND {IN_PERIOD} ORDER BY day", **where)
    sums = ", ".join(
        f"CAST(SUM({each}) AS BIGINT) AS {each}" for each in ("stories", "positive", "neutral", "negative")
    )
    names = view.rows(
        f"""SELECT entity, {sums} FROM entity_days WHERE topic = :topic AND {IN_PERIOD}
        GROUP BY entity ORDER BY 2 DESC, entity""",
        **where,
    )
    is_known = rows or any(each.name == name for each in view.sources.home.settings().digest.topics)
    found = _events(view, period, name)
    return view.page(
        "topic.html",
        200 if is_known else 404,
        lists={"days": rows, "names": names, "events": found.to_pylist},
        name=name,
        period=period,
        rows=rows,
        names=names[:_NAMES_SHOWN],
        events=found.slice(0, _EVENTS_SHOWN).to_pylist(),
        all_events=len(found),
        trend=lambda rows: trend(rows, period.days, period.missing_sites),
    )


def _events(view: View, period: Period, topic: str) -> pa.Table:
    """The most important first. Only the lake knows each article's topics."""
    return view.lake(
        f"""SELECT e.*, stories_in_topic FROM events e JOIN (
            SELECT day, event_id, COUNT(DISTINCT story_id) AS stories_in_topic
            FROM articles JOIN event_stories USING (day, story_id)
            WHERE :topic = '{ALL}' OR list_contains(topics, :topic) GROUP BY day, event_id
        ) USING (day, event_id) ORDER BY importance DESC, sites DESC, stories DESC, pages DESC, day, event_id""",
        period.days,
        topic=topic,
    ).drop_columns(["stories_in_topic"] if topic == ALL else [])


def _reports(view: View, days: list[date], column: str, wanted: str) -> list[Row]:
    """Each page, earliest first. One that gives only its day counts from that day's end, and so wins no race."""
    return view.lake(
        f"""SELECT day, a.site, a.title, a.published_at, a.captured_at, a.url, story_id, event_id
        FROM articles a JOIN event_stories USING (day, story_id) JOIN events USING (day, event_id)
        WHERE {column} = :wanted ORDER BY a.public_by, a.captured_at, a.url, day""",
        days,
        wanted=wanted,
    ).to_pylist()
