"""What a survey costs as it grows: `python -m benchmarks.survey`. Linux and macOS.

The frames are simulated, small and outlined by Otsu's method, so that the figures show the survey's own work
(finding, storing, grading and reporting) and not the networks'.
"""

import tempfile
from pathlib import Path

import tifffile

from benchmarks.processes import command_cost
from benchmarks.timing import cpu_ms, print_table
from thermovolt.records.base import FloatArray
from thermovolt.records.corrections import Decide
from thermovolt.report.pictures import render_pictures
from thermovolt.simulate.scenes import Fault, render_scene
from thermovolt.store.store import Store
from thermovolt.survey.review import Reviewer

SURVEY_SIZES = (400, 4000)
FRAME_SIZE = (128, 96)
FAULTY_ONE_IN = 10
PAGE = 50


def small_frames() -> list[FloatArray]:
    """One view with a hot joint, and without."""
    return [
        render_scene(3, kind="disconnector", weather="night", faults=faults, size=FRAME_SIZE).thermogram.celsius
        for faults in ([Fault("hot_spot", 45, phase=1)], [])
    ]


def fill(folder: Path, files: int) -> None:
    faulty, sound = small_frames()
    folder.mkdir()
    for number in range(files):
        tifffile.imwrite(folder / f"IR_{number}.tiff", (sound if number % FAULTY_ONE_IN else faulty) + number * 1e-4)


def measure(folder: Path, files: int) -> list[object]:
    fill(folder / "card", files)
    arguments = (folder / "card", "--out", folder / "out", "--segmenter", "otsu", "--workers", 1)
    first, rerun = (command_cost("inspect", *arguments) for _ in range(2))
    with Store(folder / "out") as store:
        (worst,) = store.findings(limit=1)
        decision = Decide(finding=worst.finding.id, decision="accepted")
        return [
            files,
            1000 * first.cpu_s / files,
            first.peak_mb,
            rerun.cpu_s,
            cpu_ms(lambda: store.images(worst_first=True, offset=files // 2, limit=PAGE)),
            cpu_ms(lambda: Reviewer(store, render_pictures).apply(decision, [worst.image.id])),
        ]


def main() -> None:
    rows = []
    for files in SURVEY_SIZES:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(Path(folder), files))
    print_table(["Files", "ms a file", "Peak MB", "Rerun, s", f"Page of {PAGE}, ms", "Decision, ms"], rows)


if __name__ == "__main__":
    main()
