"""Opinion of each entity, and attention to entities and topics against earlier days."""

from collections.abc import Iterable, Iterator
from datetime import date

import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from spark_jobs.job import Job, Result
from spark_jobs.session import tasks_for
from weblode.base.assets import Assets
from weblode.pipelines.digest.analysis.polarity import SIGNS, signed
from weblode.tables.catalog.digest.coverage_tables import ALL

# These two were set by judgement.
MIN_NET_POLARITY = 0.2  # of an article's sentences on an entity, so that one stray sentence does not colour a long one
SMOOTHING_STORIES = 2  # added to both sides of a rise, so that one story after none is no surge

STORY_WEIGHT = 10**9  # stories are shared out in whole billionths, so that the order of addition cannot change a sum
LOTS = 10**6
MENTIONS_A_TASK = 2000


def run(job: Job) -> Result:
    count = job.rows("mentions")
    tasks = tasks_for(job.spark, count, MENTIONS_A_TASK, tasks_a_core=4)
    # A story's copies come together, so that the sentences which they share are read once.
    mentions = job.table("mentions").repartition(tasks, "story_id").sortWithinPartitions("story_id")
    opinions = job.materialize(judge(mentions, job.assets, job.settings.digest.closely_read_mentions / max(count, 1)))
    columns = ["url", "entity", "type", "polarity"]
    all_opinions = job.window("opinions").select("day", *columns).union(opinions.select(F.lit(job.day), *columns))
    pages = topic_pages(job.window("articles"), job.day)
    topic_sites = job.materialize(_count_by_site(pages, ["topic"]))
    entities = entity_days(job.materialize(entities_by_site(pages, all_opinions)), topic_sites)
    tables = {"opinions": opinions, "entity_days": entities, "topic_days": topic_days(topic_sites, entities)}
    return Result(tables, rows_in=count)


