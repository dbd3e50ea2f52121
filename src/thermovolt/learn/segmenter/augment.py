"""Making many different training crops out of a few hundred frames."""

import math
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from thermovolt.equipment.inputs import photo_channels, thermal_channels
from thermovolt.learn.chance import log_uniform
from thermovolt.learn.labels import Outline
from thermovolt.learn.segmenter.polygons import clipped, filled
from thermovolt.learn.segmenter.targets import Sample
from thermovolt.learn.segmenter.tones import retoned
from thermovolt.records.base import ByteArray, FloatArray

_SMALLEST_AREA_PX = 20
_LEAST_VISIBLE_SHARE = 0.25
_MOST_COVERED_SHARE = 0.25
_NO_PHOTO_SHARE = 0.25
_PLACES_TRIED = 30
_CLOSE_UP_SHARE = 0.14
_LARGEST_ZOOM = 3.2


@dataclass(frozen=True, eq=False)
class Frame:
    """A labelled image at the network's working size."""

    tone: FloatArray
    photo: ByteArray | None
    """Aligned to `tone`."""
    outlines: tuple[Outline, ...]
    ignored: tuple[FloatArray, ...] = ()


def _moved(points: FloatArray, matrix: FloatArray) -> FloatArray:
    return points @ matrix[:, :2].T + matrix[:, 2]


def _random_turn(random: Generator, scale: float) -> FloatArray:
    """A 2 × 2 matrix that scales, stretches, tilts and may mirror."""
    angle = math.radians(random.normal(0, random.choice([6, 25, 70], p=[0.76, 0.18, 0.06])))
    stretch = log_uniform(random, 0.83, 1.2)
    rotation = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    return np.asarray(rotation * [scale * stretch * random.choice([-1, 1]), scale / stretch], np.float32)


def pasted(host: Frame, donor: Frame, chosen: Outline, random: Generator) -> Frame:
    """Copy a piece of equipment, with the smaller parts that touch it, to a free place of another frame."""
    shape = host.tone.shape
    left, top, width, height = cv2.boundingRect(chosen.points)
    group = [
        outline
        for outline in donor.outlines
        if cv2.contourArea(outline.points) <= cv2.contourArea(chosen.points)
        and len(clipped(outline.points, (left - 2, top - 2, left + width + 2, top + height + 2)))
    ]
    turn = _random_turn(random, log_uniform(random, 0.6, 1.2))
    target = random.uniform(0.15, 0.85, 2) * (shape[1], shape[0])
    matrix = np.column_stack([turn, target - turn @ (left + width / 2, top + height / 2)]).astype(np.float32)
    inside = (-0.5, -0.5, shape[1] - 0.5, shape[0] - 0.5)
    moved = [outline.moved(partial(_moved, matrix=matrix)) for outline in group]
    moved = [replace(outline, points=clipped(outline.points, inside)) for outline in moved]
    moved = [outline for outline in moved if len(outline.points) > 2]
    mask = filled([outline.points for outline in moved], shape)
    for outline in host.outlines:
        probes = np.clip(outline.points.astype(np.intp), 0, (shape[1] - 1, shape[0] - 1))
        if mask[probes[:, 1], probes[:, 0]].mean() > _MOST_COVERED_SHARE:
            return host
    if not moved or (host.ignored and not host.outlines):
        return host
    patch = cv2.warpAffine(donor.tone, matrix, (shape[1], shape[0]), borderMode=cv2.BORDER_REPLICATE)
    if host.outlines:
        host_level = cv2.mean(host.tone, filled([outline.points for outline in host.outlines], shape))[0]
    else:
        host_level = cv2.mean(host.tone, mask)[0] + random.choice([-1, 1, 1]) * random.uniform(0.15, 0.6)
    patch = patch + np.float32(host_level - cv2.mean(patch, mask)[0] + random.normal(0, 0.04))
    cover = cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.7)
    tone = (host.tone + cover * (patch - host.tone)).astype(np.float32)
    # The photo no longer shows this scene.
    return Frame(tone, None, (*host.outlines, *moved), host.ignored)


def _on_an_edge(tone: FloatArray, random: Generator) -> np.ndarray:
    """x, y of the sharpest of a few random places, since much of a frame is sky."""
    rows, columns = (random.integers(side, size=_PLACES_TRIED) for side in tone.shape)
    sharpest = np.abs(tone[rows, columns] - tone[rows, np.maximum(columns - 3, 0)]).argmax()
    return np.array([columns[sharpest], rows[sharpest]])


