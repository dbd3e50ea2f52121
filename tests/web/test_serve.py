import re
import subprocess
import sys

import httpx

from tests.command import run_command
from tests.survey.cards import stored
from thermovolt.web.server import listen


def test_a_new_folder_is_served_on_loopback(tmp_path):
    command = [sys.executable, "-m", "thermovolt", "serve", tmp_path / "new", "--port", "0", "--standard", "neta"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            (address,) = re.fullmatch(r"Review page: (http://127\.0\.0\.1:\d+)/\n", server.stdout.readline()).groups()
            survey = httpx.get(f"{address}/review/survey", timeout=60, trust_env=False).json()
        finally:
            server.terminate()
    assert (survey["name"], survey["images"]) == ("new", [])


def test_a_port_in_use_is_named(tmp_path):
    with listen("127.0.0.1", 0) as taken:
        result = run_command("serve", tmp_path / "new", "--port", taken.getsockname()[1])
    assert result.exit_code == 2
    assert "choose another --host or --port" in result.output
    assert not (tmp_path / "new").exists()


def test_the_pages_language_is_passed_on_or_refused(folder, monkeypatch):
    served = []
    monkeypatch.setattr("uvicorn.Server.run", lambda server, _: served.append(server.config.app.state.language))
    assert "--language cannot be 'fr'" in run_command("serve", folder, "--port", 0, "--language", "fr").output
    run_command("serve", folder, "--port", 0, "--language", "pt_BR", "--workers", 1)
    assert served == ["pt"]


def test_settings_change_the_survey_before_it_is_served(folder, monkeypatch):
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    result = run_command("serve", folder, "--port", 0, "--standard", "neta-ambient", "--workers", 1)
    assert "Changed: standard from DL/T 664-2016 to" in result.output
    assert "NETA" in stored(folder)["a_hot.jpg"].findings[0].grades[0].standard
