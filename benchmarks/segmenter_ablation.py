"""Paper 1's Tables 3 and 4 from runs of equal length: fusion and deformation, on lit, dark and foggy frames.

Every run starts from ImageNet weights with the same seed. Finished runs are kept, so the command can be repeated.
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import REAL_DATA, print_table
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.equipment.settings import PRESETS
from thermovolt.learn.labels import read_labels
from thermovolt.learn.segmenter.data import labelled_frames
from thermovolt.learn.segmenter.evaluation import AP_MIN_SCORE, average_precision
from thermovolt.learn.segmenter.train import train_segmenter
from thermovolt.learn.training import Schedule
from thermovolt.networks import NETWORK_FILE
from thermovolt.records.equipment import family_of
from thermovolt.simulate.weather import add_fog

LABELS = REAL_DATA / "substations/equipment.json"
CROPS_PER_FRAME = 30
BATCH_SIZE = 16
SMALL = PRESETS["small"]
VARIANTS = {
    "thermal": SMALL,
    "tri": SMALL.model_copy(update={"fusion": "tri"}),
    "addition": SMALL.model_copy(update={"fusion": "addition"}),
    "concatenation": SMALL.model_copy(update={"fusion": "concatenation"}),
    "circular": SMALL.model_copy(update={"deformation": "circular"}),
    "paper": PRESETS["paper"],
}


def in_fog(thermogram, seed):
    celsius, photo = add_fog(thermogram.celsius, thermogram.visible, seed=seed)
    return replace(thermogram, celsius=celsius, warmth=celsius, load_visible=lambda: photo)


def mask_ap(predictions):
    figures = average_precision(predictions, family_of)
    return f"{figures['AP']:.3f} / {figures['AP50']:.3f}"


def train(name, folder, epochs, gpus):
    frames = labelled_frames(read_labels(LABELS, "train"), VARIANTS[name])
    schedule = Schedule(epochs, 1.5e-3, gpus=gpus, show_progress=False)
    train_segmenter(frames, folder, VARIANTS[name], schedule, batch_size=BATCH_SIZE, crops_per_frame=CROPS_PER_FRAME)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--gpus", type=int, default=0)
    options = parser.parse_args()
    lit_names = {Path(i["file_name"]).name for i in json.loads(LABELS.read_bytes())["images"] if i["visible_lit"]}
    val = [(image, image.thermogram()) for image in read_labels(LABELS, "val")]
    foggy = [(image, in_fog(shot, seed)) for seed, (image, shot) in enumerate(val) if image.path.name in lit_names]
    rows = []
    for name in options.variants:
        if not (options.folder / name / NETWORK_FILE).exists():
            train(name, options.folder / name, options.epochs, options.gpus)
        segmenter = Segmenter(options.folder / name)
        clear, fogged = (
            [(image, segmenter.outline(shot, AP_MIN_SCORE)) for image, shot in part] for part in (val, foggy)
        )
        lit, dark = ([pair for pair in clear if (pair[0].path.name in lit_names) == want] for want in (True, False))
        rows.append([name, *map(mask_ap, (clear, lit, dark, fogged))])
        print(*rows[-1], file=sys.stderr)
    print_table(["Mask AP / AP50 by family", "All", f"Lit ({len(lit)})", f"Dark ({len(dark)})", "Simulated fog"], rows)


if __name__ == "__main__":
    main()
