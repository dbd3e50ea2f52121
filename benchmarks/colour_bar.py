"""How well and how quickly temperatures are read from pictures: `python -m benchmarks.colour_bar [PART...]`."""

import random
import sys
import time
from collections import Counter, defaultdict

import cv2
import numpy as np

from benchmarks.bar_pictures import bar_pictures, unseen_files
from benchmarks.timing import REAL_DATA, cpu_ms, print_table
from tests.colourbar.screens import Screen, equalised, random_screen, resaved
from thermovolt.colourbar.grey import to_grey
from thermovolt.colourbar.legend import read_legend
from thermovolt.colourbar.page import Page
from thermovolt.colourbar.picture import read_picture
from thermovolt.formats.pictures import decode_rgb
from thermovolt.reading import read
from thermovolt.records.errors import NotAThermogramError
from thermovolt.records.read_options import PictureOptions
from thermovolt.records.thermogram import Capture

COPIES = {
    "as saved": None,
    "× 0.8, quality 85": (0.8, 85),
    "× 1.5, quality 70": (1.5, 70),
    "× 0.65, quality 60": (0.65, 60),
}
EQUALISERS = {"half": (0.5, np.inf), "70 %, plateau 3": (0.7, 3), "full, plateau 2": (1, 2), "full": (1, np.inf)}
LABEL_TOLERANCE_K = 0.06
TICK_TOLERANCE = 0.03
LAYOUT_SEEDS = range(2000, 2200)


def unaided(rgb, capture=None):
    try:
        return read_picture(rgb, PictureOptions(), capture or Capture())
    except NotAThermogramError:
        return None


def accuracy(thermogram, truth):
    """The median error, the share of pixels within their error bar, and the median error bar as a share of the span."""
    error_k = np.abs(thermogram.celsius - truth)
    covered = (error_k <= thermogram.uncertainty_k)[np.isfinite(error_k)].mean()
    return (
        np.nanmedian(error_k),
        covered,
        np.median(thermogram.uncertainty_k[np.isfinite(error_k)]) / np.ptp(thermogram.scale_c),
    )


def real():
    """Each picture alone, with no metadata. The published method is given the same bar, scale and pixels."""
    rows = []
    for copy, resaving in COPIES.items():
        outcomes, scores = defaultdict(list), defaultdict(list)
        for picture in bar_pictures():
            rgb = resaved(picture.rgb(), *resaving) if resaving else picture.rgb()
            thermogram = unaided(rgb)
            if thermogram is None or thermogram.celsius is None:
                outcomes["refused"].append(picture.path.name)
                continue
            outcomes["right" if _has_printed_scale(picture, rgb, thermogram) else "wrong"].append(picture.path.name)
            if (truth := picture.truth(rgb.shape)) is not None:
                by_grey = read_legend(Page(rgb), PictureOptions()).grey_table().lookup("nearest")[to_grey(rgb)]
                published_k = np.nanmedian(np.abs(by_grey - truth)[np.isfinite(thermogram.celsius)])
                scores[picture.maker].append((*accuracy(thermogram, truth), published_k))
        flir, dlt = np.array(scores["flir"], float), np.array(scores["dlt664"], float)
        counts = [len(outcomes[outcome]) for outcome in ("right", "refused", "wrong")]
        errors_k = np.median(flir[:, [0, 3]], axis=0)
        rows.append(
            [copy, *counts, *errors_k, flir[:, 1].mean(), np.median(flir[:, 2]), np.median(dlt[:, 0]), dlt[:, 1].mean()]
        )
        print(f"{copy}: refused {outcomes['refused']}; wrong {outcomes['wrong']}")
        print(f"    FLIR pictures under 90 % covered: {(flir[:, 1] < 0.9).sum()} of {len(flir)}")
    header = ["Picture", "Right", "Refused", "Wrong", "FLIR error, K", "Published method, K", "FLIR covered"]
    print_table([*header, "FLIR error bar / span", "DL/T error, K", "DL/T covered"], rows)


def unseen():
    """Radiometric files of cameras that no weight, rule or threshold was chosen on. Each picture is read alone."""
    scores = defaultdict(list)
    for path in unseen_files():
        thermogram = unaided(rgb := decode_rgb(path))
        camera = path.stem.partition("_")[0]
        if thermogram is None or thermogram.celsius is None:
            scores[camera].append((np.nan,) * 4)
            continue
        truth = cv2.resize(read(path).celsius, rgb.shape[1::-1])
        unclipped = truth if thermogram.clipping is None else np.where(thermogram.clipping, np.nan, truth)
        scores[camera].append((*accuracy(thermogram, truth), accuracy(thermogram, unclipped)[0]))
    scores["both"] = [score for group in scores.values() for score in group]
    rows = []
    for camera, group in scores.items():
        error_k, covered, width, unclipped_k = np.array([score for score in group if np.isfinite(score[0])], float).T
        medians = np.median([error_k, unclipped_k, width], axis=1).tolist()
        rows.append([camera, len(group), len(error_k), *medians, float(covered.mean())])
    print_table(["Camera", "Files", "Scaled", "Error, K", "Unclipped, K", "Error bar / span", "Covered"], rows)


