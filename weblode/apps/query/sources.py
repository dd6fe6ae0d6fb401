"""What a query can name besides the lake's files: the analysts' views, the ledger, and a list of them all."""

import re
from collections import defaultdict
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

import pyarrow as pa
import sqlparse
from sqlalchemy import select

from weblode.bundled import bundled
from weblode.tables.catalog.tables import TABLES
from weblode.tables.warehouse import schema
from weblode.tables.warehouse.ledger import Ledger
from weblode.tables.warehouse.schema import LEDGER_TABLES

LISTING = "tables"

_VIEW = re.compile(
    r"(?P<remark>(?:\s*--[^\n]*\n)*)\s*CREATE (?:OR REPLACE )?VIEW (?P<name>\w+) AS\s(?P<query>.*)", re.DOTALL
)
_ARROW_TYPES = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    date: pa.date32(),
    datetime: pa.timestamp("us", "UTC"),
}


class View(NamedTuple):
    query: str
    meaning: str


@cache
def analyst_views() -> dict[str, View]:
    """The warehouse's latest definitions. Run over the lake, they cover every day, and no rows need copying."""
    paths = sorted(bundled("sql").glob("*.sql"))
    statements = (statement for path in paths for statement in sqlparse.split(path.read_text(encoding="utf-8")))
    return {
        view["name"]: View(view["query"], " ".join(view["remark"].replace("--", " ").split()))
        for view in filter(None, map(_VIEW.match, statements))
        if view["name"] not in TABLES
    }


def ledger_rows(ledger: Ledger, name: str) -> pa.Table:
    declared = getattr(schema, name)
    columns = pa.schema({column.name: _ARROW_TYPES[column.type.python_type] for column in declared.columns})
    with ledger.engine.connect() as connection:
        return pa.Table.from_pylist(list(map(dict, connection.execute(select(declared)).mappings())), columns)


def listing(ledger: Ledger) -> pa.Table:
    published = defaultdict(list)
    for row in ledger_rows(ledger, "published").to_pylist():
        published[row["table_name"]].append(row)
    rows = [
        {
            "name": name,
            "days": len(published[name]),
            "last_day": max((row["day"] for row in published[name]), default=None),
            "row_count": sum(row["row_count"] for row in published[name]),
            "meaning": table.meaning,
        }
        for name, table in TABLES.items()
    ]
    others = {name: view.meaning for name, view in analyst_views().items()} | LEDGER_TABLES
    return pa.Table.from_pylist(rows + [{"name": name, "meaning": meaning} for name, meaning in others.items()])
