"""Labelled outlines from COCO, LabelMe and YOLO-seg files."""

from pathlib import Path

from thermovolt.learn.labels.coco import read_coco
from thermovolt.learn.labels.images import LabelledImage, Outline, as_stretches
from thermovolt.learn.labels.labelme import read_labelme
from thermovolt.learn.labels.parsing import blaming, chosen_split
from thermovolt.records.errors import InputError

__all__ = ["LabelledImage", "Outline", "as_stretches", "read_labels"]


def read_labels(path: Path, split: str | None = None) -> list[LabelledImage]:
    """Read a COCO file, a folder of LabelMe files or a YOLO `data.yaml`.

    `split` picks the images of "train" or "val" where the labels are divided. With "all", or if they are not, they are
    read whole.
    """
    split = chosen_split(split)
    if path.is_dir():
        with blaming(path, "LabelMe"):
            images = read_labelme(path, split)
    elif path.suffix.lower() in (".yaml", ".yml"):
        # PyYAML comes with the extra `train`, and `site teach` uses this package without it.
        from thermovolt.learn.labels.yolo import read_yolo

        with blaming(path, "YOLO-seg"):
            images = read_yolo(path, split)
    else:
        with blaming(path, "COCO"):
            images = read_coco(path, split)
    if not any(image.outlines for image in images):
        raise InputError(f"{path} holds no outlines" + (f" in the split {split!r}" if split else ""))
    return images
