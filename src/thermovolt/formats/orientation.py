"""Turning a thermogram, with everything that is placed on it, to stand as its picture does."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from thermovolt.formats.content import Content
from thermovolt.formats.exif import Exif
from thermovolt.formats.pictures import decode_rgb
from thermovolt.records.base import ByteArray, FloatArray, Point
from thermovolt.records.thermogram import Mark, PhotoLoader, Thermogram

_COMPARISON_SIDE = 32
_CLEARLY_BETTER = 0.25
"""In correlation. Brightness follows warmth only loosely in a rainbow palette."""


def upright(thermogram: Thermogram, content: Content, exif: Exif, usual_turns: int = 1) -> Thermogram:
    """A camera held on its side turns the picture and not the counts; a viewer turns neither and sets a tag."""
    rows, columns = thermogram.warmth.shape
    picture_rows, picture_columns = content.picture_shape or (rows, columns)
    lies_across = (rows - columns) * (picture_rows - picture_columns) < 0
    turns = 0 if exif.turns else exif.thumbnail_turns
    if content.picture_shape and rows != columns and bool(turns % 2) != lies_across:
        turns = _best_turns(thermogram.warmth, content, exif, usual_turns) if lies_across else 0
    return turned(thermogram, turns + exif.turns)


def turned(thermogram: Thermogram, turns: int) -> Thermogram:
    """After quarter turns anticlockwise."""
    turns %= 4
    if not turns:
        return thermogram
    capture, warmth = thermogram.capture, _turn(thermogram.warmth, turns)
    rows, columns = thermogram.warmth.shape
    marks = tuple(_turn_mark(mark, (columns - 1, rows - 1), turns) for mark in capture.marks)
    box = capture.photo_box
    if box is not None:
        first, second = _corners(*(_turn_point(corner, (1, 1), turns) for corner in (box[:2], box[2:])))
        box = (*first, *second)
    uncertainty_k = thermogram.uncertainty_k
    return replace(
        thermogram,
        celsius=None if thermogram.celsius is None else warmth,
        warmth=warmth,
        uncertainty_k=_turn(uncertainty_k, turns) if isinstance(uncertainty_k, np.ndarray) else uncertainty_k,
        clipping=None if thermogram.clipping is None else _turn(thermogram.clipping, turns),
        capture=capture.model_copy(update={"marks": marks, "photo_box": box}),
        load_visible=partial(_turn_photo, thermogram.load_visible, turns) if thermogram.load_visible else None,
    )


def _turn(values: NDArray[Any], turns: int) -> NDArray[Any]:
    return np.ascontiguousarray(np.rot90(values, turns))


def _turn_photo(load: PhotoLoader, turns: int, at_least: int | None) -> ByteArray | None:
    photo = load(at_least)
    return None if photo is None else _turn(photo, turns)


def _turn_point(point: Point, far_corner: Point, turns: int) -> Point:
    (x, y), (right, bottom) = point, far_corner
    return ((x, y), (y, right - x), (right - x, bottom - y), (bottom - y, x))[turns]


def _corners(first: Point, second: Point) -> tuple[Point, Point]:
    """Top left and bottom right, from any two opposite corners."""
    (left, right), (top, bottom) = (sorted(pair) for pair in zip(first, second, strict=True))
    return (left, top), (right, bottom)


def _turn_mark(mark: Mark, far_corner: Point, turns: int) -> Mark:
    points = tuple(_turn_point(point, far_corner, turns) for point in mark.points)
    return mark.model_copy(update={"points": _corners(*points) if mark.shape in ("box", "ellipse") else points})


def _best_turns(warmth: FloatArray, content: Content, exif: Exif, usual_turns: int) -> int:
    """Where no tag says which way, the turn under which brightness follows warmth most closely."""

    def small(values: NDArray[Any]) -> FloatArray:
        image = Image.fromarray(np.nan_to_num(values).astype(np.float32))
        return np.asarray(image.resize((_COMPARISON_SIDE, _COMPARISON_SIDE), Image.Resampling.BOX))

    stored_picture = np.rot90(decode_rgb(content.data, _COMPARISON_SIDE), -exif.turns)
    brightness, scene = small(stored_picture.mean(axis=2)).ravel(), small(warmth)
    match = {turns: np.corrcoef(brightness, np.rot90(scene, turns).ravel())[0, 1] for turns in (usual_turns, 0, 1, 3)}
    match[usual_turns] += _CLEARLY_BETTER
    return max(match, key=match.__getitem__)
