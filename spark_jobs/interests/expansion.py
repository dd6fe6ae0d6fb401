"""Each reader's keywords, with those related to them."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from spark_jobs.job import Job, Result
from weblode.interests.spreading import Relatedness, spread

# A reader reaches up to keywords × neighbours = 5,000 cells, so a batch's arrays stay near 100 MB.
READERS_A_BATCH = 500


def run(job: Job) -> Result:
    limit = job.settings.interests.interests_per_user
    interests = expand(job.table("user_keywords"), job.table("keyword_pairs"), limit)
    return Result({"user_interests": interests}, rows_in=job.rows("user_keywords"))


def expand(user_keywords: DataFrame, keyword_pairs: DataFrame, limit: int) -> DataFrame:
    """The pairs are broadcast: a join would shuffle every keyword of every reader once for each neighbour."""
    pairs = keyword_pairs.select("keyword", "related", "relatedness").toArrow()
    relatedness = user_keywords.sparkSession.sparkContext.broadcast(Relatedness.from_pairs(pairs))

    def spread_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for start in range(0, len(batch), READERS_A_BATCH):
                yield spread(batch.slice(start, READERS_A_BATCH), relatedness.value, limit)

    readers = user_keywords.groupBy("user_id").agg(F.collect_list(F.struct("keyword", "weight")).alias("read"))
    return readers.select(
        "user_id", F.col("read.keyword").alias("keywords"), F.col("read.weight").alias("weights")
    ).mapInArrow(spread_batches, "user_id string, keyword string, weight double, origin string, because string")
