"""Small drawn scenes whose every temperature is known."""

import cv2
import numpy as np

from thermovolt.equipment.regions import measure_equipment
from thermovolt.grading.image import grade_image, suspects_of
from thermovolt.heating.columns.fault_maps import HeatingModel
from thermovolt.heating.examine import examine
from thermovolt.heating.like_parts import Shot
from thermovolt.records.context import Context
from thermovolt.records.thermogram import Thermogram

SKY_C, AIR_C, HEALTHY_C = -10.0, 20.0, 23.0
PHASE_X = (90, 160, 230)
JOINT_Y = 80
HEATING = HeatingModel()


def measured(thermogram, equipment=()):
    thermogram = thermogram if isinstance(thermogram, Thermogram) else Thermogram.from_celsius(thermogram)
    return examine(thermogram, equipment, HEATING)


def suspects(thermogram, equipment=()):
    return suspects_of(Shot(measured(thermogram, equipment)))


def inspected(thermogram, equipment=(), rulebook=None, **context):
    return grade_image(measured(thermogram, equipment), Context(**context), rulebook)


def box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def joint_outline(phase):
    return box(PHASE_X[phase] - 8, JOINT_Y - 6, PHASE_X[phase] + 8, JOINT_Y + 6)


def bay(joints_c=(HEALTHY_C,) * 3, *, air_c=AIR_C, noise_k=0.05, tank_c=None):
    """320 x 240: three joints on posts on a steel beam against the sky. A joint of None is left out."""
    celsius = np.full((240, 320), SKY_C + air_c - AIR_C, np.float32)
    celsius[185:200] = air_c
    for x, joint_c in zip(PHASE_X, joints_c, strict=True):
        celsius[JOINT_Y:, x - 7 : x + 8] = air_c
        if joint_c is not None:
            celsius[JOINT_Y - 6 : JOINT_Y + 7, x - 8 : x + 9] = joint_c
    if tank_c is not None:
        celsius[110:225, 250:312] = tank_c
    noise = np.random.default_rng(0).normal(0, noise_k, celsius.shape)
    return (cv2.GaussianBlur(celsius, (0, 0), 0.6) + noise).astype(np.float32)


def glow(celsius, x, y, rise_k, sigma=4):
    rows, columns = np.indices(celsius.shape)
    return celsius + rise_k * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * sigma**2))


def outlined(thermogram, *kinds_and_outlines):
    return tuple(
        measure_equipment(thermogram, number, kind, 0.9, outline)
        for number, (kind, outline) in enumerate(kinds_and_outlines, start=1)
    )


def with_joints(celsius, *more, kind="joint", phases=(0, 1, 2)):
    """The thermogram and its equipment: the joints, numbered from the left, then any `more`."""
    thermogram = celsius if isinstance(celsius, Thermogram) else Thermogram.from_celsius(celsius)
    return thermogram, outlined(thermogram, *((kind, joint_outline(phase)) for phase in phases), *more)
