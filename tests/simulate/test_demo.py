import json
import math

from tests.command import run_command
from thermovolt.simulate.survey import SHOTS


def test_the_demo_finds_its_planted_faults_and_says_that_it_is_simulated(tmp_path):
    result = run_command("demo", "--out", tmp_path)
    assert result.exit_code == 0, result.output
    assert "simulated" in result.output
    assert "Every image in this report is simulated" in (tmp_path / "report.html").read_text("utf-8")

    images = json.loads((tmp_path / "results.json").read_text("utf-8"))["images"]
    for shot, image in zip(SHOTS, images, strict=True):
        assert image["context"]["asset"] == shot.asset
        assert [found["heating"] for found in image["findings"]] == ([shot.fault.heating] if shot.fault else [])
        for planted, found in zip(shot.render().faults, image["findings"], strict=True):
            assert math.isclose(found["difference_k"], planted.fault.size_k, rel_tol=0.25)
        assert shot.in_focus or image["verdict"] == "not_judged"

    history = json.loads((tmp_path / "results.json").read_text("utf-8"))["history"]
    assert {asset["asset"]: asset["change"] for asset in history if asset["change"] and asset["observations"][1:]} == {
        "L1 current transformers": "new",
        "L1 circuit breaker": "worse",
        "T1 bushings": "unchanged",
        "T1 circuit breaker": "repaired",
    }
    assert all(words in (tmp_path / "report.html").read_text("utf-8") for words in ("Verified", "Trend ("))


def test_the_demo_never_replaces_a_real_survey(tmp_path):
    (tmp_path / "survey.db").write_bytes(b"precious")
    result = run_command("demo", "--out", tmp_path)
    assert (result.exit_code, "holds a real survey" in result.output) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["survey.db"]
