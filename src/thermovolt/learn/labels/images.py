"""An image with its labelled outlines."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from thermovolt.reading import read_frame
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Stretch
from thermovolt.records.errors import InputError, ReadError
from thermovolt.records.thermogram import Thermogram


@dataclass(frozen=True, eq=False)
class Outline:
    kind: str
    points: FloatArray
    """(n, 2) x, y."""
    class_sure: bool = True
    insulation: FloatArray | None = None
    """(stretches, 2, 2) x, y: where a column's axis is sheds in plain view. None where that is not marked."""
    more: Mapping[str, Any] = field(default_factory=dict)
    """The file's other keys."""

    def moved(self, move: Callable[[FloatArray], FloatArray]) -> "Outline":
        insulation = None if self.insulation is None else move(self.insulation)
        return replace(self, points=move(self.points), insulation=insulation)


def as_stretches(stretches: Sequence[Stretch] | None) -> FloatArray | None:
    return None if stretches is None else np.array(stretches, np.float32).reshape(-1, 2, 2)


@dataclass(frozen=True, eq=False)
class LabelledImage:
    path: Path
    size: tuple[int, int]
    """Width and height of the grid that the outlines were drawn on."""
    outlines: tuple[Outline, ...]
    ignored: tuple[FloatArray, ...] = ()
    """Polygons round equipment that has no outlines, which is neither target nor background."""
    frame: int = 0
    more: Mapping[str, Any] = field(default_factory=dict)
    """The file's other keys."""

    def thermogram(self) -> Thermogram:
        """Read the image, checking that the outlines were drawn on its grid."""
        thermogram = read_labelled_frame(self.path, self.frame)
        height, width = thermogram.warmth.shape
        if (width, height) != self.size:
            raise InputError(
                f"{self.path} is {width} x {height} but was labelled at {self.size[0]} x {self.size[1]}; "
                "label the picture that `thermovolt temperature` exports, which shares their grid"
            )
        return thermogram


def read_labelled_frame(path: Path, frame: int = 0) -> Thermogram:
    """Its errors name the file, which is one of many."""
    try:
        thermogram = read_frame(path, frame)
    except ReadError as error:
        raise ReadError(f"{path}: {error}") from error
    if thermogram is None:
        raise InputError(f"{path} has no frame {frame}")
    return thermogram
