"""Reviewed outlines as COCO labels, from which the segmenter can be trained."""

import json
import os
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from thermovolt.equipment.segmenter import DEFAULT_MIN_SCORE
from thermovolt.files import replacing
from thermovolt.messages import message
from thermovolt.records.base import PIXEL_CENTRE
from thermovolt.records.corrections import ConfirmOutlines, EquipmentCorrection
from thermovolt.records.equipment import FAMILY_OF_KIND, UNKNOWN_KIND, Equipment, family_of
from thermovolt.records.errors import InputError
from thermovolt.store.store import Store


def export_labels(store: Store, target: Path, *, unreviewed: bool = False) -> tuple[int, int]:
    """Write the images whose outlines were corrected or confirmed, or all; return how many images and outlines."""
    categories = {kind: number for number, kind in enumerate(FAMILY_OF_KIND, 1)}
    images: list[dict[str, object]] = []
    annotations: list[dict[str, object]] = []
    for row in store.images():
        is_reviewed = any(isinstance(c, EquipmentCorrection | ConfirmOutlines) for c in store.corrections(row.id))
        if row.error or not (is_reviewed or unreviewed):
            continue
        inspection = store.inspection(row.id)
        file_name = _path_from(target.parent, store.source_path(row.id))
        size = {"width": inspection.width, "height": inspection.height}
        images.append({"id": row.id, "file_name": file_name, "frame": row.frame, **size})
        for item in inspection.equipment:
            if len(item.outline) >= 3 and (item.score >= DEFAULT_MIN_SCORE or item.kind == UNKNOWN_KIND):
                # Equipment that nobody named is neither a target nor background, which COCO calls a crowd.
                is_crowd = item.kind == UNKNOWN_KIND
                category = 1 if is_crowd else categories.setdefault(item.kind, len(categories) + 1)
                identity = {"id": len(annotations) + 1, "image_id": row.id, "category_id": category}
                annotations.append({**identity, "iscrowd": int(is_crowd), "class_sure": item.kind_sure, **_shape(item)})
    outlines = sum(not annotation["iscrowd"] for annotation in annotations)
    if not outlines:
        raise InputError(message("no named outlines have been corrected or confirmed; review some first"))
    kinds = [{"id": number, "name": kind, "supercategory": family_of(kind)} for kind, number in categories.items()]
    with replacing(target) as scratch:
        labels = {"info": {}, "images": images, "annotations": annotations, "categories": kinds}
        scratch.write_text(json.dumps(labels), encoding="utf-8")
    return len(images), outlines


def _shape(item: Equipment) -> dict[str, object]:
    points = np.array(item.outline) + PIXEL_CENTRE
    shape: dict[str, object] = {
        "segmentation": [points.round(2).ravel().tolist()],
        "bbox": np.append(points.min(axis=0), np.ptp(points, axis=0)).round(2).tolist(),
        "area": round(cv2.contourArea(points.astype(np.float32)), 2),
    }
    if item.insulation is not None:
        shape["insulation"] = (np.reshape(item.insulation, (-1, 4)) + PIXEL_CENTRE).round(2).tolist()
    return shape


def _path_from(folder: Path, file: Path) -> str:
    with suppress(ValueError):  # There is no relative path to another Windows drive.
        file = Path(os.path.relpath(file, folder.resolve()))
    return file.as_posix()
