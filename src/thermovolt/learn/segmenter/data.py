"""Labelled frames as an endless supply of training crops."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from torch.utils.data import Dataset

from thermovolt.equipment.inputs import gapless, rescaled, resized, unit_tone, working_size
from thermovolt.equipment.registration import trusted_photo
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.learn.chance import sample_generator
from thermovolt.learn.folders import read_folder
from thermovolt.learn.labels import LabelledImage, Outline
from thermovolt.learn.segmenter.augment import Frame, blended, cropped, pasted, side_by_side
from thermovolt.learn.segmenter.targets import Sample
from thermovolt.learn.simulated import simulated_images
from thermovolt.records.base import FloatArray
from thermovolt.records.thermogram import Thermogram

_CROP_SHARE_OF_AREA = 0.6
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
    scaled = partial(rescaled, before=thermogram.warmth.shape, after=size[::-1])
    photo = None
    if settings.fusion != "none":
        photo = trusted_photo(thermogram, size)
    return Frame(
        tone=unit_tone(gapless(thermogram.warmth, size)),
        photo=photo,
        outlines=tuple(outline.moved(scaled) for outline in outlines if len(outline.points) > 2),
        ignored=tuple(scaled(polygon) for polygon in ignored),
    )


def labelled_frames(
    images: Sequence[LabelledImage], settings: SegmenterSettings, guide: Segmenter | None = None
) -> list[Frame]:
    """With `guide`, the columns' insulation is what that model sees, so that fine-tuning it does not unlearn that."""
    frames = []
    for image in images:
        thermogram, outlines = image.thermogram(), image.outlines
        if guide:
            seen = guide.insulation_of(thermogram, [(outline.kind, outline.points) for outline in outlines])
            outlines = tuple(replace(each, insulation=own) for each, own in zip(outlines, seen, strict=True))
        frames.append(training_frame(thermogram, outlines, image.ignored, settings))
    return frames


def balanced(sets: Sequence[Sequence[Frame]]) -> list[tuple[Sequence[Frame], float]]:
    """Each set with its share of the draws, by the root of its outlines, so that a small one is not drowned."""
    roots = [math.sqrt(sum(len(frame.outlines) for frame in frames)) for frames in sets]
    return [(frames, root / sum(roots)) for frames, root in zip(sets, roots, strict=True)]


def empty_frames(folder: Path, settings: SegmenterSettings) -> list[Frame]:
    """Scenes with no equipment, all of which is background."""
    return [training_frame(thermogram, (), (), settings) for thermogram in read_folder(folder)]


def simulated_frames(count: int, settings: SegmenterSettings) -> list[Frame]:
    """Rendered scenes of every sort, which also teach the kinds and views that a data set lacks."""
    return [training_frame(thermogram, outlines, (), settings) for thermogram, outlines in simulated_images(count)]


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
