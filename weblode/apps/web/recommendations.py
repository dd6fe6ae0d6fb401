"""How accurate the recommendations are, and what each reader is offered and why."""

from datetime import date

from fastapi import APIRouter, Response

from weblode.apps.web.access import SEE_READERS
from weblode.apps.web.saving import MAX_ROWS, refuse_past
from weblode.apps.web.view import OptionalDay, Row, View, Viewing
from weblode.base.messages import N_
from weblode.pipelines.recommend.batch.published import described_items
from weblode.tables.arrow import rows_of

router = APIRouter()

METHODS = {
    "blend": (N_("Blend"), N_("Keywords, similar readers, ALS and popularity.")),
    "fitted": (
        N_("Fitted blend"),
        N_("With weights fitted to this repository. The next lists use it if it leads the blend."),
    ),
    "keywords": (N_("Keyword model"), N_("Readers' keywords times items' first three.")),
    "popularity": (N_("Popularity"), N_("The most read items, the same for everyone.")),
}
_ROWS_SHOWN = 20  # rows of each list
_EARLIER_DAYS = 14  # two weeks, to show a trend


@router.get("/recommendations")
def recommendations(view: Viewing, day: OptionalDay = None) -> Response:
    days = view.days("popular_items")
    day = day or max(days, default=None)
    scores = view.rows("SELECT * FROM recommend_accuracy WHERE day <= :day ORDER BY day DESC, method", day=day)
    popular = view.rows("SELECT * FROM popular_items WHERE day = :day ORDER BY rank", day=day)
    popular = described_items(view.sources.ledger, day, popular) if day and popular else []
    readers = view.rows(
        f"SELECT user_id FROM recommendations WHERE day = :day AND rank = 1 ORDER BY user_id LIMIT {_ROWS_SHOWN}",
        day=day,
    )
    return view.page(
        "recommendations.html",
        lists={"accuracy": scores, "popular": popular}
        | ({"recommendations": lambda: _all_lists(view, day)} if view.may.see_readers else {}),
        days=days,
        day=day,
        methods=METHODS,
        scores=scores[: len(METHODS) * _EARLIER_DAYS],
        popular=popular[:_ROWS_SHOWN],
        readers=[row["user_id"] for row in readers],
    )


@router.get("/recommended", dependencies=[SEE_READERS])
def recommended(view: Viewing, id: str, day: OptionalDay = None) -> Response:
    days, ledger, id = view.days("recommendations"), view.sources.ledger, id.strip()
    day = day or max(days, default=None)
    offered = view.rows(
        "SELECT * FROM recommendations WHERE day = :day AND user_id = :id ORDER BY rank", day=day, id=id
    )
    keywords, read = [], []
    if day and offered:
        keywords = sorted(rows_of(ledger, "user_models", day, user_id=[id]), key=lambda r: (-r["weight"], r["keyword"]))
        read = sorted(rows_of(ledger, "user_items", day, user_id=[id]), key=lambda r: (-r["strength"], r["item_id"]))
        offered, read = described_items(ledger, day, offered), described_items(ledger, day, read)
    return view.page(
        "recommended.html",
        200 if offered else 404,
        lists={"recommended": offered, "keywords": keywords, "read": read},
        days=days,
        day=day,
        id=id,
        offered=offered,
        keywords=keywords[:_ROWS_SHOWN],
        read=read[:_ROWS_SHOWN],
    )


def _all_lists(view: View, day: date | None) -> list[Row]:
    days = [day] if day else []
    refuse_past(MAX_ROWS, view.lake("SELECT count(*) AS rows FROM recommendations", days)["rows"][0].as_py())
    query = "SELECT r.*, title, url FROM recommendations r LEFT JOIN items USING (item_id) ORDER BY user_id, rank"
    return view.lake(query, days).to_pylist()
