"""A segmenter network to and from a model folder."""

import copy
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from thermovolt.equipment.inputs import working_size
from thermovolt.equipment.segmenter import SIZE_MULTIPLE, read_settings
from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.learn import export
from thermovolt.learn.segmenter.network import ContourNetwork
from thermovolt.learn.segmenter.quantise import prepare_blocks, quantise
from thermovolt.learn.training import CHECKPOINT_FILE, checkpoint_weights
from thermovolt.networks import NETWORK_FILE, ModelDescription
from thermovolt.records.errors import InputError


class _LastContours(nn.Module):
    """The outputs that inspecting needs."""

    def __init__(self, network: ContourNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        stages, qualities, classes, fine = self.network(*inputs)
        if not self.network.insulation:
            return stages[:, -1], qualities, classes
        maps = self.network.insulation(fine)[0].permute(1, 2, 0)
        return stages[:, -1], qualities, classes, torch.cat([maps[..., :1].sigmoid(), maps[..., 1:]], dim=-1)


def example_inputs(settings: SegmenterSettings) -> dict[str, Tensor]:
    width, height = working_size((3, 4), settings.working_pixels, SIZE_MULTIPLE)
    inputs = {"thermal": torch.randn(1, 3, height, width), "min_quality": torch.zeros(())}
    return inputs if settings.fusion == "none" else inputs | {"photo": torch.randn(1, 3, height, width)}


def export_network(network: ContourNetwork, target: Path, *, full_precision: bool = False) -> None:
    network = copy.deepcopy(network)
    prepare_blocks(network)
    example = example_inputs(network.settings)
    outputs = ["contours", "qualities", "classes"]
    free_axes = {name: {2: "height", 3: "width"} for name, value in example.items() if value.ndim}
    free_axes |= {name: {0: "count"} for name in outputs}
    if network.insulation:
        outputs.append("insulation")
        free_axes["insulation"] = {0: "rows", 1: "columns"}
    rewrite = None if full_precision else partial(quantise, settings=network.settings)
    export.save_onnx(_LastContours(network), example, outputs, target, free_axes, rewrite)


def description_of(network: ContourNetwork) -> ModelDescription:
    return ModelDescription(
        task="segmenter", classes=network.classes, settings=network.settings.model_dump(mode="json")
    )


def save_network(network: ContourNetwork, folder: Path, *, full_precision: bool = False) -> None:
    export.save_weights(network, folder)
    export_network(network, folder / NETWORK_FILE, full_precision=full_precision)
    export.save_description(description_of(network), folder)


def load_network(folder: Path) -> ContourNetwork:
    """The network of a model folder; of a training run, as it stood after its last whole epoch."""
    network = ContourNetwork(*read_settings(folder))
    running = (folder / CHECKPOINT_FILE).exists()
    try:
        network.load_state_dict(checkpoint_weights(folder, "network") if running else export.load_weights(folder))
    except RuntimeError as error:
        raise InputError(f"the weights in {folder} do not fit the network that it describes") from error
    return network.eval()


def inherit(network: ContourNetwork, parent: ContourNetwork) -> None:
    """Copy every weight that fits. Classes are matched by name, so new ones start fresh and known ones do not."""
    weights, own = parent.state_dict(), network.state_dict()
    rows = [index for index, name in enumerate(network.classes) if name in parent.classes]
    parent_rows = [parent.classes.index(network.classes[row]) for row in rows]
    for name in own.keys() & weights.keys():
        if ".classes." in name and own[name].shape[1:] == weights[name].shape[1:]:
            own[name][rows] = weights[name][parent_rows]
        elif own[name].shape == weights[name].shape:
            own[name].copy_(weights[name])
    if network.encoder.photo and not parent.encoder.photo and network.settings.backbone == parent.settings.backbone:
        network.encoder.admit_photo()
