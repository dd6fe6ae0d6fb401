"""Who each sentence names, and which stories are about one happening."""

from collections.abc import Iterable, Iterator
from itertools import compress

import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from spark_jobs.arrow import arrow_schema
from spark_jobs.digest.aliases import merge_aliases
from spark_jobs.digest.events import TERMS, event_tables
from spark_jobs.job import Job, Result
from spark_jobs.session import tasks_for
from weblode.base.assets import Assets
from weblode.base.urls import domain_of
from weblode.content.document import Document
from weblode.pipelines.digest.analysis.mentions import describe, parse

READ = (
    "url string, story_id string, site string, outlet string, title string, is_earliest boolean, summary string, "
    f"keywords array<string>, value double, word_discounts array<float>, {TERMS}, "
    "mentions array<struct<sentence_number: int, "
    "name: string, type: string, short: string, is_listed: boolean, spelling: string, start: int, sentence: string>>"
)
# Both were set by judgement, and change no result.
ARTICLES_A_BATCH = 200
ARTICLES_A_TASK = 300


def run(job: Job) -> Result:
    articles, count = job.table("articles"), job.rows("articles")
    site_names = {watched.site: (watched.name,) for watched in job.settings.watch.sites if watched.name}
    read = job.materialize(_read(articles, count, site_names, job.assets))
    mentions = read.select("url", "story_id", "site", F.inline("mentions"))
    named = merge_aliases(mentions, job.window("entity_names"), job.day)
    return Result(named | event_tables(job, read), rows_in=count)


def _read(articles: DataFrame, count: int, names: dict[str, tuple[str]], assets: Broadcast[Assets]) -> DataFrame:
    """Every page's mentions. The other columns are read for a story's earliest page alone, which stands for it."""
    schema = arrow_schema(READ)

    def read_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for start in range(0, len(batch), ARTICLES_A_BATCH):
                rows = batch.slice(start, ARTICLES_A_BATCH).to_pylist()
                documents = [Document(r["title"] or "", r["text"], site_names=names.get(r["site"], ())) for r in rows]
                parsed, is_earliest = parse(documents, assets.value), [row["is_earliest"] for row in rows]
                readings = iter(describe(list(compress(parsed, is_earliest)), assets.value))
                for row, each in zip(rows, parsed, strict=True):
                    row.update(next(readings)._asdict() if row["is_earliest"] else {"mentions": each.mentions})
                    row["outlet"] = domain_of(row["url"])
                yield pa.RecordBatch.from_pylist(rows, schema)

    tasks = tasks_for(articles.sparkSession, count, ARTICLES_A_TASK, tasks_a_core=4)
    in_story = Window.partitionBy("story_id").orderBy(F.asc_nulls_last("published_at"), "url")
    return (
        articles.select("url", "story_id", "site", "title", "published_at", "text")
        .repartition(tasks, "story_id")
        .withColumn("is_earliest", F.row_number().over(in_story) == 1)
        .mapInArrow(read_batches, READ)
    )
