"""Voltage heating: accuracy on faults added to real columns, false alarms, resolution between twins, and speed.

python -m benchmarks.column_faults [maps] [frames] [twins] [cases] [speed]     all of these if none is named
python -m benchmarks.column_faults patchcore     needs requirements/column_faults.txt
python -m benchmarks.column_faults threshold     rewrites the shipped threshold; run it after any new segmenter
"""

import dataclasses
import json
import statistics
import sys
from functools import cache, partial

import cv2
import numpy as np

from benchmarks.timing import REAL_DATA, cpu_ms, print_table
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.heating.columns.examiner import ColumnExaminer
from thermovolt.heating.columns.patches import cut_patch, encode
from thermovolt.learn.heating.evaluation import evaluate_maps, network_map
from thermovolt.learn.heating.images import OutlinedImage, labelled_images
from thermovolt.learn.heating.threshold import calibrate_on
from thermovolt.learn.heating.train import healthy_columns, save_threshold
from thermovolt.learn.heating.trials import read_trials, with_kinds
from thermovolt.learn.labels import read_labels
from thermovolt.pipeline import inspect
from thermovolt.reading import read
from thermovolt.simulate.scenes import Fault, render_scene

SUBSTATIONS = REAL_DATA / "substations"
LABELS = SUBSTATIONS / "equipment.json"
FALSE_ALARM_RATE = 0.04
SCENES = 20
NEAR_PX = 3
EXAMINER = ColumnExaminer()


@cache
def trials():
    return with_kinds(read_trials(SUBSTATIONS / "column_faults.npz"), read_labels(LABELS, "val"))


def frames_of(split):
    return [image for image in json.loads(LABELS.read_bytes())["images"] if image["split"] == split]


def print_figures(groups):
    header = ("Group", "Healthy", "Faulty", "Image AUROC", "Image AP", "Pixel AUROC", "Pixel AP")
    print_table(header, ((name, *dataclasses.astuple(figures)) for name, figures in groups.items()))


def maps():
    print_figures(evaluate_maps(trials(), partial(network_map, EXAMINER)))


def patchcore():
    """On the same training columns and patches, enlarged twofold for its coarser features."""
    import torch
    from anomalib.models.image.patchcore.torch_model import PatchcoreModel

    shape = EXAMINER.settings.architecture.patch_shape
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = PatchcoreModel(layers=["layer2", "layer3"], backbone="resnet18.a1_in1k")

    def as_image(patch):
        column = encode(patch.celsius, patch.mask, patch.flanks_c, patch.level_c)[0]
        return torch.from_numpy(cv2.resize(column, None, fx=2, fy=2)).expand(1, 3, -1, -1)

    def map_of(trial):
        patch, heating = cut_patch(trial.celsius, trial.outline, shape), np.zeros_like(trial.celsius)
        distances = model(as_image(patch)).anomaly_map[0, 0].numpy()
        heating[patch.region.window] = patch.paste(cv2.resize(distances, shape[::-1], interpolation=cv2.INTER_AREA))
        return heating

    columns = healthy_columns(labelled_images(read_labels(LABELS, "train")), shape)
    patches = filter(None, (cut_patch(column.celsius, column.outline, shape) for column in columns))
    model.train().feature_extractor.eval()
    for batch in torch.cat([as_image(patch) for patch in patches]).split(32):
        model(batch)
    model.subsample_embedding(0.02)
    model.eval()
    print_figures(evaluate_maps(trials(), map_of))
    some = trials()[::10]
    ours_ms, peer_ms = (
        cpu_ms(lambda job=job: [job(trial) for trial in some], 3) / len(some)
        for job in (partial(network_map, EXAMINER), map_of)
    )
    print_table(("Ours, ms a column", "PatchCore, ms", "Ratio"), [(ours_ms, peer_ms, peer_ms / ours_ms)])


def voltage_findings(inspection):
    return [finding for finding in inspection.findings if finding.heating == "voltage"]


def put_back(healthy, faulty, celsius):
    """A trial's frame with the fault in it, and the pixels of its column and of its fault."""
    _, _, (x, y), _ = cv2.minMaxLoc(cv2.matchTemplate(celsius, healthy.celsius, cv2.TM_SQDIFF))
    window = np.s_[y : y + healthy.celsius.shape[0], x : x + healthy.celsius.shape[1]]
    if not np.allclose(celsius[window], healthy.celsius, atol=0.1):
        raise ValueError(f"a trial is not a crop of {healthy.frame}")
    changed, column, fault = celsius.copy(), np.zeros(celsius.shape, bool), np.zeros(celsius.shape, np.uint8)
    changed[window] += faulty.celsius - healthy.celsius
    column[window], fault[window] = faulty.column, faulty.fault
    return changed, column, cv2.dilate(fault, None, iterations=NEAR_PX).astype(bool)


