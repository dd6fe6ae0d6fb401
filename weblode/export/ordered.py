"""A folder of the lake as a stream of rows in a fixed order."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from weblode.errors import WeblodeError
from weblode.home import Home
from weblode.storage.duck import connect, read_parquet
from weblode.storage.files import StoredPath, parquet_files

ROWS_A_BATCH = 65_536


@contextmanager
def ordered_rows(home: Home, folder: StoredPath, order: str) -> Iterator[pa.RecordBatchReader]:
    if not (files := parquet_files(folder)):
        raise WeblodeError(f"The lake has lost the files in {folder}. Restore them, or run that day again.")
    with connect(home) as database:
        yield read_parquet(database, files).order(order).to_arrow_reader(ROWS_A_BATCH)
