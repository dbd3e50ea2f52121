import json
from unittest.mock import patch

import numpy as np
import pytest

from tests.command import run_command
from tests.formats import build
from tests.survey.cards import OTSU, save, scene, stored, survey
from thermovolt import read
from thermovolt.learn.labels import read_labels
from thermovolt.reading import read_frame
from thermovolt.records.context import Context
from thermovolt.records.corrections import (
    AddEquipment,
    AddFinding,
    AddMark,
    AssignContext,
    Decide,
    EditEquipment,
    MoveReference,
    RemoveEquipment,
    RemoveMark,
    RemoveRegion,
    SetScene,
    WriteNote,
)
from thermovolt.records.errors import InputError
from thermovolt.records.thermogram import Mark, SceneParameters
from thermovolt.report.pictures import render_pictures
from thermovolt.report.wording import software_said
from thermovolt.store.store import Store
from thermovolt.survey.review import Reviewer

HOT, SOUND = 1, 2
STEEL, SKY = (20, 130), (25, 3)
TRIANGLE = ((5, 5), (30, 5), (30, 30))
DULL = SceneParameters(emissivity=0.6)
OTHER_SETTINGS = OTSU.model_copy(update={"min_score": 0.9})


@pytest.fixture
def store(card, out):
    survey([card], out)
    with Store(out) as store:
        yield store


@pytest.fixture
def reviewer(store):
    return Reviewer(store, render_pictures, author="Ana")


def worst(store, image=HOT):
    return store.inspection(image).findings[0]


def dismiss(reviewer):
    return reviewer.apply(Decide(finding=worst(reviewer.store).id, decision="dismissed", note="sun"), [HOT])


def test_a_regrade_keeps_what_the_software_said(store, reviewer):
    before = store.counts()
    reviewer.apply(Decide(finding=worst(store).id, decision="regraded", severity="critical", note="arcing"), [HOT])
    finding = worst(store)
    assert (finding.severity, finding.review.software_severity, finding.review.note) == (
        "critical",
        "serious",
        "arcing",
    )
    assert finding.action.startswith("Report at once")
    assert (store.counts().critical, store.counts().unreviewed) == (1, before.unreviewed - 1)
    assert finding.id not in [row.finding.id for row in store.findings(unreviewed=True)]


def test_everything_can_be_undone_and_redone(store, reviewer):
    finding = worst(store)
    corrections = [
        MoveReference(finding=finding.id, to=STEEL),
        Decide(finding=finding.id, decision="dismissed"),
        AddFinding(at=(40, 100), reference=STEEL),
        RemoveEquipment(equipment=1),
        AddEquipment(kind="fuse", outline=TRIANGLE),
        AddMark(mark=Mark(shape="spot", points=((9, 9),))),
        SetScene(scene=DULL),
        AssignContext(context=Context(asset="DS 1", bay="1")),
    ]
    states = [store.inspection(HOT)]
    for correction in corrections:
        reviewer.apply(correction, [HOT])
        assert store.inspection(HOT) != states[-1]
        states.append(store.inspection(HOT))
    for state in reversed(states[:-1]):
        reviewer.undo()
        assert store.inspection(HOT) == state
    with pytest.raises(InputError, match="nothing to undo"):
        reviewer.undo()
    reviewer.redo()
    assert store.inspection(HOT) == states[1]
    assert [(step.author, step.undone) for step in reviewer.steps(HOT)] == [("Ana", True)] * 7 + [("Ana", False)]


def test_a_moved_reference_and_an_added_finding_read_the_image(card, store, reviewer):
    celsius, first = read(card / "bay1" / "hot.jpg").celsius, worst(store).reference
    reviewer.apply(MoveReference(finding=worst(store).id, to=STEEL), [HOT])
    assert (worst(store).reference.basis, worst(store).before_move.reference) == ("reviewer", first)
    assert worst(store).reference_c == pytest.approx(celsius[129:132, 19:22].max(), abs=0.01)
    reviewer.apply(AddFinding(at=(8, 130), reference=STEEL, note="heard corona"), [SOUND])
    added = worst(store, SOUND)
    assert (added.severity, added.review.decision, added.review.software_severity) == ("minor", "added", None)
    assert added.max_c == pytest.approx(scene().thermogram.celsius[130, 8], abs=0.05)


def test_a_reference_as_warm_as_the_finding_leaves_it_listed_with_what_the_software_said(card, out, store, reviewer):
    save(card / "twin.jpg", fault_k=45, second=300)
    survey([card], out)
    reviewer.apply(Decide(finding=worst(store, 3).id, decision="dismissed"), [3])
    reviewer.apply(MoveReference(finding=worst(store).id, to=(105, 74), image=3), [HOT])
    assert (worst(store).difference_k, worst(store).severity, software_said(worst(store))) == (0, "minor", "serious")
    reviewer.apply(Decide(finding=worst(store).id, decision="accepted"), [HOT])
    assert software_said(worst(store)) == "serious"


