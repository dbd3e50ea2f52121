import re
import subprocess
import sys

import httpx

from tests.command import run_command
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
