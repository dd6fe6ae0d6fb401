"""Hands the process over to a pipeline on Spark."""

import os
import sys
from typing import NoReturn

from weblode.errors import WeblodeError
from weblode.runs.plan import Options


def pipeline_command(pipeline: str, options: Options) -> list[str]:
    if options.last_day < options.first_day:
        raise WeblodeError(f"--until {options.last_day} is before --day {options.first_day}.")
    return [sys.executable, "-P", "-m", "spark_jobs.entry.pipeline", pipeline, options.model_dump_json()]


def become_pipeline(pipeline: str, options: Options) -> NoReturn:
    """Replaces this process, so that ending the command ends Spark's driver."""
    os.execv(sys.executable, pipeline_command(pipeline, options))
