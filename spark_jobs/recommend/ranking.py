"""Between Spark and the arrays that rank items."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import pyarrow as pa
from pyspark.ml.recommendation import ALS
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from spark_jobs.arrow import arrow_schema
from spark_jobs.recommend.tasks import Saved, SavedRows, computed, computed_rows
from spark_jobs.scratch import Scratch
from spark_jobs.session import tasks_for
from weblode.pipelines.recommend.batch.ranking.arrays import blocks
from weblode.pipelines.recommend.batch.ranking.blend import Blend, Factors
from weblode.pipelines.recommend.batch.ranking.library import ITEM_COLUMNS, Library
from weblode.pipelines.recommend.batch.ranking.rankers import Ranker
from weblode.pipelines.recommend.batch.ranking.similar import Similarity
from weblode.pipelines.recommend.batch.ranking.topics import Topics
from weblode.tables.catalog.recommend import VISITOR_DAYS

ITEMS_A_VISITOR = 100  # in a day; set by judgement, and it bounds the pairs that a visitor makes
LISTS = "user_id string, item_id string, rank int, score double, because string"
PAIRS = "user int, item int, rating float"
MODEL_COLUMNS = ("user_id", "keyword", "weight", "action")
# Without checkpoints, the lineage of ten iterations overflows the JVM's stack.
ALS_SETTINGS = {"alpha": 40.0, "regParam": 0.3, "seed": 0, "checkpointInterval": 4}
# The second five add about 1% of nDCG on saves held out of CiteULike's training rows.
ITERATIONS, ITERATIONS_IF_LARGE = 10, 5
ROWS_A_TASK = 10_000  # fewer are not worth loading the model for; set by judgement
PAIRS_A_BLOCK = 500_000  # ALS's first guess depends on its blocks, so they follow the data and not the cluster


def counted_visits(visits: DataFrame, day: date) -> DataFrame:
    """Those of the latest days, but for an address that opened more than one person would."""
    visits = (
        visits.where(F.datediff(F.lit(day), "read_on") < VISITOR_DAYS)
        .select("visitor_id", "item_id", "read_on")
        .distinct()
    )
    opened = F.count("*").over(Window.partitionBy("visitor_id"))
    return visits.withColumn("opened", opened).where(F.col("opened") <= ITEMS_A_VISITOR)


def library_of(
    items: DataFrame, user_items: DataFrame, scratch: Scratch, more_users: SavedRows | None = None
) -> Callable[[], Library]:
    """For an executor to call."""
    described = SavedRows.of(scratch, items, *ITEM_COLUMNS)
    read = SavedRows.of(scratch, user_items, "user_id", "item_id", "strength")
    return lambda: Library.of(described.load(), read.load(), more_users and more_users.load("user_id")["user_id"])


def fit_blend(
    library: Saved[Library], user_models: SavedRows, rank: int, weights: Mapping[str, float], scratch: Scratch
) -> Callable[[], Blend]:
    """For each executor to call: what is left to assemble takes no longer than loading it would."""
    with ThreadPoolExecutor(1) as beside:  # the topics take one task, while ALS has the other cores
        learning = beside.submit(computed, scratch, lambda: Topics.of(library.load()))
        factors, topics = fit_factors(library, rank, scratch), learning.result()

    def load() -> Blend:
        loaded = library.load()
        return Blend(loaded, user_models.load(), factors(loaded), topics.load(), weights)

    return load


def fit_factors(library: Saved[Library], rank: int, scratch: Scratch) -> Callable[[Library], Factors]:
    """Spark's implicit ALS, for an executor to load. Whoever or whatever it has no pair of gets zeros."""

    def liked(*_: int) -> list[pa.RecordBatch]:
        found = library.load().liked.tocoo()
        return [pa.record_batch([found.row, found.col, found.data], schema)]

    schema, fitted = arrow_schema(PAIRS), []
    pairs = computed_rows(scratch, liked, PAIRS)
    if count := pairs.count():
        parts = 2 * (1 + count // PAIRS_A_BLOCK // 2)
        als = ALS(rank=rank, implicitPrefs=True, numUserBlocks=parts, numItemBlocks=parts, **ALS_SETTINGS)  # type: ignore[arg-type]
        als.setMaxIter(ITERATIONS if count <= PAIRS_A_BLOCK else ITERATIONS_IF_LARGE)
        scratch.spark.sparkContext.setCheckpointDir(str(scratch.folder / "checkpoints"))
        model = als.fit(pairs)
        fitted = [SavedRows.of(scratch, frame, "id", "features") for frame in (model.userFactors, model.itemFactors)]

    def load(loaded: Library) -> Factors:
        matrices = [np.zeros((size, rank), np.float32) for size in loaded.liked.shape]
        for matrix, rows in zip(matrices, fitted, strict=False):
            for batch in rows.load().to_batches():
                matrix[batch["id"].to_numpy()] = batch["features"].flatten().to_numpy().reshape(-1, rank)
        return Factors(*matrices)

    return load


def all_lists(model: Callable[[], Ranker | Similarity], columns: str, size: int, scratch: Scratch) -> DataFrame:
    """Each of several tasks loads the model and lists its share: a join would shuffle each score.

    `size` is the number of rows that the model is made of.
    """

    def share(task: int, tasks: int) -> Iterator[pa.RecordBatch]:
        loaded = model()
        return map(loaded.lists, blocks(np.arange(len(loaded.names)))[task::tasks])

    return computed_rows(scratch, share, columns, tasks_for(scratch.spark, size, ROWS_A_TASK))