def _has_printed_scale(picture, rgb, thermogram):
    if picture.tick_rows is None:
        return np.allclose(thermogram.scale_c, picture.scale_c, rtol=0, atol=LABEL_TOLERANCE_K)
    bar = read_legend(Page(rgb), PictureOptions()).bar
    low_c, span_k = thermogram.scale_c[0], np.ptp(thermogram.scale_c)
    at_ticks = [low_c + span_k * bar.position_of(0, row * len(rgb)) for row in picture.tick_rows]
    return np.allclose(at_ticks, picture.scale_c, rtol=0, atol=TICK_TOLERANCE * span_k)


def equalising():
    """The FLIR files' temperatures, in simulated equalised renderings with a straight bar."""
    scenes = [picture.truth((360, 480)) for picture in bar_pictures() if picture.maker == "flir"]
    rows = []
    for name, equaliser in EQUALISERS.items():
        row = [name]
        for spot in (False, True):
            scores = []
            for truth in scenes:
                scale_c = tuple(np.nanpercentile(truth, (0.2, 99.8)).round(1))
                rgb, _ = Screen(scale_c, spot=spot).render(truth, equalised(truth, *scale_c, *equaliser))
                if (thermogram := unaided(resaved(rgb), Capture(maker="FLIR"))) and thermogram.scale_c:
                    scores.append(accuracy(thermogram, truth))
            error_k, covered, _ = np.array(scores, float).T
            row += [np.median(error_k), covered.mean()]
        rows.append(row)
    print_table(["Equalising", "Error, K", "Covered", "Error with a spot reading, K", "Covered"], rows)


def layouts():
    """Real frames on simulated screens. A scale is wrong if it puts the scene more than 5 % of the span out."""
    frames = sorted((REAL_DATA / "substations" / "frames").glob("*.tiff"))
    outcomes = Counter()
    for seed in LAYOUT_SEEDS:
        chance = random.Random(seed)
        screen, frame = random_screen(chance), cv2.resize(read(chance.choice(frames)).celsius, (512, 384))
        rgb, truth = screen.render(
            np.interp(frame, np.percentile(frame, (0.5, 99.9)), screen.scale_c).astype(np.float32)
        )
        thermogram = unaided(resaved(rgb, *chance.choice([(1, 95), (1, 85), (0.8, 75), (1.4, 70)])))
        if thermogram is None or thermogram.celsius is None:
            outcomes["refused"] += 1
            continue
        error_k, covered, _ = accuracy(thermogram, cv2.resize(truth, thermogram.celsius.shape[::-1]))
        outcome = (
            "right"
            if error_k < 0.05 * np.ptp(screen.scale_c)
            else "rough, within its error bar"
            if covered > 0.9
            else "wrong"
        )
        outcomes[outcome] += 1
        if outcome == "wrong":
            print(seed, thermogram.scale_c, screen)
    print_table(["Simulated layouts", "Pictures"], outcomes.most_common())


def without_bars():
    rows = []
    for pattern in ("substations/pictures/*", "pairs/*.thermal.jpg", "substations/frames/*.jpg", "pairs/*.visible.jpg"):
        outcomes, times_ms = Counter(), []
        for path in sorted(REAL_DATA.glob(pattern)):
            rgb, start = decode_rgb(path), time.process_time()
            thermogram = unaided(rgb)
            times_ms.append(1000 * (time.process_time() - start))
            outcomes[thermogram.source if thermogram else "refused"] += 1
        rows.append([pattern, outcomes["relative"], outcomes["refused"], outcomes["colour_bar"], np.median(times_ms)])
    print_table(["Files", "Relative", "Refused", "Given a scale", "Median ms"], rows)


def speed():
    """Beside the usual recipe: rapidocr on the whole picture, then a k-d tree of the bar's colours, the bar given."""
    from rapidocr import RapidOCR
    from scipy.spatial import KDTree

    ocr = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"})
    times_ms = defaultdict(list)
    for index, picture in enumerate(bar_pictures()):
        rgb = picture.rgb()
        times_ms[picture.maker].append(cpu_ms(lambda rgb=rgb: unaided(rgb), repeats=1))
        if index % 6 == 0:
            bar = read_legend(Page(rgb), PictureOptions()).rgb
            recipe_ms = cpu_ms(lambda rgb=rgb, bar=bar: (ocr(rgb), KDTree(bar).query(rgb)), repeats=1)
            times_ms["recipe / thermovolt"].append(recipe_ms / times_ms[picture.maker][-1])
    ratios = times_ms.pop("recipe / thermovolt")
    times_ms["all"] = [each for group in times_ms.values() for each in group]
    print_table(
        ["Pictures", "Count", "Median ms"], [(name, len(each), np.median(each)) for name, each in times_ms.items()]
    )
    print(f"The usual recipe takes {np.median(ratios):.1f} times as long, on {len(ratios)} of them.")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {part.__name__: part for part in (unseen, real, equalising, layouts, without_bars, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
