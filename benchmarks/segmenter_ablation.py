"""Paper 1's Tables 3 and 4 from short runs of equal length: fusion and deformation, on lit, dark and foggy frames.

    python -m benchmarks.segmenter_ablation runs/ablation [EPOCHS]

Every run starts from ImageNet weights with the same seed. Finished runs are kept, so the command can be repeated.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import REAL_DATA, print_table
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.learn.labels import read_labels
from thermovolt.learn.segmenter.data import labelled_frames
from thermovolt.learn.segmenter.evaluation import average_precision
from thermovolt.learn.segmenter.train import train_segmenter
from thermovolt.learn.training import Schedule
from thermovolt.networks import NETWORK_FILE
from thermovolt.records.equipment import family_of
from thermovolt.simulate.weather import add_fog

LABELS = REAL_DATA / "substations/equipment.json"
MIN_SCORE = 0.1
VARIANTS = {
    "thermal only": {},
    "tri-dimensional fusion": {"fusion": "tri"},
    "addition": {"fusion": "addition"},
    "concatenation": {"fusion": "concatenation"},
    "thermal only, circular convolution": {"deformation": "circular"},
    "thermal only, detecting at stride 4 too": {"detection_strides": (4, 8, 16, 32)},
}


def in_fog(thermogram, seed):
    celsius, photo = add_fog(thermogram.celsius, thermogram.visible, seed=seed)
    return replace(thermogram, celsius=celsius, warmth=celsius, load_visible=lambda: photo)


def mask_ap(predictions):
    figures = average_precision(predictions, family_of)
    return f"{figures['AP']:.3f} / {figures['AP50']:.3f}"


def main(folder, epochs):
    lit_names = {Path(i["file_name"]).name for i in json.loads(LABELS.read_bytes())["images"] if i["visible_lit"]}
    val = [(image, image.thermogram()) for image in read_labels(LABELS, "val")]
    foggy = [(image, in_fog(shot, seed)) for seed, (image, shot) in enumerate(val) if image.path.name in lit_names]
    rows = []
    for number, (name, changes) in enumerate(VARIANTS.items()):
        settings, run = SegmenterSettings(**changes), folder / str(number)
        if not (run / NETWORK_FILE).exists():
            frames = labelled_frames(read_labels(LABELS, "train"), settings)
            train_segmenter(frames, run, settings, Schedule(epochs, 1.5e-3, show_progress=False))
        segmenter = Segmenter(run)
        clear, fogged = ([(image, segmenter.outline(shot, MIN_SCORE)) for image, shot in part] for part in (val, foggy))
        lit, dark = ([pair for pair in clear if (pair[0].path.name in lit_names) == want] for want in (True, False))
        rows.append([name, *map(mask_ap, (clear, lit, dark, fogged))])
        print(*rows[-1], file=sys.stderr)
    print_table(["Mask AP / AP50 by family", "All", f"Lit ({len(lit)})", f"Dark ({len(dark)})", "Simulated fog"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 7)
