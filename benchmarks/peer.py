"""The fastest peer: flyr reads a FLIR file, and YOLO26n-seg's bare network runs at 640 x 480 under ONNX Runtime.

It is given plain grey levels, which cost least to make, and no mask is decoded. The network is untrained, which
does not change its time. Like ours, each process has one thread.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np

_SIZE = (640, 480)
_NETWORK_VARIABLE = "PEER_NETWORK"
_EXPORT = f"""from ultralytics import YOLO
YOLO('yolo26n-seg.yaml').export(format='onnx', imgsz={_SIZE[::-1]}, simplify=False)"""


@contextlib.contextmanager
def exported_network() -> Iterator[None]:
    """Within this block, `network` works here and in every process that is started."""
    os.environ |= {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}
    with tempfile.TemporaryDirectory() as folder:
        # Not in this process, whose size would count as the least peak memory of every command that it starts.
        subprocess.run([sys.executable, "-c", _EXPORT], cwd=folder, stdout=sys.stderr, check=True)
        os.environ[_NETWORK_VARIABLE] = str(Path(folder, "yolo26n-seg.onnx"))
        yield


@cache
def network() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    cv2.setNumThreads(1)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(os.environ[_NETWORK_VARIABLE], options)


def segment(file: str | BinaryIO) -> int:
    """Returns the number of candidates."""
    import flyr

    celsius = cv2.resize(flyr.unpack(file).celsius.astype(np.float32), _SIZE)
    grey = cv2.normalize(celsius, None, 0, 1, cv2.NORM_MINMAX)
    return len(network().run(None, {"images": np.stack([grey] * 3)[None]})[0][0])
