"""Grey-level statistics of images, classes and data sets.

The equations are those of "Statistical analysis of infrared thermogram for CNN-based electrical equipment
identification methods" (Applied Artificial Intelligence, doi:10.1080/08839514.2021.2004348).
"""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import cv2
import numpy as np

from thermovolt.archive.images import read_class_folders
from thermovolt.archive.inputs import Pixels
from thermovolt.archive.palette_curves import PaletteCurves
from thermovolt.names import printable
from thermovolt.palettes import grey_histogram
from thermovolt.records.base import Record
from thermovolt.records.errors import InputError, ReadError

HISTOGRAM_LEVELS = 32
FEATURES = ("mean", "variance", "skewness", "third_moment", "kurtosis", "contrast")
_GREYS = np.arange(256, dtype=np.float64)


class Statistics(Record):
    """The figures of one image, or their means over several."""

    images: int
    histogram: tuple[float, ...]
    """The share of the pixels at each of 32 levels of 8 greys."""
    mean: float
    variance: float
    skewness: float | None
    """None, like kurtosis, for an image of one grey."""
    third_moment: float
    """Skewness before it is divided by σ³."""
    kurtosis: float | None
    """3 for a normal distribution."""
    contrast: float | None
    """Of the grey-level co-occurrence matrix of horizontal neighbours; None for an image one pixel wide."""


class DataSet(Record):
    name: str
    overall: Statistics
    """Each class counts equally, however many images it has."""
    classes: dict[str, Statistics]
    """Empty if the folder has no subfolders with images. Images beside the subfolders have the class ""."""
    failed: dict[str, str]
    """Why each file that was left out could not be read."""


class Comparison(Record):
    """The content of `stats.json`."""

    format: Literal[1] = 1
    data_sets: tuple[DataSet, ...]
    palettes: tuple[PaletteCurves, ...] = ()


def image_statistics(grey: Pixels) -> Statistics:
    """Equations 2, 3 and 6 to 10, for bytes of shape (rows, columns)."""
    # The moments come from the 256 counts, so the pixels are passed over once for all of them.
    shares = grey_histogram(np.asarray(grey, np.uint8)) / grey.size
    mean = float(shares @ _GREYS)
    deviations = _GREYS - mean
    variance, third, fourth = np.vander(deviations, 5, increasing=True)[:, 2:].T @ shares
    varies = np.count_nonzero(shares) > 1
    # Summing (i - j)² over the co-occurrence matrix is the mean squared step between neighbours.
    pairs = grey.size - len(grey)
    return Statistics(
        images=1,
        histogram=shares.reshape(HISTOGRAM_LEVELS, -1).sum(axis=1).tolist(),
        mean=mean,
        variance=variance,
        skewness=third / variance**1.5 if varies else None,
        third_moment=third,
        kurtosis=fourth / variance**2 if varies else None,
        contrast=cv2.norm(grey[:, 1:], grey[:, :-1], cv2.NORM_L2SQR) / pairs if pairs else None,
    )


def average(members: Sequence[Statistics]) -> Statistics:
    """Equations 4 and 5: the unweighted mean of each figure, over the members that have it."""
    known = {name: [value for member in members if (value := getattr(member, name)) is not None] for name in FEATURES}
    means: dict[str, Any] = {name: fmean(values) if values else None for name, values in known.items()}
    return Statistics(
        images=sum(member.images for member in members),
        histogram=np.mean([member.histogram for member in members], axis=0).tolist(),
        **means,
    )


def folder_statistics(folder: Path) -> DataSet:
    """The statistics of a folder of images, whose subfolders are its classes."""
    members: dict[str, list[Statistics]] = {}
    failed = {}
    for kind, name, grey in read_class_folders(folder, "grey"):
        if isinstance(grey, ReadError):
            failed[name] = str(grey)
        else:
            members.setdefault(kind, []).append(image_statistics(grey))
    classes = {kind: average(images) for kind, images in members.items()}
    if not classes:
        causes = (f"; {name}: {cause}" for name, cause in failed.items())
        raise InputError(f"no image in {folder} can be read{next(causes, '')}")
    overall = average(list(classes.values()))
    name = printable(str(folder))
    return DataSet(name=name, overall=overall, classes=classes if any(classes) else {}, failed=failed)
