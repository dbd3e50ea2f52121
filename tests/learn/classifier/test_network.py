import pytest
import torch

from thermovolt.archive.inputs import ClassifierSettings
from thermovolt.learn.classifier.network import build_network, inherit_backbone, mobilenet_v1
from thermovolt.learn.export import count_multiply_adds, count_parameters, save_weights
from thermovolt.records.errors import InputError


@pytest.mark.parametrize(
    ("width", "million_parameters", "million_multiply_adds"),
    [(1, 4.27, 567), (0.8, 2.92, 364), (0.5, 1.34, 147), (0.33, 0.71, 65), (0.2, 0.35, 26), (0.1, 0.14, 7)],
)
def test_mobilenet_has_the_published_size_once_it_has_1000_outputs(width, million_parameters, million_multiply_adds):
    network = mobilenet_v1(3, 1000, width)
    statistics = sum(buffer.numel() for name, buffer in network.named_buffers() if "running" in name)
    assert (count_parameters(network) + statistics) / 1e6 == pytest.approx(million_parameters, rel=0.025)
    multiply_adds = count_multiply_adds(network[:-1], torch.zeros(1, 3, 224, 224))
    assert multiply_adds / 1e6 == pytest.approx(million_multiply_adds, abs=2.1)


def test_a_wider_first_layer_changes_only_that_layer_and_the_block_after_it():
    added_channels, weights_for_each = 16 - 3, (9 + 2) + (9 + 2) + 6
    plain, wider = (count_parameters(mobilenet_v1(1, 20, 0.1, first)) for first in (None, 16))
    assert wider - plain == added_channels * weights_for_each


def test_a_backbone_is_inherited_only_from_its_like(tmp_path):
    settings = ClassifierSettings(backbone="mobilenet_v1", width=0.1)
    parent, child = build_network(settings, 5, pretrained=False), build_network(settings, 3, pretrained=False)
    save_weights(parent, tmp_path)
    inherit_backbone(child, tmp_path)
    assert torch.allclose(next(child.parameters()), next(parent.parameters()), atol=1e-3)
    with pytest.raises(InputError, match="another backbone"):
        inherit_backbone(build_network(settings.model_copy(update={"width": 0.2}), 3, pretrained=False), tmp_path)


def test_a_timm_backbone_takes_grey():
    settings = ClassifierSettings(backbone="test_resnet", channels="grey", size_px=32)
    assert build_network(settings, 4, pretrained=False)(torch.zeros(2, 1, 32, 32)).shape == (2, 4)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"backbone": "no_such_net"}, "no model"),
        ({"width": 0.5}, "has a width"),
        ({"backbone": "vit_tiny_patch16_224"}, "pixels"),
    ],
)
def test_impossible_networks_are_explained(settings, cause):
    with pytest.raises(InputError, match=cause):
        build_network(ClassifierSettings(**settings), 2, pretrained=False)
