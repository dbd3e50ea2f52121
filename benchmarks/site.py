"""Recognising views and carrying their parts, on real images: `python -m benchmarks.site`.

No file name, folder or order helps: the matcher has the pixels alone.
"""

import json
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.timing import REAL_DATA, print_table
from thermovolt.equipment.overlap import outline_overlap
from thermovolt.learn.labels.coco import read_coco
from thermovolt.learn.labels.images import LabelledImage
from thermovolt.records.thermogram import Thermogram
from thermovolt.records.views import TaughtPart, View
from thermovolt.site.carrying import Recogniser
from thermovolt.site.choosing import Clues
from thermovolt.site.matching.edges import moved
from thermovolt.site.matching.sketch import Sketch
from thermovolt.site.teaching import Lesson, teach
from thermovolt.store.site import SiteStore

TAUGHT_VISITS = 3
"""The first, a middle and the last visit of each view are taught in turn."""
MANY_VIEWS = 2000
RIGHT_FROM = 0.5


@dataclass(eq=False)
class Frame:
    labelled: LabelledImage
    split: str

    @cached_property
    def thermogram(self) -> Thermogram:
        return self.labelled.thermogram()

    @cached_property
    def sketch(self) -> Sketch:
        return Sketch.of(self.thermogram)

    @cached_property
    def subject(self) -> Any:
        """The named outline, or else the largest."""
        return max(self.labelled.outlines, key=lambda each: ("name" in each.more, cv2.contourArea(each.points)))

    def lesson(self, name: str, sketch: Sketch | None = None) -> Lesson:
        parts = [
            TaughtPart(
                id=number, name=name if each is self.subject else None, kind=each.kind, outline=each.points.tolist()
            )
            for number, each in enumerate(self.labelled.outlines)
        ]
        return Lesson(View(name=name, size=self.labelled.size, parts=parts), sketch or self.sketch)


def frames_of(folder: str) -> list[Frame]:
    path = REAL_DATA / folder / "equipment.json"
    splits = {Path(image["file_name"]).name: image["split"] for image in json.loads(path.read_bytes())["images"]}
    return [Frame(image, splits[image.path.name]) for image in read_coco(path, None)]


def outcome(site: SiteStore, thermogram: Thermogram, sketch: Sketch, name: str | None, truth: Any = None) -> str:
    recogniser = Recogniser(site, thermogram, sketch)
    recognition = recogniser.recognise(Clues())
    subjects = [item for item in recogniser.carried(recognition, []) if item.name]
    if not subjects:
        return "offered" if recognition.possible else "none"
    is_right = subjects[0].name == name and outline_overlap(np.float32(subjects[0].outline), truth) >= RIGHT_FROM
    return "carried" if is_right else "wrong"


def row(title: str, counts: Counter[str]) -> list[object]:
    return [title, counts.total(), *(counts[name] / counts.total() for name in ("carried", "offered", "none", "wrong"))]


def robot_rows(scratch: Path, robot: list[Frame], strangers: list[Frame]) -> Iterator[list[object]]:
    views, counts = defaultdict(list), defaultdict(Counter)
    for frame in robot:
        views[frame.labelled.more["view"].replace("point02", "point00")].append(frame)
    for turn in range(TAUGHT_VISITS):
        taught = {name: visits[turn * (len(visits) - 1) // (TAUGHT_VISITS - 1)] for name, visits in views.items()}
        with SiteStore(scratch / f"robot{turn}", create=True) as site:
            teach(site, [frame.lesson(name) for name, frame in taught.items()])
            for name, visits in views.items():
                for frame in (each for each in visits if each is not taught[name]):
                    result = outcome(site, frame.thermogram, frame.sketch, name, frame.subject.points)
                    for title in ("all", frame.split, *(["first visits taught"] if turn == 0 else [])):
                        counts[f"Robot, {title}"][result] += 1
            for frame in strangers[turn::TAUGHT_VISITS]:
                counts["Substation frames against the robot's views"][
                    outcome(site, frame.thermogram, frame.sketch, None)
                ] += 1
    yield from (row(title, counts[title]) for title in sorted(counts))


def hand_held(frame: Frame, random: np.random.Generator) -> tuple[Thermogram, Any]:
    """Shifted by up to 15 %, zoomed by 25 %, rolled by 5°, seen aslant, with other contrasts and new noise."""
    celsius, size = frame.thermogram.warmth, frame.labelled.size
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * np.float32(size)
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), random.uniform(-5, 5), 1.25 ** random.uniform(-1, 1))
    shifts = (random.uniform(-0.15, 0.15, 2) + random.uniform(-0.025, 0.025, (4, 2))) * size
    matrix = cv2.getPerspectiveTransform(corners, np.float32(moved(corners, turn) + shifts))
    gain = cv2.resize(random.uniform(0.5, 1.3, (3, 4)), size, interpolation=cv2.INTER_CUBIC)
    level = float(np.nanmedian(celsius))
    warped = cv2.warpPerspective((celsius - level) * gain + level, matrix, size, borderValue=float("nan"))
    outline = np.clip(cv2.perspectiveTransform(frame.subject.points[None], matrix)[0], 0, np.float32(size) - 1)
    return Thermogram.from_celsius(warped + random.normal(0, 0.15, warped.shape)), outline


def hand_held_rows(scratch: Path, frames: list[Frame]) -> Iterator[list[object]]:
    """The `val` frames are taught among the `train` frames, mirrored and turned to make up the number."""
    random, costs_ms = np.random.default_rng(0), []
    repeated, others = (
        [each for each in frames if each.split == split and each.labelled.outlines] for split in ("val", "train")
    )
    repeats, strangers = Counter(), Counter()
    with SiteStore(scratch / "many", create=True) as site:
        teach(site, [frame.lesson(f"val {number}") for number, frame in enumerate(repeated)])
        for frame in others[::4]:
            strangers[outcome(site, frame.thermogram, frame.sketch, None)] += 1
        fillers = []
        for number in range(MANY_VIEWS - len(repeated)):
            lap, frame = number // len(others), others[number % len(others)]
            tone = np.roll(
                frame.sketch.tone[:: -1 if lap & 2 else 1, :: -1 if lap & 1 else 1], 128 * (lap // 4), axis=1
            )
            fillers.append(frame.lesson(f"train {number}", Sketch(np.ascontiguousarray(tone), frame.sketch.size)))
        teach(site, fillers)
        for number, frame in enumerate(repeated):
            thermogram, truth = hand_held(frame, random)
            sketch, start = Sketch.of(thermogram), time.process_time()
            repeats[outcome(site, thermogram, sketch, f"val {number}", truth)] += 1
            costs_ms.append(1000 * (time.process_time() - start))
    print(f"Matching and carrying among {MANY_VIEWS} views: median {statistics.median(costs_ms):.0f} ms,", end=" ")
    print(f"mean {statistics.mean(costs_ms):.0f} ms an image\n")
    yield row(f"Frames of other days against {len(repeated)} substation views", strangers)
    yield row(f"Warped `val` frames among {MANY_VIEWS} views", repeats)


def main() -> None:
    cv2.setNumThreads(1)
    substations = frames_of("substations")
    with tempfile.TemporaryDirectory() as scratch:
        rows = [
            *robot_rows(Path(scratch), frames_of("robot"), substations),
            *hand_held_rows(Path(scratch), substations),
        ]
    print_table(["Images", "Count", "Carried", "Offered", "No view", "Wrong"], rows)


if __name__ == "__main__":
    main()
