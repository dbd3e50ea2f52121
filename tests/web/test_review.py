import ast
import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from PIL import Image

import thermovolt
from tests.formats import build
from tests.report.readers import docx_text
from tests.report.test_word_template import saved, with_lines
from tests.survey.cards import save, survey
from tests.web.servers import HOT, HOTTER, MARKUP, SOUND, client_for
from thermovolt import read
from thermovolt.context.book import ContextBook, ContextRow
from thermovolt.web.access import Access

RECOMPUTED = {"type": "set_scene", "scene": {"emissivity": 0.6}}


def correct(client, images, **correction):
    return client.post("/review/steps", json={"correction": correction, "images": images})


def pixels(client, image):
    return np.frombuffer(client.get(f"/review/images/{image}/pixels").content, "<f4").reshape(144, 192)


def document(client, name):
    client.post(f"/review/documents/{name}").raise_for_status()
    return client.get(f"/review/documents/{name}").content


def test_findings_are_listed_worst_first(client):
    findings = client.get("/review/survey").json()["findings"]
    assert [(found["image"], found["severity"]) for found in findings] == [(HOTTER, "critical"), (HOT, "serious")]


def test_pixels_follow_a_change_of_emissivity_and_its_undoing(client, card):
    assert np.array_equal(pixels(client, HOT), read(card / "a_hot.jpg").celsius)
    assert correct(client, [HOT, SOUND], **RECOMPUTED).json()["step"]["words"] == "Set emissivity 0.6 for the image"
    assert np.array_equal(pixels(client, SOUND), read(card / "c_sound.jpg", emissivity=0.6).celsius)
    assert client.post("/review/undo", json={}).json()["step"]["undone"]
    assert np.array_equal(pixels(client, SOUND), read(card / "c_sound.jpg").celsius)


@pytest.mark.parametrize(
    ("images", "correction", "cause"),
    [
        ([99], RECOMPUTED, "no image 99"),
        ([HOT], {"type": "set_scene", "scene": {"emissivity": 7}}, "emissivity cannot be 7: it must be at most 1"),
        ([HOT], {"type": "assign_context", "context": {}}, "give an asset"),
        ([HOT], {"type": "decide", "finding": "gone", "decision": "accepted"}, "no finding gone"),
    ],
)
def test_a_wrong_correction_changes_nothing(client, images, correction, cause):
    answer = correct(client, images, **correction)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
    assert client.get("/review/steps").json() == []


def test_documents_carry_the_details_the_unit_and_the_decision(client):
    for name, was, value in (("site", "", MARKUP), ("unit", "C", "F"), ("paper", "a4", "letter")):
        client.put(f"/review/presentation/{name}", json={"value": value, "was": was}).raise_for_status()
    assert client.put("/review/presentation/colour", json={"value": "red", "was": ""}).status_code == 422
    binary = {"Content-Type": "application/octet-stream"}
    assert "not a whole PNG" in client.put("/review/logo", content=b"logo", headers=binary).json()["detail"]
    client.put("/review/logo", content=build.photo(), headers=binary).raise_for_status()
    listing = client.get("/review/survey").json()
    correct(
        client, [HOTTER], type="decide", finding=listing["findings"][0]["finding"], decision="accepted", note="=1+1"
    )

    assert listing["findings"][0]["difference"].endswith("°F")
    page = document(client, "report.html").decode()
    assert "&lt;img src=x" in page
    assert "data:image/png" in page
    workbook = openpyxl.load_workbook(io.BytesIO(document(client, "report.xlsx")))
    notes = [cell for sheet in workbook for row in sheet.iter_rows() for cell in row if cell.value == "=1+1"]
    assert {cell.data_type for cell in notes} == {"s"}
    client.put("/review/logo", content=b"", headers=binary).raise_for_status()
    assert not client.get("/review/presentation").json()["has_logo"]


def test_the_word_file_is_written_into_a_firms_template(client, folder):
    binary = {"Content-Type": "application/octet-stream"}
    client.put("/review/template", content=saved(with_lines("Our letterhead")), headers=binary).raise_for_status()
    refusal = client.put("/review/template", content=b"words", headers=binary | {"X-Language": "es"})
    assert "no es un archivo de Word completo" in refusal.json()["detail"]
    document(client, "report.docx")
    assert "Our letterhead" in docx_text(folder)
    assert client.get("/review/presentation").json()["has_template"]
    client.put("/review/template", content=b"", headers=binary).raise_for_status()
    assert not client.get("/review/presentation").json()["has_template"]


def test_labels_hold_the_reviewed_outlines(client):
    assert client.post("/review/documents/labels.json").status_code == 422
    correct(client, [SOUND], type="add_equipment", kind="fuse", outline=[[5, 5], [30, 5], [30, 30]])
    labels = json.loads(document(client, "labels.json"))
    assert [note["bbox"] for note in labels["annotations"] if not note["iscrowd"]] == [[5.5, 5.5, 25, 25]]


def test_a_missing_camera_file_leaves_the_stored_picture_and_decisions(tmp_path):
    survey([save(tmp_path / "hot.jpg", fault_k=45)], tmp_path / "out")
    (tmp_path / "hot.jpg").unlink()
    client = client_for(tmp_path / "out")
    assert "is missing" in client.get("/review/images/1/pixels").json()["detail"]
    assert Image.open(io.BytesIO(client.get("/review/images/1/pictures/thermal").content)).size == (192, 144)
    (finding,) = client.get("/review/images/1").json()["findings"]
    assert correct(client, [1], type="decide", finding=finding, decision="dismissed").status_code == 200


