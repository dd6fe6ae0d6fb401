"""Readers, and what each is interested in and why."""

from collections import defaultdict
from datetime import date
from math import log

from fastapi import APIRouter, Response

from weblode.apps.web.access import SEE_READERS
from weblode.apps.web.saving import MAX_ROWS, refuse_past
from weblode.apps.web.view import OptionalDay, Row, View, Viewing, containing
from weblode.tables.arrow import rows_of

router = APIRouter(dependencies=[SEE_READERS])

_PAGE_SIZE = 40  # readers: about two screens
_READ_MOST = "COALESCE(times, 0) DESC, weight DESC"  # the weight also holds what related keywords gave
_REASONS_SHOWN = 5  # keywords, of a category
_KEYWORDS_SHOWN = 10  # of those that are lasting, recent or distinctive
_FRONT_PAGE = """SELECT day, user_id, rank, title, url, score, reason, because
    FROM user_pages JOIN offered_pages USING (day, url)
    WHERE day = :day AND user_id = :id ORDER BY rank"""
_SEGMENTS = """SELECT segment, rule FROM segment_readers JOIN segment_days USING (day, segment)
    WHERE day = :day AND user_id = :id ORDER BY segment"""


@router.get("/readers")
def readers(view: Viewing, day: OptionalDay = None, q: str = "", after: str = "") -> Response:
    days = view.days("user_interests")
    day, pattern = day or max(days, default=None), containing(q)
    listed = view.rows(
        f"""SELECT DISTINCT user_id FROM user_interests
        WHERE day = :day AND user_id > :after AND LOWER(user_id) LIKE LOWER(:pattern) ESCAPE '!'
        ORDER BY user_id LIMIT {_PAGE_SIZE + 1}""",
        day=day,
        pattern=pattern,
        after=after,
    )
    ids = [row["user_id"] for row in listed[:_PAGE_SIZE]]
    return view.page(
        "readers.html",
        lists={"readers": lambda: _all_readers(view, day, pattern)},
        days=days,
        day=day,
        q=q,
        ids=ids,
        has_more=len(listed) > _PAGE_SIZE,
        keywords=_heaviest(view, "user_interests", "keyword", "origin = 'read'", _READ_MOST, day, ids),
        categories=_heaviest(view, "user_categories", "category", "level = 1", "weight DESC", day, ids),
    )


@router.get("/reader")
def reader(view: Viewing, id: str, day: OptionalDay = None) -> Response:
    days = view.days("user_interests")
    day = day or max(days, default=None)
    of_reader = "WHERE day = :day AND user_id = :id"
    interests = view.rows(f"SELECT * FROM user_interests {of_reader} ORDER BY {_READ_MOST}, keyword", day=day, id=id)
    categories = view.rows(f"SELECT * FROM user_categories {of_reader} ORDER BY weight DESC, category", day=day, id=id)
    pages = view.rows(_FRONT_PAGE, day=day, id=id) if day in view.days("user_pages") else []
    return view.page(
        "reader.html",
        200 if interests else 404,
        lists={"interests": interests, "categories": categories, "pages": pages},
        days=days,
        day=day,
        id=id,
        interests=interests,
        categories=_as_tree(categories),
        reasons=_reasons(view, day, interests) if day and categories else {},
        spans=_by_span(interests),
        distinctive=_distinctive(view, day, interests),
        pages=pages,
        segments=view.rows(_SEGMENTS, day=day, id=id) if day in view.days("segment_readers") else [],
    )


def _all_readers(view: View, day: date | None, pattern: str) -> list[Row]:
    readers = view.lake(
        f"""SELECT user_id, coalesce(categories, []) AS categories, coalesce(keywords, []) AS keywords FROM (
            SELECT user_id, (list(keyword ORDER BY {_READ_MOST}, keyword) FILTER (origin = 'read'))[1 : 8] AS keywords
            FROM user_interests WHERE user_id ILIKE :pattern ESCAPE '!' GROUP BY user_id
        ) LEFT JOIN (
            SELECT user_id, list(category ORDER BY weight DESC, category)[1 : 3] AS categories
            FROM user_categories WHERE level = 1 GROUP BY user_id
        ) USING (user_id) ORDER BY user_id""",
        [day] if day else [],
        pattern=pattern,
    )
    refuse_past(MAX_ROWS, len(readers))
    return readers.to_pylist()


def _heaviest(
    view: View, table: str, column: str, where: str, order: str, day: date | None, ids: list[str]
) -> dict[str, list[str]]:
    names = defaultdict(list)
    readers = {f"reader{number}": user for number, user in enumerate(ids)}
    query = f"""SELECT user_id, {column} FROM {table}
        WHERE day = :day AND user_id IN (:{", :".join(readers)}) AND {where} ORDER BY {order}, {column}"""
    for row in view.rows(query, day=day, **readers) if ids else ():
        names[row["user_id"]].append(row[column])
    return names


def _by_span(interests: list[Row]) -> dict[str, list[str]]:
    return {
        span: [row["keyword"] for row in interests if row["span"] == span][:_KEYWORDS_SHOWN]
        for span in ("lasting", "recent")
    }


def _distinctive(view: View, day: date | None, interests: list[Row]) -> list[str]:
    """Keywords that the reader came back to, by times × rarity among readers. An unlisted one is as the rarest."""
    crowd = view.rows("SELECT keyword, readers, audience FROM audience_keywords WHERE day = :day", day=day)
    rarity = {row["keyword"]: log(row["audience"] / row["readers"]) for row in crowd}
    rarest = max(rarity.values(), default=0)
    scores = {
        row["keyword"]: row["times"] * rarity.get(row["keyword"], rarest)
        for row in interests
        if (row["times"] or 0) > 1
    }
    return sorted(filter(scores.get, scores), key=lambda keyword: -scores[keyword])[:_KEYWORDS_SHOWN]


def _as_tree(heaviest_first: list[Row]) -> list[Row]:
    """Each category is followed by those under it."""
    places = {row["category"]: place for place, row in enumerate(heaviest_first)}
    return sorted(heaviest_first, key=lambda row: [places.get(name, 0) for name in _lineage(row["category"])])


def _reasons(view: View, day: date, interests: list[Row]) -> dict[str, list[str]]:
    """The keywords that gave each category most. Their places are in the lake alone."""
    weights = {row["keyword"]: row["weight"] for row in interests}
    given: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row in rows_of(view.sources.ledger, "keyword_categories", day, keyword=list(weights)):
        for category in _lineage(row["category"]):
            given[category][row["keyword"]] += weights[row["keyword"]] * row["share"]
    return {
        name: sorted(parts, key=lambda word: (-parts[word], word))[:_REASONS_SHOWN] for name, parts in given.items()
    }


def _lineage(category: str) -> list[str]:
    levels = category.split("/")
    return ["/".join(levels[: depth + 1]) for depth in range(len(levels))]
