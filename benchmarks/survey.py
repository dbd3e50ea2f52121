"""What a survey costs as it grows: `python -m benchmarks.survey`. Linux and macOS.

The frames are simulated, small and outlined by Otsu's method, so that the figures show the survey's own work
(finding, storing, grading and reporting) and not the networks'.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import tifffile

from benchmarks.timing import cpu_ms, print_table
from thermovolt.records.corrections import Decide
from thermovolt.report.pictures import render_pictures
from thermovolt.simulate.scenes import Fault, render_scene
from thermovolt.survey.review import Reviewer
from thermovolt.survey.store import Store

SURVEY_SIZES = (400, 4000)
FRAME_SIZE = (128, 96)
FAULTY_ONE_IN = 10
PAGE = 50
RSS_BYTES = 1 if sys.platform == "darwin" else 1024


def fill(folder: Path, files: int) -> None:
    faults = ([Fault("hot_spot", 45, phase=1)], [])
    faulty, sound = (render_scene(3, kind="disconnector", weather="night", faults=f, size=FRAME_SIZE) for f in faults)
    folder.mkdir()
    for number in range(files):
        scene = sound if number % FAULTY_ONE_IN else faulty
        tifffile.imwrite(folder / f"IR_{number}.tiff", scene.thermogram.celsius + number * 1e-4)


def inspect(*arguments: object) -> tuple[float, float]:
    """Processor seconds of the command with its workers, and the megabytes of its largest process."""
    command = [sys.executable, "-m", "thermovolt", "inspect", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * RSS_BYTES / 1e6


def measure(folder: Path, files: int) -> list[object]:
    fill(folder / "card", files)
    arguments = (folder / "card", "--out", folder / "out", "--segmenter", "otsu", "--workers", 1)
    first_s, megabytes = inspect(*arguments)
    rerun_s, _ = inspect(*arguments)
    with Store(folder / "out") as store:
        (worst,) = store.findings(limit=1)
        decision = Decide(finding=worst.finding.id, decision="accepted")
        return [
            files,
            1000 * first_s / files,
            megabytes,
            rerun_s,
            cpu_ms(lambda: store.images(worst_first=True, offset=files // 2, limit=PAGE)),
            cpu_ms(lambda: Reviewer(store, render_pictures).apply(decision, [worst.image.id])),
        ]


def main() -> None:
    rows = []
    for files in SURVEY_SIZES:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(Path(folder), files))
    print_table(["Files", "ms a file", "Peak MB", "Rerun, s", f"Page of {PAGE}, ms", "Decision, ms"], rows)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "one.tiff"
        tifffile.imwrite(file, render_scene(3, size=(640, 480)).thermogram.celsius)
        print(f"One 640 x 480 file, cold, with the networks: {inspect(file, '--out', Path(folder) / 'out')[0]:.2f} s")


if __name__ == "__main__":
    main()
