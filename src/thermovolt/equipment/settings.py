"""The shape of a segmenter network, as its model folder stores it."""

from typing import Literal

from thermovolt.records.base import Record

Fusion = Literal["none", "tri", "concatenation", "addition"]
Deformation = Literal["transformer", "circular"]


class SegmenterSettings(Record):
    """A model folder that lacks a setting has its default."""

    backbone: str = "convnext_atto.d2_in1k"
    """A timm model with features at strides 4, 8, 16 and 32, or a plain vision transformer."""
    relu: bool = False
    """Whether ReLU replaces a convolutional backbone's own activation, so that it can run wholly in 8 bits."""
    fusion: Fusion = "none"
    """How the photo joins the thermogram; "none" is thermal only."""
    deformation: Deformation = "transformer"
    assignment: Literal["centre", "aligned"] = "aligned"
    """Which locations learn an object: those near its centre (FCOS), or those that predict it best."""
    working_pixels: int = 384 * 288
    """Images are resized to this area."""
    detection_strides: tuple[int, ...] = (8, 16, 32)
    pyramid_channels: int = 64
    tower_depth: int = 2
    fine_channels: int = 32
    contour_channels: int = 64
    contour_points: int = 48
    rounds: int = 3
    insulation: bool = False
    """Whether it also maps the insulation of columns."""
    kind_temperature: float = 1.0
    """What calibrates the kinds' probabilities; over 1 makes them more cautious."""


PRESETS = {
    "small": SegmenterSettings(relu=True),
    "teacher": SegmenterSettings(backbone="vit_base_patch14_reg4_dinov2.lvd142m", pyramid_channels=128),
    "paper": SegmenterSettings(
        backbone="resnet50.a1_in1k",
        fusion="tri",
        assignment="centre",
        working_pixels=640 * 480,
        detection_strides=(8, 16, 32, 64, 128),
        pyramid_channels=256,
        tower_depth=4,
        fine_channels=64,
        contour_channels=128,
        contour_points=128,
    ),
}
