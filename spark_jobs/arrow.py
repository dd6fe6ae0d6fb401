"""Schemas for the batches that Python tasks return."""

from typing import cast

import pyarrow as pa
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType


def arrow_schema(columns: str) -> pa.Schema:
    """From Spark SQL's spelling, such as `url string, links array<string>`."""
    return to_arrow_schema(cast(StructType, StructType.fromDDL(columns)), timezone="UTC")
