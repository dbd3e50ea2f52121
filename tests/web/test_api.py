import json
import multiprocessing
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

import thermovolt
from tests.formats import build
from tests.survey.cards import flir_frame, scene
from tests.web.servers import client_for, eventually
from thermovolt.web.api import inspector
from thermovolt.web.api.routes import ARRAY_PATH, BODY_BYTES, FILE_PATH

CONTEXT = {"asset": "Q1", "ambient_c": 12.0, "load_pct": 80.0}


@pytest.fixture(scope="module")
def api():
    with client_for() as client:
        yield client


def post_file(client, content, name="IR_1.jpg", **fields):
    return client.post(FILE_PATH, files={"file": (name, content)}, data=fields)


def test_a_posted_file_gives_what_the_library_gives(api, card):
    path = card / "a_hot.jpg"
    answer = post_file(api, path.read_bytes(), path.name, context=json.dumps(CONTEXT)).json()
    assert answer == thermovolt.inspect(path, CONTEXT, settings=thermovolt.Settings(segmenter="otsu")).model_dump(
        mode="json"
    )
    assert answer["findings"][0]["severity"] == "serious"
    description = api.get("/openapi.json").json()
    jsonschema.validate(answer, description | {"$ref": "#/components/schemas/Inspection"})


def test_an_array_gives_the_same_as_json_and_as_npy(api):
    celsius = scene(45).thermogram.celsius.copy()
    celsius[0, 0] = np.nan
    rows = np.where(np.isnan(celsius), None, celsius.astype(float)).tolist()
    as_json = api.post(ARRAY_PATH, json={"celsius": rows, "context": CONTEXT, "name": "preset 3"}).json()
    as_npy = post_file(api, build.npy(celsius), context=json.dumps(CONTEXT)).json()
    assert as_json["findings"] == as_npy["findings"]
    assert as_json["findings"][0]["max_c"] == pytest.approx(np.nanmax(celsius), abs=0.01)
    assert (as_json["file"], as_json["ambient"]["celsius"]) == ("preset 3", 12)


def test_reading_options_and_frames_are_heeded(api):
    sequence = flir_frame() + flir_frame(45)
    plain = post_file(api, sequence, frame=1).json()
    dull = post_file(api, sequence, frame=1, reading='{"scene": {"emissivity": 0.6}}').json()
    assert plain["frame"] == 1
    assert dull["findings"][0]["max_c"] > plain["findings"][0]["max_c"] + 10
    assert post_file(api, sequence, frame=2).json() == {"detail": "the file has no frame 2"}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"celsius": [[1, 2], [3]]}', "rows of one length"),
        ('{"celsius": []}', "rows of one length"),
        ('{"celsius": [[1, "warm"]]}', "celsius[0][1] cannot be"),
        ('{"celsius": [[null, null]]}', "no pixel"),
        ('{"celsius": [[293.2, 295.1]]}', "kelvin or counts"),
        ('{"celsius": [[1]], "context": {"ambient": 3}}', "'ambient' is not a known name"),
        ('{"celsius": [[1]], "context": {"load_a": NaN}}', "load cannot be nan"),
        ("[" * 10_000, "it must be JSON"),
        ('{"celsius": [[' + "1," * 2 * inspector.MAX_ARRAY_VALUES + "1]]}", "may hold 4,194,304 values"),
    ],
    ids=range(9),
)
def test_a_bad_array_is_refused_with_its_cause(api, body, cause):
    answer = api.post(ARRAY_PATH, content=body)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


def test_a_bad_file_is_refused_with_its_cause(api):
    assert post_file(api, b"").json() == {"detail": "the file is empty"}
    assert "context: wind cannot be -1" in post_file(api, flir_frame(), context='{"wind_m_s": -1}').json()["detail"]
    assert api.post(FILE_PATH).json() == {"detail": "file: it must be given"}
    bare = api.post(FILE_PATH, content=b"a=1&" * 2000, headers={"Content-Type": "application/x-www-form-urlencoded"})
    assert (bare.status_code, "curl -F" in bare.json()["detail"]) == (422, True)