def frames():
    """Through `inspect`, with the segmenter's outlines. A finding counts only if it points at the fault."""
    thermograms = {image["file_name"][7:-5]: read(SUBSTATIONS / image["file_name"]) for image in frames_of("val")}
    flagged = [bool(voltage_findings(inspect(thermogram))) for thermogram in thermograms.values()]
    print_table(("Unchanged val frames", "With a voltage finding"), [(len(flagged), statistics.fmean(flagged))])
    outcomes = []
    for healthy, faulty in zip(trials()[::2], trials()[1::2], strict=True):
        thermogram = thermograms[healthy.frame]
        celsius, column, fault = put_back(healthy, faulty, thermogram.celsius)
        inspection = inspect(dataclasses.replace(thermogram, celsius=celsius, warmth=celsius))
        hosts = [item for item in inspection.equipment if item.profile and holds(item, fault)]
        outcomes.append(
            {
                "size": faulty.peak_k,
                "claimed": any(item.smallest_visible_fault_k <= faulty.peak_k for item in hosts),
                "judged": bool(hosts),
                "at fault": any(fault[finding.y, finding.x] for finding in voltage_findings(inspection)),
                "on column": any(column[finding.y, finding.x] for finding in voltage_findings(inspection)),
                "any": any(fault[finding.y, finding.x] for finding in inspection.findings),
            }
        )
    groups = {f"{size} K": [row for row in outcomes if row["size"] == size] for size in (1, 2, 3, 5)}
    groups["3 and 5 K"] = groups["3 K"] + groups["5 K"]
    groups["at least the smallest visible"] = [row for row in outcomes if row["claimed"]]
    print_table(
        (
            "Fault",
            "Cases",
            "Column judged",
            "Voltage finding at the fault",
            "On its column",
            "Any finding at the fault",
        ),
        (
            (
                name,
                len(rows),
                *(np.mean([row[key] for row in rows]) for key in ("judged", "at fault", "on column", "any")),
            )
            for name, rows in groups.items()
        ),
    )


def holds(item, fault):
    y, x = np.argwhere(fault).mean(axis=0)
    return cv2.pointPolygonTest(np.array(item.outline, np.float32), (x, y), measureDist=False) >= 0


def twins():
    """Three simulated arresters on an even night, with exact outlines."""

    def outcome(seed, faults):
        scene = render_scene(seed, kind="arrester", weather="even_night", faults=faults)
        suspects = EXAMINER.examine(scene.thermogram, scene.equipment).suspects
        faulty = {fault.equipment: fault.fault.pattern for fault in scene.faults}
        found = [suspect for suspect in suspects if suspect.equipment in faulty]
        return bool(found), any(faulty[s.equipment] == s.pattern for s in found), len(suspects) > len(found)

    rows = [("none", 0.0, *np.mean([outcome(seed, []) for seed in range(SCENES)], axis=0))]
    for pattern in ("whole_unit", "local_band", "local_spot", "cold_disc"):
        for size_k in (0.5, 1.0, 2.0):
            outcomes = [outcome(seed, [Fault(pattern, size_k, phase=seed % 3)]) for seed in range(SCENES)]
            rows.append((pattern, size_k, *np.mean(outcomes, axis=0)))
    print_table(("Simulated fault", "K", "Found", "Named rightly", "A healthy unit flagged"), rows)


def cases():
    rows = []
    for name in ("C600_std5.jpg", "C600_std6.jpg"):
        findings = inspect(REAL_DATA / "cameras" / "dlt664" / name).findings
        rows += [(name, f.heating, f.pattern, f.x, f.y, f.difference_k, f.severity, f.score) for f in findings]
        rows += [] if findings else [(name, "none", *[""] * 6)]
    print_table(("File", "Heating", "Pattern", "x", "y", "Difference, K", "Severity", "Score"), rows)


def speed():
    segmenter, rows = Segmenter(), []
    thermograms = [read(SUBSTATIONS / image["file_name"]) for image in frames_of("val")[::4]]
    for size in ((384, 288), (640, 480), (2048, 1536)):
        enlarged = [thermogram.from_celsius(cv2.resize(thermogram.celsius, size)) for thermogram in thermograms]
        images = [(thermogram, segmenter.outline(thermogram)) for thermogram in enlarged]
        columns = statistics.fmean(len(EXAMINER.cases(*image)) for image in images)
        total_ms = cpu_ms(lambda images=images: [EXAMINER.examine(*image) for image in images], 3)
        rows.append((f"{size[0]} x {size[1]}", columns, total_ms / len(images)))
    print_table(("Frame", "Columns judged", "ms a frame"), rows)


def threshold():
    """From the `train` frames with no labelled hot spot, outlined by the shipped segmenter."""
    segmenter = Segmenter()
    thermograms = (
        read(SUBSTATIONS / image["file_name"]) for image in frames_of("train") if not image["hot_spots_xyxy"]
    )
    images = (OutlinedImage(thermogram, segmenter.outline(thermogram)) for thermogram in thermograms)
    calibration = calibrate_on(EXAMINER, images, FALSE_ALARM_RATE)
    save_threshold(calibration, EXAMINER.folder)
    print(calibration)


if __name__ == "__main__":
    usual = (maps, frames, twins, cases, speed)
    by_name = {part.__name__: part for part in (*usual, patchcore, threshold)}
    for part in [by_name[name] for name in sys.argv[1:]] or usual:
        part()
