"""Inspecting one image."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from numpy.typing import NDArray

from thermovolt import pipeline
from thermovolt.reading import FileSource
from thermovolt.records.context import Context
from thermovolt.records.errors import InputError
from thermovolt.records.inspection import Inspection
from thermovolt.records.problems import plainly
from thermovolt.records.thermogram import Thermogram
from thermovolt.survey.plan import SurveyPlan
from thermovolt.survey.recognition import judge
from thermovolt.survey.settings import Settings


def inspect(
    image: Thermogram | FileSource | NDArray[Any],
    context: Context | Mapping[str, object] | None = None,
    *,
    settings: Settings | None = None,
) -> Inspection:
    """Inspect a thermogram, a file (of a sequence, its first frame) or an array of Celsius temperatures.

    Raises ReadError for a file that cannot be read, or an array that cannot be Celsius.

    >>> import thermovolt
    >>> by_neta = thermovolt.Settings(standards=["neta"])
    >>> result = thermovolt.inspect("card/bay1/hot.jpg", {"ambient_c": 18, "load_pct": 60}, settings=by_neta)
    >>> result.verdict, result.findings[0].heating, result.ambient.celsius
    ('findings', 'current', 18.0)
    """
    settings = settings or Settings()
    if settings.context or settings.previous:
        raise InputError("a context sheet and earlier surveys are for `inspect_survey`, which takes one file too")
    if settings.reading.given() and not isinstance(image, str | bytes | PathLike):
        raise InputError("reading settings need a file; give its path, or give them to `read`")
    plan = settings.applied_to(SurveyPlan.new())
    with plainly():
        known = plan.context.defaults.overridden_by(Context.model_validate(context or {}))
    known.check()
    return pipeline.inspect(image, known, settings=plan.measuring, rulebook=plan.rulebook, judge=judge)
