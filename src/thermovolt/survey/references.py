"""The references that a reviewer chooses, held to what the software asks of its own, and kept current."""

import math
from collections.abc import Iterable

from thermovolt.equipment.segmenter import trusted
from thermovolt.grading.finding import finding_id
from thermovolt.grading.image import is_same_place
from thermovolt.heating.scene import Scene
from thermovolt.heating.shapes import Unit
from thermovolt.messages import message
from thermovolt.records.corrections import Correction, FindingCorrection, Measured, MoveReference, Pixel
from thermovolt.records.errors import InputError
from thermovolt.records.measurement import Measurement, Reference
from thermovolt.records.thermogram import Thermogram
from thermovolt.store.store import Store
from thermovolt.survey.correcting import host_at

_REACH_CELLS = 2
"""How far a hand misses. A thin conductor's edge pixels are mixed with the sky, and read too cold."""


def reference_near(point: Pixel, thermogram: Thermogram, measurement: Measurement, faults: Iterable[Pixel]) -> Pixel:
    """The warmest pixel near a point. Raises InputError if it can be no reference."""
    scene = Scene.of(thermogram, [Unit(item) for item in trusted(measurement.equipment)])
    column, row = (round(float(cell)) for cell in scene.to_cells(point))
    pixel = scene.warmest_pixel(column, row, _REACH_CELLS)
    if not math.isfinite(thermogram.warmth[pixel[1], pixel[0]]):
        raise InputError(message("nothing was measured at that point, so it can be no reference"))
    if scene.clipping_at(pixel):
        raise InputError(message("that point lies beyond the scale, so it can be no reference"))
    # Sky shows through the outline of a connection, but not through that of a column or a tank.
    is_solid = (host := host_at(measurement, pixel)) is not None and host.family in ("column", "body")
    if scene.is_sky_cold(pixel) and not is_solid:
        raise InputError(
            message("that point is sky or background, colder than any equipment; choose one on a healthy unit")
        )
    if any(is_same_place(pixel, fault, measurement) for fault in faults):
        raise InputError(message("that point is itself a finding; choose the same point on a healthy unit"))
    return pixel


def as_now_read(correction: Correction, measured: Measured, store: Store) -> Correction:
    """The log holds the temperatures of the day, which another emissivity or setting may have changed since."""
    if not (isinstance(correction, FindingCorrection) and correction.anchor):
        return correction
    name = finding_id(correction.anchor)
    anchor = next((again for again in measured.upheld if finding_id(again) == name), correction.anchor)
    update: dict[str, object] = {"anchor": anchor.model_copy(update={"reference": _twin(anchor.reference, store)})}
    if isinstance(correction, MoveReference):
        update["reading"] = _chosen(correction, measured, store)
    return correction.model_copy(update=update)


def _twin(reference: Reference, store: Store) -> Reference:
    image = store.image_id(reference.file, reference.frame or 0) if reference.file else None
    other = None if image is None else store.measured(image)
    readings = other.current.readings if other else ()
    there = (reading.value for reading in readings if (reading.x, reading.y) == (reference.x, reference.y))
    return reference.model_copy(update={"celsius": next(there, reference.celsius)})


def _chosen(move: MoveReference, own: Measured, store: Store) -> Reference | None:
    """None while the image that lends it is not in the survey."""
    measured, place = own, {}
    if move.image is not None:
        if not (store.shows(move.image) and (other := store.measured(move.image))):
            return None
        row = store.grades.image(move.image)
        measured, place = other, {"file": row.file, "frame": row.frame}
    return next((each.model_copy(update=place) for each in measured.references if (each.x, each.y) == move.to), None)
