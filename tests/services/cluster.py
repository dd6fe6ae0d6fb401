"""A standalone Spark master and two workers, from the pip package. The workers' Python has no Weblode installed."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
import pyspark

from tests.services.servers import free_port, serving, until
from weblode.runner.launch.java import find_java
from weblode.runner.launch.spark import CLASS_ARCHIVE

SPARK_HOME = Path(pyspark.__file__).parent
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


@dataclass(frozen=True)
class Cluster:
    port: int
    web_port: int
    python: Path
    workers: list

    def settings(self):
        options = " ".join([*QUICK_START, f"-XX:SharedArchiveFile={CLASS_ARCHIVE}", "-Xlog:cds*=off"])
        return f"""[spark]
master = "spark://127.0.0.1:{self.port}"
executor_python = "{self.python}"
[spark.conf]
"spark.driver.host" = "127.0.0.1"
"spark.executor.extraJavaOptions" = "{options}"
"spark.locality.wait" = "0"
"""

    def state(self):
        return httpx.get(f"http://127.0.0.1:{self.web_port}/json/", trust_env=False, timeout=60).json()

    def executors(self):
        return [child for worker in self.workers for child in psutil.Process(worker.pid).children()]


@contextmanager
def running_cluster(folder):
    cluster = Cluster(free_port(), free_port(), _python_without_weblode(folder / "python"), [])
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "JAVA_HOME": str(find_java())}
    environment |= {"SPARK_HOME": str(SPARK_HOME), "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}
    java = [find_java() / "bin" / "java", "-Xmx256m", *QUICK_START, "-Dspark.master.rest.enabled=false"]
    java += ["-cp", f"{SPARK_HOME}/jars/*"]
    master = [*java, "org.apache.spark.deploy.master.Master", "--host", "127.0.0.1", "--port", str(cluster.port)]
    with ExitStack() as running:
        master += ["--webui-port", str(cluster.web_port)]
        running.enter_context(serving(master, folder / "master.log", cluster.web_port, env=environment, cwd=folder))
        for name in ("first", "second"):
            worker = [*java, "org.apache.spark.deploy.worker.Worker", "--host", "127.0.0.1", "--webui-port", "0"]
            worker += [
                "--cores",
                "1",
                "--memory",
                "2g",
                "--work-dir",
                folder / name,
                f"spark://127.0.0.1:{cluster.port}",
            ]
            log = folder / f"{name}.log"
            cluster.workers.append(running.enter_context(serving(worker, log, env=environment, cwd=folder)))
        until(lambda: cluster.state()["aliveworkers"] == 2, 180)
        yield cluster


def _python_without_weblode(folder):
    """It sees the libraries, but not the file that points at the checkout: a path file's own are not followed."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(str(SPARK_HOME.parent))
    python = folder / "bin" / "python"
    assert subprocess.run([python, "-I", "-c", "import weblode.home"], capture_output=True).returncode
    return python