def test_a_reference_in_another_image_follows_that_image(card, out, store, reviewer):
    own = worst(store).reference
    reviewer.apply(MoveReference(finding=worst(store).id, to=STEEL, image=SOUND), [HOT])
    reviewer.apply(SetScene(scene=DULL), [SOUND])
    reference, duller = worst(store).reference, read(card / "bay2" / "sound.jpg", emissivity=0.6).celsius
    assert (reference.file, reference.celsius) == (
        "bay2/sound.jpg",
        pytest.approx(duller[reference.y, reference.x], abs=0.01),
    )
    survey([card], out, measuring=OTHER_SETTINGS)
    assert worst(store).reference == reference
    survey([card / "bay1"], out, replace=True)
    assert worst(store).reference == own


def test_a_note_outlasts_decisions_that_bring_none(store, reviewer):
    reviewer.apply(WriteNote(finding=worst(store).id, note="buzzing"), [HOT])
    assert (worst(store).note, store.counts().unreviewed) == ("buzzing", 1)
    reviewer.apply(Decide(finding=worst(store).id, decision="accepted"), [HOT])
    assert worst(store).review.note == "buzzing"


def test_a_removed_region_leaves_no_trace(store, reviewer):
    before = store.inspection(HOT)
    reviewer.apply(SetScene(scene=DULL, region=((90, 60), (120, 60), (120, 90), (90, 90))), [HOT])
    reviewer.apply(RemoveRegion(region=((90, 60), (120, 60), (120, 90), (90, 90))), [HOT])
    assert store.inspection(HOT) == before


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (AddFinding(at=(8, 130), reference=STEEL), Decide(finding="current-8-130", decision="accepted")),
        (AddEquipment(kind="fuse", outline=TRIANGLE), EditEquipment(equipment=2, kind="joint")),
        (AssignContext(context={"bay": "North"}), AssignContext(context={"bay": "South"})),
    ],
)
def test_a_step_that_a_later_one_rests_on_is_undone_only_after_it(store, reviewer, first, second):
    before, step = store.inspection(SOUND), reviewer.apply(first, [SOUND])
    reviewer.apply(second, [SOUND])
    with pytest.raises(InputError, match="a later step"):
        reviewer.undo(step.id)
    reviewer.undo()
    reviewer.undo(step.id)
    assert store.inspection(SOUND) == before


def test_emissivity_of_a_region_changes_only_that_region(card, store, reviewer):
    x, y = worst(store).x, worst(store).y
    region = ((x - 3, y - 3), (x + 3, y - 3), (x + 3, y + 3), (x - 3, y + 3))
    reviewer.apply(SetScene(scene=DULL, region=region), [HOT])
    path, corrected = card / "bay1" / "hot.jpg", reviewer.thermogram(HOT).celsius
    assert worst(store).max_c == pytest.approx(read(path, emissivity=0.6).celsius[y, x], abs=0.01)
    assert np.count_nonzero(corrected != read(path).celsius) == 49


def test_emissivity_of_many_passes_over_files_that_cannot_be_recomputed(card, out, store, reviewer):
    (card / "table.tiff").write_bytes(build.tiff(scene().thermogram.celsius))
    survey([card], out)
    assert reviewer.apply(SetScene(scene=DULL), [HOT, SOUND, 3]).images == (HOT, SOUND)
    assert store.inspection(SOUND).capture.scene.emissivity == 0.6
    with pytest.raises(InputError, match="cannot be recomputed for emissivity"):
        reviewer.apply(SetScene(scene=DULL), [3])


def test_emissivity_of_many_decodes_each_file_once(reviewer):
    with patch("thermovolt.survey.correcting.read_frame", wraps=read_frame) as reading:
        reviewer.apply(SetScene(scene=DULL), [HOT, SOUND])
    assert reading.call_count == 2


def test_marks_come_and_go(store, reviewer):
    box = Mark(shape="box", points=((0, 0), (191, 143)), label="all")
    reviewer.apply(AddMark(mark=box), [HOT])
    assert [(mark.label, mark.max_c) for mark in store.inspection(HOT).marks] == [("all", worst(store).max_c)]
    reviewer.apply(RemoveMark(mark=box), [HOT])
    assert store.inspection(HOT).marks == ()


def test_a_run_of_images_gets_its_asset_in_one_step(store, reviewer):
    reviewer.apply(AssignContext(context=Context(asset="DS 1", bay="North", ambient_c=2)), [HOT, SOUND])
    assert [(image.asset, image.bay) for image in store.images()] == [("DS 1", "North")] * 2
    assert worst(store).rise_k == pytest.approx(worst(store).max_c - 2)


def test_a_twin_in_another_image_of_the_bay_is_the_reference_while_it_is_there(card, out, store, reviewer):
    x, y = worst(store).x, worst(store).y
    joint = ((x - 4, y - 4), (x + 4, y - 4), (x + 4, y + 4), (x - 4, y + 4))
    for image, bay, phase in ((HOT, "North", "A"), (SOUND, "north", "B")):
        reviewer.apply(AddEquipment(kind="joint", outline=joint), [image])
        reviewer.apply(AssignContext(context=Context(bay=bay, phase=phase)), [image])
    assert worst(store).reference.file == "bay2/sound.jpg"
    reviewer.undo()
    assert worst(store).reference.file is None
    reviewer.redo()
    assert worst(store).reference.file == "bay2/sound.jpg"
    survey([card / "bay1"], out, replace=True)
    assert worst(store).reference.file is None


