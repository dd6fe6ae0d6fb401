"""The day that a command reads when none is named."""

from datetime import date

from weblode.base.errors import WeblodeError
from weblode.tables.catalog.declarations import Stage
from weblode.tables.catalog.tables import WRITERS
from weblode.tables.warehouse.ledger import Ledger


def latest_day(ledger: Ledger, table: str) -> date:
    if not (latest := ledger.latest(table)):
        raise WeblodeError(
            f"No day of {table} is published in {ledger.home.path}. "
            f"`weblode run {WRITERS[table].pipeline}` makes one, or set WEBLODE_HOME."
        )
    day: date = latest.day
    return day


def latest_run_day(ledger: Ledger, stage: Stage) -> date:
    """That of the run that started last, since it is the one that has just failed or warned."""
    if not (runs := [run for run in ledger.runs(stage.pipeline) if run.stage == stage.name]):
        raise WeblodeError(f"{stage.name} has never run. `weblode run {stage.pipeline}` runs it.")
    day: date = max(runs, key=lambda run: run.run_id).day
    return day
