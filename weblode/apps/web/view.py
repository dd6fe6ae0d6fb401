"""What a route needs to answer: the warehouse, the settings and the templates."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import pyarrow as pa
from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup
from pydantic import BeforeValidator
from sqlalchemy import text

from weblode.apps.web.access import permissions_of
from weblode.apps.web.lake_rows import lake_rows, query_lake
from weblode.apps.web.saving import MEDIA_TYPES, saved
from weblode.apps.web.templating import templates
from weblode.base.messages import _
from weblode.home import DEFAULT_HOME, Home
from weblode.pipelines.digest.report.page import page_address
from weblode.pipelines.history.replay.addresses import Addresses
from weblode.pipelines.history.replay.replay import Replay
from weblode.pipelines.history.search.query import Search
from weblode.tables.warehouse.ledger import Ledger

Row = dict[str, Any]
Lists = Mapping[str, Sequence[Row] | Callable[[], Sequence[Row]]]  # a function is called only for saving
OptionalDay = Annotated[date | None, BeforeValidator(lambda typed: typed or None)]  # a form sends an empty field too

HEADERS = {
    # The app has no script. frame-src also keeps a replayed frame from navigating away.
    "Content-Security-Policy": "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",  # with no-referrer, a form's Origin is null
    "Cache-Control": "no-store",  # or Back would show a page after logging out
}


class Sources:
    """Shared by all requests, and opened at the first that needs them."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.replay = Replay(home)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.home)

    @cached_property
    def search(self) -> Search:
        return Search(self.home, patience=2)


class View:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.sources: Sources = request.app.state.sources
        self.root: str = request.scope.get("root_path", "")
        self.may = permissions_of(request)

    @cached_property
    def zone(self) -> ZoneInfo:
        return self.sources.home.settings().zone

    def rows(self, sql: str, **values: object) -> list[Row]:
        if (older := lake_rows(self.sources.ledger, sql, values)) is not None:
            return older
        values = {name: str(value) if isinstance(value, date) else value for name, value in values.items()}
        with self.sources.ledger.engine.connect() as connection:
            rows = connection.execute(text(sql), values).mappings()
            return [{name: _typed(name, value) for name, value in row.items()} for row in rows]

    def lake(self, sql: str, days: Sequence[date], **values: object) -> pa.Table:
        """DuckDB's SQL, over those days of any tables."""
        return query_lake(self.sources.ledger, sql, days, values)

    def days(self, table: str) -> list[date]:
        """Those that are published, oldest first."""
        return list(self.sources.ledger.published_runs(table))

    def link(self, path: str, **query: object) -> str:
        return f"{self.root}/{page_address(path, **query)}"

    def changed(self, **query: object) -> str:
        """This page's address with other values, at the start of its list."""
        asked = self.request.query_params
        kept: dict[str, object] = {name: asked.getlist(name) for name in asked if name != "page"}
        return self.link(self.request.url.path.removeprefix(self.root).lstrip("/"), **(kept | query))

    def replay_link(self, url: str, when: datetime | date) -> str:
        """A day stands for its end, by when its pages had been published."""
        moment = when if isinstance(when, datetime) else datetime.combine(when, datetime.max.time(), self.zone)
        return Addresses(self.root, moment).viewer(url) or self.link("replay")

    def read_link(self, url: str, day: date) -> str:
        """To the capture that the day's digest read."""
        return self.link(f"read/{day}", url=url)

    def clock(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.zone):%Y-%m-%d %H:%M}"

    @cached_property
    def site_names(self) -> dict[str, str]:
        return self.sources.home.settings().watch.site_names

    @property
    def in_home(self) -> str:
        """What goes before a command, since the reader's shell may not have the server's home."""
        path = self.sources.home.path
        return "" if path == Path(DEFAULT_HOME).expanduser() else f"WEBLODE_HOME={shlex.quote(str(path))} "

    def page(self, template: str, status: int = 200, /, lists: Lists | None = None, **context: object) -> Response:
        """With `save=NAME.csv` or `.xlsx` in the address, one of `lists` in place of the page."""
        if lists and (asked := self.request.query_params.get("save")):
            name, _dot, form = asked.rpartition(".")
            if name not in lists or form not in MEDIA_TYPES:
                raise HTTPException(400, _("This page saves %(lists)s, as csv or xlsx.", lists=", ".join(lists)))
            rows = lists[name]
            response = saved(rows() if callable(rows) else rows, name, form, self.zone)
            response.headers.update(HEADERS)
            return response
        html = templates().get_template(template).render(view=self, opens=self._opens, **context)
        return HTMLResponse(html, status, HEADERS)

    def _opens(self, path: str, **query: object) -> Markup:
        return Markup('href="{}"').format(self.link(path, **query))


Viewing = Annotated[View, Depends()]


def containing(text: str) -> str:
    """A pattern for `LIKE ... ESCAPE '!'`."""
    return "%{}%".format(re.sub("[%_!]", r"!\g<0>", text.strip()))


def _typed(name: str, value: Any) -> Any:
    """SQLite gives dates and times as text."""
    if value is not None and name in ("day", "month"):
        return date.fromisoformat(str(value))
    if value is not None and name.endswith("_at"):
        return datetime.fromisoformat(str(value)).replace(tzinfo=UTC)
    return value
