"""Making the shipped copies of PaddleOCR's networks: `python -m thermovolt.learn.ocr ORIGINALS OUT`."""

import hashlib
import unicodedata
from pathlib import Path

import onnx
import typer

from thermovolt.colourbar.ocr import DETECTOR_FILE, RECOGNISER_FILE
from thermovolt.files import replacing
from thermovolt.learn.export import halve_weights

_ORIGINALS = {
    DETECTOR_FILE: ("PP-OCRv6_det_small.onnx", "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f"),
    RECOGNISER_FILE: ("PP-OCRv6_rec_small.onnx", "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884"),
}
_NOTICE = "Copyright Baidu and the PaddleOCR authors, Apache-2.0. Changed for thermovolt from {original}."
_COMMON_HANZI = {
    bytes([row, cell]).decode("gb2312", "ignore") for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF)
}
"""Level 1 of GB 2312."""


def drop_rare_hanzi(recogniser: onnx.ModelProto) -> None:
    """Cut them from the output layer, of which they are most.

    Other characters that are never decoded stay: they draw probability away from digits where the text is none.
    """
    (listed,) = (entry for entry in recogniser.metadata_props if entry.key == "character")
    characters = listed.value.splitlines()
    kept = [
        index
        for index, character in enumerate(characters)
        if character in _COMMON_HANZI or not unicodedata.name(character, "").startswith("CJK UNIFIED")
    ]
    # The blank comes before the listed characters, and the space after them.
    classes = [0, *(index + 1 for index in kept), len(characters) + 1]
    for weight in recogniser.graph.initializer:
        if weight.dims[-1:] == [len(characters) + 2]:
            values = onnx.numpy_helper.to_array(weight)[..., classes]
            weight.CopyFrom(onnx.numpy_helper.from_array(values, weight.name))
    listed.value = "\n".join(characters[index] for index in kept)
    recogniser.graph.output[0].type.tensor_type.shape.dim[-1].dim_value = len(classes)


def shrink(originals: Path, out: Path) -> None:
    """Write smaller copies of the networks in the folder `originals`."""
    for name, (original, sha256) in _ORIGINALS.items():
        content = (originals / original).read_bytes()
        if hashlib.sha256(content).hexdigest() != sha256:
            raise typer.BadParameter(f"{originals / original} is not the release that the model card names")
        model = onnx.load_from_string(content)
        if name == RECOGNISER_FILE:
            drop_rare_hanzi(model)
        halve_weights(model.graph)
        model.graph.ClearField("value_info")
        model.doc_string = _NOTICE.format(original=original)
        with replacing(out / name) as path:
            onnx.save(model, path)


if __name__ == "__main__":
    typer.run(shrink)
