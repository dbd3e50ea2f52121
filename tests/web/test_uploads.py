import shutil

import pytest

from tests.formats import build
from tests.survey.cards import save, scene, stored
from tests.web.servers import HOTTER, client_for, eventually
from thermovolt import open_survey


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


def reviewed(client, image):
    """With a correction of each sort."""
    (finding,) = client.get(f"/review/images/{image}").json()["findings"]
    for correction in (
        {"type": "assign_context", "context": {"asset": "Q1", "load_pct": 60}},
        {"type": "add_mark", "mark": {"shape": "spot", "points": [[20, 130]]}},
        {"type": "decide", "finding": finding, "decision": "dismissed", "note": "The sun"},
    ):
        client.post("/review/steps", json={"correction": correction, "images": [image]}).raise_for_status()


def replaced(client, image, name, content):
    number = client.post("/review/drops").json()
    send(client, number, name, content).raise_for_status()
    client.post("/review/inspection").raise_for_status()
    file = client.get(f"/review/images/{image}").json()["file_id"]
    return client.post(f"/review/files/{file}/replacement", json={"drop": number}).json()


def work_on(image):
    return image.context.model_dump(exclude_none=True), len(image.marks), [found.note for found in image.dismissed]


@pytest.mark.parametrize("name", ["saved again.jpg", "exported.tiff"])
def test_another_file_of_the_same_shot_takes_over_every_correction(client, folder, tmp_path, name):
    reviewed(client, HOTTER)
    again = save(tmp_path / "again.jpg", fault_k=120, second=60).read_bytes() + b"\0"
    content = again if name.endswith(".jpg") else build.tiff(scene(120).thermogram.celsius)
    assert replaced(client, HOTTER, name, content)["left"] == []
    assert work_on(stored(folder)[name]) == ({"asset": "Q1", "load_pct": 60}, 1, ["The sun"])


@pytest.mark.parametrize("name", ["retake.jpg", "retake.tiff"])
def test_a_retake_takes_over_the_asset_and_never_a_dismissal(client, folder, tmp_path, name):
    reviewed(client, HOTTER)
    later = save(tmp_path / "later.jpg", fault_k=120, second=500).read_bytes()
    content = later if name.endswith(".jpg") else build.tiff(scene(120).thermogram.celsius[:, ::-1].copy())
    left = replaced(client, HOTTER, name, content)["left"]
    assert left == ["Assigned conditions", "Added a mark (spot)", "Dismissed a finding · The sun"]
    images = stored(folder)
    assert (work_on(images[name]), len(images[name].findings)) == (({"asset": "Q1"}, 0, []), 1)
    assert work_on(images["b_hotter.jpg"]) == ({"asset": "Q1", "load_pct": 60}, 1, ["The sun"])


def test_a_retake_under_another_name_keeps_its_asset_from_the_sheet(client, folder, tmp_path):
    client.put("/review/context?name=bays.csv", content=b"File,Asset,Load (A)\nb_hotter.jpg,Q7,300\n")
    replaced(client, HOTTER, "later.jpg", save(tmp_path / "later.jpg", second=500).read_bytes())
    assert stored(folder)["later.jpg"].context.model_dump(exclude_none=True) == {"asset": "Q7"}


@pytest.mark.parametrize("whole_survey", [{}, {"ambient_c": 25, "load_pct": 40}])
def test_the_same_shot_under_another_name_keeps_its_row_of_the_sheet(client, folder, whole_survey):
    client.put("/review/settings", json=whole_survey).raise_for_status()
    client.put("/review/context?name=bays.csv", content="File,Ambient (°C),Load (A)\nb_hotter.jpg,0,300\n".encode())
    replaced(client, HOTTER, "exported.tiff", build.tiff(scene(120).thermogram.celsius))
    assert stored(folder)["exported.tiff"].context.model_dump(exclude_none=True) == {"ambient_c": 0, "load_a": 300}


def test_a_file_that_cannot_be_read_replaces_nothing(client, folder, card):
    answer = replaced(client, HOTTER, "cut.jpg", (card / "a_hot.jpg").read_bytes()[:500])
    assert "b_hotter.jpg stays as it was" in answer["detail"]
    with open_survey(folder) as opened:
        assert opened.steps() == []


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
