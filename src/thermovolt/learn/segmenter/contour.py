"""From a detection to an outline (paper 1, section 3.1.4).

A contour starts from the feature at the object's centre, is adjusted as a whole, and is then deformed in rounds.
Contours wind clockwise on the screen, from the point that lies below the box's centre.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.learn.segmenter.attention import Attention
from thermovolt.learn.segmenter.sampling import FeatureMap

_REGION_CELLS = 6
_REGION_MARGIN = 1.3
_FEATURE_PROBES = (-1.0, 0.0, 1.0)
_PIXEL_PROBES = (-1.0, -0.6, -0.3, 0.0, 0.3, 0.6, 1.0)
"""Where each point looks along its normal, in steps. Pixels place an edge more finely than features can."""
_GEOMETRY_CHANNELS = 10
_DILATIONS = (1, 1, 1, 2, 2, 4, 4)


class Scene(NamedTuple):
    """What contours can look at."""

    pixels: FeatureMap
    fine: FeatureMap
    context: FeatureMap


class Contours(NamedTuple):
    stages: list[Tensor]
    """Each (k, points, 2): the start, the global step and every round."""
    class_logits: Tensor
    quality_logits: Tensor
    """The expected overlap of the last stage with the true outline."""


def _perceptron(*widths: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU()]
    return nn.Sequential(*layers[:-1])


def _still(perceptron: nn.Sequential) -> nn.Sequential:
    """Start a perceptron of offsets at no movement."""
    for parameter in perceptron[-1].parameters():
        nn.init.zeros_(parameter)
    return perceptron


class _TransformerMixer(nn.Module):
    """Points attend to each other (equation 11), then to the object's region (equation 12)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.points, self.region = Attention(width), Attention(width)

    def forward(self, tokens: Tensor, region: Tensor) -> Tensor:
        mixed: Tensor = self.region(self.points(tokens), region)
        return mixed


