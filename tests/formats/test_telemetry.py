import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.formats.build import COLUMNS, SCENE_C, lines, npy, tiff
from thermovolt import read

COUNTS = np.rint((SCENE_C + 273.15) * 100).astype(np.uint16)
SPARSE = np.zeros((2, COLUMNS), np.uint16)
SPARSE[0, :8] = 14, 58744, 3, 2048, 0, 30215, 30190, 512
DENSE = np.random.default_rng(0).integers(0, 2**16, (4, COLUMNS), np.uint16)


@pytest.mark.parametrize("words", [SPARSE, SPARSE[:1], DENSE], ids=["sparse", "one row", "dense"])
@pytest.mark.parametrize("side", ["top", "bottom"])
@pytest.mark.parametrize(
    "write",
    [tiff, lambda counts: npy(counts / 100 - 273.15), lambda counts: "\n".join(lines(counts, cell=str)).encode()],
    ids=["counts", "converted", "table"],
)
def test_telemetry_rows_are_no_pixels(words, side, write):
    thermogram = read(write(np.vstack([words, COUNTS] if side == "top" else [COUNTS, words])), kelvin_per_count=0.01)
    assert_allclose(thermogram.celsius, SCENE_C, atol=0.01)
    assert f"telemetry were left out: {len(words)} at the {side}" in thermogram.capture.notes[0]


@pytest.mark.parametrize("edge_c", [150, 150 + np.arange(COLUMNS), np.arange(COLUMNS) / 9 - 50, np.nan])
def test_a_hot_bar_or_cold_sky_along_the_edge_stays(edge_c):
    scene = SCENE_C.copy()
    scene[:2] = edge_c
    assert_allclose(read(npy(scene)).celsius, scene, atol=0.001)
