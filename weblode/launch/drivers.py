"""Hands the command's process over to a Spark driver, so that ending the command ends the driver."""

import os
import sys
from typing import NoReturn

from weblode.errors import WeblodeError
from weblode.runs.plan import Options


def driver_command(program: str, *arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", f"spark_jobs.entry.{program}", *arguments]


def become_driver(program: str, *arguments: str) -> NoReturn:
    os.execv(sys.executable, driver_command(program, *arguments))


def become_pipeline(pipeline: str, options: Options) -> NoReturn:
    if options.last_day < options.first_day:
        raise WeblodeError(f"--until {options.last_day} is before --day {options.first_day}.")
    become_driver("pipeline", pipeline, options.model_dump_json())
