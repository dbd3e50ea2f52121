"""Findings against labelled faults, how steady the grades are, and speed.

python -m benchmarks.diagnosis [days] [steady] [simulated] [speed]     all of these if none is named
"""

import sys
from dataclasses import replace

import cv2
import numpy as np

from benchmarks.timing import REAL_DATA, cpu_ms, print_table
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.grading.image import grade_image
from thermovolt.grading.rules import load_rulebook
from thermovolt.heating.columns.fault_maps import HeatingModel
from thermovolt.heating.examine import examine
from thermovolt.learn.diagnosis.truth import read_truth
from thermovolt.pipeline import inspect
from thermovolt.reading import read
from thermovolt.simulate.scenes import SCENE_KINDS, Fault, render_scene

LABELS = [REAL_DATA / name / "equipment.json" for name in ("substations", "other_cameras")]
HEATING = HeatingModel()
SCENES = 24
CHANGES = {
    "mirrored": lambda celsius: celsius[:, ::-1],
    "cropped by two pixels": lambda celsius: celsius[2:, 2:],
    "enlarged to 640 x 480": lambda celsius: cv2.resize(celsius, (640, 480), interpolation=cv2.INTER_CUBIC),
}


def days():
    """Each frame is judged by a model fitted without its survey day."""
    from thermovolt.learn.diagnosis.fitting import fit_model
    from thermovolt.learn.diagnosis.train import figures_on_unseen_days, gather_examples

    examples = gather_examples(LABELS, Segmenter(), HEATING)
    print_table(*figures_on_unseen_days(fit_model(examples), examples))


def steady():
    """Through `inspect`, so that the segmenter's own unsteadiness counts."""

    def worst(thermogram, change=np.asarray):
        celsius = np.ascontiguousarray(change(thermogram.celsius))
        findings = inspect(replace(thermogram, celsius=celsius, warmth=celsius, load_visible=None)).findings
        return findings[0].severity if findings else None

    frames = [read(path) for path in read_truth(LABELS[0])]
    plain = [worst(frame) for frame in frames]
    rows = [
        (
            name,
            len(frames),
            np.mean([worst(frame, change) != grade for frame, grade in zip(frames, plain, strict=True)]),
        )
        for name, change in CHANGES.items()
    ]
    print_table(("Change", "Frames", "Worst grade changes"), rows)


def simulated():
    """With exact outlines, under NETA, which passes no difference of 1 K."""
    neta = load_rulebook(["neta"])

    def outcome(seed, faults, **scene_options):
        scene = render_scene(seed, faults=faults, **scene_options)
        measured = examine(replace(scene.thermogram, load_visible=None), scene.equipment, HEATING)
        image = grade_image(measured, rulebook=neta if faults and faults[0].heating == "current" else None)
        spots = (*image.findings, *image.within_limits)
        on_fault = [any(abs(f.added_k[s.y, s.x]) > f.fault.size_k / 3 for f in scene.faults) for s in spots]
        return any(on_fault), not all(on_fault)

    def row(pattern, size_k, weather=None, kind=None):
        outcomes = [
            outcome(
                seed,
                [Fault(pattern, size_k, seed % 3)] * bool(size_k),
                weather=weather,
                kind=kind or SCENE_KINDS[seed % len(SCENE_KINDS)],
            )
            for seed in range(SCENES)
        ]
        return pattern if size_k else "none", size_k, weather or "any", *np.mean(outcomes, axis=0)

    rows = [row("hot_spot", size_k) for size_k in (0, 5, 8, 15)]
    for pattern, kind in (("whole_unit", "arrester"), ("local_band", "arrester"), ("cold_disc", "insulator_string")):
        rows += [row(pattern, size_k, "even_night", kind) for size_k in (0.5, 1, 2)]
    print_table(("Fault", "K", "Weather", "Found", "Something else flagged"), rows)


def speed():
    segmenter, rows = Segmenter(), []
    frames = [read(path) for path in list(read_truth(LABELS[0]))[::50]]
    for size in ((384, 288), (640, 480), (2048, 1536)):
        enlarged = [frame.from_celsius(cv2.resize(frame.celsius, size)) for frame in frames]
        images = [(frame, segmenter.outline(frame), HEATING) for frame in enlarged]
        measured = [examine(*image) for image in images]
        jobs = (
            lambda images=images: [examine(*image) for image in images],
            lambda measured=measured: list(map(grade_image, measured)),
        )
        rows.append((f"{size[0]} x {size[1]}", *(cpu_ms(job, 1) / len(frames) for job in jobs)))
    print_table(("Frame", "Measuring, ms", "Grading, ms"), rows)


if __name__ == "__main__":
    by_name = {part.__name__: part for part in (days, steady, simulated, speed)}
    for name in sys.argv[1:] or by_name:
        by_name[name]()
