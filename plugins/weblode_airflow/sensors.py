"""The sensors that DAG files use."""

from typing import Any

from airflow.sdk import BaseSensorOperator

from weblode.home import Home
from weblode.storage.settings import HDFS
from weblode_airflow.logs import WaitForLogs
from weblode_airflow.turns import in_turn

__all__ = ["in_turn", "wait_for_logs"]


def wait_for_logs(**kwargs: Any) -> BaseSensorOperator:
    if not Home.from_environment().settings().logs.path.startswith(HDFS):
        return WaitForLogs(**kwargs)
    from weblode_airflow.hdfs import WaitForHdfsLogs

    return WaitForHdfsLogs(filepath="", **kwargs)
