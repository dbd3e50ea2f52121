"""Making an exported segmenter quicker on a CPU with 8-bit arithmetic. Contours keep full precision."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic, quantize_static
from timm.models.convnext import ConvNeXtBlock
from torch import nn

from thermovolt.equipment.segmenter import network_inputs
from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.records.base import FloatArray
from thermovolt.simulate.scenes import SCENE_KINDS, render_scene


def prepare_blocks(network: nn.Module) -> None:
    """Rewrite ConvNeXt's blocks, in place, into the equal form that runs fastest in 8 bits."""
    for block in network.modules():
        if not isinstance(block, ConvNeXtBlock):
            continue
        if block.gamma is not None:
            for parameter in block.mlp.fc2.parameters():
                parameter.data.movedim(0, -1).mul_(block.gamma.data)
            block.gamma = None
        # With ReLU the values stay in 8 bits from one convolution to the next. Any other activation needs floats,
        # and then linear layers are the quicker.
        if block.use_conv_mlp and not isinstance(block.mlp.act, nn.ReLU):
            for name in ("fc1", "fc2"):
                weights = block.mlp.get_submodule(name).state_dict()
                linear = nn.Linear(weights["weight"].shape[1], weights["weight"].shape[0])
                linear.load_state_dict(weights | {"weight": weights["weight"].flatten(1)})
                block.mlp.add_module(name, linear)
            norm = nn.LayerNorm(list(block.norm.normalized_shape), block.norm.eps)
            norm.load_state_dict(block.norm.state_dict())
            block.add_module("norm", norm)
            block.use_conv_mlp = False


class _Calibration:
    """Simulated scenes. They only set the ranges of layers that follow a normalisation, which vary little."""

    def __init__(self, settings: SegmenterSettings) -> None:
        self.inputs: Iterator[dict[str, FloatArray]] = (
            network_inputs(render_scene(seed, kind=kind).thermogram, settings)
            | {"min_quality": np.ones((), np.float32)}
            for seed, kind in enumerate(SCENE_KINDS)
        )

    def get_next(self) -> dict[str, FloatArray] | None:
        return next(self.inputs, None)


def quantise(path: Path, settings: SegmenterSettings) -> None:
    """Rewrite the ONNX file at `path`. Weights get 7 bits, because 8 overflow on processors without VNNI."""
    nodes = onnx.load(path).graph.node
    products = [node.name for node in nodes if node.op_type == "MatMul" and "/backbone/" in node.name]
    # Not the laterals: they read the backbone's running sums, whose outliers leave too few levels for the rest.
    parts = ("/detector/", "/smoothing.", "/fine/", "/mlp/", "/downsample/", "/insulation/")
    convolutions = [
        node.name for node in nodes if node.op_type in ("Conv", "Relu") and any(p in node.name for p in parts)
    ]
    logging.disable(logging.WARNING)  # The quantiser advises a preprocessing step that this graph does not need.
    try:
        if products:
            quantize_dynamic(path, path, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_quantize=products)
        quantize_static(
            path,
            path,
            _Calibration(settings),
            op_types_to_quantize=["Conv", "Relu"],
            nodes_to_quantize=convolutions,
            per_channel=True,
            reduce_range=True,
            activation_type=QuantType.QUInt8,
        )
    finally:
        logging.disable(logging.NOTSET)
