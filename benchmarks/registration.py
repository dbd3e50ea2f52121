"""Registration on known warps, and on real pairs.

No real pair has a known transform. So a real photo is warped by a known amount, and the second answer is compared
with the first; that shows whether the same match is found again, not whether parallax is left.
"""

from dataclasses import replace

import cv2
import numpy as np

import thermovolt
from benchmarks.timing import REAL_DATA, cpu_ms, print_table
from thermovolt.equipment.registration import TRUSTED_CONFIDENCE, register
from thermovolt.records.thermogram import Capture
from thermovolt.simulate.scenes import render_scene


def trusted(thermogram, photo):
    registration = register(replace(thermogram, capture=Capture(), load_visible=lambda _: photo))
    return registration.matrix if registration and registration.confidence >= TRUSTED_CONFIDENCE else None


def error_after_warp_px(thermogram, matrix, random):
    """Mean error at the middles of the four quarters, in thermal pixels; NaN if the answer was not trusted."""
    height, width = thermogram.visible.shape[:2]
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-2, 2), random.uniform(0.6, 1.1))
    warp[:, 2] += random.uniform(-0.08, 0.08, 2) * (width, height)
    photo = cv2.warpAffine(thermogram.visible, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
    found, true = trusted(thermogram, photo), warp @ np.vstack([matrix, [0, 0, 1]])
    if found is None:
        return np.nan
    rows, columns = thermogram.warmth.shape
    points = np.array([[x * columns, y * rows, 1] for x in (0.25, 0.75) for y in (0.25, 0.75)])
    return np.hypot(*((found - true) @ points.T)).mean() / np.hypot(*true[:, 0])


def summary(name, pairs, random):
    errors = np.array([error_after_warp_px(thermogram, matrix, random) for thermogram, matrix in pairs])
    kept = errors[np.isfinite(errors)]
    return [name, len(errors), len(kept), float(np.median(kept)), float(np.percentile(kept, 95))]


def main():
    random = np.random.default_rng(0)
    doubling = np.array([[2, 0, 0.5], [0, 2, 0.5]])
    simulated = [(render_scene(seed, weather="day").thermogram, doubling) for seed in range(40)]
    frames = [thermovolt.read(path) for path in sorted(REAL_DATA.glob("substations/frames/*.tiff"))[2::5]]
    others = [thermovolt.read(path) for path in sorted(REAL_DATA.glob("pairs/*.thermal.jpg"))]
    rows, counts = [summary("Simulated, exact truth", simulated, random)], []
    for name, shots in (("Substation pairs", frames), ("Pairs from other cameras", others)):
        pairs = [(shot, matrix) for shot in shots if (matrix := trusted(shot, shot.visible)) is not None]
        rows.append(summary(f"{name}, found again", pairs, random))
        strangers = [trusted(shot, shots[number - len(shots) // 2].visible) for number, shot in enumerate(shots)]
        counts.append([name, len(shots), len(pairs), sum(matrix is not None for matrix in strangers)])
    print_table(["Known warps", "Tried", "Trusted", "Median error, px", "95th percentile, px"], rows)
    print_table(["As taken", "Pairs", "Trusted", "Trusted with another pair's photo"], counts)
    print(f"{cpu_ms(lambda: register(simulated[0][0])):.0f} ms a pair")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main()
