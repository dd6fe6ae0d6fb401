"""A folder of the lake as a stream of rows in a fixed order."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

import duckdb
import pyarrow as pa

from weblode.errors import WeblodeError
from weblode.lake import parquet_files

SORT_MEMORY = "1GB"  # past it, DuckDB sorts on disk
ROWS_A_BATCH = 65_536


@contextmanager
def ordered_rows(folder: Path, order: str, zone: ZoneInfo) -> Iterator[pa.RecordBatchReader]:
    """Times are shown in the configured zone."""
    if not (files := parquet_files(folder)):
        raise WeblodeError(f"The lake has lost the files in {folder}. Restore them, or run that day again.")
    with (
        TemporaryDirectory(prefix="weblode-sort-") as spill,
        duckdb.connect(config={"memory_limit": SORT_MEMORY, "temp_directory": spill}) as database,
    ):
        database.execute("SET enable_progress_bar = false")
        database.execute("SET TimeZone = ?", [zone.key])
        yield database.read_parquet([str(file) for file in files]).order(order).to_arrow_reader(ROWS_A_BATCH)
