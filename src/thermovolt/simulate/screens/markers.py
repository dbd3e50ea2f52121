"""Crosshairs, measuring areas and icons."""

import cv2
import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.records.base import ByteArray
from thermovolt.simulate.screens.dice import Colour, Dice
from thermovolt.simulate.screens.sheet import Sheet

_FULL = (255,)
_SPOT_RADIUS_PX = 4


def draw_crosshair(sheet: Sheet, dice: Dice, x: int, y: int, radius: int, colour: Colour) -> None:
    """A cross, open or closed, often round a ring or a square."""
    thickness = 1 + int(dice.uniform(0, 0.6 + radius / 9))
    middle = radius + thickness + 1
    shape = np.zeros((2 * middle + 1,) * 2, np.uint8)
    gap = dice.choice([0, round(radius * dice.uniform(0.15, 0.55))])
    near, far = middle - thickness // 2, middle + (thickness + 1) // 2
    shape[near:far, middle - radius : middle - gap + 1] = shape[near:far, middle + gap : middle + radius + 1] = 255
    shape = np.maximum(shape, shape.T)
    ring = gap or radius // 2
    if dice.chance(0.35):
        cv2.circle(shape, (middle, middle), ring, _FULL, thickness, cv2.LINE_AA)
    elif dice.chance(0.25):
        cv2.rectangle(shape, (middle - ring,) * 2, (middle + ring,) * 2, _FULL, thickness)
    elif dice.chance(0.15):
        shape = np.maximum(shape, _corners(len(shape), len(shape), radius // 2, thickness))
    sheet.stamp(shape, x - middle, y - middle, colour, outlined=dice.chance(0.5))
    cv2.circle(sheet.layers["spot"], (x, y), _SPOT_RADIUS_PX, _FULL, -1)


def draw_pointer(sheet: Sheet, dice: Dice, x: int, y: int, radius: int) -> None:
    """The triangle that marks an area's hottest or coldest point."""
    shape = np.zeros((2 * radius + 3,) * 2, np.uint8)
    cv2.fillPoly(shape, [np.array([(radius + 1, 1), (1, 2 * radius), (2 * radius + 1, 2 * radius)])], _FULL)
    colour = dice.choice([(255, 0, 0), (200, 20, 20), (0, 0, 255), (0, 255, 0), (40, 90, 255)])
    sheet.stamp(shape[:: dice.choice([1, -1])].copy(), x - radius, y - radius, colour, outlined=dice.chance(0.7))


def draw_area(sheet: Sheet, dice: Dice, box: Box, colour: Colour) -> None:
    """A box, its corners alone, an ellipse, a polygon or a line."""
    thickness, form = dice.choice([1, 1, 1, 2, 2, 3]), dice.random()
    shape = np.zeros((box.height + 8, box.width + 8), np.uint8)
    centre, axes = (box.width // 2 + 4, box.height // 2 + 4), (box.width // 2, box.height // 2)
    if form < 0.35:
        cv2.rectangle(shape, (4, 4), (box.width + 3, box.height + 3), _FULL, thickness)
    elif form < 0.6:
        shape = _corners(box.width, box.height, dice.randint(5, 24), thickness)
    elif form < 0.7:
        cv2.ellipse(shape, centre, axes, 0, 0, 360, _FULL, thickness, cv2.LINE_AA)
    else:
        angles = np.sort([dice.uniform(0, 2 * np.pi) for _ in range(dice.randint(2, 8))])
        points = centre + np.column_stack([np.cos(angles), np.sin(angles)]) * axes
        cv2.polylines(shape, [points.astype(np.int32)], True, _FULL, thickness, dice.choice([cv2.LINE_8, cv2.LINE_AA]))
    sheet.stamp(shape, box.left, box.top, colour, outlined=dice.chance(0.35))


def draw_icon(sheet: Sheet, dice: Dice, left: int, top: int, size: int, colour: Colour) -> None:
    """A battery, a padlock or a maker's emblem."""
    shape, form = np.zeros((36, 56), np.uint8), dice.random()
    if form < 0.3:
        cv2.rectangle(shape, (4, 6), (48, 30), _FULL, 3)
        shape[12:25, 10 : dice.randint(16, 44)] = shape[13:24, 48:54] = 255
    elif form < 0.5:
        cv2.circle(shape, (40, 13), 8, _FULL, 2)
        cv2.rectangle(shape, (28, 15), (52, 33), _FULL, dice.choice([-1, 3]))
    else:
        pattern = np.array([[255 * dice.chance(0.55) for _ in range(3)] for _ in range(5)], np.uint8)
        shape[3:33, 23:53] = 255 * (cv2.resize(np.hstack([pattern, pattern[:, ::-1]]), (30, 30)) > 127)
    icon = cv2.resize(shape, (round(size * 56 / 36), size), interpolation=cv2.INTER_AREA)
    sheet.stamp(np.asarray(icon, np.uint8), left, top, colour, outlined=dice.chance(0.3))


def _corners(width: int, height: int, arm_px: int, thickness: int) -> ByteArray:
    shape = np.zeros((height, width), np.uint8)
    shape[1:-1, 1:-1] = 255
    shape[1 + thickness : -1 - thickness, 1 + thickness : -1 - thickness] = 0
    shape[arm_px + 1 : -arm_px - 1] = shape[:, arm_px + 1 : -arm_px - 1] = 0
    return shape
