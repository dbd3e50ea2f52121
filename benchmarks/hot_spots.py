"""How many boxed hot spots are found, at how many false alarms, and how fast.

    python -m benchmarks.hot_spots            (about a minute of one core)

A `train` frame is judged by a ranker fitted without its survey day, and a `val` frame by one fitted on all of `train`.
Findings are counted after grading, as a report would show them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from benchmarks.timing import REAL_DATA, cpu_ms, print_table
from thermovolt.equipment.otsu import otsu_foreground, outline_by_otsu
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.grading.image import grade_image
from thermovolt.heating.columns.examiner import ColumnExaminer
from thermovolt.heating.examine import examine, find_hot_spots
from thermovolt.heating.ranker import Ranker
from thermovolt.learn.hot_spots import BoxedFrame, Example, fit_ranker, read_boxed_frames
from thermovolt.reading import read
from thermovolt.records.equipment import Equipment
from thermovolt.records.thermogram import Thermogram
from thermovolt.simulate.scenes import SCENE_KINDS, Fault, render_scene

Sighting = tuple[float, float, float]
"""x, y and score."""

SIMULATED_SCENES = 48
SIMULATED_RISES_K = (5, 10, 20)
TIMED_FRAMES = 40


@dataclass(frozen=True)
class Case:
    frame: BoxedFrame
    thermogram: Thermogram
    equipment: tuple[Equipment, ...]


def rates(cases: Sequence[Case], sightings: Sequence[Sequence[Sighting]]) -> list[float]:
    """Hot frames found, other frames flagged, and hot frames found when a tenth of the others are flagged."""
    best = np.array(
        [
            max((score for x, y, score in found if not case.frame.boxes or case.frame.holds(x, y)), default=-np.inf)
            for case, found in zip(cases, sightings, strict=True)
        ]
    )
    hot = np.array([bool(case.frame.boxes) for case in cases])
    cut = np.sort(best[~hot])[::-1][np.count_nonzero(~hot) // 10]
    return [np.isfinite(best[hot]).mean(), np.isfinite(best[~hot]).mean(), (best[hot] > cut).mean()]


def rankers_by_day(cases: Sequence[Case]) -> list[Ranker]:
    """For each case, a ranker that has not seen it."""
    examples = [
        (case.frame.day, Example.of(case.frame, case.thermogram, case.equipment))
        for case in cases
        if case.frame.split == "train"
    ]
    rankers = {
        left_out: fit_ranker([example for day, example in examples if day != left_out])
        for left_out in {None, *(day for day, _ in examples)}
    }
    return [rankers[case.frame.day if case.frame.split == "train" else None] for case in cases]


def hottest_pixel(thermogram: Thermogram) -> list[Sighting]:
    _, hottest, _, (x, y) = cv2.minMaxLoc(thermogram.warmth)
    return [(x, y, hottest - float(np.median(thermogram.warmth[otsu_foreground(thermogram.warmth)])))]


def report_real_frames(cases: Sequence[Case], rankers: Sequence[Ranker], columns: ColumnExaminer) -> None:
    def graded(outline: Callable[[Case], Sequence[Equipment]], examiner: ColumnExaminer) -> list[list[Sighting]]:
        inspections = (
            grade_image(examine(case.thermogram, outline(case), examiner, ranker))
            for case, ranker in zip(cases, rankers, strict=True)
        )
        return [[(found.x, found.y, found.score) for found in inspection.findings] for inspection in inspections]

    methods = {
        "Hottest pixel over the Otsu foreground": [hottest_pixel(case.thermogram) for case in cases],
        "Otsu regions": graded(lambda case: outline_by_otsu(case.thermogram), columns),
        "Segmenter, hot spots alone": [
            spots_in(case.thermogram, case.equipment, ranker) for case, ranker in zip(cases, rankers, strict=True)
        ],
        "Segmenter, both kinds of heating": graded(lambda case: case.equipment, columns),
    }
    rows = []
    for name, sightings in methods.items():
        for split in ("all", "val"):
            chosen = [index for index, case in enumerate(cases) if split in ("all", case.frame.split)]
            rows.append([name, split, *rates([cases[i] for i in chosen], [sightings[i] for i in chosen])])
    print_table(["Method", "Frames", "Hot frames found", "Others flagged", "Found at 10 % flagged"], rows)


def spots_in(thermogram: Thermogram, equipment: Sequence[Equipment], ranker: Ranker) -> list[Sighting]:
    return [(found.x, found.y, found.score) for found in find_hot_spots(thermogram, equipment, ranker).suspects]


def resized(thermogram: Thermogram, width: int) -> Thermogram:
    height, old_width = thermogram.warmth.shape
    method = cv2.INTER_AREA if width < old_width else cv2.INTER_LINEAR
    size = (width, height * width // old_width)
    return Thermogram.from_celsius(cv2.resize(thermogram.warmth, size, interpolation=method))


def report_other_cameras(cases: Sequence[Case], rankers: Sequence[Ranker]) -> None:
    random = np.random.default_rng(0)
    changes: dict[str, Callable[[Thermogram], Thermogram]] = {
        "None": lambda original: original,
        "Shrunk to 160 x 120": lambda original: resized(original, 160),
        "Enlarged to 640 x 480": lambda original: resized(original, 640),
        "Noise of 0.3 K added": lambda original: Thermogram.from_celsius(random.normal(original.warmth, 0.3)),
        "No temperatures": lambda original: Thermogram(None, original.warmth, "relative"),
    }
    rows = []
    for name, change in changes.items():
        sightings = []
        for case, ranker in zip(cases, rankers, strict=True):
            changed = change(case.thermogram)
            scale = case.thermogram.warmth.shape[1] / changed.warmth.shape[1]
            spots = spots_in(changed, (), ranker)
            sightings.append([((x + 0.5) * scale - 0.5, (y + 0.5) * scale - 0.5, score) for x, y, score in spots])
        rows.append([name, *rates(cases, sightings)])
    print_table(["Change, with no outlines", "Hot frames found", "Others flagged", "Found at 10 % flagged"], rows)


def report_simulated() -> None:
    rows = []
    for rise_k in (0, *SIMULATED_RISES_K):
        found, strays, ambient_errors_k = [], [], []
        for seed in range(SIMULATED_SCENES):
            faults = [Fault("hot_spot", rise_k, phase=seed % 3)] if rise_k else []
            scene = render_scene(seed, kind=SCENE_KINDS[seed % len(SCENE_KINDS)], faults=faults)
            result = find_hot_spots(scene.thermogram, scene.equipment)
            on_fault = [any(f.added_k[s.y, s.x] > rise_k / 2 for f in scene.faults) for s in result.suspects]
            found.append(any(on_fault))
            strays.append(len(on_fault) > any(on_fault))
            ambient_errors_k.append(abs(result.ambient.celsius - scene.air_c) if result.ambient else np.inf)
        rows.append([rise_k, np.mean(found), np.mean(strays), np.quantile(ambient_errors_k, 0.9, method="higher")])
    print_table(["Simulated hot spot, K", "Found", "Any other suspect", "Ambient error, K (9 in 10)"], rows)


def report_speed(cases: Sequence[Case], segmenter: Segmenter, columns: ColumnExaminer) -> None:
    rows = []
    for width in (640, 1280):
        frames = [resized(case.thermogram, width) for case in cases[:: len(cases) // TIMED_FRAMES]]
        outlined = [(frame, segmenter.outline(frame)) for frame in frames]
        hot_ms = cpu_ms(lambda pairs=outlined: [find_hot_spots(*pair) for pair in pairs], repeats=3)
        whole_ms = cpu_ms(lambda pairs=outlined: [examine(*pair, columns) for pair in pairs], repeats=3)
        rows.append([f"{width} x {width * 3 // 4}", hot_ms / len(frames), whole_ms / len(frames)])
    print_table(["Frame", "Hot spots, ms", "With columns, ms"], rows)


def main() -> None:
    cv2.setNumThreads(1)
    segmenter, columns = Segmenter(), ColumnExaminer()
    cases = []
    for frame in read_boxed_frames(REAL_DATA / "substations" / "equipment.json"):
        thermogram = read(frame.path)
        cases.append(Case(frame, thermogram, segmenter.outline(thermogram)))
    rankers = rankers_by_day(cases)
    report_real_frames(cases, rankers, columns)
    report_other_cameras(cases, rankers)
    report_simulated()
    report_speed(cases, segmenter, columns)


if __name__ == "__main__":
    main()
