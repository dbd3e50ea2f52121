import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from skimage.filters import threshold_otsu

from thermovolt.equipment.otsu import between_class_variances, otsu_threshold, outline_by_otsu
from thermovolt.equipment.otsu_search import SEARCHES, criterion, search_threshold
from thermovolt.palettes import grey_histogram
from thermovolt.records.thermogram import Thermogram


def two_classes(seed):
    random = np.random.default_rng(seed)
    cold, warm = random.uniform(20, 90), random.uniform(130, 220)
    return np.concatenate([random.normal(cold, 25, 7000), random.normal(warm, 30, 3000)]).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("seed", range(5))
def test_the_threshold_is_scikit_images(seed):
    assert otsu_threshold(two_classes(seed)) == threshold_otsu(two_classes(seed))


@given(arrays(np.uint8, (6, 6)))
def test_cumulative_sums_give_the_published_criterion(grey):
    histogram = grey_histogram(grey)
    assert between_class_variances(histogram) == pytest.approx(criterion(histogram, np.arange(256.0)), abs=1e-6)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("seed", range(3))
def test_each_search_finds_the_exact_threshold(search, seed):
    assert search_threshold(two_classes(seed), search) == otsu_threshold(two_classes(seed))


def test_regions_come_largest_first_with_their_features():
    celsius = np.full((120, 160), 5.0)
    celsius[10:30, 10:30] = 30
    celsius[50:110, 60:140] = 24
    celsius[70:90, 80:120] = 5  # Sky seen through a frame.
    celsius[58, 100] = 900  # Must not take the threshold with it.
    celsius[15, 15] = np.nan
    frame, block = outline_by_otsu(Thermogram.from_celsius(celsius))
    assert (frame.id, frame.max_c, frame.min_c, frame.hottest) == (1, 900, 24, (100, 58))
    assert (block.id, block.max_c, block.min_c, block.mean_c) == (2, 30, 30, 30)
    assert set(block.outline) == {(10, 10), (29, 10), (29, 29), (10, 29)}


@pytest.mark.parametrize("value", [20.0, np.nan])
def test_a_blank_image_has_no_regions(value):
    assert outline_by_otsu(Thermogram.from_celsius(np.full((40, 40), value))) == ()
