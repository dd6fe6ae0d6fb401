"""When DAGs run, and which day a run makes."""

from datetime import date, datetime, timedelta
from typing import Any

import pendulum
from airflow.sdk import Context, CronDataIntervalTimetable, CronTriggerTimetable, Param

from weblode.days import day_of_run
from weblode.home import Home

DAY_HELP = (
    "The day to make. Leave it empty for the logical date's day. "
    "With no logical date, or one whose day has not ended, the run makes yesterday."
)


def daily() -> dict[str, Any]:
    """A DAG's arguments. Its run starts at the midnight that ends its day."""
    zone = Home.from_environment().settings().zone.key
    return _arguments(CronDataIntervalTimetable("0 0 * * *", timezone=zone), zone)


def weekly() -> dict[str, Any]:
    """A DAG's arguments. Its run makes a Sunday, six hours after that day ends, when the daily crawls are done."""
    zone = Home.from_environment().settings().zone.key
    return _arguments(CronTriggerTimetable("0 6 * * 1", timezone=zone), zone)


def _arguments(schedule: object, zone: str) -> dict[str, Any]:
    return {
        "schedule": schedule,
        # Airflow runs no task before the start date, and archives are backfilled far into the past.
        "start_date": datetime(1996, 1, 1, tzinfo=pendulum.timezone(zone)),
        "catchup": False,
        "params": {"day": Param(None, type=["null", "string"], format="date", title="Day", description=DAY_HELP)},
        "default_args": {"owner": "weblode", "retries": 2, "retry_delay": timedelta(minutes=2)},
        "tags": ["weblode"],
    }


def day_of(context: Context) -> date:
    run = context["dag_run"]
    zone = Home.from_environment().settings().zone
    return day_of_run(context["params"].get("day"), run.logical_date, run.run_after, zone)
