"""Two backbones, their fusion and the feature pyramid."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional

from thermovolt.equipment.insulation import CELL_PX
from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.learn.segmenter.backbones import BACKBONE_STRIDES, build_backbone
from thermovolt.learn.segmenter.frequency import FrequencyFeatures
from thermovolt.learn.segmenter.fusion import ConcatenationFusion, TriFusion, build_fusion

FINE_STRIDE = CELL_PX


class Features(NamedTuple):
    fine: Tensor
    """What contours sample."""
    levels: dict[int, Tensor]
    """The pyramid, by stride."""
    backbone: list[Tensor]
    """The thermal backbone's own maps."""


def convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True))


class _Stream(nn.Module):
    """A backbone whose last four stages are projected to the pyramid's width."""

    def __init__(self, settings: SegmenterSettings, pretrained: bool) -> None:
        super().__init__()
        self.backbone, self.channels = build_backbone(settings, pretrained)
        width = settings.pyramid_channels
        self.laterals = nn.ModuleList(
            nn.Sequential(nn.Conv2d(channels, width, 1, bias=False), nn.BatchNorm2d(width))
            for channels in self.channels
        )

    def forward(self, image: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """The backbone's maps, and their projections."""
        maps = self.backbone(image)
        return maps, [lateral(stage) for lateral, stage in zip(self.laterals, maps, strict=True)]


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

    def admit_photo(self) -> None:
        """Start the photo's stream as a copy of a trained thermal one, and silent, so that nothing learned is lost."""
        assert self.photo is not None
        self.photo.load_state_dict(self.thermal.state_dict())
        for module in self.photo.laterals.modules():
            if isinstance(module, nn.BatchNorm2d):
                nn.init.zeros_(module.weight)
                nn.init.zeros_(module.bias)
        for fusion in self.fusions.modules():
            if isinstance(fusion, TriFusion | ConcatenationFusion):
                fusion.pass_thermal()

    def forward(self, thermal: Tensor, photo: Tensor | None) -> Features:
        """An all-zero photo means there is none: that image's features are then exactly the thermal stream's."""
        maps, stages = self.thermal(thermal)
        if self.photo is not None and photo is not None:
            present = (photo.abs().amax(dim=(1, 2, 3), keepdim=True) > 0).to(stages[0].dtype)
            frequency = self.frequency(thermal) if self.frequency else None
            stages = [
                present * fuse(photo_stage, stage, frequency) + (1 - present) * stage
                for fuse, photo_stage, stage in zip(self.fusions, self.photo(photo)[1], stages, strict=True)
            ]
        levels: dict[int, Tensor] = {}
        merged = stages[-1]
        for index in (3, 2, 1):
            level = levels[BACKBONE_STRIDES[index]] = self.smoothing[index - 1](merged)
            merged = stages[index - 1] + functional.interpolate(level, scale_factor=2.0)
        levels[FINE_STRIDE] = merged
        for shrink in self.coarser:
            levels[2 * max(levels)] = shrink(levels[max(levels)])
        return Features(self.fine(merged), levels, maps)
