"""Making many different training crops out of a few hundred frames."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from thermovolt.equipment.inputs import photo_channels, thermal_channels
from thermovolt.learn.chance import log_uniform
from thermovolt.learn.labels import Outline
from thermovolt.learn.segmenter.polygons import clipped
from thermovolt.learn.segmenter.targets import Sample
from thermovolt.records.base import ByteArray, FloatArray

_SMALLEST_AREA_PX = 20
_LEAST_VISIBLE_SHARE = 0.25
_MOST_COVERED_SHARE = 0.25
_NO_PHOTO_SHARE = 0.25
_PLACES_TRIED = 30


@dataclass(frozen=True, eq=False)
class Frame:
    """A labelled image at the network's working size."""

    tone: FloatArray
    photo: ByteArray | None
    """Aligned to `tone`."""
    outlines: tuple[Outline, ...]
    ignored: tuple[FloatArray, ...] = ()


def _filled(shapes: list[FloatArray], size: tuple[int, ...]) -> ByteArray:
    mask = np.zeros(size, np.uint8)
    for shape in shapes:
        cv2.fillPoly(mask, [(shape * 16).astype(np.int32)], (1,), shift=4)
    return mask


def _moved(points: FloatArray, matrix: FloatArray) -> FloatArray:
    return points @ matrix[:, :2].T + matrix[:, 2]


def _random_turn(random: Generator, scale: float) -> FloatArray:
    """A 2 × 2 matrix that scales, stretches, tilts and may mirror."""
    angle = math.radians(random.normal(0, 28 if random.random() < 0.2 else 6))
    stretch = log_uniform(random, 0.83, 1.2)
    rotation = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    return np.asarray(rotation * [scale * stretch * random.choice([-1, 1]), scale / stretch], np.float32)


def _smooth_noise(random: Generator, shape: tuple[int, ...], cells: int) -> FloatArray:
    coarse = random.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC), np.float32)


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
    moved = [replace(outline, points=clipped(_moved(outline.points, matrix), inside)) for outline in group]
    moved = [outline for outline in moved if len(outline.points) > 2]
    mask = _filled([outline.points for outline in moved], shape)
    for outline in host.outlines:
        probes = np.clip(outline.points.astype(np.intp), 0, (shape[1] - 1, shape[0] - 1))
        if mask[probes[:, 1], probes[:, 0]].mean() > _MOST_COVERED_SHARE:
            return host
    if not moved or not host.outlines:
        return host
    patch = cv2.warpAffine(donor.tone, matrix, (shape[1], shape[0]), borderMode=cv2.BORDER_REPLICATE)
    host_level = cv2.mean(host.tone, _filled([outline.points for outline in host.outlines], shape))[0]
    patch = patch + np.float32(host_level - cv2.mean(patch, mask)[0] + random.normal(0, 0.04))
    cover = cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.7)
    tone = (host.tone + cover * (patch - host.tone)).astype(np.float32)
    # The photo no longer shows this scene.
    return Frame(tone, None, (*host.outlines, *moved), host.ignored)


