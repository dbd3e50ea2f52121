"""Labelled outlines from COCO, LabelMe and YOLO-seg files."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import cv2
import numpy as np
import yaml
from pycocotools import mask as run_lengths

from thermovolt.formats import SUFFIXES
from thermovolt.formats.pairing import is_paired_photo
from thermovolt.reading import read, read_frame
from thermovolt.records.base import FloatArray
from thermovolt.records.errors import InputError, ReadError
from thermovolt.records.thermogram import Thermogram

_PIXEL_CENTRE = 0.5
"""The label formats put 0, 0 at the corner of the first pixel; thermovolt puts it at the centre."""


@dataclass(frozen=True, eq=False)
class Outline:
    kind: str
    points: FloatArray
    """(n, 2) x, y."""
    class_sure: bool = True


@dataclass(frozen=True, eq=False)
class LabelledImage:
    path: Path
    size: tuple[int, int]
    """Width and height of the grid that the outlines were drawn on."""
    outlines: tuple[Outline, ...]
    ignored: tuple[FloatArray, ...] = ()
    """Polygons round equipment that has no outlines, which is neither target nor background."""
    frame: int = 0

    def thermogram(self) -> Thermogram:
        """Read the image, checking that the outlines were drawn on its grid."""
        try:
            thermogram = read_frame(self.path, self.frame)
        except ReadError as error:
            raise ReadError(f"{self.path}: {error}") from error
        if thermogram is None:
            raise InputError(f"{self.path} has no frame {self.frame}")
        height, width = thermogram.warmth.shape
        if (width, height) != self.size:
            raise InputError(
                f"{self.path} is {width} x {height} but was labelled at {self.size[0]} x {self.size[1]}; "
                "label the picture that `thermovolt temperature` exports, which shares their grid"
            )
        return thermogram


def read_labels(path: Path, split: str | None = None) -> list[LabelledImage]:
    """Read a COCO file, a folder of LabelMe files or a YOLO `data.yaml`.

    `split` picks the images of "train" or "val" where the labels are divided; undivided labels are read whole.
    """
    try:
        if path.is_dir():
            images = _read_labelme(path / split if split and (path / split).is_dir() else path)
        elif path.suffix.lower() in (".yaml", ".yml"):
            images = _read_yolo(path, split)
        else:
            images = _read_coco(path, split)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{path} is not COCO, LabelMe or YOLO-seg labels: {error} is missing") from error
    except (OSError, ValueError, TypeError, AttributeError, yaml.YAMLError) as error:
        raise InputError(f"cannot read the labels {path}: {error}") from error
    if not any(image.outlines for image in images):
        raise InputError(f"{path} holds no outlines" + (f" in the split {split!r}" if split else ""))
    return images


def _polygon(coordinates: Any) -> FloatArray:
    points = np.asarray(coordinates, np.float32).reshape(-1, 2)
    if not np.isfinite(points).all():
        raise ValueError("an outline has a coordinate that is not a number")
    return points - np.float32(_PIXEL_CENTRE)


def _rectangle(left: float, top: float, right: float, bottom: float) -> FloatArray:
    return _polygon([left, top, right, top, right, bottom, left, bottom])


def _portable(name: str) -> Path:
    return Path(PureWindowsPath(name).as_posix())


def _read_coco(path: Path, split: str | None) -> list[LabelledImage]:
    labels = json.loads(path.read_bytes())
    kinds = {category["id"]: category["name"] for category in labels["categories"]}
    annotations = defaultdict(list)
    for annotation in labels["annotations"]:
        annotations[annotation["image_id"]].append(annotation)
    images = []
    for image in labels["images"]:
        if not image.get("outlined", True) or (split and image.get("split", split) != split):
            continue
        outlines, ignored = [], [_rectangle(*box) for box in image.get("ignore_xyxy", [])]
        for annotation in annotations[image["id"]]:
            pieces = _coco_pieces(annotation)
            if annotation.get("iscrowd"):
                ignored += pieces
            elif pieces:
                # One contour cannot hold an object in pieces, so the largest stands for it.
                largest = max(pieces, key=cv2.contourArea)
                outlines.append(Outline(kinds[annotation["category_id"]], largest, annotation.get("class_sure", True)))
        file, size = path.parent / _portable(image["file_name"]), (image["width"], image["height"])
        images.append(LabelledImage(file, size, tuple(outlines), tuple(ignored), image.get("frame", 0)))
    return images


def _coco_pieces(annotation: dict[str, Any]) -> list[FloatArray]:
    shape = annotation.get("segmentation")
    if not shape:
        raise ValueError(f"annotation {annotation.get('id')} has no outline; boxes alone cannot train a segmenter")
    if isinstance(shape, list):
        return [_polygon(piece) for piece in shape if len(piece) >= 6]
    if isinstance(shape["counts"], list):
        shape = run_lengths.frPyObjects(shape, *shape["size"])
    mask = np.ascontiguousarray(run_lengths.decode(shape))
    # Traced at twice the size, because a contour runs through the centres of the edge pixels, not round them.
    contours, _ = cv2.findContours(mask.repeat(2, 0).repeat(2, 1), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [_polygon((contour + _PIXEL_CENTRE) / 2) for contour in contours]


def _read_labelme(folder: Path) -> list[LabelledImage]:
    images = []
    for path in sorted(file for file in folder.rglob("*") if file.suffix.lower() == ".json"):
        labels = json.loads(path.read_bytes())
        outlines = []
        for shape in labels["shapes"]:
            if shape.get("shape_type") == "rectangle":
                corners = np.array(shape["points"])
                outlines.append(Outline(shape["label"], _rectangle(*corners.min(axis=0), *corners.max(axis=0))))
            elif shape.get("shape_type") in ("polygon", None):
                outlines.append(Outline(shape["label"], _polygon(shape["points"])))
            elif shape["shape_type"] in ("circle", "mask"):
                raise InputError(f"{path}: redraw the {shape['shape_type']} {shape['label']!r} as a polygon")
        size = (labels["imageWidth"], labels["imageHeight"])
        images.append(LabelledImage(path.parent / _portable(labels["imagePath"]), size, tuple(outlines)))
    return images


def _read_yolo(path: Path, split: str | None) -> list[LabelledImage]:
    description = yaml.safe_load(path.read_bytes())
    names = description["names"]
    kinds = dict(enumerate(names)) if isinstance(names, list) else names
    root = path.parent / description.get("path", "")
    images = []
    for part in [split] if split else [part for part in ("train", "val") if part in description]:
        folder = root / description[part]
        if not folder.is_dir():
            raise InputError(f"{path}: the {part} images should be in the folder {folder}")
        for file in sorted(folder.rglob("*")):
            if file.suffix.lower() in SUFFIXES and file.suffix.lower() != ".txt" and not is_paired_photo(file):
                images.append(_read_yolo_image(file, kinds))
    return images


def _read_yolo_image(file: Path, kinds: dict[int, str]) -> LabelledImage:
    head, found, tail = file.with_suffix(".txt").absolute().as_posix().rpartition("/images/")
    label_file = Path(f"{head}/labels/{tail}" if found else tail)
    height, width = read(file).warmth.shape
    outlines = []
    for line in label_file.read_text(encoding="utf-8-sig").splitlines() if label_file.exists() else []:
        if not (fields := line.split()):
            continue
        if len(fields) < 7 or len(fields) % 2 == 0:
            raise InputError(f"{label_file}: expected a class and at least three x y points, got {line[:60]!r}")
        points = np.array(fields[1:], np.float32).reshape(-1, 2) * (width, height)
        outlines.append(Outline(str(kinds[int(fields[0])]), _polygon(points)))
    return LabelledImage(file, (width, height), tuple(outlines))
