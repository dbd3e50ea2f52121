"""A real thermogram as some camera might paint it."""

import cv2
import numpy as np

from thermovolt.palettes import LEVELS, PALETTE_NAMES, palette, to_levels
from thermovolt.records.base import ByteArray, FloatArray
from thermovolt.simulate.screens.dice import Dice

_RAMP = np.linspace(0, 1, LEVELS)


def random_palette(dice: Dice) -> ByteArray:
    """A usual palette, often tinted, cut short, banded or set above greys as an isotherm; or an invented one."""
    usual = [*PALETTE_NAMES, *["iron"] * 9, *["rainbow", "jet", "white_hot"] * 2]
    colours = palette(dice.choice(usual)).astype(np.float32)
    if dice.chance(0.08):
        colours = np.array([dice.colour() for _ in range(dice.randint(3, 7))], np.float32)
    if dice.chance(0.4):
        knots = np.array([dice.colour(-30, 30) for _ in range(5)], np.float32)
        colours = colours + cv2.resize(knots, (3, len(colours)))
    shares = _RAMP ** dice.scale(0.75, 1.35)
    if dice.chance(0.2):
        shares = np.interp(shares, (0, 1), (dice.uniform(0, 0.15), dice.uniform(0.85, 1)))
    if dice.chance(0.07):
        bands = dice.randint(8, 24)
        shares = np.floor(shares * (bands - 1e-6)) / (bands - 1)
    colours = np.column_stack([np.interp(shares, np.linspace(0, 1, len(colours)), each) for each in colours.T])
    if dice.chance(0.1):
        greys = np.linspace(dice.choice([0, 0, 140]), 255, dice.randint(50, 200))[:, None].repeat(3, axis=1)
        above = colours[30:] if dice.chance(0.7) else np.array([dice.ink()], np.float32)
        colours = np.concatenate([greys, cv2.resize(above, (3, LEVELS - len(greys)))])
    return np.asarray(colours.clip(0, 255), np.uint8)


def random_levels(dice: Dice, warmth: FloatArray, width: int, height: int) -> ByteArray:
    """A part of the thermogram at this size, with small hot spots and wires added, on a random scale."""
    part = random_part(dice, warmth, width / height)
    if dice.chance(0.5):
        sensor = dice.scale(0.3, 1) * width / part.shape[1]
        part = cv2.resize(part, None, fx=min(sensor, 1), fy=min(sensor, 1), interpolation=cv2.INTER_AREA)
    percentiles = dice.choice([0, 0.5, 2, 20, 50, 75]), dice.choice([100, 100, 99.8, 99, 95])
    low, high = np.percentile(part[::3, ::3], percentiles)
    span = high - low + 1e-3
    shares = (part - low) / span
    if dice.chance(0.25):
        shares = shares / dice.scale(1, 4) + dice.uniform(0, 0.4)
    shares = _with_heat(dice, np.asarray(shares, np.float32))
    smoothing = dice.choices([cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_NEAREST], (5, 4, 1))[0]
    shares = cv2.resize(shares, (width, height), interpolation=smoothing)
    if dice.chance(0.4):  # Sharpening rings hot details with dark, much as text is outlined.
        gain = dice.scale(0.7, 5)
        shares = cv2.addWeighted(shares, 1 + gain, cv2.blur(shares, (dice.choice([3, 5, 7, 9]),) * 2), -gain, 0)
    levels = to_levels(np.asarray(shares, np.float32), 0, 1)
    if dice.chance(0.25):
        levels = np.asarray(cv2.addWeighted(levels, 0.4, cv2.equalizeHist(levels), 0.6, 0), np.uint8)
    return levels


def random_part(dice: Dice, image: np.ndarray, aspect: float) -> np.ndarray:
    """Some of the image, in this ratio of width to height, perhaps mirrored or turned."""
    image = image.swapaxes(0, 1) if dice.chance(0.2) else image
    height = max(round(min(len(image), image.shape[1] / aspect) * min(dice.uniform(0.5, 1.5), 1)), 4)
    width = min(max(round(height * aspect), 4), image.shape[1])
    top, left = dice.randint(0, len(image) - height), dice.randint(0, image.shape[1] - width)
    return np.ascontiguousarray(image[top : top + height, left : left + width][:, :: dice.choice([1, -1])])


def etched(dice: Dice, rgb: ByteArray, photo: ByteArray) -> ByteArray:
    """With a photo's edges laid into the brightness, as FLIR's MSX does."""
    grey = cv2.cvtColor(random_photo(dice, photo, rgb.shape[1], len(rgb)), cv2.COLOR_RGB2GRAY)
    edges = cv2.subtract(grey, cv2.blur(grey, (5, 5)), dtype=cv2.CV_16S)
    return np.asarray(cv2.addWeighted(rgb, 1, cv2.merge([edges] * 3), dice.uniform(0.7, 2), 0, dtype=cv2.CV_8U))


def random_photo(dice: Dice, photo: ByteArray, width: int, height: int) -> ByteArray:
    part = cv2.resize(random_part(dice, photo, width / height), (width, height))
    mixing = np.eye(3) + dice.uniform(-0.8, 0.8) * (np.full((3, 3), 1 / 3) - np.eye(3))
    gains = dice.scale(0.7, 1.8) * np.array([dice.uniform(0.9, 1.1) for _ in range(3)])
    return np.asarray(cv2.transform(part, mixing * gains[:, None]), np.uint8)


def _with_heat(dice: Dice, shares: FloatArray) -> FloatArray:
    """Faults are what the network must never take for ink, so every scene gets many."""
    height, width = shares.shape
    heat = np.zeros(shares.shape, np.uint8)
    for _ in range(dice.randint(0, 14)):
        x, y, strength = dice.randrange(width), dice.randrange(height), (dice.randint(60, 255),)
        if dice.chance(0.75):
            for _ in range(dice.choice([1, 1, 3, 6])):  # The bolts of a clamp make a cluster.
                axes = round(dice.scale(0.4, 6)), round(dice.scale(0.4, 3))
                cv2.ellipse(heat, (x, y), axes, dice.uniform(0, 180), 0, 360, strength, -1, cv2.LINE_AA)
                x, y = x + dice.randint(-6, 6), y + dice.randint(-4, 4)
        else:
            bends = np.array([(dice.gauss(0, 40), dice.gauss(0, 40)) for _ in range(2)])
            along = np.linspace(0, 1, 12)[:, None]
            wire = ((x, y) + along * 2 * bends[0] + along**2 * bends[1]).astype(np.int32)
            cv2.polylines(heat, [wire], False, (strength[0] // 2,), dice.randint(1, 2), cv2.LINE_AA)
    blurred = cv2.GaussianBlur(heat, (0, 0), dice.scale(0.5, 1.6))
    return np.asarray(shares + blurred * np.float32(dice.uniform(0.6, 2) / 255), np.float32)
