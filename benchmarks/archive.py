"""Speed of `stats` and `identify`, and the shipped classifier's accuracy: python -m benchmarks.archive [PART...]

The parts are `stats`, `crops`, `scenes` and `second-opinion`; all run by default.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import tifffile
from PIL import Image
from scipy import stats
from skimage import feature, io

from benchmarks.timing import REAL_DATA, cpu_ms, print_table
from thermovolt.archive.classifier import Classifier
from thermovolt.archive.identification import MIN_OUTLINE_SCORE, Identifier, main_equipment
from thermovolt.archive.images import pixels_of
from thermovolt.archive.inputs import CROP_MARGIN_PX, window_around
from thermovolt.archive.statistics import FEATURES, folder_statistics
from thermovolt.equipment.segmenter import DEFAULT_MIN_SCORE, Segmenter
from thermovolt.learn.classifier.samples import CLEAR_AREA_PX
from thermovolt.learn.labels import read_labels
from thermovolt.learn.segmenter.evaluation import AP_MIN_SCORE, average_precision
from thermovolt.palettes import colourise, to_levels
from thermovolt.records.equipment import UNKNOWN_KIND, Equipment, family_of

SUBSTATIONS = REAL_DATA / "substations"
LABELS = SUBSTATIONS / "equipment.json"
TIMED_PICTURES = 60
OVERRULING_SCORES = (0.5, 0.8)


def peer_figures(folder: Path) -> np.ndarray:
    """The same figures as `stats`, the usual way."""
    figures = []
    for path in sorted(folder.iterdir()):
        grey = np.rint(io.imread(path) @ np.array([0.299, 0.587, 0.114], np.float32)).astype(np.uint8)
        values = grey.ravel().astype(float)
        variance, third, fourth = stats.moment(values, order=[2, 3, 4])
        contrast = feature.graycoprops(feature.graycomatrix(grey, [1], [0], normed=True), "contrast").item()
        histogram = np.bincount(grey.ravel() >> 3, minlength=32) / grey.size
        skewness, kurtosis = third / variance**1.5, fourth / variance**2
        figures.append([values.mean(), variance, skewness, third, kurtosis, contrast, *histogram])
    return np.mean(figures, axis=0)


def time_stats(scratch: Path) -> None:
    rows = []
    for width, height, count in ((384, 288, TIMED_PICTURES), (1280, 960, TIMED_PICTURES // 10)):
        folder = scratch / f"{width}"
        folder.mkdir()
        for path in sorted((SUBSTATIONS / "pictures").iterdir())[:count]:
            Image.open(path).resize((width, height)).save(folder / path.name, quality=90)
        ours = folder_statistics(folder).overall
        ratios = [getattr(ours, name) for name in FEATURES] / peer_figures(folder)[: len(FEATURES)]
        own_ms = cpu_ms(lambda folder=folder: folder_statistics(folder), 3) / count
        peer_ms = cpu_ms(lambda folder=folder: peer_figures(folder), 3) / count
        rows.append((f"{width} x {height} JPEG", own_ms, peer_ms, peer_ms / own_ms, np.abs(ratios - 1).max()))
    print_table(("Pictures", "stats, ms each", "SciPy and scikit-image", "Ratio", "Largest relative difference"), rows)


def score_crops(identifier: Identifier, scratch: Path) -> None:
    """Each clear `val` instance, saved as a file in several forms and identified from that file."""
    labels = json.loads(LABELS.read_bytes())
    kinds = {category["id"]: category["name"] for category in labels["categories"]}
    frames = {image["id"]: Path(image["file_name"]) for image in labels["images"] if image["split"] == "val"}
    read_frame, open_picture = cache(tifffile.imread), cache(lambda path: np.asarray(Image.open(path)))
    results: dict[str, list[tuple[bool, bool, bool, float]]] = {}
    for instance in labels["annotations"]:
        if not (instance["image_id"] in frames and instance["class_sure"] and instance["area"] >= CLEAR_AREA_PX):
            continue
        frame, kind = frames[instance["image_id"]], kinds[instance["category_id"]]
        left, top, width, height = instance["bbox"]
        window = window_around([(left, top), (left + width - 1, top + height - 1)], CROP_MARGIN_PX)
        celsius = read_frame(SUBSTATIONS / frame)[window]
        forms = {
            "temperatures.tiff": celsius,
            "grey.png": to_levels(celsius, celsius.min(), celsius.max()),
            "camera-iron.jpg": open_picture(SUBSTATIONS / "pictures" / f"{frame.stem}.jpg")[window],
            "rainbow.png": colourise(celsius, celsius.min(), celsius.max(), "rainbow"),
        }
        for name, pixels in forms.items():
            Image.fromarray(pixels).save(scratch / name, **({"quality": 90} if name.endswith(".jpg") else {}))
            start = time.process_time()
            answer = identifier.identify(scratch / name).kind
            taken_ms = (time.process_time() - start) * 1000
            outcome = (answer == kind, family_of(answer) == family_of(kind), answer == UNKNOWN_KIND, taken_ms)
            results.setdefault(name, []).append(outcome)
    rows = [(name, len(outcomes), *np.mean(outcomes, axis=0)) for name, outcomes in results.items()]
    print_table(("Crop saved as", "Crops", "Accuracy", "Right family", "Unknown", "ms each"), rows)


def score_scenes(identifier: Identifier, segmenter: Segmenter) -> None:
    """Whole `val` frames, against the labelled outline that the same rule picks as the main one."""
    outcomes = []
    for image in read_labels(LABELS, "val"):
        labelled = [Equipment(id=0, kind=each.kind, score=1, outline=each.points.tolist()) for each in image.outlines]
        if main := main_equipment(labelled, image.size[::-1]):
            answer = identifier.identify(image.path).kind
            found = main_equipment(segmenter.outline(image.thermogram(), MIN_OUTLINE_SCORE), image.size[::-1])
            in_frame = answer in {each.kind for each in labelled}
            outcomes.append(
                (answer == main.kind, in_frame, answer == UNKNOWN_KIND, bool(found and found.kind == main.kind))
            )
    header = ("Frames", "Names the main equipment", "Names a kind in the frame", "Unknown", "Segmenter alone")
    print_table(header, [(len(outcomes), *np.mean(outcomes, axis=0))])


def renamed(item: Equipment, scores: np.ndarray, classes: Sequence[str], least_score: float) -> Equipment:
    """The classifier's kind, if it is sure enough and keeps to the outline's family."""
    best = classes[scores.argmax()]
    overrules = scores.max() >= least_score and family_of(best) == family_of(item.kind)
    return item.model_copy(update={"kind": best}) if overrules else item


def reweighted(item: Equipment, scores: np.ndarray, classes: Sequence[str]) -> Equipment:
    """A lower score, the less the classifier believes in the segmenter's kind."""
    belief = scores[classes.index(item.kind)] if item.kind in classes else 1 / len(classes)
    return item.model_copy(update={"score": item.score * float(belief) ** 0.25})


