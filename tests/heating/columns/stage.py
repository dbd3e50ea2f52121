"""Plain drawn columns, whose temperatures a test sets exactly."""

import numpy as np

from thermovolt.records.equipment import Equipment

SKY_C, BODY_C = 0.0, 20.0
TOP, LENGTH, WIDTH, CAP = 30, 160, 30, 16
ROWS = np.arange(240, dtype=np.float32)[:, None]


def draw(lefts=(40,), kind="arrester"):
    """Upright shedded columns against the sky: their temperatures and outlines."""
    celsius, equipment = np.full((240, 320), SKY_C, np.float32), []
    for number, left in enumerate(lefts, 1):
        celsius[TOP : TOP + LENGTH, left : left + WIDTH] = BODY_C + 0.08 * np.sin(ROWS[:LENGTH])
        right, bottom = left + WIDTH - 1, TOP + LENGTH - 1
        outline = ((left, TOP), (right, TOP), (right, bottom), (left, bottom))
        sheds = (((left + WIDTH / 2, TOP + CAP), (left + WIDTH / 2, bottom - CAP)),)
        equipment.append(Equipment(id=number, kind=kind, score=0.9, outline=outline, insulation=sheds))
    return celsius + np.random.default_rng(0).normal(0, 0.03, celsius.shape).astype(np.float32), tuple(equipment)


def band(row, peak_k, sigma=9):
    return peak_k * np.exp(-0.5 * ((ROWS - row) / sigma) ** 2)


def heat(celsius, left, rise_k):
    """Add a rise, which may vary by row and by column, to the column at `left`."""
    body = np.s_[TOP : TOP + LENGTH]
    celsius[body, left : left + WIDTH] += np.broadcast_to(rise_k, (len(ROWS), WIDTH))[body]
