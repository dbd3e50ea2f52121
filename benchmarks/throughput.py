"""The whole job (read, segment, find, grade, report) beside `peer`, which only reads and segments.

Each runs as a command, on a few files and on many. The difference is the cost of a file without start-up.
Real substation frames are enlarged to 640 x 480 and stored as FLIR files; the last set is real FLIR files of that size.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import cv2
import tifffile

from benchmarks.peer import exported_network
from benchmarks.processes import Cost, command_cost, keep_to_cores, python_cost
from benchmarks.timing import REAL_DATA, print_table
from tests.formats import build
from thermovolt.formats.flir.container import COUNTS, PHOTO

SIZE = (640, 480)
FEW_FILES = 16
FRAMES = sorted((REAL_DATA / "substations" / "frames").glob("*.tiff"))
CAMERA_FILES = ("P640_water.jpg", "SC660_IR2412.jpg", "SC660_iguana.jpg", "T640_b.jpg")
SPARE = {0x70: b"", 0x71: b""}
"""Empty records after the counts, since flyr does not read a directory's last two entries."""
Fill = Callable[[Path, int], None]


def fill_with_substations(folder: Path, files: int, *, photo: bool) -> None:
    for number in range(files):
        frame = FRAMES[number * len(FRAMES) // files]
        counts = build.flir_counts(cv2.resize(tifffile.imread(frame), SIZE, interpolation=cv2.INTER_CUBIC))
        picture = build.packed(0x20, {0: ("3H", 2, *SIZE)}) + frame.with_suffix(".visible.jpg").read_bytes()
        block = build.fff(counts, records={COUNTS: b"", PHOTO: picture} | SPARE if photo else {COUNTS: b""} | SPARE)
        (folder / f"{number}.jpg").write_bytes(build.flir_jpeg(block, piece_bytes=60_000))


def fill_with_camera_files(folder: Path, files: int) -> None:
    for number, name in enumerate(islice(cycle(CAMERA_FILES), files)):
        # An exact copy would be passed over.
        (folder / f"{number}.jpg").write_bytes(
            (REAL_DATA / "cameras" / "flir" / name).read_bytes() + number.to_bytes(4)
        )


SETS: dict[str, Fill] = {
    "Substations": partial(fill_with_substations, photo=False),
    "Substations with photos": partial(fill_with_substations, photo=True),
    "Camera files": fill_with_camera_files,
}


def costs(fill: Fill, files: int, cores: int) -> tuple[Cost, Cost]:
    """Ours and the peer's."""
    with tempfile.TemporaryDirectory() as scratch:
        card = Path(scratch) / "card"
        card.mkdir()
        fill(card, files)
        return (
            command_cost("inspect", card, "--out", Path(scratch) / "out", "--workers", cores),
            python_cost("-m", "benchmarks.throughput_peer", card, cores),
        )


def start_up() -> list[tuple[str, Cost]]:
    with tempfile.TemporaryDirectory() as scratch:
        fill_with_substations(Path(scratch), 1, photo=True)
        one_file = command_cost("inspect", Path(scratch) / "0.jpg", "--out", Path(scratch) / "out")
    return [("thermovolt --help", command_cost("--help")), ("One file, cold", one_file)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=136, help="how many files are many")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    keep_to_cores(arguments.cores)
    print_table(["", "Wall, s", "Processor, s"], [(name, cost.wall_s, cost.cpu_s) for name, cost in start_up()])
    with exported_network():
        compare(arguments.files, arguments.cores, arguments.rounds)


def one_round(fill: Fill, files: int, cores: int) -> list[float]:
    """Ours and the peer's wall ms a file, the ratios in wall and processor time, and both peaks of memory."""
    few, many = costs(fill, FEW_FILES, cores), costs(fill, files, cores)
    (ours_ms, peer_ms), (ours_cpu_ms, peer_cpu_ms) = (
        [
            1000 * (getattr(long, clock) - getattr(short, clock)) / (files - FEW_FILES)
            for long, short in zip(many, few, strict=True)
        ]
        for clock in ("wall_s", "cpu_s")
    )
    return [ours_ms, peer_ms, peer_ms / ours_ms, peer_cpu_ms / ours_cpu_ms, *(cost.peak_mb for cost in many)]


def compare(files: int, cores: int, rounds: int) -> None:
    """Medians, since a shared machine's speed drifts by a third within minutes."""
    rows = []
    for name, fill in SETS.items():
        columns = list(zip(*(one_round(fill, files, cores) for _ in range(rounds)), strict=True))
        rows.append([name, *map(median, columns), f"{min(columns[2]):.1f} to {max(columns[2]):.1f}"])
    header = ["Files", "Wall, ms", "Peer", "Ratio", "In processor time", "MB a worker", "Peer", "Ratio's range"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
