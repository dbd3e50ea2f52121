import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.survey.cards import save, stored, survey
from tests.web.servers import client_for, eventually
from thermovolt import open_survey
from thermovolt.store.store import Store


def served(folder):
    """The survey's images and decisions, once a server that starts on it has looked at its uploads."""
    with client_for(folder) as client:
        listing = eventually(lambda: not (now := client.get("/review/survey").json())["intake"]["running"] and now)
        assert client.get("/review/images/1/pixels").status_code == 200
    return [image["file"] for image in listing["images"]], [found["decision"] for found in listing["findings"]]


def rename(folder, target):
    folder.rename(target)


def zip_and_unpack(folder, target):
    shutil.unpack_archive(shutil.make_archive(str(folder), "zip", folder), target)


def bring_from_windows(folder, target):
    with closing(sqlite3.connect(folder / "survey.db")) as connection, connection:
        connection.execute("UPDATE files SET path = ?", [rb"Q:\Jobs\may\uploads\drop-1\hot.jpg"])
        connection.execute("UPDATE settings SET value = ? WHERE name = 'home'", [rb"Q:\Jobs\may"])
    folder.rename(target)


@pytest.mark.parametrize("move", [rename, shutil.copytree, zip_and_unpack, bring_from_windows])
def test_a_dropped_file_and_its_dismissal_go_with_the_survey(out, tmp_path, move):
    save(out / "uploads" / "drop-1" / "hot.jpg", fault_k=45)
    served(out)
    with open_survey(out) as opened:
        opened.dismiss(opened.findings()[0])
    move(out, moved := tmp_path / "moved")
    assert served(moved) == (["hot.jpg"], ["dismissed"])
    with Store(moved) as store:
        assert store.source_path(1) == moved / "uploads" / "drop-1" / "hot.jpg"


def test_a_card_is_found_whether_it_stayed_or_came_along(tmp_path):
    job = tmp_path / "job"
    save(job / "card" / "hot.jpg", fault_k=45)
    survey([job / "card"], job / "may")
    (job / "may").rename(job / "june")
    job.rename(job := tmp_path / "archive")
    for place in (job / "june", tmp_path / "alone"):
        os.renames(job / "june", place)
        with Store(place) as store:
            assert store.source_path(1) == job / "card" / "hot.jpg"
    assert (survey([job / "card"], place).measured, list(stored(place))) == (0, ["hot.jpg"])