def judge(mentions: DataFrame, assets: Broadcast[Assets], close_share: float) -> DataFrame:
    """That share of the stories is read closely. They are drawn by id, so a story's reprints get the same verdicts."""

    def sign(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return (signed(batch, assets.value) for batch in batches)

    keys = ["url", "story_id", "site", "entity", "type"]
    closely = F.pmod(F.xxhash64("story_id"), LOTS) < close_share * LOTS
    mentions = mentions.select(*keys, "sentence_number", "spelling", "sentence", closely.alias("closely"))
    judged = mentions.mapInArrow(sign, StructType([*mentions.schema]).add("sign", "integer"))
    net = F.avg("sign").over(Window.partitionBy(*keys))
    order = F.struct(F.col("sign") != F.col("article_sign"), F.col("sentence_number") == 0, "sentence_number")
    return (
        judged.withColumn("article_sign", F.when(F.abs(net) >= MIN_NET_POLARITY, F.signum(net)).otherwise(0))
        .groupBy(*keys, "article_sign")
        .agg(F.count("*").alias("sentences"), F.min_by(F.struct("spelling", "sentence"), order).alias("shown"))
        .select(*keys, "sentences", _polarity(F.col("article_sign")).alias("polarity"), "shown.*")
    )


def topic_pages(articles: DataFrame, day: date) -> DataFrame:
    """A row for each page and topic, of the sites that have articles on the day. Every page also has the topic ALL."""
    is_today = F.col("day") == F.lit(day)
    topics = F.explode(F.array_union(F.array(F.lit(ALL)), F.coalesce("topics", F.array())))
    pages_of_story = F.count("*").over(Window.partitionBy("day", "story_id", "topic"))
    return (
        articles.join(articles.where(is_today).select("site"), "site", "left_semi")
        .select("day", "url", "site", "story_id", is_today.alias("is_today"), topics.alias("topic"))
        .withColumn("weight", F.floor(STORY_WEIGHT / pages_of_story))
    )


def entities_by_site(pages: DataFrame, opinions: DataFrame) -> DataFrame:
    """A story's polarity toward an entity is the balance of its pages'."""
    sign = F.create_map(*(F.lit(part) for pair in SIGNS.items() for part in pair))[F.col("polarity")]
    story_sign = F.signum(F.sum(sign).over(Window.partitionBy("topic", "entity", "day", "story_id")))
    return _count_by_site(
        pages.join(opinions, ["day", "url"]).withColumn("story_sign", story_sign),
        ["topic", "entity"],
        F.max(F.when(F.col("is_today"), F.col("type"))).alias("type"),
        *(F.count_if(F.col("counts_story") & (F.col("story_sign") == SIGNS[name])).alias(name) for name in SIGNS),
    )


def entity_days(entity_sites: DataFrame, topic_sites: DataFrame) -> DataFrame:
    """An entity is measured against its topic."""
    compared = entity_sites.join(F.broadcast(_baselines(topic_sites)), ["topic", "site"])
    entities = _attention(compared, ["topic", "entity"], F.max("type").alias("type"), *_polarity_sums())
    return entities.withColumn("opinion", _net_opinion())


def topic_days(topic_sites: DataFrame, entities: DataFrame) -> DataFrame:
    """A topic is measured against all articles. Its polarities are the sums of its entities'."""
    all_articles = _baselines(topic_sites.where(F.col("topic") == ALL)).drop("topic")
    return (
        _attention(topic_sites.join(F.broadcast(all_articles), "site"), ["topic"])
        .join(entities.groupBy("topic").agg(*_polarity_sums()), "topic", "left")
        .fillna(0, list(SIGNS))
        .withColumn("opinion", _net_opinion())
    )


def _count_by_site(pages: DataFrame, keys: list[str], *more: Column) -> DataFrame:
    """Each of today's stories is counted at one of its pages, which `counts_story` marks."""
    is_today = F.col("is_today")
    is_first_page = F.col("url") == F.min("url").over(Window.partitionBy(*keys, "day", "story_id"))
    return (
        pages.withColumn("counts_story", is_today & is_first_page)
        .groupBy(*keys, "site")
        .agg(
            F.count_if("counts_story").alias("stories"),
            F.count_if(is_today).alias("pages"),
            F.sum(F.when(is_today, F.col("weight")).otherwise(0)).alias("weight_today"),
            F.sum(F.when(~is_today, F.col("weight")).otherwise(0)).alias("weight_earlier"),
            *more,
        )
    )


def _baselines(topic_sites: DataFrame) -> DataFrame:
    return topic_sites.select(
        "topic",
        "site",
        F.col("weight_today").alias("baseline_today"),
        F.col("weight_earlier").alias("baseline_earlier"),
        F.sum("stories").over(Window.partitionBy("topic")).alias("baseline_stories"),
    )


def _attention(sites: DataFrame, keys: list[str], *more: Column) -> DataFrame:
    return (
        sites.groupBy(*keys)
        .agg(
            F.sum("stories").alias("stories"),
            F.sum("pages").alias("pages"),
            F.count_if(F.col("pages") > 0).alias("sites"),
            F.try_divide(F.sum("stories"), F.max("baseline_stories")).alias("share"),
            _rise().alias("rise"),
            *more,
        )
        .where(F.col("stories") > 0)
    )


def _rise() -> Column:
    """Each site is compared with its own past, so one that is missing, new or cut short moves nothing."""
    is_comparable = (F.col("baseline_earlier") > 0) & (F.col("baseline_today") > 0)
    expected = F.round(F.col("weight_earlier") / F.col("baseline_earlier") * F.col("baseline_today")).cast("long")

    def smoothed_sum(weight: Column) -> Column:
        return F.sum(F.when(is_comparable, weight)) + SMOOTHING_STORIES * STORY_WEIGHT

    return F.round(smoothed_sum(F.col("weight_today")) / smoothed_sum(expected), 4)


def _polarity_sums() -> list[Column]:
    return [F.sum(name).alias(name) for name in SIGNS]


def _net_opinion() -> Column:
    return F.round(F.try_divide(F.col("positive") - F.col("negative"), F.expr(" + ".join(SIGNS))), 6)


def _polarity(sign: Column) -> Column:
    return F.when(sign > 0, "positive").when(sign < 0, "negative").otherwise("neutral")
