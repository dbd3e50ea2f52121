"""How each kind of column is built, in the variety that makers give it. Lengths are in radii of its sheds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from numpy.random import Generator

Form = Literal["sheds", "drum", "dome", "flange", "box", "barrel"]
"""A `barrel` lies across the column; a `flange` is the pair of collars that joins two sections."""


@dataclass(frozen=True)
class Piece:
    form: Form
    length: float
    radius: float = 1.0
    taper: float = 1.0
    """Its radius at the top over that at the bottom."""
    live: bool = False
    """Whether conductors leave from its sides."""


@dataclass(frozen=True)
class Design:
    kind: str
    pieces: tuple[Piece, ...]
    """From the foot up."""
    pitch: float
    core: float
    """The radius between two sheds, as it shows in the silhouette."""
    small_shed: float = 1.0
    """How far every other shed stands out, as a share of its neighbours."""
    ring: tuple[float, float] | None = None
    """A grading ring's radius, and how far below the top it hangs."""

    @property
    def length(self) -> float:
        return sum(piece.length for piece in self.pieces)


def _porcelain(kind: str, pieces: list[Piece], random: Generator, ring: tuple[float, float] | None = None) -> Design:
    """Tall columns have many shallow sheds, short ones a few deep ones."""
    insulated = sum(piece.length for piece in pieces if piece.form == "sheds")
    pitch = random.uniform(0.17, 0.4) if insulated > 7 else random.uniform(0.3, 0.7)
    core = 1 - pitch * random.uniform(0.25, 0.7)
    return Design(kind, tuple(pieces), pitch, core, random.choice([1, 1, 0.55]), ring)


def _sections(count: int, length: float, flange_radius: float, random: Generator) -> list[Piece]:
    flange = Piece("flange", random.uniform(0.8, 1.6), flange_radius)
    return ([Piece("sheds", length), flange] * count)[:-1]


def _arrester(random: Generator) -> Design:
    uniform, count = random.uniform, random.choice([1, 2, 2, 2, 3])
    stack = _sections(count, uniform(5.5, 9.5), uniform(0.85, 1.1), random)
    pieces = [Piece("drum", uniform(0.4, 0.9), uniform(0.9, 1.2)), *stack, Piece("drum", 0.6, uniform(0.8, 1.05))]
    ringed = random.random() < (0.9 if count > 1 else 0.3)
    return _porcelain(
        "arrester", pieces, random, (uniform(1.7, 2.2 + 0.7 * count), uniform(1.5, 4)) if ringed else None
    )


def _oil_current_transformer(random: Generator) -> Design:
    uniform, taper = random.uniform, random.uniform(0.7, 1)
    pieces = [
        Piece("box", uniform(1.5, 2.8), uniform(1.3, 1.9)),
        Piece("sheds", uniform(4.5, 9), taper=taper),
        Piece("drum", uniform(0.9, 1.5), taper * uniform(1, 1.3), live=True),
        Piece("dome", uniform(1.2, 2.4), taper * uniform(1.1, 1.45)),
    ]
    return _porcelain("current_transformer", pieces, random)


def _inverted_current_transformer(random: Generator) -> Design:
    uniform, head = random.uniform, random.uniform(1.35, 2.1)
    pieces = [Piece("box", uniform(0.5, 1.3), 1.5), Piece("sheds", uniform(7, 12), 1.05, uniform(0.8, 1))]
    if random.random() < 0.3:
        pieces += [Piece("drum", 0.4, 1.05), Piece("barrel", uniform(2.4, 3.2), head + 0.3, live=True)]
    else:
        pieces += [Piece("drum", uniform(0.3, 0.9), 1, head), Piece("dome", head * uniform(1.4, 2.3), head, live=True)]
        pieces += [Piece("dome", uniform(1, 2), head * uniform(0.5, 0.8))] * (random.random() < 0.4)
    return _porcelain("current_transformer", pieces, random)


def _voltage_transformer(random: Generator) -> Design:
    uniform, count = random.uniform, random.choice([1, 2, 2, 2, 3])
    tank = Piece("box" if random.random() < 0.6 else "drum", uniform(2, 3.2), uniform(1.5, 2.1))
    cap = Piece("dome", uniform(0.4, 1.0), uniform(0.9, 1.05) if count > 1 else uniform(0.95, 1.3))
    pieces = [tank, *_sections(count, uniform(4.5, 7.5), uniform(0.9, 1.05), random), cap]
    return _porcelain("voltage_transformer", pieces, random)


