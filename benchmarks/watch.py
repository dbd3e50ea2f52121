"""Memory and cost of `thermovolt watch` as 5,000 frames arrive: `python -m benchmarks.watch`.

The frames are simulated, small and outlined by Otsu's method, so that the figures show the watch's own work. Two phases
of a bay are filmed in turn, and a fault comes and goes on one.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from benchmarks.survey import small_frames
from benchmarks.timing import print_table
from thermovolt.survey.store import Store
from thermovolt.survey.watch.events import EVENTS_FILE

CHECKPOINTS = (500, 1000, 2000, 3000, 4000, 5000)
BURST = 250
FAULT_PERIOD, FAULTY_FRAMES = 500, 100
NOISE_K = 0.03


def film(camera: Path) -> Iterator[int]:
    """Save a burst of frames at each step, and give how many there are."""
    faulty, sound = small_frames()
    random = np.random.default_rng(0)
    for number in range(CHECKPOINTS[-1]):
        phase = "AB"[number % 2]
        celsius = faulty if phase == "A" and number % FAULT_PERIOD < FAULTY_FRAMES else sound
        np.save(camera / phase / f"{number}.npy", (celsius + random.normal(0, NOISE_K, celsius.shape)).astype("f4"))
        if (number + 1) % BURST == 0:
            yield number + 1


def wait_for(frames: int, out: Path, watch: subprocess.Popen[bytes]) -> None:
    with Store(out) as store:
        while store.counts().images < frames:
            if watch.poll() is not None:
                raise RuntimeError("the watch has stopped")
            time.sleep(0.5)


def measure(camera: Path, out: Path, watch: subprocess.Popen[bytes]) -> Iterator[list[object]]:
    parent = psutil.Process(watch.pid)
    last_frames, last_s = 0, 0.0
    for frames in film(camera):
        wait_for(frames, out, watch)
        if frames in CHECKPOINTS:
            workers = parent.children()
            cpu_s = sum(sum(process.cpu_times()[:2]) for process in (parent, *workers))
            sizes = (parent.memory_info().rss, max(worker.memory_info().rss for worker in workers))
            sizes += ((out / "survey.db").stat().st_size,)
            yield [frames, *(round(size / 1e6) for size in sizes), 1000 * (cpu_s - last_s) / (frames - last_frames)]
            last_frames, last_s = frames, cpu_s


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        camera, out, sheet = (Path(scratch, name) for name in ("camera", "out", "bay.csv"))
        for folder in (camera / "A", camera / "B", out):
            folder.mkdir(parents=True)
        sheet.write_text("Folder,Bay,Phase\nA,1,A\nB,1,B\n", "utf-8")
        Store(out, create=True).database.close()
        command = [sys.executable, "-m", "thermovolt", "watch", camera, "--out", out, "--context", sheet]
        with subprocess.Popen([*command, "--segmenter", "otsu", "--settle", "0.2"], stdout=subprocess.DEVNULL) as watch:
            try:
                rows = list(measure(camera, out, watch))
            finally:
                watch.terminate()
        print_table(["Frames", "Watch, MB", "Worker, MB", "Store, MB", "ms a frame"], rows)
        events = Counter(json.loads(line)["event"] for line in (out / EVENTS_FILE).read_text("utf-8").splitlines())
        print(f"The fault came and went {CHECKPOINTS[-1] // FAULT_PERIOD} times. Events: {dict(events)}")


if __name__ == "__main__":
    main()
