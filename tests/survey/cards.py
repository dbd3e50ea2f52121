"""Small memory cards of simulated camera files, and inspecting them."""

import json
import os
import signal
from functools import cache

from tests.formats import build
from thermovolt.grading.image import grade_image
from thermovolt.pipeline import MeasureSettings
from thermovolt.report.pictures import render_pictures
from thermovolt.simulate.scenes import Fault, render_scene
from thermovolt.store.store import Store
from thermovolt.survey.plan import SurveyPlan
from thermovolt.survey.runner import run_survey

OTSU = MeasureSettings(segmenter="otsu")
SIZE = (192, 144)


@cache
def scene(fault_k=0):
    faults = [Fault("hot_spot", fault_k, phase=1)] if fault_k else []
    return render_scene(3, kind="disconnector", weather="night", faults=faults, size=SIZE)


def flir_frame(fault_k=0, second=0):
    """One frame; `second` moves the camera's clock, and so makes it another shot."""
    clock = {0x384: ("IIh", 1_700_000_000 + second, 0, 0)}
    return build.fff(build.flir_counts(scene(fault_k).thermogram.celsius.astype(float)), camera=clock)


def save(path, fault_k=0, second=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(build.flir_jpeg(flir_frame(fault_k, second), piece_bytes=60_000))
    return path


def render_or_die(thermogram, measurement, _):
    """Kills the worker on an image with a fault."""
    if grade_image(measurement).findings:
        os.kill(os.getpid(), signal.SIGKILL)
    return render_pictures(thermogram, measurement)


def survey(paths, out, *, measuring=OTSU, context=None, **options):
    plan = SurveyPlan(measuring, **({"context": context} if context else {}))
    return run_survey(paths, out, plan, **{"render": render_pictures} | options)


def stored(out):
    """Each image's result by its file."""
    with Store(out) as store:
        return {inspection.file: inspection for _, inspection in store.inspections()}


def results(out):
    return json.loads((out / "results.json").read_text(encoding="utf-8"))
