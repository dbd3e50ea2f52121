import pytest

from tests.heating.columns.stage import draw
from tests.heating.drawn import measured
from thermovolt.grading.image import grade_image
from thermovolt.pipeline import MeasureSettings, instruments_for
from thermovolt.records.corrections import EditEquipment
from thermovolt.records.equipment import Candidate
from thermovolt.records.thermogram import Thermogram
from thermovolt.survey.anchoring import anchored
from thermovolt.survey.correcting import apply_corrections

EITHER = (Candidate(kind="arrester", probability=0.5), Candidate(kind="bushing", probability=0.4))
SHORTER = ((40, 40), (69, 40), (69, 189), (40, 189))


@pytest.mark.parametrize(
    ("edit", "kind", "is_sure"), [({"kind": "bushing"}, "bushing", True), ({"outline": SHORTER}, "arrester", False)]
)
def test_naming_a_column_settles_its_kind_and_reshaping_it_does_not(edit, kind, is_sure):
    celsius, columns = draw((40, 140))
    original = measured(
        celsius, [item.model_copy(update={"kind_sure": False, "candidates": EITHER}) for item in columns]
    )
    correction = anchored(EditEquipment(equipment=1, **edit), grade_image(original))

    corrected = apply_corrections(
        Thermogram.from_celsius(celsius), original, [correction], instruments_for(MeasureSettings())
    )

    edited, untouched = corrected.current.equipment
    assert (edited.kind, edited.kind_sure) == (kind, is_sure)
    assert edited.insulation is not None
    assert (untouched.candidates, untouched.insulation) == (EITHER, columns[1].insulation)