def score_second_opinion(classifier: Classifier, segmenter: Segmenter) -> None:
    """Mask AP by kind on `val`, with the classifier asked about every outline."""
    classes = classifier.classes
    opinions, outline_s, classify_s, trusted = [], 0.0, 0.0, 0
    for image in read_labels(LABELS, "val"):
        thermogram, start = image.thermogram(), time.process_time()
        equipment = segmenter.outline(thermogram, AP_MIN_SCORE)
        pixels, middle = pixels_of(thermogram, classifier.settings.channels), time.process_time()
        opinions.append((image, [(item, classifier.scores(pixels, window_around(item.outline))) for item in equipment]))
        outline_s, classify_s = outline_s + middle - start, classify_s + time.process_time() - middle
        trusted += sum(item.score >= DEFAULT_MIN_SCORE for item in equipment)
    rules = {
        "segmenter alone": lambda item, scores: item,
        **{
            f"renames from a score of {least}": lambda item, scores, least=least: renamed(item, scores, classes, least)
            for least in OVERRULING_SCORES
        },
        "reweights the score": lambda item, scores: reweighted(item, scores, classes),
    }
    rows = []
    for name, rule in rules.items():
        precision = average_precision([(image, [rule(*pair) for pair in pairs]) for image, pairs in opinions], str)
        rows.append((name, precision["AP"], precision["AP50"]))
    print_table(("Second opinion", "Kind AP", "Kind AP50"), rows)
    each_ms = 1000 * classify_s / sum(len(pairs) for _, pairs in opinions)
    print(
        f"{each_ms:.1f} ms an outline, so {each_ms * trusted / len(opinions):.0f} ms a frame at the default score, "
        f"beside {1000 * outline_s / len(opinions):.0f} ms for the segmenter at a score of {AP_MIN_SCORE}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["stats", "crops", "scenes", "second-opinion"])
    parser.add_argument("--model", type=Path)
    parser.add_argument("--segmenter", type=Path)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        parts = {
            "stats": lambda: time_stats(Path(scratch)),
            "crops": lambda: score_crops(Identifier(Classifier(options.model), options.segmenter), Path(scratch)),
            "scenes": lambda: score_scenes(
                Identifier(Classifier(options.model), options.segmenter), Segmenter(options.segmenter)
            ),
            "second-opinion": lambda: score_second_opinion(Classifier(options.model), Segmenter(options.segmenter)),
        }
        for part in options.parts:
            parts[part]()


if __name__ == "__main__":
    main()
