import pytest
import timm
import torch
from torch import nn

from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.learn.classifier.network import inherit_backbone
from thermovolt.learn.export import save_weights
from thermovolt.learn.segmenter.narrowing import narrowed
from thermovolt.learn.segmenter.network import ContourNetwork
from thermovolt.records.errors import InputError

SETTINGS = SegmenterSettings(backbone="test_convnext", relu=True)


@torch.no_grad()
def test_units_that_repeat_others_go_and_nothing_is_lost():
    torch.manual_seed(0)
    network = ContourNetwork(SETTINGS, ("joint",)).eval()
    block = network.encoder.thermal.backbone.stages_0.blocks[0]
    block.gamma.fill_(30)
    half = len(block.mlp.fc1.weight) // 2
    block.mlp.fc1.weight[half:] = block.mlp.fc1.weight[:half]

    narrow = narrowed(network, list(torch.randn(4, 128, 128, 3).numpy()), 2e-3)

    assert narrow.settings.hidden_units[0] == half
    rebuilt = ContourNetwork(narrow.settings, ("joint",)).eval()
    rebuilt.load_state_dict(narrow.state_dict())
    unseen = torch.randn(1, 3, 64, 64)
    before, after = (each.encoder.thermal.backbone(unseen)[0] for each in (network, rebuilt))
    assert (after - before).std() < 0.02 * before.std()


@torch.no_grad()
def test_a_classifier_starts_from_a_narrowed_backbone_and_sees_what_it_saw(tmp_path):
    narrow = ContourNetwork(SETTINGS.model_copy(update={"hidden_units": (16, 32, 16, 48)}), ("joint",)).eval()
    for name, parameter in narrow.named_parameters():
        if name.endswith("gamma"):
            parameter.fill_(30)
    save_weights(narrow, tmp_path)
    whole = timm.create_model(SETTINGS.backbone, act_layer=nn.ReLU).eval()

    inherit_backbone(nn.ModuleDict({"backbone": whole}), tmp_path)

    image = torch.randn(1, 3, 64, 64)
    expected = narrow.encoder.thermal.backbone(image)[-1]
    assert (whole.stages(whole.stem(image)) - expected).std() < 0.01 * expected.std()


def test_another_backbone_is_refused():
    settings = SETTINGS.model_copy(update={"backbone": "test_resnet"})
    with pytest.raises(InputError, match="ConvNeXt"):
        narrowed(ContourNetwork(settings, ("joint",)), [], 0.1)
