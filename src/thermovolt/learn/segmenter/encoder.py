"""Two backbones, their fusion and the feature pyramid."""

import timm
from torch import Tensor, nn
from torch.nn import functional

from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.learn.segmenter.frequency import FrequencyFeatures
from thermovolt.learn.segmenter.fusion import build_fusion
from thermovolt.records.errors import InputError

BACKBONE_STRIDES = (4, 8, 16, 32)
FINE_STRIDE = 4
_DROPPED_BLOCK_SHARE = 0.1


def convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True))


class _Stream(nn.Module):
    """A backbone whose last four stages are projected to the pyramid's width."""

    def __init__(self, settings: SegmenterSettings, pretrained: bool) -> None:
        super().__init__()
        if not timm.is_model(settings.backbone):
            raise InputError(f"timm has no backbone named {settings.backbone!r}")
        self.backbone = timm.create_model(
            settings.backbone,
            pretrained,
            features_only=True,
            out_indices=(-4, -3, -2, -1),
            drop_path_rate=_DROPPED_BLOCK_SHARE,
        )
        stages = self.backbone.feature_info
        assert isinstance(stages, timm.models.FeatureInfo)
        if tuple(stages.reduction()) != BACKBONE_STRIDES:
            raise InputError(f"the backbone {settings.backbone} has no features at strides {BACKBONE_STRIDES}")
        width = settings.pyramid_channels
        self.laterals = nn.ModuleList(
            nn.Sequential(nn.Conv2d(stage["num_chs"], width, 1, bias=False), nn.BatchNorm2d(width))
            for stage in stages.info[-4:]
        )

    def forward(self, image: Tensor) -> list[Tensor]:
        return [lateral(stage) for lateral, stage in zip(self.laterals, self.backbone(image), strict=True)]


class Encoder(nn.Module):
    def __init__(self, settings: SegmenterSettings, pretrained: bool) -> None:
        super().__init__()
        width = settings.pyramid_channels
        self.thermal = _Stream(settings, pretrained)
        self.photo = None if settings.fusion == "none" else _Stream(settings, pretrained)
        self.frequency = FrequencyFeatures() if settings.fusion == "tri" else None
        self.fusions = nn.ModuleList(build_fusion(settings.fusion, width) for _ in BACKBONE_STRIDES if self.photo)
        self.smoothing = nn.ModuleList(convolution(width, width) for _ in BACKBONE_STRIDES[1:])
        self.coarser = nn.ModuleList(
            convolution(width, width, 2) for stride in settings.detection_strides if stride > BACKBONE_STRIDES[-1]
        )
        self.fine = convolution(width, settings.fine_channels)

    def forward(self, thermal: Tensor, photo: Tensor | None) -> tuple[Tensor, dict[int, Tensor]]:
        """The fine features that contours sample, and the pyramid's levels by stride.

        An all-zero photo means there is none: that image's features are then exactly the thermal stream's.
        """
        stages = self.thermal(thermal)
        if self.photo is not None and photo is not None:
            present = (photo.abs().amax(dim=(1, 2, 3), keepdim=True) > 0).to(stages[0].dtype)
            frequency = self.frequency(thermal) if self.frequency else None
            stages = [
                present * fuse(photo_stage, stage, frequency) + (1 - present) * stage
                for fuse, photo_stage, stage in zip(self.fusions, self.photo(photo), stages, strict=True)
            ]
        levels: dict[int, Tensor] = {}
        merged = stages[-1]
        for index in (3, 2, 1):
            level = levels[BACKBONE_STRIDES[index]] = self.smoothing[index - 1](merged)
            merged = stages[index - 1] + functional.interpolate(level, scale_factor=2.0)
        levels[FINE_STRIDE] = merged
        for shrink in self.coarser:
            levels[2 * max(levels)] = shrink(levels[max(levels)])
        return self.fine(merged), levels
