"""Articles' stored fingerprints, by which a run finds the few earlier ones that new articles may be copies of."""

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from spark_jobs.reprints.links import Batches
from spark_jobs.reprints.stories import capture_key
from weblode.content.reprints.candidates import NEIGHBOURS
from weblode.content.reprints.symbols import fingerprints, folded, symbols


def fingerprinted(articles: DataFrame) -> DataFrame:
    """Rows of `history_fingerprints`."""
    digest = F.xxhash64("title", "text", "published_at", "public_by").alias("digest")
    columns = "url string, captured_at timestamp, digest long, fingerprints array<long>"
    return articles.select("url", "captured_at", digest, "text").mapInArrow(_fingerprint, columns)


def possible_originals(new: DataFrame, earlier: DataFrame) -> DataFrame:
    """The url and captured_at of each earlier article that `shared_counts` would pair with a new one."""
    each = F.explode("fingerprints").alias("fingerprint")
    sharing = earlier.select("url", "captured_at", each).join(new.select(each), "fingerprint", "semi")
    in_order = Window.partitionBy("fingerprint").orderBy(capture_key())
    is_paired = F.lag("url").over(in_order).isNull() | F.lead("url", NEIGHBOURS).over(in_order).isNull()
    return sharing.withColumn("is_paired", is_paired).where("is_paired").select("url", "captured_at").distinct()


def _fingerprint(batches: Batches) -> Batches:
    for batch in batches:
        found = [fingerprints(symbols(folded(text))) for text in batch["text"].to_pylist()]
        yield batch.drop_columns("text").append_column("fingerprints", pa.array(found, pa.list_(pa.int64())))
