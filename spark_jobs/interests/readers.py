"""Work on all the rows of each reader, in arrays."""

from collections.abc import Callable, Iterable, Iterator
from math import ceil

import pyarrow as pa
from pyspark.sql import DataFrame

ROWS_A_PART = 500_000  # a Python worker holds a part whole: about 50 MB, and more for an unusually busy reader
PARTS_A_FILE = 20


def map_readers(
    frame: DataFrame, rows: int, function: Callable[[pa.Table], Iterable[pa.RecordBatch]], columns: str
) -> DataFrame:
    """Call `function` on tables that hold whole readers, in no order. The frame has at most `rows` rows.

    Spark only shuffles. To group the rows itself it would sort them, which costs more than all the arithmetic.
    """

    def map_part(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        if filled := [batch for batch in batches if len(batch)]:
            yield from function(pa.Table.from_batches(filled))

    cores = frame.sparkSession.sparkContext.defaultParallelism
    tasks = cores * max(1, ceil(rows / (cores * PARTS_A_FILE * ROWS_A_PART)))
    parts = tasks * max(1, ceil(rows / (tasks * ROWS_A_PART)))
    return frame.repartition(parts, "user_id").mapInArrow(map_part, columns).coalesce(tasks)
