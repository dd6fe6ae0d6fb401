"""Copies of the lake's tables in the warehouse, tagged by run."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from sqlalchemy import Connection, Engine, column, delete, insert, select, table

from weblode.catalog.declarations import Table
from weblode.storage.files import StoredPath, dataset
from weblode.warehouse.dialects import is_postgres
from weblode.warehouse.schema import loads

ROWS_A_TRANSACTION = 100_000  # short enough that a lease's renewal gets its turn at SQLite's write lock


def load(engine: Engine, declared: Table, run_id: int, folder: StoredPath) -> None:
    """Analysts see none of these rows until the run is published."""
    names = [column.name for column in declared.columns]
    quoted = ", ".join(f'"{name}"' for name in names)
    target, write = f"stored_{declared.name} (run_id, {quoted})", _copy if is_postgres(engine) else _insert
    with engine.begin() as connection:
        _unload(connection, declared, run_id)  # what an interrupted load left
        connection.execute(insert(loads).values(table_name=declared.name, run_id=run_id))
    for batch in dataset(folder).to_batches(columns=names, batch_size=ROWS_A_TRANSACTION, batch_readahead=1):
        if len(batch):
            with engine.begin() as connection:
                write(connection, target, run_id, batch)
    if is_postgres(engine):  # the planner has not heard of this run, and would take it for a few rows
        with engine.begin() as connection:
            connection.exec_driver_sql(f"ANALYZE stored_{declared.name}")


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


def _insert(connection: Connection, target: str, run_id: int, batch: pa.RecordBatch) -> None:
    """The driver's executemany takes less than half the time of SQLAlchemy's insert."""
    statement = f"INSERT INTO {target} VALUES ({run_id:d}{', ?' * batch.num_columns})"
    connection.exec_driver_sql(statement, list(zip(*map(_values, batch.columns), strict=True)))


def _copy(connection: Connection, target: str, run_id: int, batch: pa.RecordBatch) -> None:
    # PostgreSQL's text cannot hold NUL, and one page that has it must not stop the load.
    columns = [pc.replace_substring(c, "\0", "\ufffd") if pa.types.is_string(c.type) else c for c in batch.columns]
    rows = pa.record_batch([pa.repeat(run_id, len(batch)), *columns], names=["run_id", *batch.schema.names])
    lines = pa.BufferOutputStream()
    pyarrow.csv.write_csv(rows, lines, pyarrow.csv.WriteOptions(include_header=False))
    driver: Any = connection.connection.driver_connection
    with driver.cursor().copy(f"COPY {target} FROM STDIN (FORMAT csv, ENCODING 'UTF8')") as copy:
        copy.write(memoryview(lines.getvalue()))


def _values(array: pa.Array) -> list:
    """Dates and times go as ISO text, times in UTC, which SQLite's date functions read."""
    if pa.types.is_temporal(array.type):
        array = array.cast(pa.string())
    return array.to_pylist()
