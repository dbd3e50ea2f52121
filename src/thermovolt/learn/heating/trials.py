"""Columns with known truth to measure a model on: from a trial file, from labels, or with simulated faults."""

import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from thermovolt.equipment.regions import Region
from thermovolt.equipment.segmenter import trusted
from thermovolt.heating.columns.column import cut_columns
from thermovolt.heating.columns.patches import PatchShape, cut_patch
from thermovolt.heating.shapes import Unit
from thermovolt.learn.heating.faults import FAULT_EDGE, draw_fault
from thermovolt.learn.heating.images import OutlinedImage
from thermovolt.learn.heating.samples import window_around
from thermovolt.learn.labels import LabelledImage
from thermovolt.records.base import FloatArray, Mask
from thermovolt.records.equipment import FAMILY_OF_KIND
from thermovolt.records.errors import InputError

FAULT_LABEL = "heating_fault"
"""The class that marks real abnormal heating in a label file."""

_ARRAYS = ("healthy_c", "faulty_c", "column", "fault")
_SIMULATED_PEAKS_K = (1, 2, 3, 5)


@dataclass(frozen=True, eq=False)
class Trial:
    """One column, healthy or not, in a crop of its image."""

    celsius: FloatArray
    column: Mask
    fault: Mask
    kind: str | None = None
    pattern: str | None = None
    peak_k: float | None = None
    frame: str | None = None

    @property
    def outline(self) -> FloatArray:
        contours, _ = cv2.findContours(self.column.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        return np.asarray(max(contours, key=cv2.contourArea)[:, 0], np.float32)

    @property
    def is_faulty(self) -> bool:
        return bool(self.fault.any())


def read_trials(path: Path) -> list[Trial]:
    """Read a NumPy archive of trials. Each case gives two: its healthy column, then its faulty one."""
    try:
        with np.load(path) as archive:
            return [
                trial
                for number, case in enumerate(json.loads(str(archive["cases"])))
                for trial in _pair(case, *(archive[f"{number}/{name}"] for name in _ARRAYS))
            ]
    except (OSError, EOFError, KeyError, ValueError, TypeError, AttributeError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a file of column trials: {error}") from error


def _pair(
    case: dict[str, str], healthy_c: FloatArray, faulty_c: FloatArray, column: Mask, fault: Mask
) -> tuple[Trial, Trial]:
    if len({array.shape for array in (healthy_c, faulty_c, column, fault)}) > 1 or column.ndim != 2 or not column.any():
        raise ValueError("each case needs four images of one size, and a column in its mask")
    column = column.astype(np.bool_)
    healthy = Trial(
        healthy_c.astype(np.float32), column, np.zeros_like(column), case.get("kind"), frame=case.get("frame")
    )
    return healthy, replace(
        healthy,
        celsius=faulty_c.astype(np.float32),
        fault=fault.astype(np.bool_) & column,
        pattern=case.get("shape"),
        peak_k=abs(float(case["peak_k"])) if "peak_k" in case else None,
    )


def with_kinds(trials: Iterable[Trial], labels: Sequence[LabelledImage]) -> list[Trial]:
    """Give each trial the kind of the labelled column in its frame that is nearest to it in size."""
    columns = {
        image.path.stem: [outline for outline in image.outlines if FAMILY_OF_KIND.get(outline.kind) == "column"]
        for image in labels
    }

    def named(trial: Trial) -> Trial:
        size = np.ptp(trial.outline, axis=0)
        candidates = columns.get(Path(trial.frame or "").stem, [])
        nearest = min(candidates, key=lambda outline: abs(np.ptp(outline.points, axis=0) - size).sum(), default=None)
        return replace(trial, kind=nearest.kind) if nearest else trial

    return [named(trial) for trial in trials]


def labelled_trials(images: Iterable[OutlinedImage], shape: PatchShape) -> Iterator[Trial]:
    """Every column that can be judged, with the real faults that are outlined on it."""
    for image in images:
        faults = np.zeros(image.thermogram.warmth.shape, np.bool_)
        for item in image.equipment:
            if item.kind == FAULT_LABEL:
                region = Region.inside(item.outline, faults.shape)
                faults[region.window] |= region.mask
        image_c, units = image.thermogram.celsius, [Unit(item) for item in trusted(image.equipment)]
        for cut in () if image_c is None else cut_columns(image_c, units, shape):
            region, column = cut.patch.region, np.zeros_like(faults)
            column[region.window] = region.mask
            window = window_around(cut.unit.equipment.outline, faults.shape)
            celsius, inside = cut.image_c[window].copy(), column[window].copy()
            yield Trial(celsius, inside, faults[window] & inside, cut.unit.equipment.kind)


def with_simulated_faults(healthy: Iterable[Trial], shape: PatchShape, seed: int = 0) -> Iterator[Trial]:
    """Each healthy trial, and after it the same with one of the faults that training simulates."""
    random = np.random.default_rng(seed)
    for trial in healthy:
        yield trial
        if patch := cut_patch(trial.celsius, trial.outline, shape):
            fault = np.zeros_like(trial.celsius)
            cells = draw_fault(random, patch.mask, patch.axis.length_px / patch.axis.width_px)
            fault[patch.region.window] = patch.paste(cells)
            peak_k = int(random.choice(_SIMULATED_PEAKS_K))
            where = (abs(fault) > FAULT_EDGE) & trial.column
            if where.any():
                yield replace(trial, celsius=trial.celsius + peak_k * fault, fault=where, peak_k=peak_k)
