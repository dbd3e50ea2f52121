"""What a frame costs `thermovolt watch` as its folder and store grow: `python -m benchmarks.watch_growth`.

A camera saves one small simulated frame a second, outlined by Otsu's method, so that the figures show the watch's own
work, with all its searching and pruning between frames. The earlier frames are copies of one, and of its stored rows.
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.processes import command_cost, cpu_s, running_command
from benchmarks.survey import small_frames
from benchmarks.timing import print_table
from benchmarks.watch import save_noisy, wait_for
from thermovolt.store.database import Database
from thermovolt.store.store import Store

CASES = ((500, 1), (5_000, 1), (50_000, 1), (50_000, 50))
"""Files, and the folders that they are shared among."""
FRAMES = 20
OPTIONS = ("--segmenter", "otsu", "--settle", 0.2, "--keep-days", 30, "--workers", 1)
"""One worker, or the start of a second would be counted among the frames."""
TABLES_BY_IMAGE = ("measurements", "inspections", "pictures", "ageing")


def copy_rows(database: Database, table: str, key: str, **changes: object) -> None:
    """Copy the rows of the first file or image."""
    for row in database.run(f"SELECT * FROM {table} WHERE {key} = 1"):
        values = dict(row) | changes
        database.run(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", *values.values())


def fill(camera: Path, out: Path, files: int, folders: int) -> None:
    for folder in range(folders):
        (camera / f"{folder}").mkdir(parents=True)
    np.save(first := camera / "0" / "1.npy", small_frames()[1])
    command_cost("watch", camera, "--out", out, "--once", *OPTIONS)
    with Store(out) as store, (database := store.database).transaction():
        for number in range(2, files + 1):
            name = f"{number % folders}/{number}.npy"
            os.link(first, camera / name)
            copy_rows(database, "files", "id", id=number, path=bytes(camera / name), name=name, sort_key=name)
            copy_rows(database, "images", "id", id=number, file_id=number)
            copy_rows(database, "glances", "file_id", file_id=number, digest=os.urandom(16))
            for table in TABLES_BY_IMAGE:
                copy_rows(database, table, "image_id", image_id=number)


def measure(scratch: Path, files: int, folders: int) -> list[object]:
    camera, out, sound = scratch / "camera", scratch / "out", small_frames()[1]
    fill(camera, out, files, folders)
    with running_command("watch", camera, "--out", out, *OPTIONS) as watch:
        save_noisy(camera / "0" / "warm-up.npy", sound)
        wait_for(files + 1, out, watch)
        before_s, saved_s = [cpu_s([watch]), cpu_s(watch.children())], []
        for number in range(FRAMES):
            save_noisy(camera / "0" / f"new{number}.npy", sound)
            saved_s.append(time.time())
            time.sleep(1)
        wait_for(files + 1 + FRAMES, out, watch)
        costs_ms = 1000 * np.subtract([cpu_s([watch]), cpu_s(watch.children())], before_s) / FRAMES
        megabytes = round(watch.memory_info().rss / 1e6)
    with Store(out) as store:
        stored_s = store.database.column("SELECT since_s FROM ageing WHERE image_id > ? ORDER BY image_id", files + 1)
    return [files, folders, *costs_ms, statistics.mean(np.subtract(stored_s, saved_s)), megabytes]


def main() -> None:
    rows = []
    for files, folders in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(measure(Path(scratch), files, folders))
    print_table(["Files", "Folders", "Watch, ms a frame", "Workers, ms a frame", "Delay, wall s", "Watch, MB"], rows)


if __name__ == "__main__":
    main()