class _CircularMixer(nn.Module):
    """Residual circular convolutions along the contour: Table 4's E2EC alternative."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(width, width, 9, padding=4 * dilation, dilation=dilation, padding_mode="circular"),
                nn.ReLU(),
                nn.BatchNorm1d(width),
            )
            for dilation in _DILATIONS
        )

    def forward(self, tokens: Tensor, _region: Tensor) -> Tensor:
        features = tokens.transpose(1, 2)
        for block in self.blocks:
            features = features + block(features)
        return features.transpose(1, 2)


class _Round(nn.Module):
    """One deformation. Points look and move along their own normal and tangent, so a lesson serves every side."""

    def __init__(self, settings: SegmenterSettings) -> None:
        super().__init__()
        width = settings.contour_channels
        inputs = len(_FEATURE_PROBES) * settings.fine_channels + len(_PIXEL_PROBES) * 3 + _GEOMETRY_CHANNELS
        self.embed = nn.Linear(inputs, width)
        self.mix = _TransformerMixer(width) if settings.deformation == "transformer" else _CircularMixer(width)
        self.norm = nn.LayerNorm(width)
        self.offsets = _still(_perceptron(width, width, width, 2))

    def forward(
        self, contour: Tensor, tokens: Tensor, region: Tensor, scene: Scene, images: Tensor
    ) -> tuple[Tensor, Tensor]:
        ahead, behind = contour.roll(-1, 1), contour.roll(1, 1)
        chord = ahead - behind + 0.5 * (contour.roll(-2, 1) - contour.roll(2, 1))
        tangent = chord / (chord.square().sum(-1, keepdim=True) + 1e-3).sqrt()
        normal = torch.cat([tangent[..., 1:], -tangent[..., :1]], dim=-1)
        spoke = contour - contour.mean(1, keepdim=True)
        half_thickness = (spoke * normal).sum(-1, keepdim=True).mean(1, keepdim=True).clamp(min=0)
        step = 2.5 + 0.2 * half_thickness
        radius = spoke.square().mean(dim=(1, 2), keepdim=True).sqrt() + 1

        def probe(source: FeatureMap, steps: tuple[float, ...]) -> Tensor:
            points = torch.stack([contour + normal * (step * distance) for distance in steps], dim=2).flatten(1, 2)
            return source.sample(points, images).reshape(-1, int(contour.shape[1]), len(steps) * source.channels)

        in_own_frame = [
            (vector * axis).sum(-1, keepdim=True)
            for vector in (spoke / radius, (ahead + behind - 2 * contour) / step)
            for axis in (normal, tangent)
        ]
        sizes = torch.cat([step.log() - 1.5, radius.log() - 2.5], dim=-1).expand_as(contour)
        seen = [probe(scene.fine, _FEATURE_PROBES), probe(scene.pixels, _PIXEL_PROBES)]
        tokens = tokens + self.embed(torch.cat([*seen, spoke / radius, normal, *in_own_frame, sizes], dim=-1))
        tokens = self.mix(tokens, region)
        move = self.offsets(self.norm(tokens)).float() * step
        return contour + move[..., :1] * normal + move[..., 1:] * tangent, tokens


class ContourHead(nn.Module):
    ellipse: Tensor
    region_grid: Tensor

    def __init__(self, settings: SegmenterSettings, classes: int) -> None:
        super().__init__()
        points, width, centre = settings.contour_points, settings.contour_channels, 2 * settings.pyramid_channels
        angles = math.pi / 2 + torch.arange(points) * 2 * math.pi / points
        cells = (torch.arange(_REGION_CELLS) + 0.5) / _REGION_CELLS * 2 - 1
        self.register_buffer("ellipse", torch.stack([angles.cos(), angles.sin()], dim=-1), persistent=False)
        self.register_buffer("region_grid", torch.cartesian_prod(cells, cells) * _REGION_MARGIN, persistent=False)
        self.start = _still(_perceptron(centre, 2 * width, 2 * points))
        self.whole = _still(_perceptron(points * (settings.fine_channels + 2) + centre, 2 * width, 2 * points))
        self.centre = nn.Linear(centre, width)
        self.point_places = nn.Parameter(torch.randn(points, width) * 0.2)
        self.region_places = nn.Parameter(torch.randn(_REGION_CELLS**2, width) * 0.2)
        self.region = nn.Linear(settings.pyramid_channels, width)
        self.rounds = nn.ModuleList(_Round(settings) for _ in range(settings.rounds))
        self.summary = nn.Sequential(nn.LayerNorm(3 * width), nn.Linear(3 * width, 3 * width), nn.ReLU())
        self.classes, self.quality = nn.Linear(3 * width, classes), nn.Linear(3 * width, 1)

    def forward(self, boxes: Tensor, centre_features: Tensor, scene: Scene, images: Tensor) -> Contours:
        """Outline k boxes (k, 4), given the features (k, channels) that predicted them and their images (k,)."""
        middle, half = (boxes[:, None, :2] + boxes[:, None, 2:]) / 2, (boxes[:, None, 2:] - boxes[:, None, :2]) / 2
        shape = self.ellipse + self.start(centre_features).float().reshape(-1, *self.ellipse.shape)
        stages = [middle + shape * half]
        shape = shape.detach()
        seen = torch.cat([scene.fine.sample(stages[0].detach(), images), shape], dim=-1).flatten(1)
        adjustment = self.whole(torch.cat([seen, centre_features.float()], dim=1)).float().reshape_as(shape)
        stages.append(middle + (shape + adjustment * 0.5) * half)

        region = self.region(scene.context.sample(middle + self.region_grid * half, images))
        region = region + self.region_places.to(region.dtype)
        centre = self.centre(centre_features)
        tokens = centre[:, None] + self.point_places.to(centre.dtype)
        for deform in self.rounds:
            contour, tokens = deform(stages[-1].detach(), tokens, region, scene, images)
            stages.append(contour)
        summary = self.summary(torch.cat([tokens.mean(1), region.mean(1), centre], dim=1))
        return Contours(stages, self.classes(summary).float(), self.quality(summary)[:, 0].float())
