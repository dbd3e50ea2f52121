import subprocess
import sys


def test_the_command_tree_loads_no_heavy_library():
    heavy = {"numpy", "cv2", "pydantic", "torch", "onnxruntime", "fastapi"}
    listing = "import sys, thermovolt.cli.main; print(*sys.modules)"
    modules = set(subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True).stdout.split())
    assert "thermovolt.cli.commands.inspect" in modules
    assert not modules & heavy
