"""The peer of `throughput` as a command: python -m benchmarks.throughput_peer FOLDER PROCESSES"""

import multiprocessing
import sys
from pathlib import Path

from benchmarks.peer import segment

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(int(sys.argv[2])) as pool:
        pool.map(segment, sorted(map(str, Path(sys.argv[1]).iterdir())), chunksize=1)
        pool.close()
        pool.join()
