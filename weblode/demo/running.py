"""The two ways in which the demo runs a pipeline."""

import logging
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date

from weblode.catalog.tables import find_stages
from weblode.errors import WeblodeError
from weblode.launch.airflow import Airflow
from weblode.launch.drivers import driver_command
from weblode.runs.counts import Counts
from weblode.runs.plan import Options
from weblode.warehouse.ledger import Ledger

log = logging.getLogger(__name__)


@contextmanager
def by_command(airflow: Airflow, pipeline: str, options: Options) -> Iterator[None]:
    """Runs days as `weblode run` does, during the block, and waits for them at its end."""
    command = driver_command("pipeline", pipeline, options.model_dump_json())
    with subprocess.Popen(command, env=airflow.environment) as process:
        yield
    if process.returncode:
        raise WeblodeError(f"The sample's {pipeline} failed; the cause is above.")


def by_airflow(airflow: Airflow, pipeline: str, day: date) -> None:
    """Runs the real DAG for a day, and reports each stage as the ledger shows it published."""
    ledger, waiting = Ledger(airflow.home), list(find_stages(pipeline))
    path = airflow.log_file(f"demo-{pipeline}")
    command = airflow.command("dags", "test", pipeline, day.isoformat())
    with (
        path.open("wb") as output,
        subprocess.Popen(command, env=airflow.environment, stdout=output, stderr=output) as dag,
    ):
        while dag.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                dag.wait(1)
            for stage in [stage for stage in waiting if day in ledger.published_runs(stage.writes[0].name)]:
                waiting.remove(stage)
                counts = ledger.folder(stage.writes[0].name, day).with_name("counts.json").read_bytes()
                log.info("%s %s: %s", day, stage.name, Counts.model_validate_json(counts))
    if dag.returncode or waiting:
        raise WeblodeError(f"The DAG {pipeline} failed. Its output is in {path}.")
