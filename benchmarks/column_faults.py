"""Voltage heating: accuracy on simulated faults that were added to real columns.

python -m benchmarks.column_faults [maps] [frames]     both if none is named
python -m benchmarks.column_faults patchcore     needs requirements/column_faults.txt
"""

import dataclasses
import math
import sys
from collections import defaultdict
from functools import cache, partial

import cv2
import numpy as np

from benchmarks.timing import REAL_DATA, cpu_ms, print_table
from thermovolt.heating.columns.fault_maps import HeatingModel
from thermovolt.heating.columns.patches import cut_patch, encode, pattern_of_twins
from thermovolt.heating.shapes import Unit, within
from thermovolt.learn.heating.evaluation import evaluate_maps, network_map
from thermovolt.learn.heating.images import labelled_images
from thermovolt.learn.heating.train import healthy_columns
from thermovolt.learn.heating.trials import read_trials, with_kinds
from thermovolt.learn.labels import read_labels
from thermovolt.pipeline import inspect

SUBSTATIONS = REAL_DATA / "substations"
LABELS = SUBSTATIONS / "equipment.json"
NEAR_PX = 3
HEATING = HeatingModel()


@cache
def trials():
    return with_kinds(read_trials(SUBSTATIONS / "column_faults.npz"), read_labels(LABELS, "val"))


def print_figures(groups):
    header = ("Group", "Healthy", "Faulty", "Image AUROC", "Image AP", "Pixel AUROC", "Pixel AP")
    print_table(header, ((name, *dataclasses.astuple(figures)) for name, figures in groups.items()))


def maps():
    print_figures(evaluate_maps(trials(), partial(network_map, HEATING)))


def patchcore():
    """On the same training columns and patches, enlarged twofold for its coarser features."""
    import torch
    from anomalib.models.image.patchcore.torch_model import PatchcoreModel

    shape = HEATING.settings.architecture.patch_shape
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = PatchcoreModel(layers=["layer2", "layer3"], backbone="resnet18.a1_in1k")

    def as_image(patch):
        column = encode(patch.celsius, patch.mask, patch.flanks_c, patch.level_c, pattern_of_twins(patch, ()))[0]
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
        for job in (partial(network_map, HEATING), map_of)
    )
    print_table(("Ours, ms a column", "PatchCore, ms", "Ratio"), [(ours_ms, peer_ms, peer_ms / ours_ms)])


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
    """Through `inspect`. Left out are faults on metal, and cold ones on anything but a string."""
    labels = read_labels(LABELS, "val")
    images = dict(zip((image.path.stem for image in labels), labelled_images(labels), strict=True))
    found = defaultdict(list)
    for healthy, faulty in zip(trials()[::2], trials()[1::2], strict=True):
        image = images[healthy.frame]()
        celsius, column, fault = put_back(healthy, faulty, image.thermogram.celsius)
        added_k = celsius - image.thermogram.celsius
        centre = tuple(np.argwhere(fault).mean(axis=0)[::-1])
        middle = tuple(np.argwhere(column).mean(axis=0)[::-1])
        columns = (Unit(item) for item in image.equipment if item.family == "column")
        host = min(columns, key=lambda unit: math.dist(unit.axis.centre, middle))
        is_cold = added_k.sum() < 0
        if not within(host.insulation, host.axis.place(centre)) or (is_cold and "insulator_string" not in host.kinds):
            continue
        findings = inspect(dataclasses.replace(image.thermogram, celsius=celsius, warmth=celsius)).findings
        found[faulty.peak_k].append(any(fault[each.y, each.x] for each in findings if each.heating == "voltage"))
    groups = {f"{size_k:g} K": found[size_k] for size_k in sorted(found)} | {"3 and 5 K": found[3] + found[5]}
    rows = ((name, len(cases), np.mean(cases)) for name, cases in groups.items())
    print_table(("Fault", "Cases", "Voltage finding at the fault"), rows)


if __name__ == "__main__":
    by_name = {part.__name__: part for part in (maps, frames, patchcore)}
    for name in sys.argv[1:] or ("maps", "frames"):
        by_name[name]()
