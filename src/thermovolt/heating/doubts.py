"""What keeps a whole image from being judged, and how to take a better one."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from thermovolt.equipment.regions import Region
from thermovolt.heating.hot_spots import is_sun
from thermovolt.heating.layout import Layout
from thermovolt.heating.peaks import Peak, heated_by
from thermovolt.heating.scene import MIN_STRUCTURE_CELLS, Scene, quantiles, square
from thermovolt.records.base import FloatArray, Mask
from thermovolt.records.measurement import Doubt
from thermovolt.records.thermogram import Thermogram

_HIDDEN_FAULT_K = 5.0
"""An image that could hide a hot spot of this size is not called healthy."""
_FEWEST_PIXELS_ACROSS = 3
"""A camera reads a target true only if it covers about three pixels each way."""
_BLURRED_CELLS = 4.3
_BLURRED_PIXELS = 4.0
_EDGE_SPAN_CELLS = 13
_EDGE_CONTRASTS = 2
"""An edge is at least this many times as high as what noise could make."""
_STEEPEST_SHARE = 0.98
_LONE_PIXEL_K = 15.0
_FEWEST_CLIPPED_PIXELS = 4
_MOST_UNMEASURED_SHARE = 0.5
_SURE_SCORE = 0.6
"""The segmenter gives weak outlines to all sorts of things; nine real frames in ten have a better one than this."""
_CLOSER = "Move closer or use a longer lens."

NO_EQUIPMENT = Doubt(
    reason="No equipment was found in the image.", retake="Fill the view with the equipment, in focus.", blocking=True
)
UNSURE = Doubt(
    reason="Nothing in the image is clearly equipment that can be judged.",
    retake="Fill the view with the equipment, in focus.",
    blocking=True,
)
NO_KINDS = Doubt(reason="The kinds of equipment are not known, so only hot spots were looked for.")
NO_TEMPERATURES = Doubt(
    reason="The image shows warmer and colder only, with no temperatures.",
    retake="Use the radiometric file, or give the ends of the colour scale.",
    blocking=True,
)
SATURATED = Doubt(
    reason="Some equipment is warmer than the top of the scale, so its temperature is not known.",
    retake="Choose a range or span that includes the warmest part.",
    blocking=True,
)
UNMEASURED = Doubt(
    reason="Most of the equipment has no temperatures.",
    retake="Keep the equipment clear of labels, and export the radiometric file.",
    blocking=True,
)
BLURRED = Doubt(
    reason="The image is blurred, which makes a small hot spot read low or vanish.",
    retake="Focus on the equipment and hold the camera still.",
    blocking=True,
)
FEATURELESS = Doubt(
    reason="The image shows no detail above its noise.",
    retake="Check the lens cap, the focus and the range.",
    blocking=True,
)
TOO_SMALL = Doubt(reason="The equipment covers too few pixels to be measured.", retake=_CLOSER, blocking=True)
SUN = Doubt(
    reason="The sun is in view, and its glare raises the readings.",
    retake="Take it with the sun behind you.",
    blocking=True,
)


def image_doubts(thermogram: Thermogram, scene: Scene, layout: Layout, hot_spots: Sequence[Peak]) -> Iterator[Doubt]:
    if not scene.has_temperatures:
        yield NO_TEMPERATURES
    if not layout.placed:
        yield NO_EQUIPMENT
    else:
        if not layout.has_kinds:
            yield NO_KINDS
        elif max(placed.equipment.score for placed in layout.placed) < _SURE_SCORE:
            yield UNSURE
        yield from _about_equipment(thermogram, scene, layout)
    if float(scene.edge_k.max()) < scene.least_contrast_k:
        yield FEATURELESS
    elif _is_blurred(scene, hot_spots):
        yield BLURRED
    if scene.has_temperatures and scene.least_contrast_k >= _HIDDEN_FAULT_K:
        reason = f"Noise of {scene.noise_k:.1f} K could hide a hot spot."
        yield Doubt(reason=reason, retake="Use the camera's lowest range that holds the scene.", blocking=True)


def peak_doubts(peaks: Sequence[Peak], hot_spots: Sequence[Peak], scene: Scene) -> Iterator[Doubt]:
    if any(is_sun(peak, scene) for peak in peaks):
        yield SUN
    for peak in peaks:
        if peak.is_one_pixel and peak.host and peak.excess_k >= _LONE_PIXEL_K:
            reason = f"One pixel at {peak.x}, {peak.y} reads hot: a faulty detector element, or a very small hot spot."
            yield Doubt(reason=reason, retake=_CLOSER, blocking=True, equipment=peak.equipment_id)
    for peak in hot_spots:
        if _pixels_across(peak, scene) < _FEWEST_PIXELS_ACROSS:
            reason = f"The hot spot at {peak.x}, {peak.y} covers too few pixels, so it may be hotter than it reads."
            yield Doubt(reason=reason, retake=_CLOSER, equipment=peak.equipment_id)


def _about_equipment(thermogram: Thermogram, scene: Scene, layout: Layout) -> Iterator[Doubt]:
    outlines = [np.array(item.equipment.outline, np.float32) for item in layout.placed]
    if all(min(cv2.minAreaRect(outline)[1]) + 1 < _FEWEST_PIXELS_ACROSS for outline in outlines):
        yield TOO_SMALL
    uncertainty_k = thermogram.uncertainty_k
    if scene.saturated is not None or isinstance(uncertainty_k, np.ndarray) or not scene.measured.all():
        covered = _covered(outlines, scene.pixels.shape)
        measured = covered & scene.measured
        if np.count_nonzero(measured) <= (1 - _MOST_UNMEASURED_SHARE) * np.count_nonzero(covered):
            yield UNMEASURED
            return
        if scene.saturated is not None and np.count_nonzero(scene.saturated & measured) >= _FEWEST_CLIPPED_PIXELS:
            yield SATURATED
        if isinstance(uncertainty_k, np.ndarray):
            (uncertainty_k,) = quantiles(uncertainty_k[measured][::7], (0.5,))
    if scene.has_temperatures and uncertainty_k >= _HIDDEN_FAULT_K:
        reason = f"The temperatures are uncertain by {uncertainty_k:.0f} K, as much as a fault."
        yield Doubt(reason=reason, retake="Use the radiometric file, or a narrower colour scale.", blocking=True)


def _covered(outlines: Sequence[FloatArray], shape: tuple[int, ...]) -> Mask:
    covered = np.zeros(shape, np.bool_)
    for outline in outlines:
        region = Region.inside(outline, shape)
        covered[region.window] |= region.mask
    return covered


def _is_blurred(scene: Scene, hot_spots: Sequence[Peak]) -> bool:
    """Whether even the crisper of the steepest edges are wide. Heat fades gradually, so hot spots are left out."""
    heights_k = cv2.morphologyEx(scene.sample, cv2.MORPH_GRADIENT, square(_EDGE_SPAN_CELLS))
    edges = (heights_k >= _EDGE_CONTRASTS * scene.least_contrast_k) & scene.usable
    edges &= ~heated_by(hot_spots, scene, reach=1)
    if np.count_nonzero(edges) < MIN_STRUCTURE_CELLS:
        return False
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    steps_k = cv2.morphologyEx(scene.sample, cv2.MORPH_GRADIENT, cross)[edges]
    steep = steps_k >= max(quantiles(steps_k, (_STEEPEST_SHARE,))[0], scene.least_contrast_k)
    if not steep.any():
        return True
    # A step is taken across two cells.
    (width_cells,) = quantiles(2 * heights_k[edges][steep] / steps_k[steep], (0.25,))
    return width_cells > _BLURRED_CELLS and width_cells * scene.pixels_per_cell[0] > _BLURRED_PIXELS


def _pixels_across(peak: Peak, scene: Scene) -> float:
    """The side of a square with the hot spot's area at half height."""
    reach = _FEWEST_PIXELS_ACROSS
    window = scene.pixels[max(0, peak.y - reach) : peak.y + reach + 1, max(0, peak.x - reach) : peak.x + reach + 1]
    return math.sqrt(np.count_nonzero(window >= peak.patch.floor))
