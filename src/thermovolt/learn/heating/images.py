"""A site's images with their equipment, outlined by the segmenter or by labels."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from thermovolt.equipment.regions import measure_equipment
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.learn.folders import readable
from thermovolt.learn.labels import LabelledImage
from thermovolt.reading import read
from thermovolt.records.equipment import Equipment
from thermovolt.records.thermogram import Thermogram
from thermovolt.survey.discovery import discover


@dataclass(frozen=True, eq=False)
class OutlinedImage:
    thermogram: Thermogram
    equipment: tuple[Equipment, ...]


ImageLoader = Callable[[], OutlinedImage]
"""Images are read when their turn comes, so that memory does not grow with their number."""


def segmented_images(folder: Path, segmenter: Segmenter) -> list[ImageLoader]:
    def load(path: str) -> OutlinedImage:
        thermogram = read(path)
        return OutlinedImage(thermogram, segmenter.outline(thermogram))

    return [partial(load, file.path) for file in discover([folder])]


def labelled_images(labels: Iterable[LabelledImage]) -> list[ImageLoader]:
    def load(image: LabelledImage) -> OutlinedImage:
        thermogram = image.thermogram()
        equipment = tuple(
            measure_equipment(thermogram, number, outline.kind, 1.0, outline.points)
            for number, outline in enumerate(image.outlines, 1)
        )
        return OutlinedImage(thermogram, equipment)

    return [partial(load, image) for image in labels]


def with_temperatures(images: Iterable[ImageLoader]) -> Iterator[OutlinedImage]:
    """The images that can be read and give temperatures."""
    return (image for image in readable(images) if image.thermogram.celsius is not None)