def test_a_damaged_photo_is_refused(api):
    def post(photo):
        return api.post(FILE_PATH, files={"file": ("a.fff", flir_frame()), "photo": ("a.jpg", photo)})

    photo = build.photo(144, 192)
    assert post(photo).status_code == 200
    for damaged in (photo[:-200], photo[:-200] + bytes(200), b"not a picture"):
        answer = post(damaged)
        assert (answer.status_code, "photo file is damaged" in answer.json()["detail"]) == (422, True)


def test_fields_that_would_be_ignored_are_refused(api):
    unknown = post_file(api, flir_frame(), emissivity="0.6")
    twice = api.post(FILE_PATH, files=[("file", ("a.fff", flir_frame()))] * 2)
    assert (unknown.status_code, twice.status_code) == (422, 422)
    assert "no field 'emissivity'" in unknown.json()["detail"]
    assert "'file' more than once" in twice.json()["detail"]


def test_too_large_a_body_is_refused_whether_or_not_it_says_so(api):
    stated = api.post(ARRAY_PATH, content=b"{}", headers={"Content-Length": str(2**40)})
    unstated = api.post(ARRAY_PATH, content=iter([b" " * (BODY_BYTES[ARRAY_PATH] + 1)]))
    assert (stated.status_code, unstated.status_code) == (413, 413)
    assert stated.json() == {"detail": "this may be 32 MiB at most"}


def test_a_large_upload_never_touches_the_disk(api, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    assert post_file(api, build.npy(np.full((600, 800), 20, np.float32))).status_code == 200


def test_a_full_queue_answers_429_and_recovers(monkeypatch):
    may_finish, inspect = threading.Event(), inspector.inspect
    monkeypatch.setattr(inspector, "inspect", lambda *given, **named: may_finish.wait(60) and inspect(*given, **named))
    with client_for(workers=1, waiting=1) as client, ThreadPoolExecutor(2) as senders:
        admitted = [senders.submit(post_file, client, flir_frame(45)) for _ in range(2)]
        eventually(lambda: client.get("/health").json()["queue_depth"] == 2)
        refused = post_file(client, flir_frame())
        may_finish.set()
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert [answer.result().status_code for answer in admitted] == [200, 200]
        assert post_file(client, b"").status_code == 422
        families = text_string_to_metric_families(client.get("/metrics").text)
    figures = {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}
    assert [figures["thermovolt_requests_total", status] for status in ("200", "422", "429")] == [2, 1, 1]
    assert figures["thermovolt_findings_total", "serious"] == 2
    assert figures["thermovolt_findings_total", "critical"] == 0
    assert figures["thermovolt_queue_depth",] == 0


def test_the_api_alone_has_a_worker_ready_but_a_review_starts_none(folder):
    others = set(multiprocessing.active_children())
    for survey, expected in ((folder, 0), (None, 1)):
        with client_for(survey, workers=2):
            assert len(set(multiprocessing.active_children()) - others) == expected


def test_json_rows_are_never_all_held_as_python_numbers():
    body = json.dumps({"celsius": np.full((300, 400), 20.5).tolist()})
    inspector.Temperatures.model_validate_json('{"celsius": [[1]]}')
    tracemalloc.start()
    inspector.Temperatures.model_validate_json(body)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes / (300 * 400) < 8


def test_a_worker_process_that_dies_is_replaced():
    others = set(multiprocessing.active_children())
    with client_for(workers=2) as client:
        before = post_file(client, flir_frame(45)).json()
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
            worker.join()
        assert post_file(client, flir_frame(45)).status_code == 503
        assert post_file(client, flir_frame(45)).json() == before


def test_without_a_survey_there_is_only_the_api(api):
    assert "thermovolt API" in api.get("/").text
    assert api.get("/review/survey").status_code == 404
    assert set(api.get("/openapi.json").json()["paths"]) == {FILE_PATH, ARRAY_PATH, "/health", "/metrics"}
