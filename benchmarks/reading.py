"""Reading camera files: error against their references, and speed beside the Python peers and the bare codecs."""

import json
import statistics
import tempfile
import time
import tracemalloc
from collections import defaultdict
from functools import partial
from pathlib import Path

import dji_thermal_cli
import fluke_thermal_reader
import flyr
import imagecodecs
import infiray_irg
import numpy as np
import pandas
import tifffile
from flirpy.io.fff import Fff

from benchmarks.timing import REAL_DATA, cpu_ms, print_table
from thermovolt import ReadError, read, read_frames
from thermovolt.formats.flir import container
from thermovolt.formats.pairing import find_photo

CAMERAS = REAL_DATA / "cameras"
REFERENCES = json.loads((CAMERAS / "reference.json").read_text())["files"]
SAME_READING_K = 1.0
"""A peer counts as reading a file if its hottest pixel is this near the reference."""


def smartview_by_pandas(path):
    fahrenheit = pandas.read_csv(path, sep="\t", encoding="utf-16", decimal=",", skiprows=4, index_col=0)
    return (fahrenheit.to_numpy() - 32) / 1.8


PEERS = (
    ("flir/*.jpg", "flyr", lambda path: flyr.unpack(str(path)).celsius),
    ("flir/*.fff", "flirpy", lambda path: Fff(str(path)).get_radiometric_image()),
    ("flir/*.seq", "flirpy", lambda path: Fff(path.read_bytes()).get_radiometric_image()),
    ("dji/*.jpg", "dji-thermal-cli", lambda path: dji_thermal_cli.measure(path).temperature),
    ("fluke/*.is2", "fluke-thermal-reader", lambda path: fluke_thermal_reader.read_is2(path)["data"]),
    ("infiray/*.irg", "infiray-irg", lambda path: infiray_irg.load(path.read_bytes())[1]),
    ("fluke/*.txt", "pandas, told the layout", smartview_by_pandas),
    ("flir/*thermacam*.csv", "pandas, told the layout", lambda path: pandas.read_csv(path, header=None).to_numpy()),
    ("flir/*thermacam*.csv", "numpy.loadtxt alone", partial(np.loadtxt, delimiter=",")),
)


def error_k(celsius, reference):
    """The worst of the minimum, maximum, mean and five pixels."""
    stored = celsius if list(celsius.shape) == reference["shape"] else np.rot90(celsius, -1)
    pairs = [(np.min(stored), reference["min"]), (np.max(stored), reference["max"])]
    pairs += [(stored.mean(dtype=float), reference["mean"]), *((stored[y, x], c) for y, x, c in reference["probes"])]
    return max(abs(float(found) - expected) for found, expected in pairs)


def measured_files(pattern):
    for path in sorted(CAMERAS.glob(pattern)):
        reference = REFERENCES.get(path.relative_to(CAMERAS).as_posix(), {})
        try:
            if "probes" in reference and (thermogram := read(path)).source in ("radiometric", "table"):
                yield path, thermogram, reference
        except ReadError:
            continue


def formats():
    results = defaultdict(list)
    for path, thermogram, reference in measured_files("*/*"):
        results[thermogram.capture.format].append((error_k(thermogram.celsius, reference), cpu_ms(partial(read, path))))
    for name, files in results.items():
        errors_k, times_ms = zip(*files, strict=True)
        yield name, len(files), f"{max(errors_k):.3f}", statistics.median(times_ms)


def peer_agrees(peer, path, reference):
    try:
        return abs(np.nanmax(peer(path)) - reference["max"]) < SAME_READING_K
    except Exception:
        return False


def beside_peers():
    for pattern, name, peer in PEERS:
        files = list(measured_files(pattern))
        paths = [path for path, _, reference in files if peer_agrees(peer, path, reference)]
        ours, theirs = ([cpu_ms(partial(reader, path), 9) for path in paths] for reader in (read, peer))
        ratios = [their_ms / our_ms for their_ms, our_ms in zip(theirs, ours, strict=True)]
        figures = (
            [statistics.mean(ours), statistics.mean(theirs), sum(theirs) / sum(ours), min(ratios)] if paths else "----"
        )
        yield f"`{pattern}`", name, f"{len(paths)} of {len(files)}", *figures


def beside_codecs():
    sequence, tiff = CAMERAS / "flir/T1030sc_sample.csq", CAMERAS / "tiff/DuoProR_uint16.tiff"
    coded = bytes(container.records_of(sequence.read_bytes())[container.COUNTS][0x20:])
    yield "CSQ frame", cpu_ms(partial(read, sequence)), cpu_ms(partial(imagecodecs.jpegls_decode, coded))
    yield "LZW TIFF", cpu_ms(partial(read, tiff, kelvin_per_count=0.04)), cpu_ms(partial(tifffile.imread, tiff))


def dji_overrides():
    """Against the peer, which reproduces DJI's SDK."""
    changes = (
        ("emissivity 0.6", {"emissivity": 0.6}, {"emissivity": 0.6}),
        ("distance 20 m", {"distance_m": 20}, {"distance": 20}),
        ("reflected 0 °C", {"reflected_c": 0}, {"reflected_temp": 0}),
    )
    for name, ours, theirs in changes:
        settings = dji_thermal_cli.Settings(**theirs)
        errors = [
            np.abs(read(path, **ours).celsius - dji_thermal_cli.measure(path, settings).temperature)
            for path, _, _ in measured_files("dji/*")
        ]
        yield (
            name,
            max(float(np.nanquantile(error, 0.9)) for error in errors),
            max(float(np.nanmax(error)) for error in errors),
        )


def growth(folder):
    frames = (CAMERAS / "flir/SC660_sample.seq").read_bytes()
    for count in (4, 400):
        (folder / "long.seq").write_bytes(frames * (count // 2))
        tracemalloc.start()
        assert sum(1 for _ in read_frames(folder / "long.seq")) == count
        yield f"Peak MB, sequence of {count} frames", tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    for count in (4, 4000):
        for index in range(count // 2):
            (folder / f"{index}.tiff").touch()
            (folder / f"{index}.visible.jpg").touch()
        time.sleep(0.1)
        yield f"Pairing ms, folder of {count} files", cpu_ms(partial(find_photo, folder / "0.tiff"), 99)


if __name__ == "__main__":
    print_table(("Format", "Files", "Worst error, K", "Median ms"), formats())
    print_table(("Files", "Peer", "Peer reads", "Ours, ms", "Peer, ms", "Ratio", "Lowest ratio"), beside_peers())
    print_table(("File", "Ours, ms", "Codec alone, ms"), beside_codecs())
    print_table(("DJI override", "90 % within, K", "Worst pixel, K"), dji_overrides())
    with tempfile.TemporaryDirectory() as scratch:
        print_table(("Growth", "Value"), growth(Path(scratch)))
