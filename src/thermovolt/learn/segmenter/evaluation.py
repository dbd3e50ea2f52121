"""COCO average precision of a segmenter, as in paper 1's tables, and what the network costs."""

import contextlib
import io
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as run_lengths
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from thermovolt.equipment.segmenter import Segmenter
from thermovolt.learn.export import count_multiply_adds, count_parameters
from thermovolt.learn.labels import LabelledImage, as_stretches
from thermovolt.learn.segmenter.matching import insulation_overlap, matches
from thermovolt.learn.segmenter.model_folder import example_inputs, load_network
from thermovolt.records.base import FloatArray, Point
from thermovolt.records.equipment import Equipment, family_of
from thermovolt.records.thermogram import Thermogram

AP_MIN_SCORE = 0.05
AP_NAMES = ("AP", "AP50", "AP75", "APs", "APm", "APl")

Prediction = tuple[LabelledImage, Sequence[Equipment]]


@dataclass(frozen=True)
class Evaluation:
    images: int
    precision: dict[str, dict[str, float | None]]
    """`AP_NAMES` for "mask by family", "box by kind" and so on; None where no object is of that size."""
    insulation_iou: float | None
    """Along the axis, averaged over the columns that were found and whose insulation is marked."""
    kinds_stated: float | None
    """Of the found outlines whose labelled kind is sure, the share that are shown by a kind and not by their family."""
    stated_kinds_right: float | None
    parameters: int
    flops: int
    """Two for each multiply-add, at the working size with the most contours."""
    median_ms: float
    """Processor time for an image at the default score, from temperatures to measured outlines."""


def evaluate_segmenter(segmenter: Segmenter, labelled: Iterable[tuple[LabelledImage, Thermogram]]) -> Evaluation:
    segmenter.load()
    predictions, pairs, times_ms = [], [], []
    for image, thermogram in labelled:
        predictions.append((image, segmenter.outline(thermogram, AP_MIN_SCORE)))
        start = time.process_time()
        equipment = segmenter.outline(thermogram)
        times_ms.append((time.process_time() - start) * 1000)
        pairs += [(equipment[index], outline) for index, outline in matches(equipment, image.outlines)]
    precision = {
        f"{shape} by {name}": average_precision(predictions, group, boxes=shape == "box")
        for name, group in (("family", family_of), ("kind", str))
        for shape in ("mask", "box")
    }
    network = load_network(segmenter.folder)
    flops = 2 * count_multiply_adds(network, *example_inputs(network.settings).values())
    sure = [(item, outline) for item, outline in pairs if outline.class_sure]
    overlaps = [
        insulation_overlap(found, outline.insulation)
        for item, outline in pairs
        if (found := as_stretches(item.insulation)) is not None and outline.insulation is not None
    ]
    return Evaluation(
        images=len(predictions),
        precision=precision,
        insulation_iou=_mean(overlaps),
        kinds_stated=_mean([item.kind_sure for item, _ in sure]),
        stated_kinds_right=_mean([item.kind == outline.kind for item, outline in sure if item.kind_sure]),
        parameters=count_parameters(network),
        flops=flops,
        median_ms=statistics.median(times_ms),
    )


def _mean(values: Sequence[float]) -> float | None:
    return statistics.fmean(values) if values else None


def average_precision(
    predictions: Sequence[Prediction], group: Callable[[str], str], *, boxes: bool = False
) -> dict[str, float | None]:
    """AP with kinds merged by `group`. A guessed kind neither counts for nor against any kind of its family."""
    kinds = sorted({outline.kind for image, _ in predictions for outline in image.outlines})
    category = {name: number for number, name in enumerate(sorted({group(kind) for kind in kinds}))}
    truth, found = [], []
    for number, (image, equipment) in enumerate(predictions):
        for outline in image.outlines:
            guesses = {group(kind) for kind in kinds if family_of(kind) == family_of(outline.kind)}
            names = {group(outline.kind)} if outline.class_sure else guesses
            crowd = not outline.class_sure and group(outline.kind) != family_of(outline.kind)
            shape = _annotation(outline.points, image, number)
            truth += [shape | {"category_id": category[name], "iscrowd": crowd} for name in names]
        for polygon in image.ignored:
            shape = _annotation(polygon, image, number)
            truth += [shape | {"category_id": each, "iscrowd": True} for each in category.values()]
        found += [
            _annotation(piece.outline, image, number)
            | {"category_id": category[group(piece.kind)], "score": piece.score}
            for piece in equipment
            if group(piece.kind) in category
        ]
    with contextlib.redirect_stdout(io.StringIO()):
        run = COCOeval(
            *(_coco(shapes, predictions, category) for shapes in (truth, found)), "bbox" if boxes else "segm"
        )
        run.evaluate()
        run.accumulate()
        run.summarize()
    return {name: None if value < 0 else float(value) for name, value in zip(AP_NAMES, run.stats, strict=False)}


def _annotation(outline: Sequence[Point] | FloatArray, image: LabelledImage, number: int) -> dict[str, Any]:
    points = np.asarray(outline, np.float32) + np.float32(0.5)
    low, high = points.min(axis=0), points.max(axis=0)
    [mask] = run_lengths.frPyObjects([points.ravel().tolist()], image.size[1], image.size[0])
    box = [*low.tolist(), *(high - low).tolist()]
    return {"image_id": number, "segmentation": mask, "bbox": box, "area": cv2.contourArea(points)}


def _coco(annotations: list[dict[str, Any]], predictions: Sequence[Prediction], category: dict[str, int]) -> COCO:
    coco = COCO()
    coco.dataset = {
        "images": [
            {"id": n, "width": image.size[0], "height": image.size[1]} for n, (image, _) in enumerate(predictions)
        ],
        "categories": [{"id": number} for number in category.values()],
        "annotations": [annotation | {"id": number} for number, annotation in enumerate(annotations, 1)],
    }
    coco.createIndex()
    return coco
