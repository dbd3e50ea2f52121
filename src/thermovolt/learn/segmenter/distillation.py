"""Learning from a larger segmenter, which also has something to say where there are no labels."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from thermovolt.learn.segmenter.detector import Detections, box_loss, quality_focal_loss
from thermovolt.learn.segmenter.network import ContourNetwork
from thermovolt.records.errors import InputError

_FEATURE_WEIGHT = 4.0
_CLASS_TEMPERATURE = 2.0


class Distillation(nn.Module):
    """The student copies the teacher's detections, and predicts its backbone's features at strides 8 to 32."""

    def __init__(self, teacher: ContourNetwork, student: ContourNetwork) -> None:
        super().__init__()
        if teacher.settings.detection_strides != student.settings.detection_strides:
            raise InputError("the teacher must detect at the same strides as its student")
        if teacher.classes != student.classes:
            raise InputError("the teacher must know the same classes as its student; train it on the same labels")
        # In a tuple it is no submodule, so it is neither trained nor written to checkpoints.
        self._teacher = (teacher.eval().requires_grad_(False).to(memory_format=torch.channels_last),)
        own, taught = student.encoder.thermal.channels, teacher.encoder.thermal.channels
        self.projections = nn.ModuleList(nn.Conv2d(sum(own[stage:]), taught[stage], 1) for stage in (1, 2, 3))

    def forward(self, thermal: Tensor, detections: Detections, stages: Sequence[Tensor]) -> dict[str, Tensor]:
        teacher = self._teacher[0]
        if next(teacher.parameters()).device != thermal.device:
            teacher.to(thermal.device)
        with torch.no_grad():
            lesson, _, features = teacher.detect(thermal, None)
        quality = lesson.quality_logits.sigmoid()
        total = quality.square().sum().clamp(min=1)
        weights = quality.square() / total
        soft, taught = ((part.class_logits / _CLASS_TEMPERATURE).log_softmax(-1) for part in (detections, lesson))
        naming = functional.kl_div(soft, taught, reduction="none", log_target=True).sum(-1) * _CLASS_TEMPERATURE**2
        return {
            "taught quality": quality_focal_loss(detections.quality_logits, quality).sum() / total,
            "taught box": 2 * (box_loss(detections.boxes, lesson.boxes) * weights).sum(),
            "taught class": 0.4 * (naming * weights).sum(),
            "taught features": _FEATURE_WEIGHT * self._feature_loss(stages[1:], features.backbone[1:]),
        }

    def _feature_loss(self, own: Sequence[Tensor], taught: Sequence[Tensor]) -> Tensor:
        errors = []
        for index, (project, target) in enumerate(zip(self.projections, taught, strict=True)):
            deeper = [functional.interpolate(stage, target.shape[2:], mode="bilinear") for stage in own[index:]]
            # Standardised, so that the few channels with huge values do not take all the effort.
            standard = functional.batch_norm(target.float(), None, None, training=True)
            errors.append(functional.smooth_l1_loss(project(torch.cat(deeper, dim=1)).float(), standard))
        return torch.stack(errors).mean()
