import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from thermovolt import ReadError, read, read_frames

REFERENCE_ROUNDING_K = 0.001
COUNTS_ONLY = {"dji/M30T_sdk5.jpg", "dji/M3TD_sdk1.jpg", "dji/XTS_sdk1.jpg", "flir/SC660_iguana.raw.csv"}
COMPRESSED = "fluke/Ti55FT_substation.is2"


@pytest.fixture(scope="module")
def cameras(real_data):
    return real_data / "cameras"


@pytest.mark.parametrize(
    "maker", ["dji", "dlt664", "flir", "fluke", "hti", "infiray", "infratec", "optris", "testo", "tiff", "unit"]
)
def test_files_match_their_references(cameras, maker):
    references = json.loads((cameras / "reference.json").read_text())["files"]
    names = [name for name in references if name.startswith(f"{maker}/") and references[name]["grade"] != "none"]
    assert names
    for name in set(names) - {COMPRESSED}:
        reference = references[name]
        thermogram = read(cameras / name, kelvin_per_count=0.04 if maker == "tiff" else None)
        if name in COUNTS_ONLY or maker == "unit":
            assert thermogram.celsius is None, name
            assert list(thermogram.warmth.shape) == reference["shape"], name
            continue
        stored = np.rot90(thermogram.celsius, -1) if name == "flir/C2_afci.jpg" else thermogram.celsius
        found = [
            stored.min(),
            stored.max(),
            stored.mean(dtype=float),
            *(stored[y, x] for y, x, _ in reference["probes"]),
        ]
        expected = [
            reference["min"],
            reference["max"],
            reference["mean"],
            *(value for *_, value in reference["probes"]),
        ]
        tolerance_k = reference.get("formula_max_abs_diff", 0.01) + REFERENCE_ROUNDING_K
        assert_allclose(found, expected, atol=tolerance_k, rtol=0, err_msg=name)
        if "display_range_C" in reference:
            assert thermogram.scale_c == pytest.approx(reference["display_range_C"], abs=0.01), name


def test_a_new_emissivity_matches_flirs_export(cameras):
    export = read(cameras / "flir/SC660_iguana.thermacam_e090.csv")
    assert_allclose(read(cameras / "flir/SC660_iguana.jpg", emissivity=0.9).celsius, export.celsius, atol=0.051)


@pytest.mark.parametrize(("name", "frames"), [("SC660_sample.seq", 2), ("T1030sc_sample.csq", 8)])
def test_sequences(cameras, name, frames):
    assert [thermogram.frame for thermogram in read_frames(cameras / "flir" / name)] == list(range(frames))


@pytest.mark.parametrize(
    ("name", "ranges_c"),
    [
        ("fahrenheit_zh.csv", [(-6.0, 27.4)]),
        ("two_frames.csv", [(4.0, 37.4), (24.0, 57.4)]),
        ("lepton_telemetry.tiff", [(4.0, 37.4)]),
        ("topdon.irg", [(19.4, 142.0)]),
    ],
)
def test_exports_of_known_scenes(real_data, name, ranges_c):
    frames = read_frames(real_data / "misread" / name, kelvin_per_count=0.01)
    assert_allclose([(frame.celsius.min(), frame.celsius.max()) for frame in frames], ranges_c, atol=0.1)


def test_compressed_fluke_counts_are_refused(cameras):
    with pytest.raises(ReadError, match="SmartView"):
        read(cameras / COMPRESSED)
