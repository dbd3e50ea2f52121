"""Faults of a chosen pattern and size, and the exact truth about them."""

from dataclasses import dataclass

import numpy as np

from thermovolt.records.base import FloatArray
from thermovolt.records.measurement import Heating, Pattern
from thermovolt.simulate.cameras import through_optics
from thermovolt.simulate.canvas import Canvas, Material, Unit

_CONDUCTION_LENGTH = 14.0
"""Along a conductor, on the canvas's sheet."""
_CONTACT_RADIUS = 7.0
_CONDUCTED_SHARE = 0.55
_CAP_SHARE = 0.3
_BAND_WIDTH, _SPOT_WIDTH, _OIL_STEP_WIDTH = 0.08, 0.07, 0.012
"""As fractions of the insulation's length."""


@dataclass(frozen=True)
class Fault:
    """A fault to plant. `hot_spot` is current heating of a connection; the other patterns lie on a column."""

    pattern: Pattern
    size_k: float
    """The largest change that it makes to the image. `cold_disc` and `oil_level` cool by this much."""
    phase: int = 1
    """0, 1 or 2, from left to right."""
    position: float = 0.6
    """Along the column, from its foot (0) to its head (1)."""

    @property
    def heating(self) -> Heating:
        return "current" if self.pattern == "hot_spot" else "voltage"


@dataclass(frozen=True, eq=False)
class PlantedFault:
    fault: Fault
    equipment: int
    """The id of the outline that it lies on."""
    x: int
    y: int
    """Where the change is largest."""
    added_k: FloatArray
    """The change at every pixel."""


def plant(canvas: Canvas, fault: Fault, kind: str) -> PlantedFault:
    """Put a fault on its phase: on a unit of the scene's `kind` if that can have it, else on a clamp or column."""
    suited = [
        (unit.kind != kind, number)
        for number, unit in enumerate(canvas.units, 1)
        if unit.phase == fault.phase and _can_have(unit, fault)
    ]
    if not suited:
        raise ValueError(f"phase {fault.phase} of a {kind} scene has no part that can show {fault.pattern}")
    return plant_on(canvas, min(suited)[1], fault)


def plant_on(canvas: Canvas, number: int, fault: Fault) -> PlantedFault:
    """Put a fault on one unit, where it must be in view."""
    heat = _contact_heat if fault.heating == "current" else _insulation_heat
    change = through_optics(heat(canvas, number, fault))
    y, x = np.unravel_index(change.argmax(), change.shape)
    sign = -1 if fault.pattern in ("cold_disc", "oil_level") else 1
    return PlantedFault(fault, number, int(x), int(y), change * np.float32(sign * fault.size_k / change.max()))


def _can_have(unit: Unit, fault: Fault) -> bool:
    return unit.kind in ("joint", "disconnector", "fuse") if fault.heating == "current" else unit.axis is not None


def _sheet_coordinates(canvas: Canvas) -> tuple[FloatArray, FloatArray]:
    y, x = (np.arange(length, dtype=np.float32) / canvas.pixels_per_unit for length in canvas.surface_at.shape)
    return x[None, :], y[:, None]


def _contact_heat(canvas: Canvas, number: int, fault: Fault) -> FloatArray:
    """A peak on the contact that fades along its phase's conductors and, more weakly, into the cap below."""
    shares = {Material.CONDUCTOR: 1.0, Material.CAP: _CAP_SHARE}
    reached = canvas.spread([shares.get(coat.material, 0) * (coat.phase == fault.phase) for coat in canvas.coats])
    contact = canvas.spread([coat.unit == number and coat.material == Material.CONDUCTOR for coat in canvas.coats])
    rows, columns = np.nonzero(contact)
    middle = np.argmin(np.hypot(rows - rows.mean(), columns - columns.mean()))
    x, y = _sheet_coordinates(canvas)
    distance = np.hypot(x - x[0, columns[middle]], y - y[rows[middle], 0])
    peak = np.exp(-0.5 * np.square(distance / _CONTACT_RADIUS))
    heat: FloatArray = _CONDUCTED_SHARE * reached * np.exp(-distance / _CONDUCTION_LENGTH) + contact * peak
    return heat


def _insulation_heat(canvas: Canvas, number: int, fault: Fault) -> FloatArray:
    unit = canvas.units[number - 1]
    assert unit.axis is not None
    (foot_x, foot_y), (head_x, head_y) = unit.axis
    x, y = _sheet_coordinates(canvas)
    run_x, run_y = head_x - foot_x, head_y - foot_y
    along = ((x - foot_x) * run_x + (y - foot_y) * run_y) / (run_x**2 + run_y**2)
    across = ((x - foot_x) * run_y - (y - foot_y) * run_x) / (run_x**2 + run_y**2)
    offset = along - fault.position
    match fault.pattern:
        case "local_band":
            shape = np.exp(-0.5 * np.square(offset / _BAND_WIDTH))
        case "local_spot":
            shape = np.exp(-0.5 * (np.square(offset) + np.square(across)) / _SPOT_WIDTH**2)
        case "cold_disc":
            shape = np.abs(along * unit.sheds - (int(fault.position * unit.sheds) + 0.5)) < 0.6
        case "oil_level":
            shape = 1 + np.tanh(offset / _OIL_STEP_WIDTH)
        case _:
            shape = 1 - 0.2 * np.square(offset)
    insulation = canvas.spread([coat.unit == number and coat.material == Material.INSULATION for coat in canvas.coats])
    return np.asarray(insulation * shape, dtype=np.float32)
