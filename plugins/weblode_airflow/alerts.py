"""The alert that fires when a day's digest is late."""

import logging
from datetime import UTC, datetime, timedelta
from pkgutil import resolve_name
from typing import Any

from airflow.sdk.definitions.callback import SyncCallback
from airflow.sdk.definitions.deadline import DeadlineAlert, DeadlineReference

from weblode.days import day_of_run
from weblode.home import Home

log = logging.getLogger(__name__)

ALERTS_FILE = "alerts.log"


def digest_deadline() -> DeadlineAlert | None:
    """Counted from the day itself and not from the run's start, so a run that starts late is late too."""
    hours = Home.from_environment().settings().watch.deadline_hours
    if not hours:
        return None
    return DeadlineAlert(
        name="The digest is late",
        reference=DeadlineReference.DAGRUN_LOGICAL_DATE,  # the midnight that begins the day
        interval=timedelta(days=1, hours=hours),
        callback=SyncCallback(report_late_digest),  # every notifier can send synchronously, and only some otherwise
    )


def report_late_digest(context: dict[str, Any]) -> None:
    """Airflow calls this for every run that is past its deadline, as any backfill of an old day is from its start."""
    run = context["dag_run"]
    if run["run_type"] != "scheduled":
        return
    home = Home.from_environment()
    settings = home.settings()
    logical_date, run_after = (datetime.fromisoformat(run[name]) for name in ("logical_date", "run_after"))
    day = day_of_run(None, logical_date, run_after, settings.zone)
    message = (
        f"The digest of {day} is late: it was due {settings.watch.deadline_hours:g} hours after the day's end, "
        f"and its run {run['dag_run_id']} is {run['state']}."
    )
    log.error("%s", message)
    # Written before the notifier is tried, which may fail.
    with (home.path / ALERTS_FILE).open("a", encoding="utf-8") as alerts:
        alerts.write(f"{datetime.now(UTC).astimezone(settings.zone):%Y-%m-%d %H:%M:%S%z} {message}\n")
    if settings.watch.notifier:
        notifier = resolve_name(settings.watch.notifier)(**settings.watch.notifier_arguments)
        notifier(context | {"message": message, "day": day})
