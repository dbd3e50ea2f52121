"""A YOLO-seg `data.yaml`, with a text file of outlines for each image."""

from pathlib import Path
from typing import Annotated

import numpy as np
import yaml
from pydantic import BeforeValidator, Field

from thermovolt.formats import SUFFIXES
from thermovolt.formats.pairing import is_paired_photo
from thermovolt.learn.labels.images import LabelledImage, Outline, read_labelled_frame
from thermovolt.learn.labels.parsing import ClassName, Fields, blaming, files_in, polygon, portable

_MOST_OVERHANG = 0.5
"""Of the image's side. Tools let an outline run a little over the edge; far beyond it, the numbers are pixels."""

_Places = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given or [])]
"""Folders of images, or text files that list them."""


class _Description(Fields):
    names: Annotated[
        dict[int, ClassName],
        BeforeValidator(lambda names: dict(enumerate(names)) if isinstance(names, list) else names),
    ]
    path: str | None = None
    train: _Places = Field(default_factory=list)
    val: _Places = Field(default_factory=list)
    test: _Places = Field(default_factory=list)


def read_yolo(path: Path, split: str | None) -> list[LabelledImage]:
    try:
        description = _Description.model_validate(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None
    root = path.parent / portable(description.path or "")
    parts = {"train": description.train, "val": description.val, "test": description.test}
    places = parts.get(split, []) if split else description.train + description.val
    return [_labelled(file, description.names) for place in places for file in _images_at(root, portable(place))]


def _images_at(root: Path, place: Path) -> list[Path]:
    # Roboflow writes `../train/images` for a folder beside the file, and YOLO's own loader allows it.
    if place.parts[:1] == ("..",) and not (root / place).exists():
        place = Path(*place.parts[1:])
    place = root / place
    if place.is_file():
        with blaming(place, "YOLO-seg"):
            lines = place.read_text(encoding="utf-8-sig").splitlines()
        return [place.parent / portable(name) for line in lines if (name := line.strip())]
    if not place.is_dir():
        raise ValueError(f"it places images in {place}, which does not exist")
    return [
        file for file in files_in(place) if file.suffix.lower() in SUFFIXES - {".txt"} and not is_paired_photo(file)
    ]


def _labelled(file: Path, kinds: dict[int, str]) -> LabelledImage:
    head, found, tail = file.with_suffix(".txt").absolute().as_posix().rpartition("/images/")
    label_file = Path(f"{head}/labels/{tail}" if found else tail)
    height, width = read_labelled_frame(file).warmth.shape
    outlines = []
    with blaming(label_file, "YOLO-seg"):
        # An image without a file of labels is background.
        lines = label_file.read_text(encoding="utf-8-sig").splitlines() if label_file.exists() else []
        for number, line in enumerate(lines, 1):
            try:
                outlines += [_outline(line, kinds, (width, height))] if line.strip() else []
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
    return LabelledImage(file, (width, height), tuple(outlines))


def _outline(line: str, kinds: dict[int, str], size: tuple[int, int]) -> Outline:
    number, *shares = map(float, line.split())
    if len(shares) < 6 or len(shares) % 2:
        raise ValueError(f"expected a class and at least three x y points, got {line[:60]!r}")
    if number not in kinds:
        raise ValueError(f"the class {number:g} is not among the `names`")
    if not all(-_MOST_OVERHANG <= share <= 1 + _MOST_OVERHANG for share in shares):
        raise ValueError("x and y must be shares of the image's width and height, from 0 to 1")
    return Outline(kinds[int(number)], polygon(np.reshape(shares, (-1, 2)) * size))
