"""Labelled samples for the classifier, from class folders or from outlines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from thermovolt.archive.images import pixels_of, read_class_folders, read_pixels
from thermovolt.archive.inputs import CROP_MARGIN_PX, WHOLE, ClassifierSettings, Pixels, Window, shrunk, window_around
from thermovolt.equipment.inputs import rescaled
from thermovolt.learn.labels import LabelledImage, Outline, read_labels
from thermovolt.learn.labels.parsing import chosen_split, split_folders
from thermovolt.learn.simulated import simulated_images
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import UNKNOWN_KIND
from thermovolt.records.errors import InputError, ReadError

CLEAR_AREA_PX = 400
"""Smaller outlines are many and show little, so training draws them less often and evaluation leaves them out."""

_SURROUNDINGS_SHARE = 0.3
_ZOOM_ROOM = 1.25
_MOST_DETAIL = 3
_BACKGROUND_TRIES = 10
_BACKGROUND_SIDES_PX = (16, 100)
_BACKGROUND_WEIGHT = 0.15


@dataclass(frozen=True, eq=False)
class Sample:
    kind: str
    """`unknown` if it shows no equipment."""
    pixels: Pixels
    outline: FloatArray | None = None
    """Where the equipment lies, if `pixels` also shows its surroundings."""
    weight: float = 1.0
    """How often training draws it."""

    @property
    def window(self) -> Window:
        return WHOLE if self.outline is None else window_around(self.outline)


def _cut_out(kind: str, pixels: Pixels, outline: FloatArray, weight: float, settings: ClassifierSettings) -> Sample:
    """Keep only as much of the image, and of its detail, as context, tilting and reframing can reach."""
    length_px = float(np.ptp(outline, axis=0).max()) + 2 * CROP_MARGIN_PX
    rows, columns = window_around(outline, round((_SURROUNDINGS_SHARE + settings.context_share) * length_px))
    kept = pixels[rows, columns].copy()
    smaller = shrunk(kept, round(min(kept.shape[:2]) * _MOST_DETAIL * settings.size_px / length_px) + 1)
    within = outline - np.array([columns.start, rows.start], "f")
    return Sample(kind, smaller, rescaled(within, kept.shape, smaller.shape), weight)


def _cut_outs(
    pixels: Pixels, outlines: Iterable[Outline], settings: ClassifierSettings, min_area_px: int = 0
) -> Iterator[Sample]:
    for outline in outlines:
        area_px = cv2.contourArea(outline.points)
        if outline.class_sure and area_px >= max(min_area_px, 1) and pixels[window_around(outline.points, 0)].size:
            yield _cut_out(outline.kind, pixels, outline.points, min(area_px / CLEAR_AREA_PX, 1) ** 2, settings)


def _empty_box(image: LabelledImage, random: np.random.Generator) -> FloatArray | None:
    """The corners of a box that is clear of all equipment, if a few tries find one."""
    taken = np.zeros(image.size[::-1], np.bool_)
    for polygon in (*(outline.points for outline in image.outlines), *image.ignored):
        taken[window_around(polygon)] = True
    for _ in range(_BACKGROUND_TRIES):
        sides = np.minimum(random.uniform(*_BACKGROUND_SIDES_PX, 2), image.size)
        box = np.asarray(random.uniform(0, image.size - sides) + sides * [(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
        if not taken[window_around(box, 0)].any():
            return box
    return None


def outlined_samples(
    images: Iterable[LabelledImage], settings: ClassifierSettings, min_area_px: int = 0, *, background: bool = False
) -> Iterator[Sample]:
    """A sample for each outline whose class is sure; with `background`, also one of no equipment from each image."""
    random = np.random.default_rng(0)
    for image in images:
        try:
            pixels = read_pixels(image.path, settings.channels, image.frame)
        except ReadError as error:
            raise InputError(f"{image.path}: {error}") from error
        if pixels.shape[1::-1] != image.size:
            raise InputError(f"{image.path} is {pixels.shape[1::-1]} pixels, but was outlined at {image.size}")
        yield from _cut_outs(pixels, image.outlines, settings, min_area_px)
        if background and (box := _empty_box(image, random)) is not None:
            yield _cut_out(UNKNOWN_KIND, pixels, box, _BACKGROUND_WEIGHT, settings)


def simulated_samples(scenes: int, settings: ClassifierSettings, total_weight: float) -> list[Sample]:
    """Rendered equipment, which also teaches the kinds that a data set lacks. Together they weigh `total_weight`."""
    samples = [
        sample
        for thermogram, outlines in simulated_images(scenes)
        for sample in _cut_outs(pixels_of(thermogram, settings.channels), outlines, settings, CLEAR_AREA_PX)
    ]
    return [replace(sample, weight=total_weight / len(samples)) for sample in samples]


def _folder_samples(folder: Path, settings: ClassifierSettings) -> Iterator[Sample]:
    for kind, name, pixels in read_class_folders(folder, settings.channels):
        if isinstance(pixels, ReadError):
            raise InputError(f"{folder / name}: {pixels}") from pixels
        if not kind:
            raise InputError(
                f"{folder / name} is in no class folder; put each image in a subfolder named for its class"
            )
        yield Sample(kind, shrunk(pixels, round(settings.size_px * _ZOOM_ROOM)))


def holds_outlines(source: Path) -> bool:
    """Whether `source` is a label file or a folder of LabelMe files, and not a folder of classes."""
    files = (file for file in source.rglob("*") if file.suffix.lower() == ".json" and file.is_file())
    return not source.is_dir() or any(b'"shapes"' in file.read_bytes() for file in files)


def read_samples(
    source: Path, split: str, settings: ClassifierSettings, min_area_px: int = 0, *, background: bool = False
) -> list[Sample]:
    """The samples of labelled outlines or of class folders; only those of `split`, if they are divided."""
    if holds_outlines(source):
        return list(outlined_samples(read_labels(source, split), settings, min_area_px, background=background))
    parts = split_folders(source, chosen_split(split))
    if not parts:
        raise InputError(f"{source} is divided, but has no folder for the split {split!r}")
    return [sample for part in parts for sample in _folder_samples(part, settings)]