def _framing(frame: Frame, size: tuple[int, int], random: Generator) -> tuple[np.ndarray, float]:
    """x, y to aim at, mostly near some equipment, and the zoom. In a close-up one part about fills the view."""
    zoom = log_uniform(random, 0.62, 1.5)
    if not frame.outlines:
        return _on_an_edge(frame.tone, random), zoom
    lengths_px = np.array([np.ptp(outline.points, axis=0).max() for outline in frame.outlines], float) + 1
    choice = random.random()
    if choice < _CLOSE_UP_SHARE:
        index = random.choice(len(lengths_px), p=lengths_px**2 / (lengths_px**2).sum())
        zoom = min(size[1] * random.uniform(0.6, 1.3) / lengths_px[index], _LARGEST_ZOOM)
        return frame.outlines[index].points.mean(axis=0) + random.normal(0, 0.1, 2) * size / zoom, zoom
    if choice < 0.8:
        index = random.choice(len(lengths_px), p=lengths_px / lengths_px.sum())
        return frame.outlines[index].points.mean(axis=0) + random.normal(0, 0.2, 2) * size, zoom
    return random.uniform(0, frame.tone.shape[::-1]), zoom


def cropped(frame: Frame, size: tuple[int, int], with_photo: bool, random: Generator) -> Sample:
    """A random view of (width, height), mostly within the frame."""
    aim, zoom = _framing(frame, size, random)
    turn = _random_turn(random, zoom)
    extent = np.array(frame.tone.shape[::-1])
    margin = np.minimum(np.array(size) / np.hypot(*turn) * 0.47, extent / 2)
    matrix = np.column_stack([turn, np.array(size) / 2 - turn @ np.clip(aim, margin, extent - margin)]).astype(
        np.float32
    )

    outlines, ignored = [], [_moved(polygon, matrix) for polygon in frame.ignored]
    for outline in frame.outlines:
        whole = outline.moved(partial(_moved, matrix=matrix))
        seen = clipped(whole.points, (-0.5, -0.5, size[0] - 0.5, size[1] - 0.5))
        if len(seen) < 3:
            continue
        if cv2.contourArea(seen) >= max(_SMALLEST_AREA_PX, _LEAST_VISIBLE_SHARE * cv2.contourArea(whole.points)):
            outlines.append(replace(whole, points=seen))
        else:
            ignored.append(seen)

    smoothing = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_LINEAR
    tone = np.asarray(cv2.warpAffine(frame.tone, matrix, size, None, smoothing, cv2.BORDER_REPLICATE), np.float32)
    covered = cv2.warpAffine(np.ones(frame.tone.shape, np.uint8), matrix, size, flags=cv2.INTER_NEAREST)
    thermal = thermal_channels(retoned(tone, outlines, random))
    thermal[covered == 0] = 0
    photo = np.zeros_like(thermal) if with_photo else None
    if with_photo and frame.photo is not None and random.random() > _NO_PHOTO_SHARE:
        matrix[:, 2] += random.normal(0, 1.5, 2)  # Parallax that registration leaves.
        lit = cv2.convertScaleAbs(cv2.warpAffine(frame.photo, matrix, size), alpha=log_uniform(random, 0.5, 1.4))
        photo = photo_channels(np.asarray(lit, np.uint8))
    return Sample(thermal, photo, outlines, filled(ignored, tone.shape).view(np.bool_))


def blended(first: Sample, second: Sample, random: Generator) -> Sample:
    """Each scene shows where it is the warmer, or both show faintly everywhere."""
    if random.random() < 0.5:
        share = np.clip(0.5 + 2 * (first.thermal[..., :1] - second.thermal[..., :1]), 0, 1)
    else:
        share = np.full(1, random.uniform(0.2, 0.8), np.float32)
    thermal = second.thermal + share * (first.thermal - second.thermal)
    return Sample(thermal, None if first.photo is None else 0 * first.photo, [], np.ones_like(first.ignored))


def side_by_side(left: Sample, right: Sample) -> Sample:
    shift = np.array([left.thermal.shape[1], 0], np.float32)
    return Sample(
        np.hstack([left.thermal, right.thermal]),
        None if left.photo is None or right.photo is None else np.hstack([left.photo, right.photo]),
        left.outlines + [outline.moved(lambda points: points + shift) for outline in right.outlines],
        np.hstack([left.ignored, right.ignored]),
    )
