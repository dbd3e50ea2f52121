import json

import cv2
import numpy as np
import pytest
import tifffile

from thermovolt.learn.labels import read_labels
from thermovolt.records.errors import InputError

CORNERS = [[10, 6], [30, 6], [30, 24], [10, 24]]
FLAT = np.ravel(CORNERS).tolist()


def write_image(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(path, np.linspace(10, 30, 30 * 40, dtype=np.float32).reshape(30, 40))


def coco(folder, segmentation=(FLAT,), width=40, **annotation):
    write_image(folder / "frames" / "a.tiff")
    labels = {
        "images": [{"id": 4, "file_name": "frames\\a.tiff", "width": width, "height": 30}],
        "categories": [{"id": 7, "name": "避雷器"}],
        "annotations": [{"id": 1, "image_id": 4, "category_id": 7, "segmentation": segmentation, **annotation}],
    }
    (folder / "labels.json").write_text(json.dumps(labels, ensure_ascii=False), encoding="utf-8-sig")
    return folder / "labels.json"


def coco_run_lengths(folder):
    return coco(folder, {"size": [30, 40], "counts": [306, *[18, 12] * 19, 18, 306]})


def labelme(folder, points=CORNERS, shape_type="polygon"):
    write_image(folder / "a.tiff")
    shapes = [{"label": "避雷器", "points": points, "shape_type": shape_type}]
    labels = {"imagePath": "a.tiff", "imageWidth": 40, "imageHeight": 30, "shapes": shapes}
    (folder / "a.json").write_text(json.dumps(labels))
    return folder


def labelme_rectangle(folder):
    return labelme(folder, [CORNERS[2], CORNERS[0]], "rectangle")


def yolo(folder, line="\r\n1 0.25 0.2\t0.75 0.2 0.75 0.8 0.25 0.8\r\n\r\n"):
    write_image(folder / "images" / "train" / "a.tiff")
    (folder / "labels" / "train").mkdir(parents=True)
    (folder / "labels" / "train" / "a.txt").write_text(line)
    (folder / "data.yaml").write_text("train: images/train\nnames: [joint, 避雷器]", encoding="utf-8")
    return folder / "data.yaml"


@pytest.mark.parametrize("write", [coco, coco_run_lengths, labelme, labelme_rectangle, yolo])
def test_every_format_gives_the_same_outline(tmp_path, write):
    [image] = read_labels(write(tmp_path), "train")
    [outline] = image.outlines
    assert outline.kind == "避雷器"
    assert image.thermogram().celsius.shape == (30, 40)
    np.testing.assert_allclose([outline.points.min(0), outline.points.max(0)], [[9.5, 5.5], [29.5, 23.5]], atol=0.3)
    assert cv2.contourArea(outline.points) == pytest.approx(360, rel=0.06)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda folder: coco(folder, []), "boxes alone"),
        (lambda folder: coco(folder, iscrowd=1), "holds no outlines"),
        (lambda folder: coco(folder, category_id=99), "99 is missing"),
        (lambda folder: yolo(folder, "1 0.5 0.5 0.2 0.2"), "at least three x y points"),
        (lambda folder: labelme(folder, CORNERS[:2], "circle"), "as a polygon"),
    ],
)
def test_unusable_labels_are_refused_with_the_cause(tmp_path, write, cause):
    with pytest.raises(InputError, match=cause):
        read_labels(write(tmp_path))


def test_labels_drawn_on_another_grid_are_refused(tmp_path):
    [image] = read_labels(coco(tmp_path, width=80))
    with pytest.raises(InputError, match="is 40 x 30 but was labelled at 80 x 30"):
        image.thermogram()


@pytest.mark.parametrize("split", ["train", "val", None])
def test_real_labels_keep_their_split_and_leave_out_frames_without_outlines(real_data, split):
    labels = real_data / "substations/equipment.json"
    images = [each for each in json.loads(labels.read_bytes())["images"] if split in (None, each["split"])]
    expected = [labels.parent / image["file_name"] for image in images if image["outlined"]]
    assert [image.path for image in read_labels(labels, split)] == expected


