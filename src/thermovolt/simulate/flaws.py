"""What makes a real picture less clean than a render: texture, another camera's optics, and holes."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from thermovolt.records.base import FloatArray
from thermovolt.simulate.canvas import Canvas


def roughened(celsius: FloatArray, canvas: Canvas, random: Generator) -> FloatArray:
    """With broken cloud, mottled surfaces and vignetting, and then defocused or sharpened."""
    shape, uniform = celsius.shape, random.uniform
    sky = cv2.resize((canvas.surface_at == 0).astype(np.float32), shape[::-1], interpolation=cv2.INTER_AREA)
    clouds = np.clip(_fractal_noise(shape, random) + uniform(-1.5, 0.5), 0, 2) * uniform(0, 4)
    mottling = _fractal_noise(shape, random) * uniform(0.05, 0.45)
    y, x = (np.linspace(-1, 1, length, dtype=np.float32) for length in shape)
    rough = celsius + sky * clouds + (1 - sky) * mottling + random.normal(0, 0.3) * (x**2 + y[:, None] ** 2)
    blurred = cv2.GaussianBlur(rough, (0, 0), uniform(0.7, 1.7))
    return np.asarray(rough + random.choice([1, 0, -uniform(0.3, 1.2)]) * (blurred - rough), dtype=np.float32)


def overlay_holes(shape: tuple[int, ...], random: Generator) -> NDArray[np.bool_]:
    """Where a camera printed over the scene: readings near the edges, a colour bar, cross hairs and a box."""
    height, width = shape
    holes, uniform = np.zeros(shape, np.uint8), random.uniform
    for _ in range(random.integers(1, 6)):
        left = random.choice([0.01, uniform(0, 0.8), 0.84])
        top = random.choice([0.01, 0.92, uniform(0, 0.9)])
        right, bottom = left + uniform(0.06, 0.3), top + uniform(0.03, 0.1)
        holes[int(top * height) : int(bottom * height), int(left * width) : int(right * width)] = 1
    if random.random() < 0.6:
        holes[height // 10 : -height // 10, int(uniform(0.9, 0.95) * width) : int(0.98 * width)] = 1
    for x, y in (uniform(0.25, 0.75, (random.integers(0, 3), 2)) * (width, height)).astype(int).tolist():
        cv2.drawMarker(holes, (x, y), (1,), cv2.MARKER_CROSS, int(uniform(10, 28)), int(uniform(1, 4)))
        if random.random() < 0.3:
            cv2.rectangle(holes, (x - width // 8, y - height // 5), (x + width // 8, y + height // 5), (1,), 2)
    return holes.astype(bool)


def _fractal_noise(shape: tuple[int, ...], random: Generator) -> FloatArray:
    field = random.standard_normal((5, 4), dtype=np.float32)
    for octave in range(1, 5):
        finer = cv2.pyrUp(field)
        field = finer + 0.62**octave * random.standard_normal(finer.shape, dtype=np.float32)
    return np.asarray(cv2.resize(field, shape[::-1], interpolation=cv2.INTER_CUBIC), dtype=np.float32)
