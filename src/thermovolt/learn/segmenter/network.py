"""The whole segmenter."""

import torch
from torch import Tensor, nn
from torchvision.ops import nms

from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.learn.segmenter.contour import ContourHead, Contours, Scene
from thermovolt.learn.segmenter.detector import Detections, Detector
from thermovolt.learn.segmenter.encoder import FINE_STRIDE, Encoder, Features
from thermovolt.learn.segmenter.insulation import insulation_head
from thermovolt.learn.segmenter.sampling import FeatureMap

_CONTEXT_STRIDE = 8
_MOST_CONTOURS = 100
SAME_BOX_OVERLAP = 0.6


class ContourNetwork(nn.Module):
    def __init__(self, settings: SegmenterSettings, classes: tuple[str, ...], *, pretrained: bool = False) -> None:
        super().__init__()
        self.settings, self.classes = settings, classes
        self.encoder = Encoder(settings, pretrained)
        self.detector = Detector(settings, len(classes))
        self.contours = ContourHead(settings, len(classes))
        self.insulation = insulation_head(settings.fine_channels) if settings.insulation else None

    def detect(self, thermal: Tensor, photo: Tensor | None) -> tuple[Detections, Scene, Features]:
        """Dense predictions for images (batch, 3, H, W), what their contours will sample, and the features."""
        features = self.encoder(thermal, photo)
        context = FeatureMap(features.levels[_CONTEXT_STRIDE], _CONTEXT_STRIDE)
        scene = Scene(FeatureMap(thermal, 1), FeatureMap(features.fine, FINE_STRIDE), context)
        return self.detector(features.levels), scene, features

    def outline(self, detections: Detections, scene: Scene, images: Tensor, locations: Tensor) -> Contours:
        """Contours for the detections at `locations` of `images`, both (k,)."""
        cells = images * detections.boxes.shape[1] + locations
        boxes, features = (
            part.flatten(0, 1).index_select(0, cells) for part in (detections.boxes, detections.features)
        )
        contours: Contours = self.contours(boxes.detach(), features, scene, images)
        return contours

    def forward(self, thermal: Tensor, min_quality: Tensor, photo: Tensor | None = None) -> tuple[Tensor, ...]:
        """Segment one image; the best candidate is kept whatever its quality, so that no output is empty.

        Returns contours (k, stages, points, 2), qualities (k,), class probabilities (k, classes) and fine features.
        """
        detections, scene, features = self.detect(thermal, photo)
        quality = detections.quality_logits[0].sigmoid()
        candidates = (quality >= torch.minimum(min_quality, quality.max())).nonzero()[:, 0]
        kept = candidates[nms(detections.boxes[0][candidates], quality[candidates], SAME_BOX_OVERLAP)[:_MOST_CONTOURS]]
        contours = self.outline(detections, scene, torch.zeros_like(kept), kept)
        classes = (detections.class_logits[0][kept].softmax(-1) + contours.class_logits.softmax(-1)) / 2
        return (
            torch.stack(contours.stages, 1),
            (quality[kept] * contours.quality_logits.sigmoid()).sqrt(),
            classes,
            features.fine,
        )
