"""Writing a trained network as a model folder, and loading its weights again. Nothing here uses pickle."""

import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from thermovolt.files import replacing
from thermovolt.learn.training import CHECKPOINT_FILE
from thermovolt.networks import DESCRIPTION_FILE, NETWORK_FILE, WEIGHTS_FILE, ModelDescription, describe
from thermovolt.records.errors import InputError

_SMALLEST_HALVED = 1024


def save_description(description: ModelDescription, folder: Path) -> None:
    with replacing(folder / DESCRIPTION_FILE) as path:
        path.write_text(description.model_dump_json(indent=1) + "\n", encoding="utf-8")


def save_weights(network: nn.Module, folder: Path) -> None:
    """Save weights for fine-tuning, the large ones in half precision."""
    weights = {
        name: (value.half() if value.ndim > 1 and value.is_floating_point() else value).contiguous()
        for name, value in network.state_dict().items()
    }
    with replacing(folder / WEIGHTS_FILE) as path:
        path.write_bytes(save(weights))


def load_weights(folder: Path) -> dict[str, Tensor]:
    try:
        return load_file(folder / WEIGHTS_FILE)
    except (OSError, SafetensorError) as error:
        raise InputError(f"cannot load {folder / WEIGHTS_FILE}: {error}") from error


def save_onnx(
    network: nn.Module,
    example: Mapping[str, Tensor],
    outputs: Sequence[str],
    target: Path,
    free_axes: Mapping[str, Mapping[int, str]],
    rewrite: Callable[[Path], None] | None = None,
) -> None:
    """Export `network(*example.values())`.

    `free_axes` names the axes whose size may vary; `rewrite` may change the file before it is stored.
    """
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with replacing(target) as path, warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        # The tracing exporter is many times quicker than the dynamo one, and keeps no source paths in the file.
        torch.onnx.export(
            network.eval(),
            tuple(example.values()),
            path,
            input_names=list(example),
            output_names=list(outputs),
            dynamic_axes=free_axes,
            opset_version=18,
            dynamo=False,
        )
        if rewrite:
            rewrite(path)
        model = onnx.load(path)
        halve_weights(model.graph)
        onnx.save(model, path)


def halve_weights(graph: onnx.GraphProto) -> None:
    """Store large weights in half precision. ONNX Runtime folds the casts when it loads, so nothing runs slower."""
    for weight in graph.initializer:
        values = onnx.numpy_helper.to_array(weight)
        large = values.ndim > 1 and values.size >= _SMALLEST_HALVED
        if large and values.dtype == np.float32 and abs(values).max() < np.finfo("f2").max:
            name = weight.name
            weight.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))


def count_parameters(network: nn.Module) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def count_multiply_adds(network: nn.Module, *inputs: Tensor) -> int:
    """Multiply-adds of the convolutions, matrix products and attention in one forward pass."""
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        network.eval()(*inputs)
    return int(counter.get_total_flops()) // 2


def claim_folder(folder: Path, description: ModelDescription) -> None:
    """Describe a training run in its folder, so that it can be exported half-way, without spoiling what is there."""
    if not (folder / CHECKPOINT_FILE).exists():
        if (folder / NETWORK_FILE).exists():
            raise InputError(f"{folder} already holds a model; train into a new folder")
    elif (folder / DESCRIPTION_FILE).exists() and describe(folder) != description:
        raise InputError(f"{folder} holds a run with other classes or settings; train into a new folder")
    save_description(description, folder)
