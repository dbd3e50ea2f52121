"""False alarms on real healthy scenes, and a frame's cost as a site fills: `python -m benchmarks.alarms`.

Each scene is a `val` frame in which no fault was labelled, repeated with new noise by a camera that drifts.
"""

import json
import tempfile
import time
import tracemalloc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from benchmarks.site import Frame, frames_of
from benchmarks.timing import print_table
from thermovolt.report.pictures import render_pictures
from thermovolt.site.teaching import teach
from thermovolt.store.site import SiteStore
from thermovolt.survey.settings import Settings
from thermovolt.watch.watcher import WatchOptions, watching

SCENES, FRAMES_EACH = 40, 25
NOISE_K, WANDER_PX, MARGIN_PX = 0.15, 3.0, 12
READINGS = 1_000_000
FRAMES_TIMED = 15
_COPIES = """
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
INSERT INTO readings SELECT part_id, printf('2020-01-01T00:00:00|%09d', n), 'old', n, n, n % 60 = 0, json
FROM numbers, (SELECT part_id, json FROM readings GROUP BY part_id)
"""


def healthy_scenes() -> list[Frame]:
    frames = [each for each in frames_of("substations") if each.split == "val" and each.labelled.outlines]
    healthy = [
        each for each in frames if each.labelled.more.get("faults") == [] and not each.labelled.more["hot_spots_xyxy"]
    ]
    return [healthy[index] for index in np.linspace(0, len(healthy) - 1, min(SCENES, len(healthy))).astype(int)]


def shoot(frame: Frame, folder: Path, count: int, random: np.random.Generator) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (width, height), first = frame.labelled.size, len(list(folder.iterdir()))
    shifts = np.clip(random.normal(0, WANDER_PX, (count, 2)).cumsum(axis=0), -MARGIN_PX, MARGIN_PX)
    for number, (across, down) in enumerate(shifts, first):
        matrix = np.array([[1, 0, across - MARGIN_PX], [0, 1, down - MARGIN_PX]])
        celsius = cv2.warpAffine(frame.thermogram.warmth, matrix, (width - 2 * MARGIN_PX, height - 2 * MARGIN_PX))
        np.save(
            folder / f"{number:04}.npy",
            np.float32(celsius + random.normal(random.normal(0, 0.3), NOISE_K, celsius.shape)),
        )


def watch(camera: Path, out: Path, site: Path | None = None) -> list[dict]:
    lines: list[str] = []
    settings = Settings(site=site, reading={"unit": "C"})
    options = WatchOptions(settle_s=0, workers=1, echo=lines.append)
    with watching(camera, out, settings, options, render=render_pictures, executor=ThreadPoolExecutor) as watcher:
        watcher.run_once()
    return list(map(json.loads, lines))


def false_alarms(scratch: Path, scenes: list[Frame]) -> None:
    random = np.random.default_rng(0)
    for frame in scenes:
        shoot(frame, scratch / "cameras" / frame.labelled.path.stem, FRAMES_EACH, random)
    events = watch(scratch / "cameras", scratch / "out")
    counts = dict(Counter(each["event"] for each in events))
    print(f"{len(scenes) * FRAMES_EACH} frames of {len(scenes)} scenes: {counts}\n")
    alarms = [(each["file"], each["event"], each["finding"]) for each in events if each["finding"]]
    rows = [
        [file, event, *(found[name] for name in ("heating", "severity", "difference_k", "score"))]
        for file, event, found in alarms
    ]
    print_table(["File", "Event", "Heating", "Severity", "Difference, K", "Score"], rows)


def growth(scratch: Path, frame: Frame) -> None:
    """A part's baseline stops growing at 200 milestones, which the middle row has."""
    random, camera, folder, rows = np.random.default_rng(0), scratch / "camera", scratch / "site", []
    with SiteStore(folder, create=True) as site:
        teach(site, [frame.lesson("view")])
        shoot(frame, camera, 2, random)
        watch(camera, scratch / "live", folder)
        parts = site.database.value("SELECT count(DISTINCT part_id) FROM readings")
        for readings in (parts, 12_000 * parts, READINGS):
            site.database.run("DELETE FROM readings WHERE survey = 'old'")
            site.database.run(_COPIES, readings // parts)
            shoot(frame, camera, FRAMES_TIMED, random)
            start = time.process_time()
            watch(camera, scratch / "live", folder)
            cost_ms = 1000 * (time.process_time() - start) / FRAMES_TIMED
            shoot(frame, camera, 1, random)
            tracemalloc.start()
            watch(camera, scratch / "live", folder)
            rows.append(
                [
                    site.database.value("SELECT count(*) FROM readings"),
                    cost_ms,
                    tracemalloc.get_traced_memory()[1] / 1e6,
                ]
            )
            tracemalloc.stop()
    print_table(["Stored readings", "Whole frame, ms", "Peak of Python's memory, MB"], rows)


def main() -> None:
    cv2.setNumThreads(1)
    scenes = healthy_scenes()
    with tempfile.TemporaryDirectory() as scratch:
        false_alarms(Path(scratch), scenes)
        growth(Path(scratch), scenes[0])


if __name__ == "__main__":
    main()
