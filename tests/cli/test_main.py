import json
import os
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest

from tests.command import run_command


def test_the_command_tree_loads_no_heavy_library():
    heavy = {"numpy", "cv2", "pydantic", "torch", "onnxruntime", "fastapi"}
    listing = "import sys, thermovolt.cli.main; print(*sys.modules)"
    modules = set(subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True).stdout.split())
    assert "thermovolt.cli.commands.inspect" in modules
    assert not modules & heavy


def test_help_lists_the_commands_in_their_order_of_use_with_whole_summaries():
    listing = run_command("--help").output.partition("Commands:")[2]
    assert [line.split()[0] for line in listing.strip().splitlines()[:3]] == ["demo", "inspect", "serve"]
    assert "..." not in listing


def test_version():
    run = run_command("--version")
    assert (run.exit_code, run.output) == (0, f"thermovolt {version('thermovolt')}\n")


def test_a_damaged_tiff_gets_one_plain_line(tmp_path):
    (tmp_path / "a.tiff").write_bytes(b"II*\0\xff\xff\0\0" + bytes(16))
    command = [sys.executable, "-m", "thermovolt", "info", tmp_path / "a.tiff"]
    (line,) = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    assert "damaged or cut off (it holds no image)" in line


def test_a_name_beyond_the_outputs_encoding_is_spelled_out(tmp_path):
    command = [sys.executable, "-m", "thermovolt", "context", tmp_path / "主变.csv"]
    run = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True)
    assert rb"\u4e3b\u53d8.csv" in run.stdout


@pytest.mark.parametrize(("name", "source"), [("stats", "."), ("info", "a.npy"), ("temperature", "a.npy")])
def test_json_is_whole_in_a_legacy_encoding(tmp_path, name, source):
    folder = tmp_path / "Año 主变"
    folder.mkdir()
    np.save(folder / "a.npy", np.linspace(10, 30, 1200).reshape(30, 40))
    command = [sys.executable, "-m", "thermovolt", name, folder / source, "--json"]
    run = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "gbk"}, check=True)
    assert folder.name in str(json.loads(run.stdout))
