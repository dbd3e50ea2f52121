"""A site's images with their equipment, outlined by the segmenter or by labels."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from thermovolt.equipment.regions import measure_equipment
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.learn.diagnosis.truth import Truth
from thermovolt.learn.folders import readable
from thermovolt.learn.labels import LabelledImage
from thermovolt.reading import read
from thermovolt.records.base import Point
from thermovolt.records.equipment import Equipment
from thermovolt.records.thermogram import Thermogram
from thermovolt.survey.discovery import discover


@dataclass(frozen=True, eq=False)
class OutlinedImage:
    thermogram: Thermogram
    equipment: tuple[Equipment, ...]
    faults: Sequence[Point] = ()
    """Where the labels mark real voltage heating."""


ImageLoader = Callable[[], OutlinedImage]
"""Images are read when their turn comes, so that memory does not grow with their number."""


def segmented_images(folder: Path, segmenter: Segmenter) -> list[ImageLoader]:
    def load(path: str) -> OutlinedImage:
        thermogram = read(path)
        return OutlinedImage(thermogram, segmenter.outline(thermogram))

    return [partial(load, file.path) for file in discover([folder])]


def labelled_images(labels: Iterable[LabelledImage], truth: Mapping[Path, Truth] | None = None) -> list[ImageLoader]:
    def load(image: LabelledImage) -> OutlinedImage:
        thermogram = image.thermogram()
        equipment = tuple(
            measure_equipment(
                thermogram,
                number,
                outline.kind,
                1.0,
                outline.points,
                insulation=None if outline.insulation is None else outline.insulation.tolist(),
            )
            for number, outline in enumerate(image.outlines, 1)
        )
        faults = truth[image.path].faults if truth and image.path in truth else ()
        return OutlinedImage(thermogram, equipment, [(each.x, each.y) for each in faults if each.heating == "voltage"])

    return [partial(load, image) for image in labels]


def with_temperatures(images: Iterable[ImageLoader]) -> Iterator[OutlinedImage]:
    """The images that can be read and give temperatures."""
    return (image for image in readable(images) if image.thermogram.celsius is not None)
