"""Each reader's list, and the list for readers who have none."""

from collections.abc import Callable, Mapping
from datetime import date

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from spark_jobs.job import Job, Result
from spark_jobs.recommend.ranking import LISTS, MODEL_COLUMNS, all_lists, counted_visits, fit_blend, library_of
from spark_jobs.recommend.tasks import SavedRows, computed
from spark_jobs.scratch import Scratch
from weblode.pipelines.recommend.batch.ranking.blend import WEIGHTS
from weblode.pipelines.recommend.batch.ranking.rankers import KeywordModel, Ranker
from weblode.pipelines.recommend.reasons import NEW, POPULAR, PRESENT
from weblode.pipelines.recommend.visitors import GROUP_END, GROUPS_LEFT_OUT, NETWORK_END
from weblode.settings.recommend import RecommendSettings

# These were set by judgement.
POPULAR_LENGTH = 200
HALF_LIFE_DAYS = 30  # of a reading, and of being new
VISIT_STRENGTH = 1 / 6  # as a reader's single view
NEW_ITEM_SCORE = 0.75  # an item of today, unread, against the most popular at 1


def run(job: Job) -> Result:
    items, user_items = job.table("items"), job.table("user_items")
    fitted = {row.part: row.weight for row in job.window("blend_weights").collect()}
    ranker = ranker_of(items, user_items, job.table("user_models"), job.settings.recommend, fitted, job.scratch)
    tables = {
        "recommendations": all_lists(ranker, LISTS, job.rows("user_items"), job.scratch),
        "popular_items": popular(items, user_items, counted_visits(job.window("visitor_reads"), job.day), job.day),
    }
    return Result(tables, rows_in=job.rows("user_items"))


def ranker_of(
    items: DataFrame,
    user_items: DataFrame,
    user_models: DataFrame,
    settings: RecommendSettings,
    fitted_weights: Mapping[str, float],
    scratch: Scratch,
) -> Callable[[], Ranker]:
    """For an executor to call."""
    models = SavedRows.of(scratch, user_models, *MODEL_COLUMNS)
    library = library_of(items, user_items, scratch, models)
    if settings.method == "keywords":
        return lambda: KeywordModel(library(), models.load())
    return fit_blend(computed(scratch, library), models, settings.factors, {**WEIGHTS, **fitted_weights}, scratch)


def popular(items: DataFrame, user_items: DataFrame, visits: DataFrame, day: date) -> DataFrame:
    def freshness(column: str) -> Column:
        return F.coalesce(F.pow(0.5, F.datediff(F.lit(day), column) / HALF_LIFE_DAYS), F.lit(0.0))

    def readings(strength: Column, column: str) -> Column:
        """In millionths, so that the order of the sum cannot change it."""
        return F.sum(F.ceil(strength * freshness(column) * 1e6)).alias("readings")

    by_readers = user_items.groupBy("item_id").agg(readings(F.col("strength"), "last_on"))
    # A network counts once a day, and the groups that read an item most do not, so many visits of a few gain nothing.
    networks = visits.select("item_id", "read_on", F.left("visitor_id", F.lit(NETWORK_END)).alias("network")).distinct()
    groups = networks.groupBy("item_id", F.left("network", F.lit(GROUP_END)))
    by_group = groups.agg(readings(F.lit(VISIT_STRENGTH), "read_on"))
    place = F.row_number().over(Window.partitionBy("item_id").orderBy(F.desc("readings")))
    by_visitors = by_group.withColumn("place", place).where(F.col("place") > GROUPS_LEFT_OUT).select(by_readers.columns)
    read = by_readers.union(by_visitors).groupBy("item_id").agg(F.log1p(F.sum("readings") / 1e6).alias("read"))
    items = items.where("available AND blocked IS NOT TRUE").join(read, "item_id", "left").fillna({"read": 0.0})
    items = items.crossJoin(items.agg(F.greatest(F.max("read"), F.lit(1e-9)).alias("most")))
    liked, new = F.col("read") / F.col("most"), NEW_ITEM_SCORE * freshness("added_on")
    is_new = (new > liked) & (F.datediff(F.lit(day), "added_on") <= HALF_LIFE_DAYS)
    because = F.when(is_new, NEW).when(liked > 0, POPULAR).otherwise(PRESENT)
    order = [F.desc("score"), F.asc("item_id")]
    best = items.select("item_id", F.round(liked + new, 4).alias("score"), because.alias("because"))
    return best.orderBy(*order).limit(POPULAR_LENGTH).withColumn("rank", F.row_number().over(Window.orderBy(*order)))
