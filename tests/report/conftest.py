import shutil

import pytest

from tests.report.surveys import (
    BLURRED,
    FAILED,
    HOSTILE_NAME,
    HOSTILE_NOTE,
    build_survey,
    healthy,
    hot_joint,
    warm_arrester,
)
from thermovolt.records.context import Context
from thermovolt.records.corrections import Decide
from thermovolt.records.inspection import MarkReading
from thermovolt.report.pictures import render_pictures
from thermovolt.store.store import Store
from thermovolt.survey.review import Reviewer

CONTEXTS = {
    "critical.tiff": Context(asset="1号主变", phase="B", load_a=400, rating_a=800),
    "arrester.tiff": Context(asset="Pararrayos Ñuñoa"),
    "healthy.tiff": Context(asset="Q4 breaker"),
}


@pytest.fixture(scope="session")
def reviewed_survey(tmp_path_factory):
    """One image of every outcome, a year after another survey, with one finding regraded and one dismissed."""
    folder = tmp_path_factory.mktemp("surveys")
    before = {"critical.tiff": hot_joint(60), "arrester.tiff": healthy(), "healthy.tiff": hot_joint(70)}
    box = MarkReading(shape="box", points=[(40, 90), (99, 200)], label="Bx1", origin="camera", max_c=33.5)
    frames = {
        "arrester.tiff": warm_arrester(),
        "blurred.tiff": healthy(doubts=[BLURRED]),
        "broken.tiff": FAILED,
        "critical.tiff": hot_joint(115, marks=[box]),
        "healthy.tiff": healthy(),
        "reflection.tiff": hot_joint(65),
        HOSTILE_NAME: hot_joint(60),
    }
    earlier = build_survey(folder / "2025", before, CONTEXTS)
    out = build_survey(folder / "2026", frames, CONTEXTS, listed=[Context(asset="Spare CT")], previous=[earlier])
    with Store(out) as store:
        reviewer = Reviewer(store, render_pictures)
        found = {row.image.file: row for row in store.findings()}
        for file, decision in (
            ("reflection.tiff", {"decision": "dismissed", "note": "a lamp"}),
            (HOSTILE_NAME, {"decision": "regraded", "severity": "minor", "note": HOSTILE_NOTE}),
        ):
            reviewer.apply(Decide(finding=found[file].finding.id, **decision), [found[file].image.id])
    return out


@pytest.fixture
def survey(reviewed_survey, tmp_path):
    """A copy to write reports into."""
    return shutil.copytree(reviewed_survey, tmp_path / "survey")
