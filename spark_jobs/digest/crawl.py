"""Chooses the day's new pages from the archive."""

from datetime import date

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from spark_jobs.captures import archive_index
from spark_jobs.job import Job, Result
from weblode.archive.archive import Archive
from weblode.archive.messages import HTML_TYPES
from weblode.watch.outcomes import recorded_outcomes, site_days

_SITE_DAYS = pa.schema(
    {"site": pa.string(), "region": pa.string(), "outcome": pa.string(), "reason": pa.string(), "pages": pa.int64()}
)


def run(job: Job) -> Result:
    archive = Archive(job.home.archive)
    pages = pages_of_day(archive_index(job.spark, archive), job.day)
    counts = pages.groupBy("site").agg(F.count("*").alias("seen"), F.count_if("is_new").alias("new")).collect()
    days = site_days(job.settings.watch.sites, recorded_outcomes(archive, job.day), {c.site: c.new for c in counts})
    sites = job.spark.createDataFrame(pa.Table.from_pylist([day._asdict() for day in days], _SITE_DAYS))
    tables = {"watch_captures": pages.where("is_new"), "site_days": sites.coalesce(1)}
    return Result(tables, sum(count.seen for count in counts))


def pages_of_day(index: DataFrame, day: date) -> DataFrame:
    """Each URL's first good capture for the day, which a later crawl cannot change. Readers' visits stay private."""
    good = index.where(
        (F.col("purpose") != "visit")
        & (F.col("status") == 200)
        & F.col("media_type").isin(*HTML_TYPES)
        & ~F.col("truncated")
        & (F.col("url") == F.col("final_url"))
        & ~F.col("url").endswith("/robots.txt")
    )
    of_day = F.col("day") == day
    first = F.min(F.when(of_day, F.struct("captured_at", "file", "offset")))
    return (
        good.where(F.col("day") <= day)
        .join(good.where(of_day), "url", "left_semi")
        .groupBy("url", F.regexp_replace("host", r"^www\.", "").alias("site"))
        .agg(first.alias("first"), F.bool_and(of_day).alias("is_new"))
        .select("url", "site", "first.*", "is_new")
    )
