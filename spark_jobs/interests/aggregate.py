"""Each reader's keywords, weighed by the pages read."""

from datetime import date

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from spark_jobs.job import Job, Result
from weblode.settings import InterestSettings


def run(job: Job) -> Result:
    keywords = aggregate(job.window("visits"), job.window("page_keywords"), job.day, job.settings.interests)
    return Result({"user_keywords": keywords}, rows_in=job.rows("visits"))


def aggregate(visits: DataFrame, page_keywords: DataFrame, day: date, settings: InterestSettings) -> DataFrame:
    # Whole billionths, so that the order of addition cannot change a sum.
    decay = F.round(F.pow(0.5, F.datediff(F.lit(day), "day") / settings.half_life_days) * 1e9).cast("long")
    # One shuffle by user serves the distinct, the sum and the ranking, wherever the keywords can be broadcast.
    reads = visits.select("user_id", "day", "url").repartition("user_id").distinct().withColumn("decay", decay)
    sums = reads.join(page_keywords, ["day", "url"]).groupBy("user_id", "keyword").agg(F.sum("decay").alias("sum"))
    heaviest_first = Window.partitionBy("user_id").orderBy(F.desc("sum"), "keyword")
    return (
        sums.where(F.col("sum") > 0)
        .withColumns({"rank": F.row_number().over(heaviest_first), "top": F.first("sum").over(heaviest_first)})
        .where(F.col("rank") <= settings.keywords_per_user)
        .withColumns({"times": F.col("sum") / 1e9, "weight": F.round(F.col("sum") / F.col("top"), 6)})
        .where(F.col("weight") > 0)
    )
