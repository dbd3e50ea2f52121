"""Rendered scenes as labelled images."""

from collections.abc import Iterator

from thermovolt.learn.labels import Outline, as_stretches
from thermovolt.records.thermogram import Thermogram
from thermovolt.simulate.scenes import varied_scene

_FIRST_SEED = 10_000
"""Clear of the seeds that the demo and the tests use."""
_MOST_SCENES = 1500


def simulated_images(draws: int) -> Iterator[tuple[Thermogram, list[Outline]]]:
    """A scene for each of the `draws` that a training will make, up to as many as are quick to render."""
    for number in range(min(draws, _MOST_SCENES)):
        scene = varied_scene(_FIRST_SEED + number)
        outlines = [
            Outline(each.kind, each.points, insulation=as_stretches(each.insulation)) for each in scene.outlines
        ]
        yield scene.thermogram, outlines
