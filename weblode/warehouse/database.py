"""The connection to the warehouse, with its schema brought up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import sqlparse
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, inspect, text

from weblode.bundled import bundled
from weblode.errors import WeblodeError
from weblode.home import Home

BUSY_SECONDS = 300  # deleting a large replaced run holds SQLite's one write lock for a while


def open_warehouse(home: Home) -> Engine:
    home.path.mkdir(parents=True, exist_ok=True)
    # No pool: Airflow forks its tasks, and a connection must not cross a fork.
    engine = create_engine(
        URL.create("sqlite", database=str(home.warehouse)), poolclass=NullPool, connect_args={"timeout": BUSY_SECONDS}
    )
    event.listen(engine, "connect", _prepare_sqlite)
    _migrate(engine)
    return engine


@contextmanager
def exclusive(engine: Engine) -> Iterator[Connection]:
    """A transaction that no other such transaction overlaps, so that what it reads still holds when it commits."""
    with engine.begin() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")  # analysts keep reading during a load
    connection.execute("PRAGMA foreign_keys = ON")


def _migrate(engine: Engine) -> None:
    files = {path.name: path for path in sorted(bundled("sql").glob("*.sql"))}
    with engine.connect() as connection:
        applied = _applied(connection)
    if newer := applied - set(files):
        raise WeblodeError(f"A later Weblode wrote this warehouse (migration {max(newer)}). Upgrade Weblode.")
    if applied == set(files):
        return
    with exclusive(engine) as connection:
        connection.exec_driver_sql("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)")
        for name in sorted(set(files) - _applied(connection)):
            for statement in sqlparse.split(files[name].read_text(encoding="utf-8")):
                connection.exec_driver_sql(statement)
            connection.execute(text("INSERT INTO migrations VALUES (:name)"), {"name": name})


def _applied(connection: Connection) -> set[str]:
    if not inspect(connection).has_table("migrations"):
        return set()
    return set(connection.scalars(text("SELECT name FROM migrations")))
