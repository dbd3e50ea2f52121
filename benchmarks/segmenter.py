"""The segmenter's time on 640 x 480 frames, beside YOLO26n-seg under ONNX Runtime.

The peer is timed on its network alone, untrained, without preparing the image or decoding masks.
"""

import contextlib
import os
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import thermovolt
from benchmarks.timing import REAL_DATA, cpu_ms, print_table
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.networks import Network


def peer_network():
    os.environ |= {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}
    from ultralytics import YOLO

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), contextlib.redirect_stdout(sys.stderr):
        network = Network(Path(YOLO("yolo26n-seg.yaml").export(format="onnx", imgsz=(480, 640), simplify=False)))
        network.load()
    return network


def main():
    peer, segmenter = peer_network(), Segmenter()
    cv2.setNumThreads(1)
    image = np.random.default_rng(0).random((1, 3, 480, 640), np.float32)
    peer_ms = cpu_ms(partial(peer, images=image), 30)
    frames = [thermovolt.read(path).celsius for path in sorted(REAL_DATA.glob("substations/frames/*.tiff"))[::16]]
    rows = []
    for size in ((160, 120), (640, 480), (1280, 1024)):
        shots = [thermovolt.Thermogram.from_celsius(cv2.resize(frame, size)) for frame in frames]
        ours_ms = statistics.median(cpu_ms(partial(segmenter.outline, shot), 1) for shot in shots)
        rows.append([f"{size[0]} x {size[1]}", ours_ms, peer_ms, peer_ms / ours_ms])
    print_table(["Frame", "Ours, ms", "Peer at 640 x 480, ms", "Ratio"], rows)


if __name__ == "__main__":
    main()
