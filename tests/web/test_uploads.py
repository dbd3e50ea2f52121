import shutil

import pytest

from tests.formats import build
from tests.web.servers import client_for, eventually


@pytest.fixture
def new(tmp_path):
    with client_for(tmp_path / "new") as client:
        yield client


def send(client, number, name, content):
    return client.put("/review/uploads", params={"drop": number, "name": name}, content=content)


def settled(client):
    return eventually(lambda: (shown := client.get("/review/survey").json())["intake"]["running"] is False and shown)


def drop(client, files):
    """How many of the files were known, and the survey once the others are inspected."""
    number = client.post("/review/drops").json()
    for name, content in files.items():
        send(client, number, name, content).raise_for_status()
    receipt = client.post(f"/review/drops/{number}/sorting").json()
    client.post("/review/inspection").raise_for_status()
    return len(receipt["known"]), settled(client)


def test_a_name_used_twice_loses_nothing_and_a_file_sent_twice_counts_once(new, card):
    hot, sound = (card / "a_hot.jpg").read_bytes(), (card / "c_sound.jpg").read_bytes()
    drop(new, {"bay/IR_1.jpg": hot, "cut.jpg": hot[:500]})
    known, survey = drop(new, {"bay/IR_1.jpg": sound, "again.jpg": hot})
    assert known == 1
    assert [(image["file"], image["severity"], bool(image["error"])) for image in survey["images"]] == [
        ("bay/IR_1 (2).jpg", None, False),
        ("bay/IR_1.jpg", "serious", False),
        ("cut.jpg", None, True),
    ]


def test_a_photo_sent_later_joins_its_thermogram(new, card):
    pair = {"IR_1.jpg": (card / "a_hot.jpg").read_bytes(), "IR_1.visible.jpg": build.photo()}
    drop(new, {"IR_1.jpg": pair["IR_1.jpg"]})
    assert new.get("/review/images/1/photo").json() == {"detail": "this image has no photo"}
    assert [drop(new, pair)[0], drop(new, pair)[0]] == [1, 2]
    assert new.get("/review/images/1/photo").headers["content-type"] == "image/jpeg"
    assert {file["state"] for file in new.get("/review/files").json()} <= {"inspected", "photo"}


def test_a_photo_sent_alone_joins_the_latest_thermogram_of_its_name(new, card):
    for name in ("a_hot.jpg", "c_sound.jpg"):
        drop(new, {"IR_1.jpg": (card / name).read_bytes()})
    drop(new, {"IR_1.visible.jpg": build.photo()})
    assert [new.get(f"/review/images/{image}/photo").is_success for image in (1, 2)] == [False, True]
    assert {file["state"] for file in new.get("/review/files").json()} <= {"inspected", "photo"}


def test_files_added_to_a_survey_leave_its_own_in_place(client):
    _, survey = drop(client, {'con."x"?.npy': build.npy(build.SCENE_C)})
    assert [image["file"] for image in survey["images"]][:2] == ["_con._x__.npy", "a_hot.jpg"]


def test_an_interrupted_drop_is_inspected_at_the_next_start(new, card, tmp_path):
    send(new, new.post("/review/drops").json(), "IR_1.jpg", (card / "a_hot.jpg").read_bytes())
    with client_for(tmp_path / "new") as restarted:
        assert settled(restarted)["counts"]["serious"] == 1


def test_a_wrong_upload_leaves_nothing_behind(new, tmp_path, monkeypatch):
    number = new.post("/review/drops").json()
    names = [
        "../up.jpg",
        "..\\up.jpg",
        "/up.jpg",
        ".hidden.jpg",
        "run.exe",
        "a/" * 20 + "b.jpg",
        "a" * 300 + ".jpg",
        "",
    ]
    assert {send(new, number, name, b"x").status_code for name in names} == {422}
    assert send(new, number + 1, "a.jpg", b"x").json() == {"detail": "there is no drop 2"}
    huge = new.put(f"/review/uploads?drop={number}&name=a.seq", content=b"x", headers={"Content-Length": str(2**40)})
    assert huge.status_code == 413
    usage = shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert send(new, number, "a.jpg", b"x").json() == {"detail": "the disk is nearly full"}
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} <= {"survey.db", ".survey.lock"}
