"""How well each method foretells the latest tenth of the events from the rest, and the blend's best weights."""

from datetime import UTC, datetime, timedelta

import numpy as np
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from spark_jobs.arrow import small_frame
from spark_jobs.job import Job, Result
from spark_jobs.recommend.profiles import item_actions, user_items, user_models
from spark_jobs.recommend.ranking import MODEL_COLUMNS, fit_blend, library_of
from spark_jobs.recommend.tasks import SavedRows, computed, computed_shares
from spark_jobs.scratch import Scratch
from spark_jobs.session import tasks_for
from spark_jobs.shared_assets import SharedAssets
from weblode.pipelines.recommend.batch.ranking.accuracy import Accuracy, HeldOut, Trial
from weblode.pipelines.recommend.batch.ranking.blend import WEIGHTS
from weblode.pipelines.recommend.batch.ranking.library import Library, matrix_of, numbered
from weblode.pipelines.recommend.batch.ranking.rankers import KeywordModel
from weblode.settings.recommend import RecommendSettings

TRAINING_SHARE = 0.9  # of the events, by time; the usual split, set by judgement
READERS_A_TASK = 1000  # fewer take less time than loading a large model; set by judgement
PAIR = ["user_id", "item_id"]
ACCURACY = (
    "method string, split_at timestamp, readers long, precision_at_20 double, recall_at_20 double, ndcg_at_20 double, "
    "coverage double, unread_recall_at_20 double"
)
Figures = tuple[int, dict[str, Accuracy], dict[str, float]]  # the readers scored, each method's accuracy, and weights


def run(job: Job) -> Result:
    events, items, owners = job.table("reader_events"), job.table("items"), job.table("item_owners")
    settings = job.settings.recommend
    split = split_of(events) if settings.evaluation_readers else None
    rows, weights = [], dict[str, float]()
    if split and (found := evaluate(events, items, owners, split, job.assets, settings, job.scratch)):
        readers, scores, weights = found
        for method, figures in scores.items():
            rows.append((method, split, readers, *(figure and round(figure, 4) for figure in figures)))
    tables = {
        "recommend_accuracy": small_frame(job.spark, ACCURACY, rows),
        "blend_weights": small_frame(job.spark, "part string, weight double", weights.items()),
    }
    return Result(tables, job.rows("reader_events"))


def split_of(events: DataFrame) -> datetime | None:
    """The first moment to hold out. There is none if all events share one time."""
    moments = events.select(F.unix_micros("at").alias("micros"), F.to_date("at").alias("on"))
    days = sorted(moments.groupBy("on").agg(F.count("*").alias("events"), F.min("micros").alias("first")).collect())
    if not days:
        return None
    # The day is found first, so that only its own events are sorted.
    through = np.cumsum([day.events for day in days])
    kept = int(through[-1] * TRAINING_SHARE)
    place = int(np.searchsorted(through, kept, "right"))
    day = days[place]
    counts = moments.where(F.col("on") == day.on).groupBy("micros").count()
    counts = counts.withColumn("through", F.sum("count").over(Window.orderBy("micros")))
    is_held_out = (F.col("through") > kept - int(through[place]) + day.events) & (F.col("micros") > days[0].first)
    [(first,)] = counts.where(is_held_out).agg(F.min("micros")).collect()
    if first is None and place + 1 < len(days):
        first = days[place + 1].first
    return None if first is None else datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=first)


def evaluate(
    events: DataFrame,
    items: DataFrame,
    owners: DataFrame,
    split: datetime,
    assets: SharedAssets,
    settings: RecommendSettings,
    scratch: Scratch,
) -> Figures | None:
    """Fits each method before the split, and scores it on what some returning readers went on to read."""
    earlier = events.where(F.col("at") < split)
    actions = scratch.materialize(item_actions(earlier, owners))
    later = item_actions(events.where(F.col("at") >= split), owners).where("strength > 0 AND action <> 'upload'")
    later = later.join(items.where("available"), "item_id", "semi").join(actions, PAIR, "anti")
    later = scratch.materialize(later.join(earlier, "user_id", "semi").select(*PAIR).distinct())
    readers = later.select("user_id").distinct().orderBy(F.xxhash64("user_id"))
    readers = scratch.materialize(readers.limit(settings.evaluation_readers))
    if not (count := readers.count()):
        return None

    wanted = SavedRows.of(scratch, later.join(readers, "user_id"), *PAIR)
    their_actions, their_events = actions.join(readers, "user_id"), earlier.join(readers, "user_id")
    keywords = user_models(their_actions, their_events, items, assets, settings.keywords_per_user, scratch)
    models = SavedRows.of(scratch, keywords, *MODEL_COLUMNS)
    saved = computed(scratch, library_of(items, user_items(actions), scratch, wanted))
    blend = fit_blend(saved, models, settings.factors, WEIGHTS, scratch)

    def held_out(library: Library) -> HeldOut:
        pairs = wanted.load()
        places = numbered(pairs["user_id"], library.users), numbered(pairs["item_id"], library.items)
        return HeldOut(library, matrix_of(np.ones(len(pairs)), *places, library.seen.shape))

    def try_share(task: int, tasks: int) -> Trial:
        loaded = blend()
        return held_out(loaded.library).trial(loaded, KeywordModel(loaded.library, models.load()), task, tasks)

    def compare() -> Figures:
        readings = held_out(saved.load())
        return len(readings.users), *readings.compare(Trial.joined([share.load() for share in shares]))

    shares = computed_shares(scratch, try_share, tasks_for(scratch.spark, count, READERS_A_TASK))
    return computed(scratch, compare).load()