def test_history_is_marked_once_an_asset_is_assigned(card, tmp_path):
    book = ContextBook(rows=(ContextRow(file="*", context={"asset": "Q1"}),))
    survey([card / "a_hot.jpg"], tmp_path / "may", context=book)
    survey([card / "b_hotter.jpg"], tmp_path / "june", previous=[tmp_path / "may"])
    client = client_for(tmp_path / "june")
    correct(client, [1], type="assign_context", context={"asset": "q1"})

    assert client.get("/review/survey").json()["findings"][0]["change"] == "worse"
    history = client.get("/review/images/1").json()["blocks"][-1]
    assert history["title"] == "History of this asset · Worse"
    assert [row[1]["text"] for row in history["rows"]] == ["Serious", "Critical"]
    assert client.get("/review/overview").json()[0]["rows"][0][1]["text"] == "Worse"


def test_a_context_sheet_can_be_imported(client):
    sheet = "File;Asset;Ambient\na_hot.jpg;Q1;12,5\n;Q2;\n"
    assert "2 assets" in client.put("/review/context", params={"name": "bays.csv"}, content=sheet).json()["words"]
    refused = client.put("/review/context", params={"name": "bays.csv"}, content="no headings")
    assert refused.json()["words"].startswith("bays.csv: found no row of headings")
    assert client.get(f"/review/images/{HOT}").json()["inspection"]["ambient"]["celsius"] == 12.5
    (missed,) = client.get("/review/overview").json()
    assert (missed["title"], missed["rows"][0][0]["text"]) == ("Not inspected", "Q2")


def test_a_cleared_name_overrules_the_sheet_and_a_cleared_figure_goes_back_to_it(client):
    client.put("/review/context", params={"name": "bays.csv"}, content="File,Asset,Phase,Load\na_hot.jpg,Q1,B,400\n")
    correct(client, [HOT], type="assign_context", context={"load_a": 900})
    correct(client, [HOT], type="assign_context", cleared=["phase", "load_a"])
    context = client.get(f"/review/images/{HOT}").json()["inspection"]["context"]
    assert (context["asset"], context["phase"], context["load_a"]) == ("Q1", None, 400)


@pytest.mark.parametrize(
    ("field", "text", "unit", "read_as"),
    [
        ("load_a", "1,200.5", "", {"load_a": 1200.5}),
        ("load_a", "1,2 kA", "", {"load_a": 1200}),
        ("load_a", "60 %", "", {"load_pct": 60}),
        ("reflected_c", "50", "F", {"reflected_c": 10}),
        ("ambient_c", "−5,5 °C", "F", {"ambient_c": -5.5}),
        ("emissivity", "0,950", "", {"emissivity": 0.95}),
        ("emissivity", "95 %", "", {"detail": "It: “95 %” is not a plain number"}),
    ],
)
def test_numbers_are_read_as_in_a_sheet(shared_client, field, text, unit, read_as):
    typed = {"field": field, "title": "It", "text": text, "unit": unit}
    assert shared_client.post("/review/numbers", json=[typed]).json() == read_as


def test_another_computer_can_name_only_a_folder_beside_the_survey(folder, inspected):
    client = client_for(folder, access=Access(is_local=False))
    assert "only a folder beside" in client.put("/review/settings", json={"previous": str(inspected / "out")}).text
    assert "holds no other survey" in client.put("/review/settings", json={"previous": "survey"}).text


def test_a_removed_file_stays_out_of_a_rerun(client, card, folder):
    client.post(f"/review/files/{HOTTER}/removal").raise_for_status()
    assert survey([card], folder).counts.images == 2
    assert "Removed by the reviewer" in document(client, "report.html").decode()


def test_no_remedy_in_the_readers_reaches_a_page_with_its_option():
    package = Path(thermovolt.__file__).parent
    sources = [path.read_text("utf-8") for part in ("formats", "colourbar") for path in (package / part).rglob("*.py")]
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "at_terminal"]
    kept_apart = {node for call in calls for text in call.args for node in ast.walk(text)}
    remedies = {node for node in nodes if isinstance(node, ast.Constant) and re.search(r" --[a-z]", str(node.value))}
    assert remedies
    assert [node.value for node in remedies - kept_apart] == []


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on PATH")
def test_the_template_comes_back_from_libreoffice(client, tmp_path):
    workbook = openpyxl.load_workbook(io.BytesIO(client.get("/review/context-template.xlsx").content))
    cells = dict(zip((cell.value for cell in workbook.active[1]), workbook.active[2], strict=True))
    for heading, value in {"Asset": '="Q"&7', "Load (%)": 0.6, "Rating (A)": "=2*600", "Ambient (°C)": -3.5}.items():
        cells[heading].value = value
    cells["Load (%)"].number_format = "0%"
    workbook.save(tmp_path / "typed.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    saving = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "saved", tmp_path / "typed.xlsx"]
    subprocess.run(["soffice", profile, *saving], check=True, capture_output=True)
    client.put("/review/context?name=saved.xlsx", content=(tmp_path / "saved" / "typed.xlsx").read_bytes())
    context = client.get(f"/review/images/{HOT}").json()["inspection"]["context"]
    assert [context[name] for name in ("asset", "load_pct", "rating_a", "ambient_c")] == ["Q7", 60, 1200, -3.5]


def test_a_site_that_has_moved_is_named_in_the_pages_terms_and_can_be_chosen_again(client, folder):
    client.put("/review/settings", json={"site": "north"}).raise_for_status()
    folder.with_name("north").rename(folder.with_name("moved"))
    refusal = correct(client, [HOT], type="assign_context", context={"bay": "1"}).json()["detail"]
    assert refusal == f"there is no site in {folder.with_name('north')}"
    assert client.get("/review/settings").json()["sites"] == ["moved"]
    client.put("/review/settings", json={"site": "moved"}).raise_for_status()
    correct(client, [HOT], type="assign_context", context={"bay": "1"}).raise_for_status()
