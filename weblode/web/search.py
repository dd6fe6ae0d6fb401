"""The search of past stories, and a story's copies."""

from calendar import monthrange
from datetime import date
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response

from weblode.search.terms import LONGEST_QUERY
from weblode.web.view import OptionalDay, Viewing

router = APIRouter()

_A_PAGE = 20


@router.get("/search")
def search(
    view: Viewing,
    q: Annotated[str, Query(max_length=LONGEST_QUERY)] = "",
    order: Literal["relevance", "time"] = "relevance",
    since: OptionalDay = None,
    until: OptionalDay = None,
    site: str = "",
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    days, offset = view.days("search_index"), (page - 1) * _A_PAGE
    if not days:
        return view.page("search.html", q=q, results=None)
    results = view.sources.search.find(
        q, order=order, since=since, until=until, site=site, limit=_A_PAGE, offset=offset
    )
    asked = {"q": q, "order": order, "since": since, "until": until, "site": site}
    return view.page(
        "search.html",
        **asked,
        results=results,
        indexed_through=days[-1],
        page=page,
        has_more=offset + _A_PAGE < results.total,
        changed=partial(view.link, "search", **asked),
        timeline=[(first, _last_day(first, results.period), count) for first, count in results.timeline],
    )


@router.get("/story/{story_id}")
def story(view: Viewing, story_id: str) -> Response:
    found = view.sources.search.story(story_id) if view.days("search_index") else None
    if found is None:
        raise HTTPException(404, "The search index has no such story.")
    return view.page("story.html", story=found)


def _last_day(first: date, period: str) -> date:
    return first.replace(day=monthrange(first.year, first.month)[1]) if period == "month" else first
