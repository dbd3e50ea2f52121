"""Memory and cost of `thermovolt watch` as 5,000 frames arrive: `python -m benchmarks.watch`.

The frames are simulated, small and outlined by Otsu's method, so that the figures show the watch's own work. Two phases
of a bay are filmed in turn, and a fault comes and goes on one.
"""

import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from benchmarks.processes import cpu_s, running_command
from benchmarks.survey import small_frames
from benchmarks.timing import print_table
from thermovolt.records.base import FloatArray
from thermovolt.store.store import Store
from thermovolt.watch.events import EVENTS_FILE

CHECKPOINTS = (500, 1000, 2000, 3000, 4000, 5000)
BURST = 250
FAULT_PERIOD, FAULTY_FRAMES = 500, 100
NOISE_K = 0.03
RANDOM = np.random.default_rng(0)


def save_noisy(path: Path, celsius: FloatArray) -> None:
    """Or it would be taken for a frozen camera's."""
    np.save(path, (celsius + RANDOM.normal(0, NOISE_K, celsius.shape)).astype("f4"))


def film(camera: Path) -> Iterator[int]:
    """Save a burst of frames at each step, and give how many there are."""
    faulty, sound = small_frames()
    for number in range(CHECKPOINTS[-1]):
        phase = "AB"[number % 2]
        celsius = faulty if phase == "A" and number % FAULT_PERIOD < FAULTY_FRAMES else sound
        save_noisy(camera / phase / f"{number}.npy", celsius)
        if (number + 1) % BURST == 0:
            yield number + 1


def wait_for(frames: int, out: Path, watch: psutil.Popen) -> None:
    with Store(out) as store:
        while (store.database.value("SELECT max(id) FROM images") or 0) < frames:
            if watch.poll() is not None:
                raise RuntimeError("the watch has stopped")
            time.sleep(0.5)


def measure(camera: Path, out: Path, watch: psutil.Popen) -> Iterator[list[object]]:
    last_frames, last_s = 0, 0.0
    for frames in film(camera):
        wait_for(frames, out, watch)
        if frames in CHECKPOINTS:
            workers = watch.children()
            used_s = cpu_s([watch, *workers])
            sizes = (watch.memory_info().rss, max(worker.memory_info().rss for worker in workers))
            sizes += ((out / "survey.db").stat().st_size,)
            yield [frames, *(round(size / 1e6) for size in sizes), 1000 * (used_s - last_s) / (frames - last_frames)]
            last_frames, last_s = frames, used_s


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        camera, out, sheet = (Path(scratch, name) for name in ("camera", "out", "bay.csv"))
        for folder in (camera / "A", camera / "B", out):
            folder.mkdir(parents=True)
        sheet.write_text("Folder,Bay,Phase\nA,1,A\nB,1,B\n", "utf-8")
        Store(out, create=True).close()
        options = ("--context", sheet, "--segmenter", "otsu", "--settle", 0.2)
        with running_command("watch", camera, "--out", out, *options) as watch:
            rows = list(measure(camera, out, watch))
        print_table(["Frames", "Watch, MB", "Worker, MB", "Store, MB", "ms a frame"], rows)
        events = Counter(json.loads(line)["event"] for line in (out / EVENTS_FILE).read_text("utf-8").splitlines())
        print(f"The fault came and went {CHECKPOINTS[-1] // FAULT_PERIOD} times. Events: {dict(events)}")


if __name__ == "__main__":
    main()
