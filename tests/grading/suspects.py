"""Measurements written by hand."""

from thermovolt.grading.image import grade_image
from thermovolt.grading.rules import load_rulebook
from thermovolt.records.context import Context
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Measurement, Reference, Suspect


def suspect(hot_c, reference_c, *, basis="twin", **fields):
    defaults = {"equipment": 1, "heating": "current", "part": "joint", "pattern": "hot_spot", "x": 10, "y": 20}
    reference = Reference(celsius=reference_c, x=50, y=20, basis=basis, why="by hand")
    return Suspect(**defaults | {"score": 0.9} | fields, max_c=hot_c, reference=reference)


def voltage_suspect(difference_k, pattern="whole_unit", **fields):
    return suspect(20 + difference_k, 20, heating="voltage", part="insulation", pattern=pattern, **fields)


def measurement(*suspects, kind="joint", **fields):
    equipment = (Equipment(id=1, kind=kind, score=0.9, outline=((0, 0), (30, 0), (30, 40))),)
    defaults = {"source": "radiometric", "width": 320, "height": 240, "equipment": equipment}
    return Measurement(**defaults | fields, suspects=suspects)


def graded(found, *, standard="dlt664-2016", kind="joint", **context):
    """The finding that one suspect gives, or None."""
    inspection = grade_image(measurement(found, kind=kind), Context(**context), load_rulebook([standard]))
    return next(iter(inspection.findings), None)
