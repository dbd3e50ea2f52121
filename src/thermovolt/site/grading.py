"""Grading an image as a view: by the standard, and by its parts' own pasts and limits."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from thermovolt.grading.image import grade_shot
from thermovolt.grading.rules import Rulebook
from thermovolt.heating.like_parts import Shot
from thermovolt.messages import either, message
from thermovolt.records.context import Context
from thermovolt.records.corrections import ChooseView, Correction
from thermovolt.records.inspection import Inspection
from thermovolt.records.measurement import Measurement
from thermovolt.records.views import View
from thermovolt.records.visits import PartReading
from thermovolt.site.choosing import contradicts, is_elsewhere
from thermovolt.site.trends import OwnStandards
from thermovolt.store.site import SiteStore

_MOST_OFFERED = 5


def view_of(site: SiteStore, measurement: Measurement, context: Context | None) -> View | None:
    """The view that it was measured as, unless that has been removed since or the user says otherwise."""
    number = measurement.recognition.view if measurement.recognition else None
    view = site.views.find(number) if number else None
    return view if view and view.taught and not contradicts(view, context) else None


def grade_as_view(
    shot: Shot,
    view: View | None,
    past_of: Callable[[int], Sequence[PartReading]],
    beside: Sequence[Shot] = (),
    rulebook: Rulebook | None = None,
    corrections: Sequence[Correction] = (),
) -> Inspection:
    """`past_of` gives a taught part's earliest readings."""
    inspection, measurement = grade_shot(shot, beside, rulebook, corrections), shot.measurement
    if view is None:
        is_settled = any(isinstance(correction, ChooseView) for correction in corrections)
        return inspection if is_settled else _with_offer(inspection, measurement)
    own = OwnStandards(view, inspection, measurement, past_of)
    if suspects := own.suspects():
        shot = replace(
            shot, measurement=measurement.model_copy(update={"suspects": (*measurement.suspects, *suspects)})
        )
        inspection = grade_shot(shot, beside, rulebook, corrections)
    return own.held_to_limits(inspection).model_copy(update={"view": view.name})


def _with_offer(inspection: Inspection, measurement: Measurement) -> Inspection:
    possible = measurement.recognition.possible if measurement.recognition else ()
    fitting = (each for each in possible if not contradicts(each, inspection.context))
    if not (names := [each.name for each in fitting if not is_elsewhere(each, measurement.capture.position)]):
        return inspection
    doubt = message(
        "It may show the view {views}, which is to be confirmed in the review.", views=either(names[:_MOST_OFFERED])
    )
    return inspection.model_copy(update={"possible_views": tuple(names), "doubts": (*inspection.doubts, doubt)})
