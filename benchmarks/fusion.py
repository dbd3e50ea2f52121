"""Paper 1's Tables 3 and 4: does the photo help? On lit, dark and foggy frames.

    python -m benchmarks.fusion runs/fusion [--epochs N] [--variants none tri addition concatenation circular]

Each variant is the shipped thermal model, trained on for the same steps on the same frames: those of `train` whose
photo is trusted. It is scored on the like frames of `val`. Finished runs are kept.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import REAL_DATA, print_table
from thermovolt.equipment.registration import trusted_photo
from thermovolt.equipment.segmenter import Segmenter, read_settings
from thermovolt.learn.labels import read_labels
from thermovolt.learn.segmenter.data import labelled_frames
from thermovolt.learn.segmenter.evaluation import average_precision
from thermovolt.learn.segmenter.train import train_segmenter
from thermovolt.learn.training import Schedule
from thermovolt.networks import NETWORK_FILE, shipped_folder
from thermovolt.records.equipment import family_of
from thermovolt.simulate.weather import add_fog

LABELS = REAL_DATA / "substations/equipment.json"
MIN_SCORE = 0.1
LEARNING_RATE = 4e-4
VARIANTS = {
    **{fusion: {"fusion": fusion} for fusion in ("none", "tri", "addition", "concatenation")},
    "circular": {"deformation": "circular"},
}


def with_trusted_photo(shots):
    return [(image, shot) for image, shot in shots if trusted_photo(shot, image.size) is not None]


def read_split(split):
    return with_trusted_photo((image, image.thermogram()) for image in read_labels(LABELS, split))


def in_fog(thermogram, seed):
    celsius, photo = add_fog(thermogram.celsius, thermogram.visible, seed=seed)
    return replace(thermogram, celsius=celsius, warmth=celsius, load_visible=lambda _: photo)


def conditions():
    lit_names = {Path(i["file_name"]).name for i in json.loads(LABELS.read_bytes())["images"] if i["visible_lit"]}
    val = read_split("val")
    lit, dark = ([pair for pair in val if (pair[0].path.name in lit_names) == wanted] for wanted in (True, False))
    foggy = with_trusted_photo((image, in_fog(shot, seed)) for seed, (image, shot) in enumerate(lit))
    return {name: shots for name, shots in {"Lit": lit, "Dark": dark, "Simulated fog": foggy}.items() if shots}


def trained(variant, run, epochs):
    if not (run / NETWORK_FILE).exists():
        parent = shipped_folder("segmenter")
        settings = read_settings(parent)[0].model_copy(update=VARIANTS[variant])
        frames = labelled_frames([image for image, _ in read_split("train")], settings)
        schedule = Schedule(epochs, LEARNING_RATE, show_progress=False)
        train_segmenter([frames], run, settings, schedule, parent=parent, crops_per_frame=1)
    return Segmenter(run)


def mask_ap(segmenter, shots):
    predictions = [(image, segmenter.outline(shot, MIN_SCORE)) for image, shot in shots]
    family, kind = (average_precision(predictions, group) for group in (family_of, str))
    return f"{family['AP50']:.3f} / {family['AP']:.3f} / {kind['AP50']:.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=["none", "tri"])
    options = parser.parse_args()
    models = {variant: trained(variant, options.folder / variant, options.epochs) for variant in options.variants}
    parts = conditions()
    models["shipped"] = Segmenter()
    parts["Lit, given no photo"] = [(image, replace(shot, load_visible=lambda _: None)) for image, shot in parts["Lit"]]
    header = ["Family AP50 / family AP / kind AP50", *(f"{name} ({len(shots)})" for name, shots in parts.items())]
    print_table(header, [[name, *(mask_ap(model, each) for each in parts.values())] for name, model in models.items()])


if __name__ == "__main__":
    main()
