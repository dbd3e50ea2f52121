"""What the benchmarks share: where the real files are, a timer and a table printer."""

import os
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

REAL_DATA = Path(os.environ.get("THERMOVOLT_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def cpu_ms(job: Callable[[], object], repeats: int = 5) -> float:
    """Median processor time of `job` after one warm-up call. Unlike wall time, it holds on a busy machine."""
    job()
    times_ms = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times_ms.append((time.process_time() - start) * 1000)
    return statistics.median(times_ms)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, as the docs quote it."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    print(flush=True)