@pytest.mark.parametrize(
    ("marked", "stretches"),
    [({"insulation": [[20, 8, 20, 22]]}, [[[19.5, 7.5], [19.5, 21.5]]]), ({"insulation": []}, [])],
)
def test_insulation_is_read_on_our_grid_and_none_is_not_unknown(tmp_path, marked, stretches):
    assert read_labels(coco(tmp_path, **marked))[0].outlines[0].insulation.tolist() == stretches
    assert read_labels(coco(tmp_path / "unmarked"))[0].outlines[0].insulation is None


def rewritten(path, old, new, encoding="utf-8"):
    text = path.read_text(encoding="utf-8-sig")
    assert old in text
    path.write_text(text.replace(old, new), encoding=encoding)


@pytest.mark.parametrize(
    ("write", "file", "old", "new"),
    [
        (coco, "labels.json", '"width": 40', '"width": "40", "split": "Training "'),
        (coco, "labels.json", '"image_id": 4, "category_id": 7', '"image_id": "4", "category_id": 7.0'),
        (labelme, "a.json", '"imageWidth": 40', '"imageWidth": 40.0'),
        (labelme, "a.json", '"polygon"', '"Polygon"'),
        (yolo, "data.yaml", "images/train", "../images/train"),
        (yolo, "data.yaml", "train: images/train", "path:\nval:\ntrain: ['images\\train']"),
        (yolo, "data.yaml", "images/train", "train.txt"),
        (yolo, "data.yaml", "[joint, 避雷器]", "{'0': 110, '1': 避雷器}"),
        (yolo, "labels/train/a.txt", "1 0.25", "1.0 2.5e-1"),
    ],
)
def test_labels_as_other_tools_save_them(tmp_path, write, file, old, new):
    labels = write(tmp_path)
    (tmp_path / "train.txt").write_text("./images/train/a.tiff\r\n\r\n")
    for path in list(tmp_path.rglob("a.*")):
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\x16\7\xff")
    rewritten(tmp_path / file, old, new)
    [image] = read_labels(labels, "train")
    [outline] = image.outlines
    assert (outline.kind, image.thermogram().celsius.shape, str(image.size)) == ("避雷器", (30, 40), "(40, 30)")
    np.testing.assert_allclose(outline.points, np.subtract(CORNERS, 0.5), atol=1e-4)


@pytest.mark.parametrize(
    ("write", "file", "old", "new", "cause"),
    [
        (coco, "labels.json", '"避雷器"', "null", "categories/0/name"),
        (coco, "labels.json", "[[10,", "[[NaN,", "annotations/0/segmentation/polygons/0/0"),
        (coco, "labels.json", "[[10,", "[[", "an x without its y"),
        (labelme, "a.json", '"shapes"', '"images"', "a.json as LabelMe labels: shapes"),
        (labelme, "a.json", "]}", "],}", "a.json as LabelMe labels: .* line 1"),
        (labelme, "a.json", '"polygon"', '"cuboid"', "redraw the cuboid"),
        (yolo, "data.yaml", "[joint,", "['',", "names/0"),
        (yolo, "data.yaml", "names", "\tnames", "line 2"),
        (yolo, "data.yaml", "images/train", "pictures", "pictures, which does not exist"),
        (yolo, "labels/train/a.txt", "1 0.25", "2 0.25", "a.txt .* line 2: the class 2"),
        (yolo, "labels/train/a.txt", "0.75", "30", "line 2: .* from 0 to 1"),
        (yolo, "labels/train/a.txt", "0.75", "0,75", "line 2: .*'0,75'"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_place(tmp_path, write, file, old, new, cause):
    labels = write(tmp_path)
    rewritten(tmp_path / file, old, new)
    with pytest.raises(InputError, match=cause):
        read_labels(labels)


def test_our_kinds_are_known_however_they_are_typed(tmp_path):
    rewritten(coco(tmp_path), "避雷器", "Current Transformer ")
    assert read_labels(tmp_path / "labels.json")[0].outlines[0].kind == "current_transformer"


def test_divided_labels_never_give_training_images_for_evaluation(tmp_path):
    labelme(tmp_path / "train")
    with pytest.raises(InputError, match="no outlines in the split 'val'"):
        read_labels(tmp_path, "val")
    labelme(tmp_path / "Valid")
    assert [image.path.parent.name for image in read_labels(tmp_path, "val")] == ["Valid"]
