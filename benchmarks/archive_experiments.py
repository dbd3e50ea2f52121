"""Input and width experiments on crops of the camera's Iron pictures: python -m benchmarks.archive_experiments

MobileNetV1 is trained from scratch on `train` and scored on `val`, once for each variant and seed. Finished runs are
kept in --out, so the script carries on where it stopped.
"""

import argparse
import shutil
import statistics
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.timing import REAL_DATA, print_table
from thermovolt.archive.classifier import Classifier
from thermovolt.archive.inputs import MOBILENET, ClassifierSettings
from thermovolt.learn.classifier.evaluation import Evaluation, evaluate_classifier, write_evaluation
from thermovolt.learn.classifier.samples import CLEAR_AREA_PX, Sample, outlined_samples
from thermovolt.learn.classifier.training import train_classifier
from thermovolt.learn.labels import read_labels
from thermovolt.learn.training import Schedule

BASELINE = {"backbone": MOBILENET, "width": 0.33, "channels": "grey", "fit": "rescale", "unknown_below": 0}
VARIANTS = {
    "baseline": {},
    "colour": {"channels": "colour"},
    "crop": {"fit": "crop"},
    "pad": {"fit": "pad"},
    "range -1..1": {"value_range": "-1..1"},
    "width 0.1": {"width": 0.1},
    "width 0.1, first layer 16": {"width": 0.1, "first_width": 16},
    "width 0.5": {"width": 0.5},
    "width 1": {"width": 1.0},
}
LEARNING_RATE = 5e-3


@cache
def crops(split: str, channels: str) -> list[Sample]:
    folder = REAL_DATA / "substations"
    frames = read_labels(folder / "equipment.json", split)
    pictures = [replace(frame, path=folder / "pictures" / f"{frame.path.stem}.jpg") for frame in frames]
    return list(outlined_samples(pictures, ClassifierSettings(channels=channels), CLEAR_AREA_PX))


def evaluated(settings: ClassifierSettings, schedule: Schedule, folder: Path) -> Evaluation:
    if not (folder / "evaluation.json").exists():
        model = folder / "model"
        train_classifier(crops("train", settings.channels), settings, schedule, model, augmentation="basic")
        write_evaluation(evaluate_classifier(Classifier(model), crops("val", settings.channels)), folder)
        shutil.rmtree(model)
    return Evaluation.model_validate_json((folder / "evaluation.json").read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=64)
    parser.add_argument("--epochs", type=int, default=9)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("runs/archive-experiments"))
    options = parser.parse_args()
    rows = []
    for number, (name, changes) in enumerate(VARIANTS.items()):
        settings = ClassifierSettings(**BASELINE | changes, size_px=options.size)
        runs = [
            evaluated(
                settings,
                Schedule(options.epochs, LEARNING_RATE, weight_decay=0.02, seed=seed, show_progress=False),
                options.out / f"{options.size}px-{options.epochs}epochs-variant{number}-seed{seed}",
            )
            for seed in range(options.seeds)
        ]
        results, millions = [run.accuracy for run in runs], runs[0].multiply_adds / 1e6
        rows.append((name, millions, f"{statistics.fmean(results):.3f}", f"{min(results):.3f} to {max(results):.3f}"))
    print_table(("Variant", "Million multiply-adds", "Mean accuracy", "Range over seeds"), rows)
    print(f"{len(crops('val', 'grey'))} val crops; this run took {time.process_time() / 60:.1f} processor minutes")


if __name__ == "__main__":
    main()
