"""Ends a driver whose Airflow task or JVM has gone. Neither of them can pass on a SIGKILL."""

import os
import threading
import time

import psutil


def end_with(*pids: int) -> None:
    """The driver's exit ends the JVM, and that ends the executors' work."""
    processes = [psutil.Process(pid) for pid in pids]

    def watch() -> None:
        try:
            while all(process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in processes):
                time.sleep(0.5)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
