"""Labelled frames as an endless supply of training crops."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from torch.utils.data import Dataset

from thermovolt.equipment.inputs import resized, unit_tone, without_gaps, working_size
from thermovolt.equipment.registration import trusted_photo
from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.learn.chance import sample_generator
from thermovolt.learn.folders import read_folder
from thermovolt.learn.labels import LabelledImage, Outline
from thermovolt.learn.segmenter.augment import Frame, blended, cropped, pasted, side_by_side
from thermovolt.learn.segmenter.targets import Sample
from thermovolt.records.base import FloatArray
from thermovolt.records.thermogram import Thermogram
from thermovolt.simulate.scenes import SCENE_KINDS, render_scene

_CROP_SHARE_OF_AREA = 0.6
_FIRST_SIMULATED_SEED = 10_000
"""Clear of the seeds that the demo and the tests use."""
_MOSAIC_SHARE = 0.3
_PASTE_SHARE = 0.3
_DARKEST_PHOTO_SPREAD = 20
_PHOTO_AREA_SHARE = 3
_COMMON_KIND_SHARE = 0.35
"""Frames with a kind seen in fewer than this share of the frames are drawn more often."""


def training_frame(
    thermogram: Thermogram, outlines: Sequence[Outline], ignored: Sequence[FloatArray], settings: SegmenterSettings
) -> Frame:
    size = working_size(thermogram.warmth.shape, settings.working_pixels)
    scale = np.array(size, np.float32) / np.array(thermogram.warmth.shape[::-1], np.float32)

    def scaled(points: FloatArray) -> FloatArray:
        return np.asarray((points + 0.5) * scale - 0.5, np.float32)

    photo = None
    if settings.fusion != "none":
        photo = trusted_photo(thermogram, size)
    return Frame(
        tone=unit_tone(resized(without_gaps(thermogram.warmth), size)),
        photo=photo,
        outlines=tuple(
            replace(outline, points=scaled(outline.points)) for outline in outlines if len(outline.points) > 2
        ),
        ignored=tuple(scaled(polygon) for polygon in ignored),
    )


def labelled_frames(images: Sequence[LabelledImage], settings: SegmenterSettings) -> list[Frame]:
    return [training_frame(image.thermogram(), image.outlines, image.ignored, settings) for image in images]


def simulated_frames(count: int, settings: SegmenterSettings) -> list[Frame]:
    """Rendered scenes of every kind in turn, which also teach the kinds that a data set lacks."""
    frames = []
    for number in range(count):
        scene = render_scene(_FIRST_SIMULATED_SEED + number, kind=SCENE_KINDS[number % len(SCENE_KINDS)])
        outlines = [Outline(outline.kind, outline.points) for outline in scene.outlines]
        frames.append(training_frame(scene.thermogram, outlines, (), settings))
    return frames


def unlabelled_frames(images: Sequence[LabelledImage], folder: Path | None, settings: SegmenterSettings) -> list[Frame]:
    """What only a teacher can speak on: the images in `folder`, and the lit photos of those and of `images`."""
    frames = [frame for image in images for frame in _negatives(image.thermogram(), settings)]
    for thermogram in read_folder(folder) if folder else ():
        frames += [training_frame(thermogram, (), (), settings), *_negatives(thermogram, settings)]
    return [replace(frame, ignored=(_all_round(frame.tone.shape),)) for frame in frames]


def _negatives(thermogram: Thermogram, settings: SegmenterSettings) -> list[Frame]:
    """In a grey negative the sky is dark, as in a thermogram, and a photo's wider view shows much more equipment."""
    if thermogram.visible is None or thermogram.visible.std() < _DARKEST_PHOTO_SPREAD:
        return []
    negative = -cv2.cvtColor(thermogram.visible, cv2.COLOR_RGB2GRAY).astype(np.float32)
    size = working_size(negative.shape, _PHOTO_AREA_SHARE * settings.working_pixels)
    return [Frame(unit_tone(resized(negative, size)), None, ())]


def _all_round(shape: tuple[int, ...]) -> FloatArray:
    return np.array([[-1, -1], [2, -1], [2, 2], [-1, 2]], np.float32) * np.array(shape[::-1], np.float32)


class Crops(Dataset[Sample]):
    """Random square crops, `length` to an epoch. `shares` says how often each frame is drawn.

    `blended_share` of the crops are two at once, without labels: endless new images on which to follow a teacher.
    """

    def __init__(
        self,
        frames: Sequence[Frame],
        shares: Sequence[float],
        settings: SegmenterSettings,
        length: int,
        blended_share: float = 0.0,
    ) -> None:
        self.blended_share = blended_share
        self.frames, self.length, self.with_photo = frames, length, settings.fusion != "none"
        self.side = max(2, round(math.sqrt(settings.working_pixels * _CROP_SHARE_OF_AREA) / 32)) * 32
        seen_in: Counter[str] = Counter()
        for frame, share in zip(frames, shares, strict=True):
            seen_in.update(dict.fromkeys({outline.kind for outline in frame.outlines}, share / sum(shares)))
        rarity = {kind: min(3, max(1, math.sqrt(_COMMON_KIND_SHARE / share))) for kind, share in seen_in.items()}
        weights = np.array(shares) * [max((rarity[o.kind] for o in frame.outlines), default=1) for frame in frames]
        self.odds = weights / weights.sum()

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, _index: int) -> Sample:
        random = sample_generator()
        if random.random() < self.blended_share:
            return blended(self._crop(self.side, random), self._crop(self.side, random), random)
        if random.random() >= _MOSAIC_SHARE:
            return self._crop(self.side, random)
        seam = int(random.uniform(0.35, 0.65) * self.side)
        return side_by_side(self._crop(seam, random), self._crop(self.side - seam, random))

    def _crop(self, width: int, random: np.random.Generator) -> Sample:
        frame, donor = (self.frames[index] for index in random.choice(len(self.frames), 2, p=self.odds))
        if donor.outlines and random.random() < _PASTE_SHARE:
            for _ in range(2):
                frame = pasted(frame, donor, donor.outlines[random.integers(len(donor.outlines))], random)
        return cropped(frame, (width, self.side), self.with_photo, random)
