"""Joining the photo's and the thermogram's features at one scale (paper 1, equations 1 to 10, and Table 4)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from thermovolt.equipment.settings import Fusion
from thermovolt.learn.segmenter.frequency import FREQUENCY_CHANNELS


def _channel_weights(channels: int) -> nn.Sequential:
    """Global maximum pooling and a perceptron, giving a weight from 0 to 1 for each channel."""
    return nn.Sequential(
        nn.AdaptiveMaxPool2d(1),
        nn.Conv2d(channels, channels // 4, 1),
        nn.ReLU(),
        nn.Conv2d(channels // 4, channels, 1),
        nn.Sigmoid(),
    )


def _separable(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs), nn.Conv2d(inputs, outputs, 1))


class _Modality(nn.Module):
    """One modality's share of the channel and spatial fusion."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.importance = _channel_weights(channels)  # equation 1
        self.enrichment = nn.Sequential(_separable(channels, channels), _channel_weights(channels))
        self.spatial = nn.Conv2d(channels, 1, 3, padding=1)

    def forward(self, features: Tensor, shared: Tensor, remaining: Tensor) -> tuple[Tensor, Tensor]:
        selected = shared * features  # equation 2
        enhanced = remaining * features + self.enrichment(selected) * selected  # equations 3 to 6
        return enhanced, self.spatial(enhanced + features)


class TriFusion(nn.Module):
    """Fusion by channel, by place and by frequency."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.photo, self.thermal = _Modality(channels), _Modality(channels)
        self.influence = nn.Parameter(torch.ones(()))
        self.frequency = _separable(FREQUENCY_CHANNELS, 2)

    def pass_thermal(self) -> None:
        """Weigh both modalities alike everywhere, which gives about the thermal features while the photo's are 0."""
        for layer in (self.photo.spatial, self.thermal.spatial, self.frequency[-1]):
            for parameter in layer.parameters():
                nn.init.zeros_(parameter)

    def forward(self, photo: Tensor, thermal: Tensor, frequency: Tensor) -> Tensor:
        cross = self.photo.importance(photo) * self.thermal.importance(thermal)
        shared, remaining = torch.sigmoid(self.influence * cross), torch.sigmoid(self.influence * (1 - cross))
        photo_enhanced, photo_logit = self.photo(photo, shared, remaining)
        thermal_enhanced, thermal_logit = self.thermal(thermal, shared, remaining)
        by_place = torch.cat([photo_logit, thermal_logit], dim=1).softmax(dim=1)  # equation 7
        spatial = by_place[:, :1] * photo_enhanced + by_place[:, 1:] * thermal_enhanced  # equation 8
        logits = functional.interpolate(self.frequency(frequency), thermal.shape[2:], mode="bilinear")
        by_frequency = logits.softmax(dim=1)  # equation 9
        fused: Tensor = by_frequency[:, :1] * photo + by_frequency[:, 1:] * thermal + spatial  # equation 10
        return fused


class ConcatenationFusion(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mix = nn.Conv2d(2 * channels, channels, 1)

    def pass_thermal(self) -> None:
        """Start as the sum of the two."""
        self.mix.weight.data.copy_(torch.eye(self.mix.out_channels).repeat(1, 2)[..., None, None])
        self.mix.get_parameter("bias").data.zero_()

    def forward(self, photo: Tensor, thermal: Tensor, _frequency: None) -> Tensor:
        mixed: Tensor = self.mix(torch.cat([photo, thermal], dim=1))
        return mixed


class AdditionFusion(nn.Module):
    def forward(self, photo: Tensor, thermal: Tensor, _frequency: None) -> Tensor:
        return photo + thermal


def build_fusion(fusion: Fusion, channels: int) -> nn.Module:
    if fusion == "tri":
        return TriFusion(channels)
    return ConcatenationFusion(channels) if fusion == "concatenation" else AdditionFusion()
