"""Surveys whose measurements are stated and not found, so that the reports' figures are known exactly."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import cache
from pathlib import Path
from unittest import mock

from thermovolt.context.book import ContextBook, ContextRow
from thermovolt.messages import message
from thermovolt.records.context import Context
from thermovolt.records.corrections import Measured
from thermovolt.records.equipment import Profile
from thermovolt.records.measurement import Doubt, Measurement, Reference, Suspect
from thermovolt.records.thermogram import Capture, SceneParameters
from thermovolt.report.pictures import render_pictures
from thermovolt.simulate.scenes import Fault, render_scene
from thermovolt.site.matching.sketch import Sketch
from thermovolt.survey.measuring import FrameResult, Outcome, pictures_of
from thermovolt.survey.plan import SurveyPlan
from thermovolt.survey.runner import run_survey

CAPTURE = Capture(
    maker="Acme",
    model="T1",
    serial="0042",
    taken=datetime(2026, 5, 4, 21, 30),
    scene=SceneParameters(emissivity=0.92, distance_m=8, reflected_c=20),
)
BLURRED = Doubt(
    reason=message("The image is blurred, which makes a small hot spot read low or vanish."),
    retake=message("Focus on the equipment and hold the camera still."),
    blocking=True,
)
HOSTILE_NAME = "=1+1 #read('x') $a$ & [b].tiff"
HOSTILE_NOTE = '@SUM(A1) <script>alert(1)</script> #panic("x") {{ 7*7 }} bell\x07'
FAILED = FrameResult(0, None, error=message("the table is cut off in line {line}", line=7))


@cache
def _scene(fault=None):
    return render_scene(2, kind="arrester", weather="even_night", faults=[fault] if fault else [], air_c=25)


def _frame(scene, marks=(), **fields):
    fields = {"source": "radiometric", "capture": CAPTURE, "equipment": scene.equipment} | fields
    measurement = Measurement(width=384, height=288, **fields)
    measured = Measured(original=measurement, marks=marks)
    return FrameResult(
        0, measured, pictures_of(scene.thermogram, measured, render_pictures, Sketch.of(scene.thermogram))
    )


def _suspect(scene, kind, max_c, reference_c, **fields):
    (planted,) = scene.faults
    twins = [unit for unit in scene.equipment if unit.kind == kind and unit.id != planted.equipment]
    x, y = twins[0].hottest
    why = message("the same place on the coolest like part")
    return Suspect(
        equipment=planted.equipment,
        heating=planted.fault.heating,
        pattern=planted.fault.pattern,
        x=planted.x,
        y=planted.y,
        max_c=max_c,
        reference=Reference(celsius=reference_c, x=x, y=y, basis="twin", why=why, equipment=twins[0].id),
        score=0.9,
        twins=[twin.id for twin in twins],
        **fields,
    )


def healthy(**fields):
    return _frame(_scene(), **fields)


def hot_joint(max_c, reference_c=30.0, clipped=False, **fields):
    scene = _scene(Fault("hot_spot", 40))
    suspect = _suspect(scene, "joint", max_c, reference_c, part="joint", clipped=clipped)
    return _frame(scene, suspects=[suspect], **fields)


def warm_arrester(reference_in=None):
    scene = _scene(Fault("whole_unit", 2))
    suspect = _suspect(scene, "arrester", 27.0, 25.0, part="insulation")
    suspect = suspect.model_copy(update={"reference": suspect.reference.model_copy(update={"file": reference_in})})

    def with_profile(unit):
        celsius = [27.0 if unit.id == suspect.equipment else 25.0] * 8
        profile = Profile(start=(suspect.x, 90), end=(suspect.x, 240), celsius=[*celsius, None, *celsius])
        return unit.model_copy(update={"profile": profile}) if unit.kind == "arrester" else unit

    return _frame(scene, suspects=[suspect], equipment=[with_profile(unit) for unit in scene.equipment])


def build_survey(out, frames, contexts=None, listed=(), previous=(), **planned):
    """Put `frames`, by file name, into a store as `inspect` would. The ambient is 25 °C."""
    card = out.with_name(f"{out.name}-card")
    card.mkdir(parents=True)
    for name in frames:
        (card / name).write_text(name, "utf-8")
    rows = [ContextRow(file=name, context=context) for name, context in (contexts or {}).items()]
    plan = SurveyPlan(context=ContextBook(defaults=Context(ambient_c=25), rows=rows, assets=listed), **planned)
    with mock.patch("thermovolt.survey.runner.run_job", lambda job, **_: Outcome(job, [frames[Path(job.path).name]])):
        run_survey([card], out, plan, render=render_pictures, previous=previous, executor=ThreadPoolExecutor)
    return out
