"""Time and memory of a command together with all its descendants, such as Spark's JVM and Python workers."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock, Thread

import psutil

SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    peak_bytes: int
    own_peak_bytes: int  # of the command's own process, which in a Spark job is the driver's Python

    def __str__(self) -> str:
        return f"{self.wall:.0f} s wall, {self.cpu:.0f} s CPU, {self.peak_bytes / 1e9:.2f} GB at peak"


def measure(
    command: list[str], env: dict[str, str] | None = None, on_line: Callable[[str, Usage], None] | None = None
) -> Usage:
    """Memory is the sum of proportional set sizes, so pages that forked workers share count once.

    `on_line` is given each line of standard error, with the usage since the line before.
    """
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True, errors="replace") as running:
        meter = _Meter(running.pid)

        def follow() -> None:
            for line in running.stderr or ():
                if on_line:
                    on_line(line.rstrip(), meter.lap())
                else:
                    sys.stderr.write(line)

        follower = Thread(target=follow)
        follower.start()
        while running.returncode is None:
            meter.sample()
            with suppress(subprocess.TimeoutExpired):
                running.wait(SAMPLE_SECONDS)
        usage = meter.since(0)
        follower.join()
    if running.returncode:
        raise subprocess.CalledProcessError(running.returncode, command)
    return usage


class _Meter:
    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self._cpu: dict[psutil.Process, float] = {}
        self._samples = [(time.monotonic(), 0.0, 0, 0)]  # the time, CPU so far, all memory, and the root's
        self._lap = 0
        self._lock = Lock()

    def sample(self) -> None:
        with self._lock, suppress(psutil.NoSuchProcess):
            memory = {}
            for process in [self._root, *self._root.children(recursive=True)]:
                with suppress(psutil.Error):
                    self._cpu[process] = sum(process.cpu_times()[:2])
                    memory[process] = process.memory_full_info().pss
            totals = sum(self._cpu.values()), sum(memory.values()), memory.get(self._root, 0)
            self._samples.append((time.monotonic(), *totals))

    def lap(self) -> Usage:
        self.sample()
        first, self._lap = self._lap, len(self._samples) - 1
        return self.since(first)

    def since(self, first: int) -> Usage:
        times, cpu, memory, own = zip(*self._samples[first:], strict=True)
        return Usage(time.monotonic() - times[0], cpu[-1] - cpu[0], max(memory), max(own))
