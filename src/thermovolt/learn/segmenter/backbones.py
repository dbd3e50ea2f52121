"""Pretrained backbones, each giving four maps at strides 4 to 32."""

import re
from typing import Any

import timm
import torch
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn
from torch.nn import functional

from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.records.errors import InputError

BACKBONE_STRIDES = (4, 8, 16, 32)
_DROPPED_BLOCK_SHARE = 0.1
_TOKEN_STRIDE = 8
_CONVOLUTIONAL_RATE_SHARE = 0.3
_LAST_BLOCK_RATE_SHARE = 0.1
_RATE_SHARE_PER_BLOCK = 0.8


class _TransformerPyramid(nn.Module):
    """A plain vision transformer, such as DINOv2, whose one map is resampled to four (after Li and others' ViTDet).

    The image is enlarged so that a patch covers 8 pixels, which is about a clamp.
    """

    def __init__(self, transformer: VisionTransformer) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, image: Tensor) -> list[Tensor]:
        model, embedding = self.transformer, self.transformer.patch_embed
        patches = embedding.proj(
            functional.interpolate(image, scale_factor=embedding.patch_size[0] / _TOKEN_STRIDE, mode="bilinear")
        )
        assert model.pos_embed is not None
        learned = model.pos_embed[0, -embedding.num_patches :].t().reshape(1, -1, *embedding.grid_size)
        tokens = (
            (patches + functional.interpolate(learned, patches.shape[2:], mode="bilinear")).flatten(2).transpose(1, 2)
        )
        extras = [
            token.expand(tokens.shape[0], -1, -1) for token in (model.cls_token, model.reg_token) if token is not None
        ]
        tokens = model.norm_pre(torch.cat([*extras, tokens], dim=1))
        early = model.blocks[: len(model.blocks) // 3](tokens)
        late = model.blocks[len(model.blocks) // 3 :](early)
        early, late = (
            model.norm(part)[:, model.num_prefix_tokens :].transpose(1, 2).reshape_as(patches) for part in (early, late)
        )
        finest = functional.interpolate(early, scale_factor=2.0, mode="bilinear")
        return [finest, late, functional.avg_pool2d(late, 2), functional.avg_pool2d(late, 4)]


def build_backbone(settings: SegmenterSettings, pretrained: bool) -> tuple[nn.Module, list[int]]:
    """The backbone, and the channels of its four maps."""
    name = settings.backbone
    if not timm.is_model(name):
        raise InputError(f"timm has no backbone named {name!r}")
    options: dict[str, Any] = {"drop_path_rate": _DROPPED_BLOCK_SHARE}
    if name.startswith("vit_"):
        transformer = timm.create_model(name, pretrained, num_classes=0, **options)
        if not isinstance(transformer, VisionTransformer) or not hasattr(transformer.patch_embed, "grid_size"):
            raise InputError(f"the backbone {name} is not a plain vision transformer")
        return _TransformerPyramid(transformer), [transformer.embed_dim] * len(BACKBONE_STRIDES)
    if settings.relu:
        options["act_layer"] = nn.ReLU
    backbone = timm.create_model(name, pretrained, features_only=True, out_indices=(-4, -3, -2, -1), **options)
    stages = backbone.feature_info
    assert isinstance(stages, timm.models.FeatureInfo)
    if tuple(stages.reduction()) != BACKBONE_STRIDES:
        raise InputError(f"the backbone {name} has no features at strides {BACKBONE_STRIDES}")
    return backbone, [stage["num_chs"] for stage in stages.info[-4:]]


def freeze_first_stage(network: nn.Module) -> None:
    """A backbone that already knows thermograms needs no new edge filters, whose gradients take a sixth of a step."""
    for name, parameter in network.named_parameters():
        if re.search(r"\.thermal\.backbone\.(stem|stages_0)", name):
            parameter.requires_grad_(False)


def rate_shares(network: nn.Module) -> dict[str, float]:
    """How fast each pretrained parameter learns. A transformer forgets easily, so its early blocks hardly move."""
    names = [name for name, _ in network.named_parameters() if ".backbone." in name]
    blocks = {name: re.search(r"\.transformer\.blocks\.(\d+)", name) for name in names}
    depths = {name: int(block[1]) if block else 0 for name, block in blocks.items()}
    deepest = max(depths.values())
    return {
        name: _LAST_BLOCK_RATE_SHARE * _RATE_SHARE_PER_BLOCK ** (deepest - depth)
        if ".transformer." in name
        else _CONVOLUTIONAL_RATE_SHARE
        for name, depth in depths.items()
    }
