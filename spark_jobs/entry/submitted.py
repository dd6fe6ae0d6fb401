"""What spark-submit runs for an Airflow task: the task's pid, then `write PLAN` or `check PLAN TABLE`."""

import spark_jobs.entry.installed  # noqa: F401

# isort: split
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from spark_jobs.checking import check_on_spark
from spark_jobs.entry.watchdog import end_with
from spark_jobs.session import open_session, stop_session
from weblode.base.errors import WeblodeError
from weblode.base.outages import outside_cause
from weblode.base.progress import log_to_stderr
from weblode.home import Home
from weblode.runner.checks.findings import FINDINGS
from weblode.runner.runs.plan import Plan
from weblode.tables.catalog.tables import TABLES


def main(task_pid: str, action: str, plan_file: str, table: str = "") -> None:
    log_to_stderr()
    end_with(int(task_pid), os.getppid())
    plan = Plan.load(Home.from_environment().locate(plan_file))
    with ThreadPoolExecutor(1) as background:  # Python would sit idle while the session starts
        background.submit(import_module, plan.stage.job if action == "write" else "weblode.runner.checks.suites")
        background.submit(import_module, "pyarrow.dataset")  # for counting rows; it brings pandas
        spark = open_session({})
    try:
        if action == "write":
            from spark_jobs.writing import write_stage  # its libraries came with the job, while the session started

            write_stage(spark, plan)
        else:
            plan.findings_file(table).write_bytes(FINDINGS.dump_json(check_on_spark(spark, plan, TABLES[table])))
    except WeblodeError as error:
        plan.error_file.write_text(str(error), encoding="utf-8")
        sys.exit(1)
    except Exception as error:
        if not (cause := outside_cause(error)):
            raise
        sys.exit(cause)
    finally:
        stop_session(spark)


if __name__ == "__main__":
    main(*sys.argv[1:])
