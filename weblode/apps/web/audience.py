"""The audience as a whole: what it cares about, how good its front pages are, and its segments."""

import io
from datetime import date
from statistics import median
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Response

from weblode.apps.query.export_formats import WRITERS
from weblode.apps.query.segments import SegmentStudy
from weblode.apps.web.access import SEE_READERS
from weblode.apps.web.groups import rounded, smallest_group
from weblode.apps.web.saving import MEDIA_TYPES
from weblode.apps.web.view import HEADERS, OptionalDay, Row, View, Viewing
from weblode.base.messages import _
from weblode.base.query import QueryError

router = APIRouter()

LEAST_RATIO = 1.5  # of reads to those expected, or of readers a page to the usual; set by judgement
_ROWS_SHOWN = 15
_DAYS_SHOWN = 30


@router.get("/audience")
def audience(view: Viewing, day: OptionalDay = None) -> Response:
    days = view.days("audience_keywords")
    day, least = day or max(days, default=None), smallest_group(view.may)
    keywords = most_read_keywords(view, day, least)
    categories = view.rows(
        """SELECT category, COUNT(*) AS readers FROM user_categories WHERE day = :day AND level = 1
        GROUP BY category HAVING COUNT(*) >= :least ORDER BY readers DESC, category""",
        day=day,
        least=least,
    )
    scores = view.rows("SELECT * FROM front_page_scores ORDER BY day DESC, method")
    scores = [row for row in scores if day and row["day"] <= day and row["readers"] >= least]
    segments = view.rows("SELECT * FROM segment_days WHERE day = :day ORDER BY readers DESC, segment", day=day)
    rising, underserved = rising_keywords(keywords, least), _underserved(keywords)
    return view.page(
        "audience.html",
        lists={
            "categories": _blurred(categories, least, "category", "readers"),
            "keywords": _blurred(keywords, least, "keyword", "readers"),
            "rising": _blurred(rising, least, "keyword", "reads", "expected_reads"),
            "underserved": _blurred(underserved, least, "keyword", "readers", "pages"),
            "segments": _blurred(segments, least, "segment", "rule", "readers"),
            "scores": _blurred(scores, least, "day", "method", "readers", "ndcg_at_20", "hit_rate"),
        },
        days=days,
        day=day,
        least=least,
        keywords=keywords[:_ROWS_SHOWN],
        categories=categories[:_ROWS_SHOWN],
        rising=rising[:_ROWS_SHOWN],
        underserved=underserved[:_ROWS_SHOWN],
        scores=scores[: 2 * _DAYS_SHOWN],
        segments=segments,
    )


@router.get("/segment")
def segment(view: Viewing, rule: str, name: str = "", day: OptionalDay = None) -> Response:
    day, least = _day_of_profiles(view, day), smallest_group(view.may)
    shown: dict[str, Any] = {"day": day, "rule": rule, "name": name, "least": least}
    try:
        study = SegmentStudy(view.sources.ledger, day, rule)
    except QueryError as error:
        return view.page("segment.html", 400, mistake=str(error), **shown)
    trend = view.rows("SELECT * FROM segment_days WHERE segment = :name ORDER BY day DESC", name=name)
    trend, traits = [row for row in trend if row["day"] <= day], study.traits(max(least, 2))
    overlaps = [{"segment": other, "readers": readers} for other, readers in study.overlaps.items() if other != name]
    return view.page(
        "segment.html",
        lists={
            "traits": _blurred(
                [each._asdict() for each in traits], least, "keyword", "readers", *["lift"] * (least == 1)
            ),
            "overlaps": _blurred(overlaps, least, "segment", "readers"),
            "days": _blurred(trend, least, "day", "rule", "readers"),
        },
        overlaps=overlaps,
        mistake="",
        study=study,
        traits=traits[:_ROWS_SHOWN],
        trend=trend[:_DAYS_SHOWN],
        lookalikes=study.lookalikes()[:_ROWS_SHOWN].to_pylist() if view.may.see_readers else [],
        **shown,
    )


@router.get("/segment/readers", dependencies=[SEE_READERS])
def export(
    view: Viewing, rule: str, format: Literal["csv", "xlsx"] = "csv", alike: bool = False, day: OptionalDay = None
) -> Response:
    day = _day_of_profiles(view, day)
    try:
        study = SegmentStudy(view.sources.ledger, day, rule)
    except QueryError as error:
        raise HTTPException(400, str(error)) from None
    written = io.BytesIO()
    WRITERS[format]((study.lookalikes() if alike else study.members()).to_reader(), written)
    saved = {"Content-Disposition": f'attachment; filename="{"lookalikes" if alike else "segment"}-{day}.{format}"'}
    return Response(written.getvalue(), headers=HEADERS | saved, media_type=MEDIA_TYPES[format])


def days_of_profiles(view: View) -> list[date]:
    return sorted({*view.days("user_summaries")} & {*view.days("user_categories")})


def _blurred(rows: list[Row], least: int, *columns: str) -> list[Row]:
    """For saving: no column that the page does not show, and no size more exact. One that is withheld is empty."""
    sizes = {"readers", "reads", "expected_reads"} if least > 1 else set()
    return [
        {name: rounded(round(row[name]), least) or None if name in sizes else row[name] for name in columns}
        for row in rows
    ]


def _day_of_profiles(view: View, day: date | None) -> date:
    days = days_of_profiles(view)
    if (day := day or max(days, default=None)) not in days:
        raise HTTPException(404, _("There are no profiles of that day. `weblode run interests` makes them."))
    return day


def most_read_keywords(view: View, day: date | None, least: int) -> list[Row]:
    query = "SELECT * FROM audience_keywords WHERE day = :day AND readers >= :least ORDER BY readers DESC, keyword"
    return view.rows(query, day=day, least=least)


def rising_keywords(keywords: list[Row], least: int) -> list[Row]:
    """By how unlikely so many reads are, so that 3 where 1 was expected does not lead 300 where 150 were."""
    rows = [row for row in keywords if row["expected_reads"] is not None and row["reads"] >= least]
    rows = [row for row in rows if row["reads"] >= LEAST_RATIO * (row["expected_reads"] + 1)]
    rows.sort(key=lambda row: (row["expected_reads"] - row["reads"]) / (row["expected_reads"] + 1) ** 0.5)
    return rows


def _underserved(keywords: list[Row]) -> list[Row]:
    """One page is too few: its keywords would all be here because that page was popular."""
    rows = [row | {"per_page": row["readers"] / row["pages"]} for row in keywords if row["pages"] > 1]
    usual = median(row["per_page"] for row in rows) if rows else 0
    rows = [row for row in rows if row["per_page"] >= LEAST_RATIO * usual]
    return sorted(rows, key=lambda row: -row["per_page"])
