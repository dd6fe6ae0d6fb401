"""Copies of the lake's tables in the warehouse, tagged by run."""

from pathlib import Path

import pyarrow as pa
import pyarrow.dataset as ds
from sqlalchemy import Connection, Engine, column, delete, insert, select, table

from weblode.catalog.declarations import Table
from weblode.warehouse.schema import loads

ROWS_A_TRANSACTION = 100_000  # short enough that a lease's renewal gets its turn at SQLite's write lock


def load(engine: Engine, declared: Table, run_id: int, folder: Path) -> None:
    """Analysts see none of these rows until the run is published."""
    names = [column.name for column in declared.columns]
    quoted = ", ".join(f'"{name}"' for name in names)
    statement = f"INSERT INTO stored_{declared.name} (run_id, {quoted}) VALUES ({run_id:d}{', ?' * len(names)})"
    with engine.begin() as connection:
        _unload(connection, declared, run_id)  # what an interrupted load left
        connection.execute(insert(loads).values(table_name=declared.name, run_id=run_id))
    for batch in ds.dataset(folder).to_batches(columns=names, batch_size=ROWS_A_TRANSACTION, batch_readahead=1):
        if len(batch):
            with engine.begin() as connection:
                # The driver's executemany takes less than half the time of SQLAlchemy's insert.
                connection.exec_driver_sql(statement, list(zip(*map(_values, batch.columns), strict=True)))


def loaded_runs(engine: Engine, declared: Table) -> set[int]:
    with engine.connect() as connection:
        return set(connection.scalars(select(loads.c.run_id).where(loads.c.table_name == declared.name)))


def unload(engine: Engine, declared: Table, run_id: int) -> None:
    with engine.begin() as connection:
        _unload(connection, declared, run_id)


def _unload(connection: Connection, declared: Table, run_id: int) -> None:
    stored = table(f"stored_{declared.name}", column("run_id"))
    connection.execute(delete(stored).where(stored.c.run_id == run_id))
    connection.execute(delete(loads).where(loads.c.table_name == declared.name, loads.c.run_id == run_id))


def _values(array: pa.Array) -> list:
    """Dates and times go as ISO text, times in UTC, which SQLite's date functions read."""
    if pa.types.is_temporal(array.type):
        array = array.cast(pa.string())
    return array.to_pylist()
