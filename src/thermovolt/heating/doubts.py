"""What keeps an image from being judged, and how to take a better one."""

from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np

from thermovolt.equipment.regions import Region
from thermovolt.heating.points import Spot
from thermovolt.heating.scene import Scene, quantiles, square
from thermovolt.heating.shapes import main_subject
from thermovolt.messages import message
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Doubt, Reading
from thermovolt.records.terms import kind_in_words

_HIDDEN_FAULT_K = 5.0
"""An image whose noise or uncertainty could hide a fault of this size is not called healthy."""
_HIDDEN_ON_SHEDS_K = 12.0
"""Nor is one whose main column could hide this much, as large as real faults on insulation come."""
_FEWEST_PIXELS_ACROSS = 3
"""A camera reads a target true only if it covers about three pixels each way."""
_BLURRED_CELLS = 4.3
"""On the coarse grid."""
_BLURRED_PIXELS = 4.0
_LONE_PIXEL_K = 15.0
USELESS_UNCERTAINTY_K = 20.0
"""Wider than the span that a survey is viewed in, so an error bar of this size is no figure to quote."""
TOO_COARSE = message("The temperatures in this image are too imprecise for a sure grade.")
_CLOSER = message("Move closer or use a longer lens.")

# These two ask for no other image, since the fault is as likely the network's as the photographer's.
NO_EQUIPMENT = Doubt(
    reason=message("No high-voltage equipment was recognised. If some is in view, outline it in the review."),
    blocking=True,
)
UNSURE = Doubt(
    reason=message(
        "Nothing was surely recognised as high-voltage equipment. If some is in view, outline it in the review."
    ),
    blocking=True,
)
NO_KINDS = Doubt(reason=message("The kinds of equipment are not known, so only hot spots were looked for."))
NO_PARTS = Doubt(reason=message("No connection or insulation was recognised, so only large hot spots were looked for."))
NO_TEMPERATURES = Doubt(
    reason=message("The image shows warmer and colder only, with no temperatures."),
    retake=message("Use the radiometric file, or give the ends of the colour scale."),
    blocking=True,
)
SATURATED = Doubt(
    reason=message("Some equipment is warmer than the top of the scale, so its temperature is not known."),
    retake=message("Choose a range or span that includes the warmest part."),
    blocking=True,
)
OFF_SCALE = Doubt(
    reason=message("The main equipment lies beyond the scale, so its temperatures are not known."),
    retake=message("Choose a range or span that includes the equipment."),
    blocking=True,
)
UNMEASURED = Doubt(
    reason=message("Most of the equipment has no temperatures."),
    retake=message("Keep the equipment clear of labels, and export the radiometric file."),
    blocking=True,
)
BLURRED = Doubt(
    reason=message("The image is blurred, which makes a small hot spot read low or vanish."),
    retake=message("Focus on the equipment and hold the camera still."),
    blocking=True,
)
FEATURELESS = Doubt(
    reason=message("The image shows no detail above its noise."),
    retake=message("Check the lens cap, the focus and the range."),
    blocking=True,
)
TOO_SMALL = Doubt(reason=message("The equipment covers too few pixels to be measured."), retake=_CLOSER, blocking=True)
SUN = Doubt(
    reason=message("The sun is in view, and its glare raises the readings."),
    retake=message("Take it with the sun behind you."),
    blocking=True,
)


def image_doubts(scene: Scene, readings: Sequence[Reading]) -> Iterator[Doubt]:
    if not scene.has_temperatures:
        yield NO_TEMPERATURES
    if not scene.units:
        yield NO_EQUIPMENT
    elif not any(unit.equipment.family for unit in scene.units):
        yield NO_KINDS
    elif max(unit.sureness for unit in scene.units) < 1:
        yield UNSURE
    elif all(unit.equipment.family == "body" for unit in scene.units):
        yield NO_PARTS
    yield from _about_equipment(scene, readings)
    yield from _about_sharpness(scene)
    if scene.has_temperatures and scene.least_contrast_k >= _HIDDEN_FAULT_K:
        reason = message("Noise of {noise_k:.1f} K could hide a hot spot.", noise_k=scene.noise_k)
        yield Doubt(reason=reason, retake=message("Use the camera's lowest range that holds the scene."), blocking=True)


