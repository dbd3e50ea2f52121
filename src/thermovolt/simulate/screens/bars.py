"""Colour bars with their frames, ticks and labels."""

from dataclasses import replace

import cv2
import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.records.base import ByteArray
from thermovolt.simulate.screens import wording
from thermovolt.simulate.screens.dice import BLACK, WHITE, Dice, opposite
from thermovolt.simulate.screens.sheet import Pen, Sheet


def draw_bar(sheet: Sheet, dice: Dice, box: Box, colours: ByteArray, pen: Pen, outward: int, *, ticked: bool) -> None:
    """`outward` is 1 if numbers beside the bar stand to its right or below it, else -1."""
    upright = box.height > box.width
    if dice.chance(0.1):
        sheet.fill(box.grown(*[dice.randint(2, 2 * pen.size_px)] * 2), dice.grey(0, 60), dice.uniform(0.3, 1))
    for rim in range(dice.choice([0, 0, 1, 1, 1, 2, 3]), 0, -1):
        sheet.fill(box.grown(rim, rim), dice.choice([WHITE, BLACK, BLACK, dice.grey(40, 220)]))
    if dice.chance(0.08):
        cap_px = dice.randint(3, 10)
        sheet.fill(box.grown(*((0, cap_px) if upright else (cap_px, 0))), dice.grey(0, 255))
    order = -1 if upright != dice.chance(0.05) else 1
    strip = colours[::order, None] if upright else colours[None, ::order]
    sheet.paste(box, np.asarray(cv2.resize(strip, (box.width, box.height))), "ink", "bar")
    if ticked:
        _draw_ticks(sheet, dice, box, replace(pen, panel=None), outward)
    elif dice.chance(0.95):
        _draw_end_labels(sheet, dice, box, pen, outward)
    if dice.chance(0.12):
        share = dice.random()
        x, y = round(box.left + share * box.width * (not upright)), round(box.top + share * box.height * upright)
        pointer = cv2.fillPoly(np.zeros((11, 9), np.uint8), [np.array([(1, 1), (7, 5), (1, 9)])], (255,))
        sheet.stamp(np.asarray(pointer if upright else pointer.T, np.uint8), x - 5, y - 5, dice.ink())
    sheet.taken.append(box)


def _draw_end_labels(sheet: Sheet, dice: Dice, box: Box, pen: Pen, outward: int) -> None:
    decimals, unit = dice.choice([0, 1, 1, 1, 1, 2]), dice.choice(["", "", "", "°C", " °C", "°F"])
    gap = dice.uniform(0.15, 0.9) * pen.size_px + (pen.padding * pen.size_px if pen.panel else 0)
    in_line, align, inside = dice.chance(0.75), dice.choice([0.5, (1 - outward) / 2]), dice.chance(0.5)
    for end in (0, 1):
        along = (-gap, max(box.width, box.height) + gap)[end] if in_line else end * max(box.width, box.height)
        thickness = min(box.width, box.height)
        across = align * thickness if in_line else (1 + outward) / 2 * thickness + outward * gap
        anchor = (align, 1.0 - end) if in_line else ((1 - outward) / 2, float(end) if inside else 0.5)
        label = wording.number(dice, decimals) + unit
        if box.height > box.width:
            sheet.write(label, box.left + across, box.top + along, pen, anchor)
        else:
            sheet.write(label, box.left + along, box.top + across, pen, anchor[::-1])


def _draw_ticks(sheet: Sheet, dice: Dice, box: Box, pen: Pen, outward: int) -> None:
    upright = box.height > box.width
    turned = box if upright else box.transposed
    spacing = max(turned.height / dice.scale(3, 50), (1.4 if upright else 4) * pen.size_px)
    first, step, decimals = dice.randint(-30, 90), dice.choice([1, 2, 5, 10]), dice.choice([0, 0, 1])
    tick_px, minor = dice.randint(0, 6), dice.choice([1, 1, 2, 5])
    start = (turned.right if outward > 0 else turned.left) + outward * dice.choice([0, 0, -tick_px, 5])
    label_at = start + outward * (tick_px + dice.randint(1, 5))
    if on_bar := turned.width > 1.6 * pen.size_px and dice.chance(0.6):
        label_at, pen = round(turned.centre[0]), replace(pen, colour=opposite(dice.grey(60, 255)))
    offset = dice.choice([0, dice.uniform(0, spacing)])
    for index, along in enumerate(np.arange(turned.top + offset, turned.bottom + 1, spacing / minor).tolist()):
        ends = sorted((start, start + outward * (tick_px // 2 if index % minor else tick_px)))
        tick = Box(ends[0], round(along), ends[1], round(along) + 1)
        sheet.fill(tick if upright else tick.transposed, pen.colour)
        if index % minor == 0:
            label = f"{first - step * index // minor:.{decimals}f}"
            anchor = (0.5 if on_bar else (1 - outward) / 2, 0.5)
            x, y = (label_at, along) if upright else (along, label_at)
            sheet.write(label, x, y, pen, anchor if upright else anchor[::-1])
    sheet.write(dice.choice(wording.UNITS), box.centre[0], box.top - 0.8 * pen.size_px, pen, (0.5, 1))