@pytest.mark.parametrize(
    ("correction", "images", "message"),
    [
        (Decide(finding="none", decision="accepted"), [HOT], "no finding none"),
        (Decide(finding="none", decision="accepted"), [HOT, SOUND], "for one image"),
        (RemoveEquipment(equipment=99), [HOT], "no equipment 99"),
        (AddFinding(at=(192, 0), reference=(0, 0)), [HOT], "outside the 192 x 144 image"),
        (AddFinding(at=(105, 75), reference=STEEL), [HOT], "already a finding"),
        (AddFinding(at=(8, 130), reference=SKY), [HOT], "sky or background"),
        (MoveReference(finding="current-105-74", to=(106, 74)), [HOT], "itself a finding"),
        (MoveReference(finding="current-105-74", to=(900, 9), image=SOUND), [HOT], "outside"),
        (RemoveRegion(region=TRIANGLE), [HOT], "no such region"),
        (AddMark(mark=Mark(shape="box", points=((1, 1),))), [HOT], "has two"),
        (AssignContext(context=Context(asset="A")), [HOT, 99], "no image 99"),
    ],
)
def test_a_wrong_correction_changes_nothing(reviewer, correction, images, message):
    with pytest.raises(InputError, match=message):
        reviewer.apply(correction, images)
    assert reviewer.steps() == []


def test_without_the_file_decisions_work_and_pixel_corrections_are_refused(card, store, reviewer):
    (card / "bay1" / "hot.jpg").unlink()
    with pytest.raises(InputError, match="missing"):
        reviewer.apply(AddEquipment(kind="fuse", outline=TRIANGLE), [HOT])
    dismiss(reviewer)
    assert len(reviewer.steps()) == len(store.inspection(HOT).dismissed) == 1


def test_corrections_survive_measuring_again(card, out, store, reviewer):
    reviewer.apply(SetScene(scene=DULL), [HOT])
    dismiss(reviewer)
    reviewer.apply(EditEquipment(equipment=1, kind="reactor"), [HOT])
    before = store.inspection(HOT)
    assert survey([card], out, measuring=OTHER_SETTINGS).measured == 2
    assert store.inspection(HOT) == before
    assert (before.equipment[0].kind, before.dismissed[0].review.note) == ("reactor", "sun")


def test_corrections_follow_files_that_swap_names(card, out, reviewer):
    dismiss(reviewer)
    hot, sound = card / "bay1" / "hot.jpg", card / "bay2" / "sound.jpg"
    hot.rename(card / "spare")
    sound.rename(hot)
    (card / "spare").rename(sound)
    assert survey([card], out).measured == 0
    assert {name: len(image.dismissed) for name, image in stored(out).items()} == {
        "bay1/hot.jpg": 0,
        "bay2/sound.jpg": 1,
    }


@pytest.mark.parametrize("meanwhile", [None, b"half copied"], ids=["absent", "damaged"])
def test_corrections_wait_for_a_file_to_come_back(card, out, reviewer, meanwhile):
    dismiss(reviewer)
    path = card / "bay1" / "hot.jpg"
    content = path.read_bytes()
    path.write_bytes(meanwhile) if meanwhile else path.unlink()
    assert survey([card], out, replace=True).reviewed_but_absent == 1
    (card / "back.jpg").write_bytes(content)
    assert survey([card], out, measuring=OTHER_SETTINGS).reviewed_but_absent == 0
    assert stored(out)["back.jpg"].dismissed[0].review.note == "sun"


@pytest.mark.parametrize(("second", "dismissed"), [(0, 1), (3600, 0)], ids=["saved again", "another shot"])
def test_new_content_inherits_a_dismissal_only_if_it_is_the_same_shot(card, out, reviewer, second, dismissed):
    dismiss(reviewer)
    save(card / "bay1" / "hot.jpg", fault_k=50, second=second)
    survey([card], out, replace=True)
    assert len(stored(out)["bay1/hot.jpg"].dismissed) == dismissed


def test_reviewed_outlines_become_training_labels(card, out, reviewer):
    assert "no named outlines" in run_command("labels", out).output
    reviewer.apply(AddEquipment(kind="fuse", outline=TRIANGLE), [HOT])
    assert "1 outline of 1 image" in run_command("labels", out).output
    (image,) = read_labels(out / "labels.json")
    assert image.path.resolve() == card / "bay1" / "hot.jpg"
    assert image.thermogram().celsius.shape == (144, 192)
    assert [(outline.kind, outline.points.tolist()) for outline in image.outlines] == [
        ("fuse", list(map(list, TRIANGLE)))
    ]
    assert len(image.ignored) == len(json.loads((out / "labels.json").read_text())["annotations"]) - 1 > 0
