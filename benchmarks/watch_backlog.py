"""How fast `thermovolt watch` drains a backlog on one worker and on two: `python -m benchmarks.watch_backlog`.

The files are those of `throughput`, and so is the method: the difference between many and a few leaves out start-up.
"""

import tempfile
from pathlib import Path

from benchmarks.processes import Cost, command_cost, keep_to_cores
from benchmarks.throughput import CORES, FEW_FILES, fill_with_substations
from benchmarks.timing import print_table

MANY_FILES = 216
WORKERS = (1, CORES)


def costs(files: int) -> list[Cost]:
    with tempfile.TemporaryDirectory() as scratch:
        (camera := Path(scratch, "camera")).mkdir()
        fill_with_substations(camera, files, photo=False)
        command = ("watch", camera, "--once", "--settle", 0)
        return [command_cost(*command, "--out", Path(scratch, f"{count}"), "--workers", count) for count in WORKERS]


def main() -> None:
    keep_to_cores(CORES)
    files, rows = MANY_FILES - FEW_FILES, []
    for workers, few, many in zip(WORKERS, costs(FEW_FILES), costs(MANY_FILES), strict=True):
        rows.append([workers, files / (many.wall_s - few.wall_s), 1000 * (many.cpu_s - few.cpu_s) / files])
    print_table(["Workers", "Files a second, wall", "Processor, ms a file"], rows)


if __name__ == "__main__":
    main()
