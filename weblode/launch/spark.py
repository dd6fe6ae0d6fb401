"""How Spark is started: the same for the command, Airflow and the tests."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from weblode.launch.java import find_java
from weblode.settings import Settings

# Under this much input a run's time is mostly the JVM's start-up and compilation, not the work.
SMALL_INPUT_BYTES = 30_000_000
LOG_CONFIG = Path(__file__).with_name("log4j2.properties")


def spark_properties(settings: Settings, inputs: Iterable[Path] = ()) -> dict[str, str]:
    """`inputs` are the files and folders that the run is expected to read."""
    java_options = [f"-Dlog4j2.configurationFile={LOG_CONFIG.as_uri()}"]
    properties: dict[str, object] = {
        "spark.driver.memory": settings.spark.driver_memory,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.speculation": False,  # a second copy of a crawl task would break its hosts' delays
        "spark.sql.session.timeZone": settings.zone.key,
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
        "spark.sql.parquet.compression.codec": "zstd",
        "spark.sql.execution.arrow.pyspark.enabled": True,
        "spark.executorEnv.OMP_NUM_THREADS": 1,  # Spark already runs a task on every core
    }
    if settings.spark.master.startswith("local"):
        properties |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
        if _size(inputs) < SMALL_INPUT_BYTES:
            java_options += ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
            properties |= {"spark.sql.shuffle.partitions": 2, "spark.sql.codegen.wholeStage": False}
        else:
            java_options += ["-XX:+UseParallelGC"]
            properties |= {"spark.sql.shuffle.partitions": 8 * (os.cpu_count() or 1)}
    properties["spark.driver.extraJavaOptions"] = " ".join(java_options)
    properties |= settings.spark.conf
    return {name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in properties.items()}


def spark_environment(settings: Settings) -> dict[str, str]:
    """Variables that lead Spark to this installation's Python, and to a Java that is new enough."""
    programs = Path(sys.executable).parent
    environment = {
        "PATH": os.pathsep.join([str(programs), os.environ.get("PATH", "")]),
        "PYSPARK_PYTHON": os.environ.get("PYSPARK_PYTHON", sys.executable),
        "PYSPARK_DRIVER_PYTHON": sys.executable,
        "JAVA_HOME": str(find_java()),
        "GX_ANALYTICS_ENABLED": "false",
    }
    if settings.spark.master.startswith("local"):
        environment["SPARK_LOCAL_IP"] = "127.0.0.1"
    return environment


def _size(paths: Iterable[Path]) -> int:
    files = (file for path in paths for file in (path.iterdir() if path.is_dir() else [path]))
    return sum(file.stat().st_size for file in files if file.is_file())
