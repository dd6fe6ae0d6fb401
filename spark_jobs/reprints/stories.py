"""Gives articles their stories, against those that earlier runs made."""

from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from spark_jobs.arrow import small_frame
from spark_jobs.reprints.joining import Materialize, judge_links
from spark_jobs.reprints.links import links_between
from weblode.content.reprints.candidates import NEW_PAGE_BIT
from weblode.content.reprints.grouping import current_ids

_FIRST_COPY = ("first_public_by", "first_captured_at", "first_url", "first_site", "first_published_at", "title")


@dataclass(frozen=True)
class Stories:
    """What one run makes, and what all earlier runs made. The columns are those of the digest's tables."""

    articles: DataFrame
    stories: DataFrame
    merges: DataFrame


def assign_stories(articles: DataFrame, earlier: Stories, materialize: Materialize) -> Stories:
    """`articles` has url, site, title, text, published_at, public_by and captured_at, and keeps any other column.

    Of the earlier articles, only url, site, title, text, captured_at, story_id and is_roundup are read. The inputs are
    read several times, so they should be files. The result has a row of `stories` for each story that gained a page.
    """
    current = current_ids((row.story_id, row.merged_into) for row in earlier.merges.collect())
    merged_before = small_frame(articles.sparkSession, "story_id string, merged_into string", current.items())
    known, old = (renamed(rows, merged_before) if current else rows for rows in (earlier.stories, earlier.articles))
    name = F.left(F.sha2(F.concat_ws(" ", "url", F.unix_micros("captured_at")), 256), F.lit(16))
    new = articles.withColumns({"key": capture_key() + NEW_PAGE_BIT, "story_id": name})

    columns = ("key", "site", "title", "text")
    pages = new.select(*columns).unionByName(earlier.articles.withColumn("key", capture_key()).select(*columns))
    count = pages.count()
    verdicts = judge_links(links_between(pages, count), _so_far(new, old, known), count, materialize)

    moves = verdicts.where(F.col("story_id").isNotNull())
    merges = moves.where(~F.col("is_new")).select("story_id", "merged_into")
    marks = verdicts.select(F.col("roundup").alias("key"), F.lit(True).alias("is_roundup"))
    placed = renamed(new, moves).join(marks.dropna(), "key", "left").fillna({"is_roundup": False}).drop("key")
    return Stories(placed, materialize(_describe(placed, renamed(known, merges))), merges)


def story_copies(made: Stories) -> DataFrame:
    firsts = made.stories.select("story_id", "first_url")
    return made.articles.join(firsts, "story_id").withColumn("is_first", F.col("url") == F.col("first_url"))


def renamed(rows: DataFrame, merges: DataFrame, column: str = "story_id") -> DataFrame:
    """With each id in `column` replaced by that of the story which it was merged into."""
    changes = merges.select(F.col("story_id").alias(column), F.col("merged_into").alias("new_id"))
    return rows.join(changes, column, "left").withColumn(column, F.coalesce("new_id", column)).drop("new_id")


def capture_key() -> Column:
    return F.shiftrightunsigned(F.xxhash64("url", "captured_at"), 2)


def _so_far(new: DataFrame, old: DataFrame, known: DataFrame) -> DataFrame:
    """Each page with its story before any link is followed. A new page is a story by itself."""
    starts = known.groupBy("story_id").agg(F.min("started_at").alias("started_at"))
    columns = ("key", "started_at", "story_id", "is_roundup")
    pages = new.withColumns({"started_at": F.col("captured_at"), "is_roundup": F.lit(False)}).select(*columns)
    return pages.unionByName(old.withColumn("key", capture_key()).join(starts, "story_id").select(*columns))


def _describe(articles: DataFrame, known: DataFrame) -> DataFrame:
    """A story's earliest copy is among the new pages, or is the one that an earlier row of the story names."""
    own = {name: F.col(name.removeprefix("first_")) for name in _FIRST_COPY} | {"started_at": F.col("captured_at")}
    columns = ("story_id", "started_at", "is_roundup", *_FIRST_COPY)
    copies = articles.withColumns(own).select("site", *columns)
    return (
        copies.unionByName(known.select(*columns), allowMissingColumns=True)
        .groupBy("story_id")
        .agg(
            F.min(F.struct(*_FIRST_COPY)).alias("first"),
            F.min("started_at").alias("started_at"),
            F.count("site").alias("pages"),
            F.size(F.collect_set("site")).alias("sites"),
            F.bool_and(F.col("site").isNotNull()).alias("is_new"),
            F.bool_or("is_roundup").alias("is_roundup"),
        )
        .where("pages > 0")
        .select("first.*", "story_id", "started_at", "pages", "sites", "is_new", "is_roundup")
    )
