"""Starting a Spark session without spark-submit, and tuning one for a stage."""

import os
import shlex
from collections.abc import Iterable, Mapping
from threading import Thread
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from spark_jobs.gateway import launch_java
from weblode.base.filesystem.files import StoredPath
from weblode.runner.launch.properties_file import properties_file
from weblode.runner.launch.spark import spark_environment, spark_properties, stage_properties
from weblode.settings import Settings


def start_session(
    name: str, settings: Settings, inputs: Iterable[StoredPath] = (), jobs: Iterable[str] = ()
) -> SparkSession:
    os.environ.update(spark_environment(settings))
    properties = {"spark.app.name": name, "spark.master": settings.spark.master}
    properties |= spark_properties(settings, inputs, jobs)
    with properties_file(settings) as file:
        os.environ["PYSPARK_SUBMIT_ARGS"] = shlex.join(["--properties-file", file, "pyspark-shell"])
        launch_java(properties)
    return open_session(properties)


def open_session(properties: Mapping[str, str]) -> SparkSession:
    spark = SparkSession.builder.config(map=dict(properties)).getOrCreate()
    if spark.sparkContext.master != "yarn":
        _drop_yarn_defaults(spark._jvm)
    return spark


def stop_session(spark: SparkSession) -> None:
    """PySpark would wait up to a second for its accumulators' server to notice."""
    context: Any = spark.sparkContext
    server, context._accumulatorServer = context._accumulatorServer, None
    spark.stop()
    if server:
        Thread(target=server.shutdown, daemon=True).start()


def tune(spark: SparkSession, settings: Settings, inputs: Iterable[StoredPath]) -> None:
    os.environ.update(settings.crawl.environment)
    spark.sparkContext.environment.update(settings.crawl.environment)
    for name, value in stage_properties(settings, inputs).items():
        spark.conf.set(name, value)


def read_parquet(spark: SparkSession, schema: StructType | str, *paths: StoredPath) -> DataFrame:
    """In a stage that is tuned for one partition, Spark then plans no shuffle at all."""
    rows = spark.read.schema(schema).parquet(*map(str, paths))
    return rows.coalesce(1) if spark.conf.get("spark.sql.shuffle.partitions") == "1" else rows


def tasks_for(spark: SparkSession, rows: int, rows_a_task: int, tasks_a_core: int = 1) -> int:
    """No more than repay their start, for work that first loads a model. Several to a core even out their ends."""
    return min(1 + rows // rows_a_task, tasks_a_core * spark.sparkContext.defaultParallelism)


def _drop_yarn_defaults(jvm: Any) -> None:
    """Each scan and each write sends all of Hadoop's settings to its tasks. Two thirds of them are these."""
    for adds_them in ("org.apache.hadoop.mapred.JobConf", "org.apache.hadoop.mapreduce.Job"):
        jvm.java.lang.Class.forName(adds_them)
    configuration = jvm.org.apache.hadoop.conf.Configuration
    files = configuration._java_lang_class.getDeclaredField("defaultResources")
    files.setAccessible(True)
    files.get(None).removeAll(["yarn-default.xml", "mapred-default.xml"])
    configuration.reloadExistingConfigurations()
