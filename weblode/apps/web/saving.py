"""A page's list as a file for a spreadsheet, in which no text becomes a formula, a link or a number."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from io import BytesIO
from typing import Any

import pyarrow as pa
from fastapi import HTTPException, Response

from weblode.apps.query.export_formats import WRITERS
from weblode.base.messages import _

MAX_ROWS = 200_000  # set by judgement, since the file is made in memory
MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


def refuse_past(limit: int, rows: int) -> None:
    if rows > limit:
        raise HTTPException(
            400,
            _(
                "The list has %(rows)s rows, and at most %(limit)s are saved. Narrow it, or use `weblode export`.",
                rows=rows,
                limit=limit,
            ),
        )


def saved(rows: Sequence[dict[str, Any]], name: str, form: str, zone: tzinfo) -> Response:
    refuse_past(MAX_ROWS, len(rows))
    table = pa.Table.from_pylist([{column: _cell(value, zone) for column, value in row.items()} for row in rows])
    out = BytesIO()
    if rows or form == "xlsx":  # Arrow writes no CSV without columns
        WRITERS[form](table.to_reader(), out)
    headers = {"Content-Disposition": f'attachment; filename="{name}.{form}"'}
    return Response(out.getvalue(), headers=headers, media_type=MEDIA_TYPES[form])


def _cell(value: object, zone: tzinfo) -> object:
    """A spreadsheet's times have no zone."""
    if isinstance(value, datetime):
        return value.astimezone(zone).replace(tzinfo=None)
    return ", ".join(map(str, value)) if isinstance(value, list) else value
