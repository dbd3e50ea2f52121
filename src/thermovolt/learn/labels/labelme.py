"""A folder of LabelMe files, one for each image."""

import json
from pathlib import Path

import numpy as np
from pydantic import Field, PositiveInt

from thermovolt.learn.labels.images import LabelledImage, Outline
from thermovolt.learn.labels.parsing import (
    ClassName,
    Fields,
    blaming,
    files_in,
    polygon,
    portable,
    rectangle,
    split_folders,
)
from thermovolt.records.base import Point

_WITHOUT_AREA = ("point", "points", "line", "linestrip")


class _Shape(Fields):
    label: ClassName
    points: list[Point] = Field(min_length=1)
    shape_type: str | None = None


class _File(Fields):
    shapes: list[_Shape]
    image_path: str = Field(alias="imagePath")
    width: PositiveInt = Field(alias="imageWidth")
    height: PositiveInt = Field(alias="imageHeight")


def read_labelme(folder: Path, split: str | None) -> list[LabelledImage]:
    chosen = split_folders(folder, split) if split else [folder]
    return [_read_file(path) for part in chosen for path in files_in(part) if path.suffix.lower() == ".json"]


def _read_file(path: Path) -> LabelledImage:
    with blaming(path, "LabelMe"):
        labels = _File.model_validate(json.loads(path.read_bytes()))
        outlines = tuple(filter(None, map(_outline, labels.shapes)))
    return LabelledImage(path.parent / portable(labels.image_path), (labels.width, labels.height), outlines)


def _outline(shape: _Shape) -> Outline | None:
    form = (shape.shape_type or "polygon").lower()
    if form in _WITHOUT_AREA:
        return None
    if form == "rectangle":
        return Outline(shape.label, rectangle(*np.min(shape.points, axis=0), *np.max(shape.points, axis=0)))
    if form != "polygon":
        raise ValueError(f"redraw the {form} {shape.label!r} as a polygon")
    return Outline(shape.label, polygon(shape.points)) if len(shape.points) >= 3 else None
