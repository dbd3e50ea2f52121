"""The peer of `throughput`: flyr reads each FLIR file of a folder, and an untrained YOLO26n-seg outlines it.

    python -m benchmarks.throughput_peer FOLDER PROCESSES

It has one thread in each process, as ours has, and is given plain grey levels, which cost least to make.
"""

import multiprocessing
import os
import sys
from pathlib import Path


def segment(paths: list[Path]) -> None:
    os.environ.update(YOLO_OFFLINE="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    import cv2
    import flyr
    import torch
    from ultralytics import YOLO

    model = YOLO("yolo26n-seg.yaml")
    for path in paths:
        grey = cv2.normalize(flyr.unpack(str(path)).celsius, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        model.predict(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), verbose=False)
        torch.set_num_threads(1)  # The first call sets its own number.


if __name__ == "__main__":
    files, processes = sorted(Path(sys.argv[1]).iterdir()), int(sys.argv[2])
    with multiprocessing.get_context("spawn").Pool(processes) as pool:
        pool.map(segment, [files[first::processes] for first in range(processes)], chunksize=1)
        pool.close()
        pool.join()
