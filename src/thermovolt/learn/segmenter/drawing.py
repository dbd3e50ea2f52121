"""The network at work: its fused features, and the contours after each step (paper 1, figures 9 and 10)."""

import cv2
import numpy as np
import torch

from thermovolt.equipment.segmenter import DEFAULT_MIN_SCORE, network_inputs
from thermovolt.learn.segmenter.network import ContourNetwork
from thermovolt.palettes import colourise
from thermovolt.records.base import ByteArray
from thermovolt.records.thermogram import Thermogram

_ZOOM = 2
_PANELS_ACROSS = 3
_CONTOUR_RGB = (0, 255, 120)


def draw_stages(network: ContourNetwork, thermogram: Thermogram) -> ByteArray:
    """An RGB sheet of titled panels."""
    inputs = network_inputs(thermogram, network.settings)
    tensors = {name: torch.from_numpy(image) for name, image in inputs.items()}
    with torch.no_grad():
        stages, qualities, _, fine = network(**tensors, min_quality=torch.tensor(DEFAULT_MIN_SCORE / 2))
    view, energy = inputs["thermal"][0, 1], fine[0].norm(dim=0).numpy()
    size = (view.shape[1] * _ZOOM, view.shape[0] * _ZOOM)
    grey = cv2.cvtColor(cv2.resize(cv2.convertScaleAbs(view + 2, alpha=52), size), cv2.COLOR_GRAY2RGB)
    panels = {"fused features": cv2.resize(colourise(energy, float(energy.min()), float(energy.max())), size)}
    titles = ["start", "global step", *(f"round {number + 1}" for number in range(network.settings.rounds))]
    for title, contours in zip(titles, stages[qualities >= DEFAULT_MIN_SCORE].unbind(1), strict=True):
        points = list((contours * _ZOOM).numpy().astype(np.int32))
        panels[title] = cv2.polylines(grey.copy(), points, True, _CONTOUR_RGB, 1, cv2.LINE_AA)
    tiles = [
        cv2.putText(panel, title, (8, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255, 255, 0), 1, cv2.LINE_AA)
        for title, panel in panels.items()
    ]
    tiles += [np.zeros_like(grey)] * (-len(tiles) % _PANELS_ACROSS)
    rows = [np.hstack(tiles[start : start + _PANELS_ACROSS]) for start in range(0, len(tiles), _PANELS_ACROSS)]
    return np.asarray(np.vstack(rows), np.uint8)