def _retoned(tone: FloatArray, outlines: list[Outline], random: Generator) -> FloatArray:
    """The same scene under another sky, another load, and through another camera."""
    if outlines:  # Changes are sized by the equipment's own contrast, which a hot spot may have dwarfed.
        tone = tone / max(0.05, cv2.mean(tone, _filled([outline.points for outline in outlines], tone.shape))[0])
    if random.random() < 0.25:  # Cloud, trees or walls in place of a cold sky.
        clutter = _smooth_noise(random, tone.shape, random.integers(3, 8).item())
        clutter += random.uniform(0, 0.6) * _smooth_noise(random, tone.shape, random.integers(12, 70).item())
        backdrop = random.uniform(0, 0.6) + clutter * random.uniform(0.02, 0.12)
        tone = np.asarray(tone + np.clip(1 - 1.6 * tone, 0, 1) * backdrop, np.float32)
    if outlines and random.random() < 0.25:  # Something overheats.
        points = outlines[random.integers(len(outlines))].points
        rows, columns = (np.arange(side, dtype=np.float32) for side in tone.shape)
        (x, y), spread = points.mean(axis=0), random.uniform(3, 14)
        glow = np.outer(np.exp(-(((rows - y) / spread) ** 2)), np.exp(-(((columns - x) / spread) ** 2)))
        tone = tone + glow * _filled([points], tone.shape) * log_uniform(random, 0.1, 3)
    if random.random() < 0.5:
        tone = np.asarray(np.sign(tone) * np.abs(tone) ** log_uniform(random, 0.6, 1.7), np.float32)
    if random.random() < 0.3:
        tone = tone + _smooth_noise(random, tone.shape, 3) * np.float32(random.uniform(0, 0.12))
    if random.random() < 0.3:  # Other optics: softer, or sharpened by the camera.
        soft = cv2.GaussianBlur(tone, (0, 0), random.uniform(0.6, 1.4))
        tone = tone + (soft - tone) * random.uniform(-1.2, 1)
    if random.random() < 0.3:
        tone = tone + random.standard_normal(tone.shape, np.float32) * log_uniform(random, 0.002, 0.018)
    if random.random() < 0.15:  # A picture: the sky is cut off at the scale's end, and the levels are few.
        tone = (np.clip(tone, random.uniform(0, 0.4), random.uniform(1.1, 2)) * 160).round()
    if random.random() < 0.03:  # Equipment in front of warmer ground.
        tone = -tone
    return tone.astype(np.float32, copy=False)


def _on_an_edge(tone: FloatArray, random: Generator) -> np.ndarray:
    """x, y of the sharpest of a few random places, since much of a frame is sky."""
    rows, columns = (random.integers(side, size=_PLACES_TRIED) for side in tone.shape)
    sharpest = np.abs(tone[rows, columns] - tone[rows, np.maximum(columns - 3, 0)]).argmax()
    return np.array([columns[sharpest], rows[sharpest]])


def cropped(frame: Frame, size: tuple[int, int], with_photo: bool, random: Generator) -> Sample:
    """A random view of (width, height), mostly within the frame and near some equipment."""
    turn = _random_turn(random, log_uniform(random, 0.6, 1.5))
    extent = np.array(frame.tone.shape[::-1])
    aim = random.uniform(0, extent) if frame.outlines else _on_an_edge(frame.tone, random)
    if frame.outlines and random.random() < 0.7:
        aim = frame.outlines[random.integers(len(frame.outlines))].points.mean(axis=0) + random.normal(0, 0.2, 2) * size
    margin = np.minimum(np.array(size) / np.hypot(*turn) * 0.47, extent / 2)
    matrix = np.column_stack([turn, np.array(size) / 2 - turn @ np.clip(aim, margin, extent - margin)]).astype(
        np.float32
    )

    outlines, ignored = [], [_moved(polygon, matrix) for polygon in frame.ignored]
    for outline in frame.outlines:
        whole = _moved(outline.points, matrix)
        seen = clipped(whole, (-0.5, -0.5, size[0] - 0.5, size[1] - 0.5))
        if len(seen) < 3:
            continue
        if cv2.contourArea(seen) >= max(_SMALLEST_AREA_PX, _LEAST_VISIBLE_SHARE * cv2.contourArea(whole)):
            outlines.append(replace(outline, points=seen))
        else:
            ignored.append(seen)

    tone = np.asarray(cv2.warpAffine(frame.tone, matrix, size, borderMode=cv2.BORDER_REPLICATE), np.float32)
    covered = cv2.warpAffine(np.ones(frame.tone.shape, np.uint8), matrix, size, flags=cv2.INTER_NEAREST)
    thermal = thermal_channels(_retoned(tone, outlines, random))
    thermal[covered == 0] = 0
    photo = np.zeros_like(thermal) if with_photo else None
    if with_photo and frame.photo is not None and random.random() > _NO_PHOTO_SHARE:
        matrix[:, 2] += random.normal(0, 1.5, 2)  # Parallax that registration leaves.
        lit = cv2.convertScaleAbs(cv2.warpAffine(frame.photo, matrix, size), alpha=log_uniform(random, 0.5, 1.4))
        photo = photo_channels(np.asarray(lit, np.uint8))
    return Sample(thermal, photo, outlines, _filled(ignored, tone.shape).view(np.bool_))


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
        left.outlines + [replace(outline, points=outline.points + shift) for outline in right.outlines],
        np.hstack([left.ignored, right.ignored]),
    )
