"""People, organizations and places: attention, opinion and relations over time, alone or side by side."""

from collections import defaultdict
from math import ceil
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from weblode.apps.web.periods import IN_PERIOD, MonthByDefault, Period, period_of
from weblode.apps.web.sentences import BALANCE, STORY_POLARITY
from weblode.apps.web.view import OptionalDay, Row, View, Viewing, containing
from weblode.base.messages import _
from weblode.content.language.matching import spellings_of
from weblode.content.language.units import folded
from weblode.pipelines.digest.analysis.names import entities_named
from weblode.pipelines.digest.report.trends import trend

router = APIRouter()

_ENTITIES_SHOWN = 25  # of each type: about a screen
_RELATED_SHOWN = 12  # about a screen, as each has a strip and a sentence
_SENTENCES_SHOWN = 4  # of each polarity, above the link to them all
_MAX_COMPARED = 6  # two rows of charts
_MAX_STRIP_CELLS = 31  # more would be too thin to touch on a phone


@router.get("/entities")
def entities(view: Viewing, day: OptionalDay = None, q: str = "") -> Response:
    period = period_of(view, day, 1)
    is_meant, values = _meant_by(view, q)
    rows = view.rows(
        f"""SELECT * FROM entity_days WHERE topic = '*' AND day = :day AND {is_meant}
        ORDER BY stories DESC, pages DESC, entity""",
        day=period.last,
        **values,
    )
    return view.page("entities.html", lists={"entities": rows}, period=period, q=q, rows=rows, shown=_ENTITIES_SHOWN)


@router.get("/entity")
def entity(view: Viewing, period: MonthByDefault, name: str) -> Response:
    if not period.published:
        return entities(view)
    name, similar = _resolve(view, period, name)
    where = {"name": name, **period.bounds}
    rows = _days(view, period, name)
    relations = view.rows(f"SELECT * FROM entity_relations WHERE entity = :name AND {IN_PERIOD} ORDER BY day", **where)
    return view.page(
        "entity.html",
        200 if rows or similar else 404,
        lists={"days": rows, "relations": relations},
        name=name,
        similar=similar,
        period=period,
        rows=rows,
        trend=lambda rows: trend(rows, period.days, period.missing_sites),
        relations=_leading_relations(view, period, relations),
        sentences=view.rows(
            f"""SELECT * FROM (
                SELECT *, ROW_NUMBER() OVER (PARTITION BY story_polarity ORDER BY day DESC, sentences DESC, url) AS nth
                FROM (
                    SELECT *, {STORY_POLARITY} AS story_polarity, ROW_NUMBER() OVER (
                        PARTITION BY day, story_id ORDER BY polarity <> {STORY_POLARITY}, url
                    ) AS copy
                    FROM (SELECT *, {BALANCE} AS balance FROM opinions WHERE entity = :name AND {IN_PERIOD}) pages
                ) copies WHERE copy = 1
            ) ranked WHERE nth <= {_SENTENCES_SHOWN} ORDER BY nth""",
            **where,
        ),
    )


@router.get("/compare")
def compare(view: Viewing, period: MonthByDefault, name: Annotated[list[str] | None, Query()] = None) -> Response:
    typed = [each for each in name or () if each.strip()]
    if len(typed) > _MAX_COMPARED:
        raise HTTPException(400, _("At most %(most)s names can be compared.", most=_MAX_COMPARED))
    similar = dict(_resolve(view, period, each) for each in typed)
    compared = {each: _days(view, period, each) for each in similar}
    everyone = [row for rows in compared.values() for row in rows]
    return view.page(
        "compare.html",
        lists={"days": everyone},
        period=period,
        compared=compared,
        similar=similar,
        has_room=len(compared) < _MAX_COMPARED,
        trend=lambda rows: trend(rows, period.days, period.missing_sites, scaled_by=everyone),
    )


def _days(view: View, period: Period, name: str) -> list[Row]:
    query = f"SELECT * FROM entity_trends WHERE entity = :name AND {IN_PERIOD} ORDER BY day"
    return view.rows(query, name=name, **period.bounds)


def _forms(view: View, typed: str) -> set[str]:
    """In lower case: the name's aliases, and the entities that the digest would file them under."""
    assets = view.sources.home.assets()
    return {form for alias in (typed, *spellings_of(typed, assets)) for form in entities_named(alias, assets)}


def _meant_by(view: View, typed: str) -> tuple[str, dict[str, str]]:
    """SQL for the entities that have the typed text as an alias or as a part, and its values."""
    if not typed.strip():
        return "1 = 1", {}
    forms = {f"form{number}": form for number, form in enumerate(_forms(view, typed))}
    pattern = containing(folded(typed))
    listed = ", ".join(f":{name}" for name in forms)
    return f"(LOWER(entity) IN ({listed}) OR LOWER(entity) LIKE :pattern ESCAPE '!')", forms | {"pattern": pattern}


def _resolve(view: View, period: Period, typed: str) -> tuple[str, list[Row]]:
    """The entity that is meant; or, if several have the text as a part, the text and those."""
    typed = typed.strip()
    if not typed or _days(view, period, typed):
        return typed, []
    is_meant, values = _meant_by(view, typed)
    found = view.rows(
        f"""SELECT entity, CAST(SUM(stories) AS BIGINT) AS stories FROM entity_days
        WHERE topic = '*' AND {IN_PERIOD} AND {is_meant} GROUP BY entity ORDER BY 2 DESC, entity""",
        **period.bounds,
        **values,
    )
    forms = _forms(view, typed)
    whole = [row for row in found if row["entity"].lower() in forms]
    if whole or len(found) == 1:
        return (whole or found)[0]["entity"], []
    return typed, found[:_ENTITIES_SHOWN]


def _leading_relations(view: View, period: Period, rows: list[Row]) -> list[Row]:
    """The names that it shares most stories with, each with its best day's sentence and a strip of its stories."""
    by_name: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_name[row["related"]].append(row)
    stories = {name: sum(row["stories"] for row in days) for name, days in by_name.items()}
    step = ceil(len(period.days) / _MAX_STRIP_CELLS)
    cells = [period.days[start : start + step] for start in range(0, len(period.days), step)]
    relations = []
    for name in sorted(stories, key=lambda name: (-stories[name], name))[:_RELATED_SHOWN]:
        best = max(by_name[name], key=lambda row: (row["verb_stories"] or 0, row["stories"]))
        examples = view.rows(
            """SELECT * FROM relation_sentences
            WHERE day = :day AND entity IN (:a, :b) AND related IN (:a, :b) AND rank = 1""",
            day=best["day"],
            a=best["entity"],
            b=name,
        )
        by_day = {row["day"]: row["stories"] for row in by_name[name]}
        strip = [(days, sum(by_day.get(day, 0) for day in days)) for days in cells]
        relations.append(best | {"stories": stories[name], "strip": strip, "examples": examples})
    return relations
