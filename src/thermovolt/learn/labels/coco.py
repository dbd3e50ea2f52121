"""A COCO file, with polygons or run lengths."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import cv2
import numpy as np
from pydantic import ConfigDict, Discriminator, Field, NonNegativeInt, PositiveInt, Tag

from thermovolt.learn.labels.images import LabelledImage, Outline
from thermovolt.learn.labels.parsing import ClassName, Fields, polygon, portable, rectangle, split_named
from thermovolt.records.base import PIXEL_CENTRE, FloatArray

_Id = Annotated[int | str, Field(union_mode="left_to_right")]
"""7, 7.0 and "7" are one id."""


class _Image(Fields):
    model_config = ConfigDict(extra="allow")

    id: _Id
    file_name: str
    width: PositiveInt
    height: PositiveInt
    frame: NonNegativeInt = 0
    split: str | None = None
    outlined: bool = True
    ignore_xyxy: list[tuple[float, float, float, float]] = Field(default_factory=list)


class _RunLengths(Fields):
    size: tuple[PositiveInt, PositiveInt]
    counts: list[NonNegativeInt] | str


def _form_of(shape: object) -> str:
    return "run lengths" if isinstance(shape, dict) else "polygons"


class _Annotation(Fields):
    model_config = ConfigDict(extra="allow")

    id: _Id | None = None
    image_id: _Id
    category_id: _Id
    segmentation: (
        Annotated[
            Annotated[list[list[float]], Tag("polygons")] | Annotated[_RunLengths, Tag("run lengths")],
            Discriminator(_form_of),
        ]
        | None
    ) = None
    iscrowd: bool | None = None
    class_sure: bool = True
    insulation: list[tuple[float, float, float, float]] | None = None


class _Category(Fields):
    id: _Id
    name: ClassName


class _File(Fields):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def read_coco(path: Path, split: str | None) -> list[LabelledImage]:
    content = json.loads(path.read_bytes())
    if isinstance(content, dict) and "shapes" in content:
        raise ValueError("it is a LabelMe file; give its folder")
    labels = _File.model_validate(content)
    kinds = {category.id: category.name for category in labels.categories}
    annotations = defaultdict(list)
    for annotation in labels.annotations:
        annotations[annotation.image_id].append(annotation)
    return [
        _labelled(path.parent, image, annotations[image.id], kinds)
        for image in labels.images
        if image.outlined and (not split or split_named(image.split or split) == split)
    ]


def _labelled(folder: Path, image: _Image, annotations: list[_Annotation], kinds: dict[_Id, str]) -> LabelledImage:
    outlines, ignored = [], [rectangle(*box) for box in image.ignore_xyxy]
    for annotation in annotations:
        pieces = _pieces(annotation)
        if annotation.iscrowd:
            ignored += pieces
        elif annotation.category_id not in kinds:
            raise ValueError(f"the category {annotation.category_id} is missing, which annotation {annotation.id} has")
        elif pieces:
            # One contour cannot hold an object in pieces, so the largest stands for it.
            largest = max(pieces, key=cv2.contourArea)
            insulation = None if annotation.insulation is None else polygon(annotation.insulation).reshape(-1, 2, 2)
            outlines.append(
                Outline(
                    kinds[annotation.category_id],
                    largest,
                    annotation.class_sure,
                    insulation,
                    annotation.model_extra or {},
                )
            )
    file, size = folder / portable(image.file_name), (image.width, image.height)
    return LabelledImage(file, size, tuple(outlines), tuple(ignored), image.frame, image.model_extra or {})


def _pieces(annotation: _Annotation) -> list[FloatArray]:
    shape = annotation.segmentation
    if not shape:
        raise ValueError(
            f"annotation {annotation.id} has no outline; boxes alone cannot train a segmenter or teach a view"
        )
    if isinstance(shape, list):
        if any(len(piece) % 2 for piece in shape):
            raise ValueError(f"annotation {annotation.id} has an x without its y")
        return [polygon(piece) for piece in shape if len(piece) >= 6]
    from pycocotools import mask as run_lengths  # It is an extra, which polygons do not need.

    coded: Any = shape.model_dump()
    if isinstance(shape.counts, list):
        coded = run_lengths.frPyObjects(coded, *shape.size)
    mask = np.ascontiguousarray(run_lengths.decode(coded))
    # Traced at twice the size, because a contour runs through the centres of the edge pixels, not round them.
    contours, _ = cv2.findContours(mask.repeat(2, 0).repeat(2, 1), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [polygon((contour + PIXEL_CENTRE) / 2) for contour in contours]
