"""How Spark is started and tuned: the same for the command, Airflow and the tests."""

import os
import sys
from collections.abc import Iterable, Mapping
from importlib.metadata import distributions, version
from pathlib import Path
from typing import Literal

from weblode.base.errors import WeblodeError
from weblode.base.filesystem.files import StoredPath, dataset, total_bytes
from weblode.runner.launch.java import find_java
from weblode.runner.launch.shipping import FOLDER, code_archive
from weblode.settings import Settings

# Under this much input, compiling and adapting a query takes longer than running it.
SMALL_INPUT_BYTES = 5_000_000
SMALL_INPUT_ROWS = 200_000  # Parquet packs a million rows of readers' keywords into 3 MB
# Under this much, starting a task takes longer than its work, so a query runs as one.
TINY_INPUT_BYTES = 500_000
TINY_INPUT_ROWS = 10_000
CLUSTER_PARTITIONS = 400  # adaptive execution joins those that turn out small
KUBERNETES_PROVIDER = "apache-airflow-providers-cncf-kubernetes"
LOG_CONFIG = Path(__file__).with_name("log4j2.properties")
# Spark's classes, ready to map: it halves the JVM's start. `make install` writes it, and Java ignores a stale one.
CLASS_ARCHIVE = Path(sys.prefix) / f"spark-{version('pyspark')}-classes.jsa"
# Most of Spark's planner runs too seldom to repay its compiling.
_QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:CompileThresholdScaling=4", "-XX:+UseSerialGC", "-Xmn192m")
_ANY_RUN = (
    "-XX:MetaspaceSize=256m",
    "-XX:+UseTransparentHugePages",  # on Linux; Spark has Java ignore the options that it does not know
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",  # the only classes are Spark's own
)
# Java's own linear algebra, whatever the machine has: looking for a native one prints errors where there is none.
_PLAIN_ALGEBRA = tuple(f"-Ddev.ludovic.netlib.{library}.allowNative=false" for library in ("blas", "lapack"))
# Java's optimising compiler is kept for loops over rows. By default it spends most of its time on Spark's planner.
_LONG_RUN = (
    "-XX:+UseParallelGC",
    "-XX:Tier4InvocationThreshold=200000",
    "-XX:Tier4MinInvocationThreshold=100000",
    "-XX:Tier4CompileThreshold=300000",
    "-XX:Tier4BackEdgeThreshold=400000",
    "-XX:FreqInlineSize=100",
    "-XX:InlineSmallCode=1000",
    "-Darrow.enable_unsafe_memory_access=true",  # no check of bounds on every value that passes to or from Python
)


def spark_properties(settings: Settings, inputs: Iterable[StoredPath] = (), jobs: Iterable[str] = ()) -> dict[str, str]:
    """Those that are fixed when Spark starts, but for the user's own, which go in its `properties_file`.

    `inputs` are the files and folders that it is expected to read, and `jobs` the modules that it will run.
    """
    java_options = [f"-Dlog4j2.configurationFile={LOG_CONFIG.as_uri()}", *_ANY_RUN, *_PLAIN_ALGEBRA]
    properties: dict[str, object] = {
        "spark.driver.memory": settings.spark.driver_memory,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.speculation": False,  # a second copy of a crawl task would break its hosts' delays
        "spark.sql.session.timeZone": settings.zone.key,
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
        "spark.sql.parquet.compression.codec": "zstd",
        "spark.hadoop.parquet.size.statistics.enabled": False,  # nothing reads them, and they cost at every value
        "spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs": False,  # a run's counts mark its end
        "spark.buffer.pageSize": "2m",  # each sort and each sum clears a page first, by default of 64 MB
        "spark.sql.execution.arrow.pyspark.enabled": True,
        "spark.sql.artifact.isolation.enabled": False,
        # The only one is MLlib's functions on vectors, which take a second to register. Name any other in
        # spark.sql.extensions.
        "spark.sql.extensions.test.loadFromCp": False,
        "spark.python.sql.dataFrameDebugging.enabled": False,  # it walks the stack at every column expression
        "spark.executorEnv.OMP_NUM_THREADS": 1,  # Spark already runs a task on every core
        "spark.python.daemon.module": "spark_jobs.entry.daemon",
        "spark.executorEnv.WEBLODE_JOBS": " ".join(jobs),
    }
    if settings.spark.master.startswith("local"):  # local-cluster too
        properties |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    if CLASS_ARCHIVE.exists():
        java_options += [f'"-XX:SharedArchiveFile={CLASS_ARCHIVE}"', "-Xlog:cds*=off"]
    java_options += _QUICK_START if _size_of(inputs) != "large" else _LONG_RUN
    properties["spark.driver.extraJavaOptions"] = " ".join(java_options)
    return _not_overridden(properties, settings) | ({} if _is_local(settings) else _shipped_code(settings))


