"""The tables of the Otsu and nearest-grey paper, on real pictures: `python -m benchmarks.grey_method`."""

from collections import defaultdict
from functools import partial

import cv2
import numpy as np
from skimage.filters import threshold_otsu
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from benchmarks.bar_pictures import bar_pictures
from benchmarks.timing import REAL_DATA, cpu_ms, print_table
from thermovolt.colourbar.grey import GreyTable, to_grey
from thermovolt.colourbar.legend import read_legend
from thermovolt.colourbar.page import Page
from thermovolt.colourbar.picture import read_picture
from thermovolt.equipment.otsu import otsu_threshold
from thermovolt.equipment.otsu_search import SEARCHES, search_threshold
from thermovolt.formats.pictures import decode_rgb
from thermovolt.records.read_options import PictureOptions
from thermovolt.records.thermogram import Capture

PICTURES = 20
BAR_POINTS = 20
NOISE_VARIANCE = 2
SPECKLE_DENSITY = 0.002
BOX_PX = (20, 28)
BOXES = 20
METHODS = ("linear", "nearest")


def exhaustive(grey):
    """The paper's baseline: part the pixels afresh at every level."""

    def variance(threshold):
        above = grey > threshold
        share = above.mean()
        return share * (1 - share) * (grey[above].mean() - grey[~above].mean()) ** 2 if 0 < share < 1 else 0

    return max(range(256), key=variance)


def thresholds():
    """Tables 1 and 2. PSNR and SSIM compare the grey picture with its black and white segmentation."""
    paths = sorted((REAL_DATA / "substations" / "pictures").iterdir())
    greys = [to_grey(decode_rgb(path)) for path in paths[:: len(paths) // PICTURES][:PICTURES]]
    methods = {"exhaustive": exhaustive, **{name: partial(search_threshold, search=name) for name in SEARCHES}}
    methods |= {"scikit-image": threshold_otsu, "cumulative sums": otsu_threshold}
    found = {name: [int(method(grey)) for grey in greys] for name, method in methods.items()}
    print_table(["Picture", *found], zip(range(1, PICTURES + 1), *found.values(), strict=True))
    rows = []
    for name, method in methods.items():
        pairs = [(grey, (grey > level) * np.uint8(255)) for grey, level in zip(greys, found[name], strict=True)]
        quality = [np.mean([of(*pair) for pair in pairs]) for of in (peak_signal_noise_ratio, structural_similarity)]
        exact = int(np.equal(found[name], found["exhaustive"]).sum())
        rows.append([name, exact, *quality, np.mean([cpu_ms(partial(method, grey), 3) for grey in greys[::5]])])
    print_table(["Search", f"Exact, of {PICTURES}", "PSNR, dB", "SSIM", "ms"], rows)


def noisy(rgb, chance):
    grey = to_grey(rgb) + chance.normal(0, np.sqrt(NOISE_VARIANCE), rgb.shape[:2])
    grey = np.where(chance.random(grey.shape) < SPECKLE_DENSITY, chance.choice((0, 255), grey.shape), grey)
    return cv2.cvtColor(grey.round().clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2RGB)


def residuals():
    """Figures 12 to 18 and the box of section 4.2.1, on the FLIR pictures whose palette brightens steadily."""
    chance = np.random.default_rng(0)
    on_bar, in_box = defaultdict(list), defaultdict(list)
    for picture in (picture for picture in bar_pictures() if picture.maker == "flir"):
        rgb = picture.rgb()
        options = PictureOptions(scale_c=picture.scale_c)
        legend = read_legend(Page(rgb), options)
        if not legend.key.brightens_steadily:
            continue
        for noise, shown in (("clean", rgb), ("noisy", noisy(rgb, chance))):
            strip = shown[legend.bar.box.window]
            strip = strip[::-1] if legend.bar.upright else strip.swapaxes(0, 1)
            middle = strip.shape[1] // 2
            table = GreyTable.of_bar(strip[:, middle], *picture.scale_c)
            points = np.linspace(0, len(strip) - 1, BAR_POINTS + 2).round().astype(int)[1:-1]
            for column, where in ((middle, "the table's own column"), (middle - 1, "the next column")):
                for method in METHODS:
                    error_k = np.abs(table.lookup(method)[to_grey(strip)[points, column]] - table.celsius[points])
                    on_bar[noise, where, method].append((error_k.mean(), error_k.max()))
        _measure_boxes(rgb, picture.truth(rgb.shape), legend.grey_table(), options, chance, in_box)
    print(f"Medians over {len(on_bar['clean', 'the next column', 'linear'])} pictures.")
    print_table(["Bar", "Sampled on", "Method", "Mean residual, K", "Largest, K"], _medians(on_bar))
    print_table(["Method", "Maximum, K", "Minimum, K", "Mean, K"], _medians(in_box))


def _measure_boxes(rgb, truth, table, options, chance, errors_k):
    by_colour, grey = read_picture(rgb, options, Capture()).celsius, to_grey(rgb)
    for top, left in chance.integers(np.subtract(grey.shape, BOX_PX), size=(BOXES, 2)):
        box = np.s_[top : top + BOX_PX[0], left : left + BOX_PX[1]]
        if np.isfinite(by_colour[box]).all():
            found = {"colour": (by_colour[box].max(), by_colour[box].min(), by_colour[box].mean())}
            for method in METHODS:
                extremes = table.lookup(method)[[grey[box].max(), grey[box].min()]]
                found[method] = (*extremes, table.mean_c(grey[box], method))
            for method, features in found.items():
                errors_k[method,].append(
                    np.abs(np.subtract(features, (truth[box].max(), truth[box].min(), truth[box].mean())))
                )


def _medians(groups):
    return [[*key, *np.median(values, axis=0).tolist()] for key, values in groups.items()]


if __name__ == "__main__":
    cv2.setNumThreads(1)
    thresholds()
    residuals()
