"""What a whole command costs, with the workers that it starts. Linux and macOS."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import psutil

_RSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float
    """Of the largest process."""


def python_cost(*arguments: object) -> Cost:
    """Run `python ARGUMENTS...`, which must succeed."""
    command = [sys.executable, *map(str, arguments)]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _RSS_BYTES / 1e6)


def command_cost(*arguments: object) -> Cost:
    """Run `thermovolt ARGUMENTS...`."""
    return python_cost("-m", "thermovolt", *arguments)


@contextmanager
def running_python(*arguments: object) -> Iterator[psutil.Popen]:
    """Run `python ARGUMENTS...` until the block ends."""
    with psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def running_command(*arguments: object) -> AbstractContextManager[psutil.Popen]:
    return running_python("-m", "thermovolt", *arguments)


def cpu_s(processes: Iterable[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def keep_to_cores(cores: int) -> None:
    """This process and all that it starts, where the system allows."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
