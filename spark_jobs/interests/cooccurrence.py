"""Keywords that describe the same pages."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from spark_jobs.job import Job, Result
from weblode.settings import InterestSettings

# In a shorter list, one different term is most of what the list says.
LEAST_TERMS_TO_NEARLY_REPEAT = 4


def run(job: Job) -> Result:
    lists = job.materialize(distinct_lists(job.window("pages")))
    return Result({"keyword_pairs": relate(lists, job.settings.interests)}, rows_in=job.rows("pages"))


def distinct_lists(pages: DataFrame) -> DataFrame:
    """Each page's latest list, less those that its site repeats whole or but for one term."""
    latest = pages.groupBy("site", "url").agg(F.array_sort(F.max_by("terms", "day")).alias("terms"))
    terms = F.col("terms")
    less_one = F.transform(terms, lambda term: F.xxhash64(F.array_remove(terms, term)))
    whole = F.array(F.xxhash64(terms))
    likenesses = F.when(F.size(terms) >= LEAST_TERMS_TO_NEARLY_REPEAT, F.concat(whole, less_one)).otherwise(whole)
    alike = latest.where(F.size(terms) > 0).withColumn("likeness", F.explode(likenesses))
    first_alike = alike.withColumn("first", F.min("url").over(Window.partitionBy("site", "likeness")))
    lists = first_alike.groupBy("url").agg(F.min("first").alias("first"), F.first("terms").alias("terms"))
    return lists.where(F.col("first") == F.col("url")).select("url", "terms")


def relate(lists: DataFrame, settings: InterestSettings) -> DataFrame:
    """p(i,j) = m(i,j) / (m(i) + m(j) - m(i,j) + k), where m counts lists; each keyword keeps its best neighbours."""
    terms = lists.select(F.explode("terms").alias("keyword"), "terms")
    counted = terms.groupBy("keyword").agg(F.count("*").alias("lists"))
    vocabulary = F.broadcast(counted.orderBy(F.desc("lists"), "keyword").limit(settings.vocabulary))
    pairs = (
        terms.select("keyword", F.explode(F.array_remove("terms", F.col("keyword"))).alias("related"))
        .groupBy("keyword", "related")
        .agg(F.count("*").alias("together"))
        .join(vocabulary, "keyword")
        .join(vocabulary.toDF("related", "related_lists"), "related")
    )
    either = F.col("lists") + F.col("related_lists") - F.col("together")
    best_first = Window.partitionBy("keyword").orderBy(F.desc("relatedness"), "related")
    return (
        pairs.withColumn("relatedness", F.round(F.col("together") / (either + settings.smoothing), 6))
        .withColumn("rank", F.row_number().over(best_first))
        .where((F.col("rank") <= settings.neighbours) & (F.col("relatedness") > 0))
    )
