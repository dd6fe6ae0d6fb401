"""The events of the `entities` stage, and their storylines."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from math import ceil

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from spark_jobs.arrow import arrow_schema
from spark_jobs.job import Job
from weblode.pipelines.digest.analysis.events import EVENTS_A_BATCH, find_events
from weblode.pipelines.digest.analysis.storylines import MAX_FOLLOWED, storylines

TERMS = "words array<string>, word_weights array<float>, names array<string>, name_weights array<float>"
TERM_COLUMNS = ("words", "word_weights", "names", "name_weights")
FOUND = (
    "event_id string, story_ids array<string>, closeness array<double>, keywords string, outlets long, "
    f"importance double, {TERMS}"
)
STORIES_A_TASK = 500_000  # it holds their terms, which take some 5 kB a story


def event_tables(job: Job, read: DataFrame) -> dict[str, DataFrame]:
    found = job.materialize(_find(_terms(read, job.table("stories")), job.rows("stories"), job.materialize))
    members = found.select("event_id", F.inline(F.arrays_zip(F.col("story_ids").alias("story_id"), "closeness")))
    earlier = job.window("event_profiles").withColumn("age", F.datediff(F.lit(job.day), "day"))
    profiles = _follow(found, earlier)
    events = (
        _describe(read, members)
        .join(found.select("event_id", "keywords", "outlets", "importance"), "event_id")
        .join(profiles.select("event_id", "storyline_id"), "event_id", "left")
        .withColumn("storyline_id", F.nvl("storyline_id", "event_id"))
    )
    return {"events": events, "event_stories": members, "event_profiles": profiles}


def _terms(read: DataFrame, stories: DataFrame) -> DataFrame:
    """Those of each story's earliest page."""
    outlets = F.sort_array(F.collect_set("outlet")).alias("outlets")
    page = _earliest("title", "keywords", "value", "word_discounts", *TERM_COLUMNS)
    described = read.groupBy("story_id").agg(page, outlets).select("story_id", "outlets", "page.*")
    return described.join(stories.select("story_id", "is_roundup"), "story_id", "left")


def _find(stories: DataFrame, count: int, materialize: Callable[[DataFrame], DataFrame]) -> DataFrame:
    """A day that is too large for one task is split by its stories' leading names, and grouped in each part.

    An event's stories may lead with different names, so it is split again by the names of those groups. In four parts,
    the days of `benchmarks.events` lose 0.02 of B-cubed F1 this way, and twice that with the first split alone.
    """
    parts = ceil(count / STORIES_A_TASK)
    if parts <= 1:
        return _grouped(stories.repartition(1))
    stories = materialize(stories)
    groups = _grouped(stories.repartition(parts, _subject("story_id")))
    subjects = groups.select(F.explode("story_ids").alias("story_id"), _subject("event_id").alias("subject"))
    return _grouped(stories.join(subjects, "story_id").repartition(parts, "subject"))


def _subject(otherwise: str) -> Column:
    return F.coalesce(F.get("names", 0), F.get("words", 0), otherwise)


def _grouped(stories: DataFrame) -> DataFrame:
    """The events of each partition."""
    schema = arrow_schema(FOUND)

    def find(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        if received := [batch for batch in batches if len(batch)]:
            events = find_events(pa.Table.from_batches(received))
            while rows := list(islice(events, EVENTS_A_BATCH)):
                yield pa.RecordBatch.from_pylist(rows, schema)

    return stories.mapInArrow(find, FOUND)


def _follow(found: DataFrame, earlier: DataFrame) -> DataFrame:
    """On the driver, since each day's followed events are bounded."""
    followed = found.orderBy(F.desc("importance"), "event_id").limit(MAX_FOLLOWED).select("event_id", *TERM_COLUMNS)
    profiles = followed.toArrow()
    lines = pa.array(storylines(profiles, earlier.toArrow()), pa.string())
    return found.sparkSession.createDataFrame(profiles.append_column("storyline_id", lines)).coalesce(1)


def _describe(read: DataFrame, members: DataFrame) -> DataFrame:
    return (
        read.join(members, "story_id")
        .groupBy("event_id")
        .agg(
            _earliest("title", "url", "summary", among=F.col("story_id") == F.col("event_id")),
            F.size(F.collect_set("story_id")).alias("stories"),
            F.count("*").alias("pages"),
            F.size(F.collect_set("site")).alias("sites"),
        )
        .select("*", "page.*")
    )


def _earliest(*columns: str, among: Column | bool = True) -> Column:
    return F.first(F.when(F.col("is_earliest") & among, F.struct(*columns)), ignorenulls=True).alias("page")
