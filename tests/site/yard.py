"""A simulated yard that is taught and visited through the commands."""

import json
from functools import cache
from itertools import count

import cv2
import numpy as np

from tests.command import run_command
from tests.formats import build
from tests.survey.cards import SIZE, results
from thermovolt.simulate.scenes import Fault, render_scene
from thermovolt.site.defects import list_defects
from thermovolt.store.site import SiteStore

_SHOTS = count()


@cache
def rendered(fault_k=0, seed=3, kind="disconnector", weather="night"):
    faults = [Fault("hot_spot", fault_k, phase=1)] if fault_k else []
    return render_scene(seed, kind=kind, weather=weather, faults=faults, size=SIZE)


def scene(fault_k=0, **options):
    return rendered(fault_k, **options).thermogram.celsius


def hottest(celsius):
    return np.unravel_index(celsius.argmax(), celsius.shape)[::-1]


def motion(across=0, down=0, zoom=1.0, roll_deg=0, size=SIZE):
    return cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), roll_deg, zoom) + np.array(
        [[0, 0, across], [0, 0, down]]
    )


def moved(celsius, *how, **more):
    size = celsius.shape[::-1]
    return cv2.warpAffine(celsius, motion(*how, **more, size=size), size, borderMode=cv2.BORDER_REPLICATE)


def save(path, celsius):
    """With noise of its own, so that it is another shot."""
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(next(_SHOTS)).normal(0, 0.03, celsius.shape)
    path.write_bytes(build.npy((celsius + noise).astype(np.float32)))
    return path


class Yard:
    def __init__(self, root, has_site=True):
        self.root, self.site, self.out = root, root / "site" if has_site else None, None
        self._numbers = count(1)

    def command(self, name, *arguments):
        return run_command("site", name, self.site, *arguments)

    def labels(self, views, only=None):
        """`views` holds each image's keys, with the `options` of its scene. Parts are named as "joint 1"."""
        images, annotations, kinds = [], [], {}
        for number, about in enumerate(views):
            truth, name = (
                rendered(**about.get("options", {})),
                f"{about.get('folder', 'taught')}/{next(self._numbers)}.npy",
            )
            save(self.root / name, truth.thermogram.celsius)
            images.append({"id": number, "file_name": name, "width": SIZE[0], "height": SIZE[1]} | about)
            for index, item in enumerate(filter(only, truth.equipment)):
                shape = {"segmentation": [(np.ravel(item.outline) + 0.5).tolist()], "name": f"{item.kind} {index}"}
                annotations.append({"image_id": number, "category_id": kinds.setdefault(item.kind, len(kinds))} | shape)
        categories = [{"id": number, "name": kind} for kind, number in kinds.items()]
        return {"images": images, "annotations": annotations, "categories": categories}

    def teach(self, *views, only=None, labels=None):
        (self.root / "labels.json").write_text(json.dumps(labels or self.labels(views or [{"view": "DS 1"}], only)))
        return self.command("teach", self.root / "labels.json")

    def visit(self, *frames, names=None, asset="DS 1", load_pct=None, sheet=None):
        """Inspect these frames as a new survey. Gives its results.json."""
        card = self.root / f"card{next(self._numbers)}"
        for celsius, name in zip(frames, names or map(str, range(len(frames))), strict=True):
            save(card / f"{name}.npy", celsius)
        options = ["--site", self.site] if self.site else ["--previous", self.out] * bool(self.out)
        if sheet or (asset and not self.site):
            (self.root / "sheet.csv").write_text(sheet or f"File,Asset\n*.npy,{asset}\n", "utf-8")
            options += ["--context", self.root / "sheet.csv"]
        options += ["--load", load_pct] * bool(load_pct)
        self.out = self.root / f"survey{next(self._numbers)}"
        run = run_command("inspect", card, "--out", self.out, "--segmenter", "otsu", "--workers", 1, *options)
        assert run.exit_code == 0, run.output
        return results(self.out)

    def defects(self, today=None):
        with SiteStore(self.site) as site:
            return list_defects(site, today)
