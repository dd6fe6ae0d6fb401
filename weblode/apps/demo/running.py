"""The two ways in which the demo runs pipelines. They run side by side, as one small Spark job leaves a core idle."""

import logging
import subprocess
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date

from weblode.base.errors import WeblodeError
from weblode.runner.launch.airflow import Airflow
from weblode.runner.launch.drivers import driver_command
from weblode.runner.runs.counts import Counts
from weblode.runner.runs.plan import Options
from weblode.tables.catalog.tables import find_stages
from weblode.tables.lake import COUNTS
from weblode.tables.warehouse.ledger import Ledger

log = logging.getLogger(__name__)


@contextmanager
def by_command(airflow: Airflow, runs: Mapping[str, Options]) -> Iterator[None]:
    """Runs pipelines as `weblode run` does, during the block, and waits for them at its end."""
    with ExitStack() as running:
        commands = {name: driver_command("pipeline", name, options.model_dump_json()) for name, options in runs.items()}
        drivers = {n: running.enter_context(subprocess.Popen(c, env=airflow.environment)) for n, c in commands.items()}
        yield
    if failed := [name for name, driver in drivers.items() if driver.returncode]:
        raise WeblodeError(f"The sample's {failed[0]} failed; the cause is above.")


def by_airflow(airflow: Airflow, pipelines: Sequence[str], day: date) -> None:
    """Runs the real DAGs for a day, and reports each stage as the ledger shows it published."""
    ledger = Ledger(airflow.home)
    with ExitStack() as running:
        dags = {}
        for pipeline in pipelines:
            output = running.enter_context(airflow.log_file(f"demo-{pipeline}").open("wb"))
            command = airflow.command("dags", "test", pipeline, day.isoformat())
            dag = subprocess.Popen(command, env=airflow.environment, stdout=output, stderr=output)
            dags[pipeline] = running.enter_context(dag)
            # Each begins by writing all the DAGs into Airflow's database, which two must not do at once.
            while dag.poll() is None and not ledger.latest_run(find_stages(pipeline)[0], day):
                time.sleep(0.2)
        _report_stages(ledger, dags, day)
    if failed := [name for name, dag in dags.items() if dag.returncode]:
        raise WeblodeError(f"The DAG {failed[0]} failed. Its output is in {airflow.log_file(f'demo-{failed[0]}')}.")


def _report_stages(ledger: Ledger, dags: Mapping[str, subprocess.Popen[bytes]], day: date) -> None:
    """Asks only about each pipeline's next stage, since the polling takes its CPU from the stages."""
    waiting = [deque(find_stages(pipeline)) for pipeline in dags]
    while any(waiting) and any(dag.poll() is None for dag in dags.values()):
        time.sleep(1)
        for stages in waiting:
            while stages and day in ledger.published_runs(stages[0].writes[0].name):
                stage = stages.popleft()
                counts = ledger.folder(stage.writes[0].name, day).with_name(COUNTS).read_bytes()
                log.info("%s %s %s: %s", day, stage.pipeline, stage.name, Counts.model_validate_json(counts))