def spot_doubts(scene: Scene, stuck: Sequence[Spot], *, is_sun_in_view: bool) -> Iterator[Doubt]:
    if is_sun_in_view:
        yield SUN
    for spot in stuck:
        if spot.host and scene.value_at(spot.pixel) - scene.structure.usual >= _LONE_PIXEL_K:
            x, y = spot.pixel
            reason = message(
                "One pixel at {x}, {y} reads hot: a faulty detector element, or a very small hot spot.",
                x=int(x),
                y=int(y),
            )
            yield Doubt(reason=reason, retake=_CLOSER, blocking=True, equipment=spot.host.equipment.id)


def column_doubts(scene: Scene, examined: Mapping[int, Equipment]) -> Iterator[Doubt]:
    """Nearly every image has distant columns in its background, so only its main subject can block it."""
    subject = main_subject(scene.units)
    if subject is None or subject.equipment.family != "column" or not scene.has_temperatures:
        return
    item = examined.get(subject.equipment.id)
    kind = kind_in_words(subject.equipment.shown_kind)
    if item is None:
        reason = message(
            "The main {kind} shows too little of its insulation, so voltage heating was not ruled out.", kind=kind
        )
        retake = message("Take it closer and from the side, with its sheds in view.")
    elif (item.smallest_visible_fault_k or 0) > _HIDDEN_ON_SHEDS_K:
        reason = message(
            "The main {kind} is too unevenly warm or too coarsely measured, so voltage heating was not ruled out.",
            kind=kind,
        )
        retake = message("Take it at night or under cloud, in focus, and close enough to resolve the sheds.")
    else:
        return
    yield Doubt(reason=reason, retake=retake, blocking=True, equipment=subject.equipment.id)


def _about_equipment(scene: Scene, readings: Sequence[Reading]) -> Iterator[Doubt]:
    subject = main_subject(scene.units)
    if subject is None:
        return
    if all(unit.axis.width_px + 1 < _FEWEST_PIXELS_ACROSS for unit in scene.units):
        yield TOO_SMALL
    region = Region.inside(scene.to_cells(subject.points), scene.grid.shape)
    if scene.measured[region.window][region.mask].mean() <= 0.5:
        yield UNMEASURED
    on_equipment = [reading for reading in readings if reading.equipment is not None]
    if any(reading.clipped and reading.aspect != "cold_sheds" for reading in on_equipment):
        yield SATURATED
    on_subject = [reading for reading in on_equipment if reading.equipment == subject.equipment.id]
    surest = min(on_subject, key=lambda reading: reading.uncertainty_k, default=None)
    if scene.has_temperatures and surest and (uncertainty_k := surest.uncertainty_k) >= _HIDDEN_FAULT_K:
        if surest.clipped and uncertainty_k >= USELESS_UNCERTAINTY_K:
            yield OFF_SCALE
            return
        reason = message(
            "The temperatures are uncertain by {uncertainty_k:.0f} K, as much as a fault.", uncertainty_k=uncertainty_k
        )
        reason = reason if uncertainty_k < USELESS_UNCERTAINTY_K else TOO_COARSE
        yield Doubt(
            reason=reason, retake=message("Use the radiometric file, or a narrower colour scale."), blocking=True
        )


def _about_sharpness(scene: Scene) -> Iterator[Doubt]:
    """Blurred if even the crisper of the steepest edges are wide. Heat fades gradually, so hot things are cut off."""
    cells = np.minimum(scene.coarse, scene.structure.warm + _HIDDEN_FAULT_K)
    heights_k = cv2.morphologyEx(cells, cv2.MORPH_GRADIENT, square(13)) * scene.coarse_usable
    edges = heights_k >= 2 * scene.least_contrast_k
    if not edges.any():
        yield FEATURELESS
        return
    steps_k = cv2.morphologyEx(cells, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))[edges]
    steep = steps_k >= max(quantiles(steps_k, (0.98,))[0], scene.least_contrast_k)
    # A step is taken across two cells.
    width_cells = quantiles(2 * heights_k[edges][steep] / steps_k[steep], (0.25,))[0] if steep.any() else np.inf
    if width_cells > _BLURRED_CELLS and 2 * width_cells * scene.cell_px > _BLURRED_PIXELS:
        yield BLURRED