def _breaker(random: Generator) -> Design:
    uniform, support = random.uniform, random.uniform(0.65, 0.95)
    pieces = [
        Piece("drum", uniform(0.6, 1.5), support),
        *[Piece("sheds", uniform(5, 8), support), Piece("flange", 1, support)] * random.choice([1, 1, 2]),
        Piece("drum", uniform(0.4, 1.2), uniform(0.9, 1.15), live=True),
        Piece("sheds", uniform(6, 9), 1.05, uniform(0.85, 1)),
        Piece("dome", uniform(0.6, 1.4), uniform(0.8, 1.05)),
    ]
    return _porcelain("breaker", pieces, random)


def _post(random: Generator) -> Design:
    uniform, fitting = random.uniform, Piece("drum", 0.7, random.uniform(0.55, 0.85))
    stack = _sections(random.choice([1, 1, 2, 2, 3]), uniform(6, 11), fitting.radius, random)
    return _porcelain(
        "post_insulator", [fitting, *stack, fitting], random, (2.2, 0.2) if random.random() < 0.15 else None
    )


def _short_post(random: Generator) -> Design:
    fitting = Piece("drum", 0.4, 0.55)
    return _porcelain("post_insulator", [fitting, Piece("sheds", random.uniform(2.5, 6)), fitting], random)


def _cable_termination(random: Generator) -> Design:
    uniform, taper = random.uniform, random.uniform(0.55, 1)
    pieces = [
        Piece("drum", uniform(1.2, 2.5), 0.4, uniform(1.2, 2.2)),
        Piece("drum", 0.25, uniform(0.7, 1.4)),
        Piece("sheds", uniform(5, 11), taper=taper),
        Piece("dome", uniform(0.6, 1.3), taper * uniform(0.5, 0.9)),
    ]
    if random.random() < 0.35:
        return Design("cable_termination", tuple(pieces), uniform(0.8, 1.4), 0.5)
    return _porcelain("cable_termination", pieces, random)


def _bushing(random: Generator) -> Design:
    uniform, taper = random.uniform, random.uniform(0.55, 0.95)
    head = Piece("dome", uniform(0.6, 1.8), taper * uniform(0.6, 1.15))
    pieces = [Piece("drum", uniform(0.3, 1), 0.85), Piece("sheds", uniform(4, 12), taper=taper), head]
    return _porcelain("bushing", pieces, random)


def _short_bushing(random: Generator) -> Design:
    pieces = [Piece("sheds", random.uniform(2.2, 4.5), taper=random.uniform(0.75, 1)), Piece("dome", 0.6, 0.5)]
    return _porcelain("bushing", pieces, random)


def _wall_bushing(random: Generator) -> Design:
    uniform = random.uniform
    pieces = [Piece("drum", uniform(0.3, 1.5), 0.95), Piece("sheds", uniform(7, 26), taper=uniform(0.85, 1))]
    return _porcelain("bushing", [*pieces, Piece("drum", uniform(0.4, 1.2), 0.85)], random)


def _string(random: Generator) -> Design:
    uniform, eye = random.uniform, Piece("drum", 0.8, 0.25)
    if random.random() < 0.3:
        composite = (eye, Piece("sheds", uniform(12, 30)), eye)
        return Design("insulator_string", composite, uniform(0.5, 0.9), uniform(0.35, 0.7), 0.6)
    pitch = uniform(0.8, 1.2)
    discs = (eye, Piece("sheds", pitch * random.integers(4, 18)), eye)
    return Design("insulator_string", discs, pitch, uniform(0.3, 0.6))


DESIGNS: dict[str, Callable[[Generator], Design]] = {
    "arrester": _arrester,
    "oil_current_transformer": _oil_current_transformer,
    "inverted_current_transformer": _inverted_current_transformer,
    "voltage_transformer": _voltage_transformer,
    "breaker": _breaker,
    "post": _post,
    "short_post": _short_post,
    "cable_termination": _cable_termination,
    "bushing": _bushing,
    "short_bushing": _short_bushing,
    "wall_bushing": _wall_bushing,
    "string": _string,
}
