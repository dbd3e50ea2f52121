"""Image and pixel AUROC and average precision of a heating map, overall and by group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from thermovolt.heating.columns.fault_maps import HeatingModel
from thermovolt.heating.columns.patches import cut_patch, pattern_of_twins
from thermovolt.learn.heating.trials import Trial
from thermovolt.records.base import FloatArray
from thermovolt.records.errors import InputError

_SMOOTHING_PX = 5
_CLEAR_FAULT_K = 3


@dataclass(frozen=True)
class Figures:
    healthy: int
    faulty: int
    image_auroc: float
    image_ap: float
    pixel_auroc: float
    pixel_ap: float


@dataclass(frozen=True, eq=False)
class _Scored:
    trial: Trial
    image_score: float
    pixel_scores: FloatArray


def network_map(model: HeatingModel, trial: Trial) -> FloatArray:
    """The heating network's map of a trial, whatever the size of its column."""
    heating = np.zeros_like(trial.celsius)
    if patch := cut_patch(trial.celsius, trial.outline, model.settings.architecture.patch_shape):
        heating[patch.region.window] = patch.paste(
            model.map_faults([patch], [pattern_of_twins(patch, ())])[0].probability
        )
    return heating


def evaluate_maps(trials: Sequence[Trial], map_of: Callable[[Trial], FloatArray]) -> dict[str, Figures]:
    """Figures for all trials, then by kind, pattern and size. An image scores the maximum of its smoothed map.

    A kind is measured on its own columns; a pattern or size, against every healthy column.
    """
    scored = [_score(trial, map_of(trial)) for trial in trials]
    healthy = [item for item in scored if not item.trial.is_faulty]
    groups = {"all": scored}
    for kind in sorted({trial.kind for trial in trials if trial.kind}):
        groups[kind] = [item for item in scored if item.trial.kind == kind]
    for pattern in sorted({trial.pattern for trial in trials if trial.pattern}):
        groups[pattern] = healthy + [item for item in scored if item.trial.pattern == pattern]
    for peak_k in sorted({trial.peak_k for trial in trials if trial.peak_k}):
        groups[f"{peak_k:g} K"] = healthy + [item for item in scored if item.trial.peak_k == peak_k]
    clear = [item for item in scored if (item.trial.peak_k or 0) >= _CLEAR_FAULT_K]
    groups[f"{_CLEAR_FAULT_K} K and more"] = healthy + clear
    figures = {
        name: _figures(group) for name, group in groups.items() if len({item.trial.is_faulty for item in group}) == 2
    }
    if not figures:
        raise InputError("found no healthy and faulty columns to compare")
    return figures


def _score(trial: Trial, heating: FloatArray) -> _Scored:
    inside = trial.column.astype(np.float32)
    smoothed, cover = (cv2.blur(pixels, (_SMOOTHING_PX, _SMOOTHING_PX)) for pixels in (heating * inside, inside))
    return _Scored(trial, float((smoothed[trial.column] / cover[trial.column]).max()), heating[trial.column])


def _figures(group: Sequence[_Scored]) -> Figures:
    images = [item.trial.is_faulty for item in group], [item.image_score for item in group]
    pixels = (
        np.concatenate([item.trial.fault[item.trial.column] for item in group]),
        np.concatenate([item.pixel_scores for item in group]),
    )
    areas = (float(area(*level)) for level in (images, pixels) for area in (roc_auc_score, average_precision_score))
    return Figures(images[0].count(False), images[0].count(True), *areas)
