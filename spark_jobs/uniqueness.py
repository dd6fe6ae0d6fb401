"""A quicker way for Great Expectations to find repeated keys on Spark. Importing this puts it in place of its own."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from great_expectations.execution_engine import SparkDFExecutionEngine
from great_expectations.expectations.metrics.map_metric_provider import multicolumn_condition_partial
from great_expectations.expectations.metrics.multicolumn_map_metrics import CompoundColumnsUnique
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

HASHES_A_TASK = 4_000_000


class HashedCompoundColumnsUnique(CompoundColumnsUnique):
    @multicolumn_condition_partial(engine=SparkDFExecutionEngine)
    def _spark(cls, column_list: DataFrame, **_: Any) -> Column:
        """Keys whose hashes all differ are unique. Only otherwise are the keys themselves shuffled and sorted."""
        if _has_equal_hashes(column_list):
            return F.count("*").over(Window.partitionBy(*column_list.columns)) <= 1
        return F.lit(True)


def _has_equal_hashes(keys: DataFrame) -> bool:
    def repeats(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        hashes = np.sort(np.concatenate([np.empty(0, np.int64), *(batch["hash"].to_numpy() for batch in batches)]))
        yield pa.record_batch({"hash": hashes[1:][hashes[1:] == hashes[:-1]]})

    tasks = max(keys.sparkSession.sparkContext.defaultParallelism, keys.count() // HASHES_A_TASK)
    hashes = keys.select(F.xxhash64(*keys.columns).alias("hash")).repartition(tasks, "hash")
    return hashes.mapInArrow(repeats, "hash long").count() > 0
