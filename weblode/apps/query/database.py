"""DuckDB over a home's published tables, in which a table is opened when a query first names it."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from difflib import get_close_matches
from typing import Any

import duckdb

from weblode.apps.query.latest import latest_day
from weblode.apps.query.sources import LISTING, analyst_views, ledger_rows, listing
from weblode.base.errors import WeblodeError
from weblode.home import Home
from weblode.tables.catalog.tables import TABLES
from weblode.tables.duck import connect, read_days
from weblode.tables.lake import table_folder
from weblode.tables.warehouse.ledger import Ledger
from weblode.tables.warehouse.schema import LEDGER_TABLES

log = logging.getLogger(__name__)

# Only DuckDB's binder knows which names are tables, in every kind of statement, and this is how it tells.
_UNKNOWN_TABLE = re.compile(r"Table with name (.+) does not exist")
_SHOW_TABLES = re.compile(r"\s*show\s+(all\s+)?tables[\s;]*", re.IGNORECASE)


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection, ledger: Ledger) -> None:
        self.ledger = ledger
        self._connection = connection
        self._opened: set[str] = set()

    def query(self, text: str, /, **parameters: Any) -> duckdb.DuckDBPyRelation:
        """The last statement's rows. Those of a statement that gives none, such as COPY, are one row that says so."""
        result = None
        for statement in self._connection.extract_statements(text):
            wanted = {name: value for name, value in parameters.items() if name in statement.named_parameters}
            result = self._run(f"FROM {LISTING}" if _SHOW_TABLES.fullmatch(statement.query) else statement, wanted)
        return self._connection.sql("SELECT true AS done") if result is None else result

    def rows(self, text: str, /, **parameters: Any) -> list[dict[str, Any]]:
        return self.query(text, **parameters).to_arrow_table().to_pylist()

    def published_day(self, table: str, day: date | None) -> date:
        """The day, or else the latest. An error says which days are published."""
        day = day or latest_day(self.ledger, table)
        self.ledger.folder(table, day)
        return day

    def open_days(self, table: str, first: date = date.min, last: date = date.max) -> None:
        """Lets a table stand for these days alone, which spares looking into the files of the others."""
        runs = self.ledger.published_runs(table).items()
        folders = [table_folder(self.ledger.home, table, day, run_id) for day, run_id in runs if first <= day <= last]
        read_days(self._connection, TABLES[table], folders).create_view(table)

    def _run(self, statement: Any, parameters: dict[str, Any]) -> duckdb.DuckDBPyRelation | None:
        while True:
            try:
                return self._connection.sql(statement, params=parameters or None)
            except duckdb.CatalogException as error:
                unknown = _UNKNOWN_TABLE.search(str(error))
                if not unknown or unknown[1].lower() in self._opened:
                    raise
                self._open(unknown[1].lower())

    def _open(self, name: str) -> None:
        self._opened.add(name)
        if name in TABLES:
            if not self.ledger.published_runs(name):
                log.warning("No day of %s is published in %s.", name, self.ledger.home.path)
            self.open_days(name)
        elif name in analyst_views():
            self._run(f"CREATE VIEW {name} AS {analyst_views()[name].query}", {})
        elif name in LEDGER_TABLES:
            self._connection.register(name, ledger_rows(self.ledger, name))
        elif name == LISTING:
            self._connection.register(name, listing(self.ledger))
        else:
            close = get_close_matches(name, [*TABLES, *analyst_views(), *LEDGER_TABLES], n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise WeblodeError(f"There is no table {name!r}.{hint} `weblode sql` alone lists the tables.")


@contextmanager
def open_database(home: Home) -> Iterator[Database]:
    """Read results inside the block: DuckDB computes them as they are read."""
    with connect(home) as connection:
        connection.execute("SET python_enable_replacements = false")  # or a Python variable could pass for a table
        try:
            yield Database(connection, Ledger(home))
        except duckdb.Error as error:
            raise WeblodeError(str(error)) from None
