"""Arrow between Python and Spark."""

from collections.abc import Iterable
from typing import cast

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType


def arrow_schema(columns: str) -> pa.Schema:
    """From Spark SQL's spelling, such as `url string, links array<string>`."""
    return to_arrow_schema(cast(StructType, StructType.fromDDL(columns)), timezone="UTC")


def small_frame(spark: SparkSession, columns: str, rows: Iterable[tuple]) -> DataFrame:
    """Rows that the driver holds. Through Arrow they need no Python worker."""
    schema = arrow_schema(columns)
    table = pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)
    return spark.createDataFrame(table).coalesce(1)
