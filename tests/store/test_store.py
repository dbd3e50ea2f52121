import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.formats import build
from tests.survey.cards import OTSU, save, stored, survey
from thermovolt.context.book import ContextBook
from thermovolt.records.context import Context
from thermovolt.records.errors import InputError
from thermovolt.store.store import Store


def test_a_rerun_measures_only_what_is_new_or_changed(card, out):
    assert survey([card], out).measured == 2
    assert survey([card], out).measured == 0
    os.utime(card / "bay1" / "hot.jpg", (1, 1))
    assert survey([card], out).measured == 0
    save(card / "bay2" / "sound.jpg", fault_k=45, second=90)
    save(card / "bay2" / "new.jpg", second=120)
    summary = survey([card], out, replace=True)
    assert (summary.measured, summary.unchanged) == (2, 1)
    assert stored(out)["bay2/sound.jpg"].verdict == "findings"


def test_a_photo_that_arrives_later_is_taken_in(card, out):
    survey([card], out)
    (card / "bay1" / "hot.visible.jpg").write_bytes(build.photo())
    assert survey([card], out).measured == 1
    with Store(out) as store:
        assert "photo" in store.pictures(store.images()[0].id)


def test_new_settings_measure_again_and_new_context_only_regrades(card, out):
    survey([card], out)
    before_c = stored(out)["bay1/hot.jpg"].findings[0].max_c
    assert survey([card], out, context=ContextBook(defaults=Context(ambient_c=3))).measured == 0
    assert stored(out)["bay1/hot.jpg"].findings[0].rise_k == pytest.approx(before_c - 3)
    duller = OTSU.model_copy(update={"reading": OTSU.reading.updated(emissivity=0.7)})
    assert survey([card], out, measuring=duller).measured == 2
    assert stored(out)["bay1/hot.jpg"].findings[0].max_c > before_c + 5


def test_the_fingerprint_follows_a_models_content_not_its_place(tmp_path):
    shutil.copytree(OTSU.model_files()[0].parent, tmp_path / "model")
    own = OTSU.model_copy(update={"heating_model": tmp_path / "model"})
    assert own.fingerprint() == OTSU.fingerprint()
    (tmp_path / "model" / "model.onnx").write_bytes(b"retrained")
    assert own.fingerprint() != OTSU.fingerprint()


def test_the_fingerprint_covers_the_picture_readers_models():
    assert {"screens", "lines"} <= {path.parent.name for path in OTSU.model_files() if path.suffix == ".onnx"}


def test_lists_come_in_pages_and_worst_first(tmp_path, out):
    for number, fault_k in ((9, 45), (10, 0), (11, 140)):
        save(tmp_path / "card" / f"IR_{number}.jpg", fault_k, second=100 * number)
    survey([tmp_path / "card"], out)
    with Store(out) as store:
        assert [image.file for image in store.images()] == ["IR_9.jpg", "IR_10.jpg", "IR_11.jpg"]
        assert [image.file for image in store.images(worst_first=True, offset=1, limit=1)] == ["IR_9.jpg"]
        assert [image.severity for image in store.images("findings", worst_first=True)] == ["critical", "serious"]
        assert [row.image.file for row in store.findings(limit=1)] == ["IR_11.jpg"]
        assert (store.counts().images, store.counts().with_findings, store.counts().critical) == (3, 2, 1)


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 4", "upgrade"), ("PRAGMA application_id = 7", "not a thermovolt")],
)
def test_a_newer_or_foreign_store_is_left_alone(card, out, statement, message):
    survey([card], out)
    with closing(sqlite3.connect(out / "survey.db")) as connection:
        connection.execute(statement)
    before = (out / "survey.db").read_bytes()
    with pytest.raises(InputError, match=message):
        survey([card], out)
    assert (out / "survey.db").read_bytes() == before


def test_a_damaged_store_is_named(card, out):
    out.mkdir()
    (out / "survey.db").write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="is damaged"):
        survey([card], out)
