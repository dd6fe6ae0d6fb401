import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.services

# A JVM holds one Spark context, so a cluster needs a process of its own.
ON_TWO_EXECUTORS = """
import json, os, shutil
from pyspark import BarrierTaskContext
from spark_jobs.job import Job
from spark_jobs.session import start_session
from tests.staging import write
from weblode.home import Home
from weblode.content.language.words import segmenter

home = Home.from_environment()
with start_session("dictionary", home.settings()) as spark:
    assets = Job(spark, write(home, visits=[])).assets
    shutil.rmtree(home.path / "lists")  # executors cannot count on the driver's disk

    def cut(_):
        BarrierTaskContext.get().barrier()  # both tasks at once, so one on each executor
        yield os.getppid(), segmenter(assets.value).cut("根管治疗后牙周袋变浅")

    print(json.dumps(dict(spark.sparkContext.parallelize(range(2), 2).barrier().mapPartitions(cut).collect())))
"""


def test_the_users_dictionary_reaches_every_executor(home, pytestconfig):
    home.settings_file.write_text('[spark]\nmaster = "local-cluster[2,1,1024]"')
    (home.path / "lists").mkdir()
    (home.path / "lists" / "dictionary.txt").write_text("根管治疗\n", encoding="utf-8")
    done = subprocess.run([sys.executable, "-c", ON_TWO_EXECUTORS], cwd=pytestconfig.rootpath, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    assert [words[0] for words in json.loads(done.stdout).values()] == ["根管治疗", "根管治疗"]


SEEN_BY_SPARK_AND_BY_PS = """
import json, psutil
from spark_jobs.session import start_session
from weblode.home import Home

with start_session("secrets", Home.from_environment().settings()) as spark:
    # as_dict gives None for a child that has ended and is not reaped yet.
    commands = [" ".join(child.as_dict()["cmdline"] or []) for child in psutil.Process().children(recursive=True)]
    print(json.dumps([dict(spark.sparkContext.getConf().getAll()), " ".join(commands)]))
"""


def test_the_users_properties_reach_spark_but_no_command_line(home, monkeypatch, pytestconfig):
    secret = 'hunter2 =:\\"密码\n#'
    own = {"spark.hadoop.fs.s3a.secret.key": secret, "spark.driver.memory": "700m", "spark.speculation": True}
    lines = [f'"{name}" = {json.dumps(value)}' for name, value in own.items()]
    home.settings_file.write_text("\n".join(["[spark.conf]", *lines]))
    (home.path / "spark-defaults.conf").write_text("spark.site.rule kept\nspark.driver.memory 900m")
    monkeypatch.setenv("SPARK_CONF_DIR", str(home.path))
    program = [sys.executable, "-c", SEEN_BY_SPARK_AND_BY_PS]
    properties, commands = json.loads(subprocess.check_output(program, cwd=pytestconfig.rootpath))
    assert [properties[name] for name in (*own, "spark.site.rule")] == [secret, "700m", "true", "kept"]
    assert "-Xmx700m" in commands and "hunter2" not in commands