def stage_properties(settings: Settings, inputs: Iterable[StoredPath]) -> dict[str, str]:
    """Those that can change within a session, chosen for one stage by the size of what it reads."""
    size = _size_of(inputs)
    small, tiny = size != "large", size == "tiny" and _is_local(settings)
    many = 8 * (os.cpu_count() or 1) if _is_local(settings) else CLUSTER_PARTITIONS
    properties = {
        "spark.sql.shuffle.partitions": 1 if tiny else 2 if small else many,
        "spark.sql.autoBroadcastJoinThreshold": -1 if tiny else "10m",  # a broadcast is a job of its own
        "spark.sql.adaptive.enabled": not small,
        "spark.sql.codegen.wholeStage": not small,
        "spark.sql.codegen.factoryMode": "NO_CODEGEN" if small else "FALLBACK",
    }
    return _not_overridden(properties, settings)


def spark_environment(settings: Settings) -> dict[str, str]:
    """Variables that lead Spark to this installation's Python, and to a Java that is new enough."""
    programs = Path(sys.executable).parent
    environment = {
        "PATH": os.pathsep.join([str(programs), os.environ.get("PATH", "")]),
        "PYSPARK_PYTHON": (not _is_local(settings) and settings.spark.executor_python) or sys.executable,
        "PYSPARK_DRIVER_PYTHON": sys.executable,
        "JAVA_HOME": str(find_java()),
    }
    if settings.spark.master.startswith("local"):  # local-cluster too
        environment["SPARK_LOCAL_IP"] = "127.0.0.1"
    if settings.storage.user:
        environment["HADOOP_USER_NAME"] = settings.storage.user
    return environment


def require_provider(settings: Settings) -> None:
    """Airflow's Spark hook needs one for Kubernetes, and without it fails with a NameError."""
    if settings.spark.master.startswith("k8s://") and not any(distributions(name=KUBERNETES_PROVIDER)):
        raise WeblodeError(
            f"A k8s:// master needs {KUBERNETES_PROVIDER}. In Weblode's folder, install its extra: "
            f"{sys.executable} -m pip install -c requirements.txt -e '.[kubernetes]'"
        )


def _shipped_code(settings: Settings) -> dict[str, str]:
    """Added to the user's own values of these lists."""
    archive = f"{code_archive().as_uri()}#{FOLDER}"
    ours = {"spark.archives": (archive, ","), "spark.executorEnv.PYTHONPATH": (FOLDER, ":")}
    return {
        name: joint.join(filter(None, [value, str(settings.spark.conf.get(name, ""))]))
        for name, (value, joint) in ours.items()
    }


def _is_local(settings: Settings) -> bool:
    return settings.spark.master.partition("[")[0] == "local"


def _size_of(paths: Iterable[StoredPath]) -> Literal["tiny", "small", "large"]:
    paths = list(paths)
    if (size := total_bytes(paths)) >= SMALL_INPUT_BYTES:
        return "large"
    if (rows := sum(dataset(path).count_rows() for path in paths if path.is_dir())) >= SMALL_INPUT_ROWS:
        return "large"
    return "tiny" if size < TINY_INPUT_BYTES and rows < TINY_INPUT_ROWS else "small"


def _not_overridden(properties: Mapping[str, object], settings: Settings) -> dict[str, str]:
    return {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in properties.items()
        if name not in settings.spark.conf
    }
