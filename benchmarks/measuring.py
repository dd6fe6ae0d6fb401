"""Time and memory of a command together with all its descendants, such as Spark's JVM and Python workers."""

import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.wall:.0f} s wall, {self.cpu:.0f} s CPU, {self.peak_bytes / 1e9:.2f} GB at peak"


def measure(command: list[str], env: dict[str, str] | None = None) -> Usage:
    """Memory is the sum of proportional set sizes, so pages that forked workers share count once."""
    started, peak, cpu = time.monotonic(), 0, {}
    with subprocess.Popen(command, env=env) as running:
        root = psutil.Process(running.pid)
        while running.returncode is None:
            memory = 0
            for process in [root, *root.children(recursive=True)]:
                with suppress(psutil.Error):
                    cpu[process] = sum(process.cpu_times()[:2])
                    memory += process.memory_full_info().pss
            peak = max(peak, memory)
            with suppress(subprocess.TimeoutExpired):
                running.wait(SAMPLE_SECONDS)
    if running.returncode:
        raise subprocess.CalledProcessError(running.returncode, command)
    return Usage(time.monotonic() - started, sum(cpu.values()), peak)
