"""The segmenter's time on 640 x 480 frames, beside YOLO26n-seg under ONNX Runtime.

The peer is timed on its network alone, untrained, without preparing the image or decoding masks.
"""

import statistics
from functools import partial

import cv2
import numpy as np

import thermovolt
from benchmarks import peer
from benchmarks.timing import REAL_DATA, cpu_ms, print_table
from thermovolt.equipment.segmenter import Segmenter


def main():
    segmenter = Segmenter()
    cv2.setNumThreads(1)
    image = np.random.default_rng(0).random((1, 3, 480, 640), np.float32)
    with peer.exported_network():
        peer_ms = cpu_ms(partial(peer.network().run, None, {"images": image}), 30)
    frames = [thermovolt.read(path).celsius for path in sorted(REAL_DATA.glob("substations/frames/*.tiff"))[::16]]
    rows = []
    for size in ((160, 120), (640, 480), (1280, 1024)):
        shots = [thermovolt.Thermogram.from_celsius(cv2.resize(frame, size)) for frame in frames]
        ours_ms = statistics.median(cpu_ms(partial(segmenter.outline, shot), 1) for shot in shots)
        rows.append([f"{size[0]} x {size[1]}", ours_ms, peer_ms, peer_ms / ours_ms])
    print_table(["Frame", "Ours, ms", "Peer at 640 x 480, ms", "Ratio"], rows)


if __name__ == "__main__":
    main()
