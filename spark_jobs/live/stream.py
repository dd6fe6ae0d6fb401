"""The streaming query: a micro-batch of messages every half second, handed to the consumer on the driver."""

import logging
from collections.abc import Mapping
from threading import Event

from pyspark.sql import DataFrame, SparkSession

from spark_jobs.live.sources import Source
from weblode.base.errors import WeblodeError
from weblode.pipelines.recommend.live.consumer import Consumer, Message
from weblode.runner.launch.spark import spark_properties
from weblode.settings import Settings

log = logging.getLogger(__name__)

TRIGGER = "500 milliseconds"
RETRY_SECONDS = 5
_JAVA_OPTIONS = "spark.driver.extraJavaOptions"
# A short job has Java compile late. Here each batch runs the same planner again, and readers wait for it.
_COMPILE_SOON = "-XX:CompileThresholdScaling=0.25"
_PROPERTIES = {
    "spark.sql.adaptive.enabled": False,
    "spark.sql.files.minPartitionNum": 1,
    "spark.sql.files.openCostInBytes": 0,
    "spark.sql.sources.parallelPartitionDiscovery.threshold": 1000,  # past it, each file costs a task to look at
    # Hadoop's FileContext starts several processes to rename a local file, and a batch renames two.
    "spark.sql.streaming.checkpointFileManagerClass": (
        "org.apache.spark.sql.execution.streaming.checkpointing.FileSystemBasedCheckpointFileManager"
    ),
    # Nothing shows them, and a thousand of each would stay in memory.
    "spark.sql.ui.retainedExecutions": 10,
    "spark.ui.retainedJobs": 10,
    "spark.ui.retainedStages": 10,
}


def stream_settings(settings: Settings, source: Source) -> Settings:
    """Always a local Spark: a job that never ends would hold a cluster's cores, and a batch is too small to share."""
    conf = _PROPERTIES | ({"spark.jars": ",".join(map(str, source.jars))} if source.jars else {})

    def local(conf: Mapping[str, object]) -> Settings:
        spark = settings.spark.model_copy(update={"master": "local[2]", "conf": conf})
        return settings.model_copy(update={"spark": spark})

    return local(conf | {_JAVA_OPTIONS: f"{spark_properties(local(conf))[_JAVA_OPTIONS]} {_COMPILE_SOON}"})


def run_stream(spark: SparkSession, source: Source, consumer: Consumer, stop: Event) -> None:
    """Until `stop`. A query that fails is started again, and repeats the batch that it had not finished."""
    while not stop.is_set():
        try:
            _run_query(spark, source, consumer, stop)
        except WeblodeError as error:
            log.warning("%s Trying again in %d s.", error, RETRY_SECONDS)
            stop.wait(RETRY_SECONDS)


def _run_query(spark: SparkSession, source: Source, consumer: Consumer, stop: Event) -> None:
    batches = 0
    own_failure = None

    def consume(batch: DataFrame, number: int) -> None:
        nonlocal batches, own_failure
        columns = (column.to_pylist() for column in batch.toArrow().columns)
        messages = [Message(body or b"", place, arrived) for body, place, arrived in zip(*columns, strict=True)]
        try:
            consumer.consume(messages)
            consumer.count_expired(source.finish(number, messages))
        except Exception as error:
            own_failure = error  # Spark's account of it is a page of frames
            raise
        batches += 1

    stream, checkpoint = source.open(spark)
    writer = stream.writeStream.foreachBatch(consume).option("checkpointLocation", f"file:{checkpoint}")
    query = writer.trigger(processingTime=TRIGGER).start()
    while query.isActive and batches < source.batches_a_query and not stop.wait(1):
        pass
    failure = own_failure or query.exception()
    query.stop()
    if failure:
        cause = str(failure).strip().partition("\n")[0] or type(failure).__name__
        raise WeblodeError(f"The stream failed: {cause[:500].rstrip('.')}.")
