import numpy as np
import onnx
import pytest
import typer
from onnx import helper, numpy_helper

from thermovolt.learn.ocr import drop_rare_hanzi, shrink
from thermovolt.networks import Network


def test_each_character_that_is_kept_keeps_its_output(tmp_path):
    characters = ["7", "龘", "温", "魍", "℃"]
    weights = numpy_helper.from_array(np.arange(7, dtype=np.float32)[np.newaxis], "weights")
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, (1, n)) for name, n in (("x", 1), ("y", 7)))
    graph = helper.make_graph([helper.make_node("MatMul", ["x", "weights"], ["y"])], "head", [x], [y], [weights])
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 11)])
    helper.set_model_props(model, {"character": "\n".join(characters)})

    drop_rare_hanzi(model)
    onnx.save(model, tmp_path / "cut.onnx")
    assert model.metadata_props[0].value.splitlines() == ["7", "温", "℃"]
    assert Network(tmp_path / "cut.onnx")(x=np.ones((1, 1), np.float32))[0].tolist() == [[0, 1, 3, 5, 6]]


def test_another_release_is_refused(tmp_path):
    (tmp_path / "PP-OCRv6_det_small.onnx").write_bytes(b"other")
    with pytest.raises(typer.BadParameter, match="not the release"):
        shrink(tmp_path, tmp_path / "out")
