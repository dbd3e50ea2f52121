"""The views that a site has been taught, and how an image is related to them."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, StringConstraints

from thermovolt.records.base import PIXEL_CENTRE, Point, Record
from thermovolt.records.equipment import Candidate, Stretch, family_of
from thermovolt.records.thermogram import Position

PLACEMENT_CELLS = 16
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Affine = tuple[float, float, float, float, float, float]
"""The two rows of a matrix that takes x, y, 1 to x, y."""
UNMOVED: Affine = (1, 0, 0, 0, 1, 0)


class Features(NamedTuple):
    """Stored beside a view, so that it can be searched for without being decoded."""

    signature: bytes
    rough: bytes


class Limits(Record):
    """A part's own limits. Past any of them it is a finding of at least `severity`, whatever the standard says."""

    max_c: float | None = None
    rise_k: float | None = Field(default=None, gt=0)
    difference_k: float | None = Field(default=None, gt=0)
    """Over its coolest twin."""
    severity: Literal["minor", "serious", "critical"] = "serious"


def kind_in_words(kind: str, is_sure: bool) -> str:
    """An unsure kind goes by its family."""
    return (kind if is_sure else family_of(kind)).replace("_", " ")


class TaughtPart(Record):
    id: int
    """In the site. Parts of one name, asset and bay have one id, in whatever views they are."""
    name: Name | None = None
    kind: str
    kind_sure: bool = True
    candidates: tuple[Candidate, ...] = ()
    score: float = 1.0
    """These two stay the network's until a person settles them, since teaching alone makes nothing surer."""
    outline: tuple[Point, ...]
    insulation: tuple[Stretch, ...] | None = None
    phase: Name | None = None
    twins: tuple[int, ...] | None = None
    """Ids of parts in the same view. None leaves it to their shapes."""
    limits: Limits | None = None

    @property
    def label(self) -> str:
        return self.name or f"{kind_in_words(self.kind, self.kind_sure)} {self.id}"


class Whereabouts(Record):
    """What tells a view from others that look the same."""

    name: Name
    asset: Name | None = None
    bay: Name | None = None
    phase: Name | None = None
    position: Position | None = None
    folder: str = ""
    """The name of the one that its reference image lay in."""


class View(Whereabouts):
    id: int = 0
    """Views are numbered in the order of teaching, which is taken for the order of a round."""
    size: tuple[int, int]
    parts: tuple[TaughtPart, ...] = ()
    taught: datetime | None = None
    """None for a view that the site only keeps because it showed a fault."""
    from_origin: Affine = UNMOVED
    """History is kept on the grid of the view's first reference image. This leads from there to the present one."""

    def part(self, number: int | None) -> TaughtPart | None:
        return next((part for part in self.parts if part.id == number), None)


class Placement(Record):
    """Where a view lies in an image."""

    matrix: Affine
    size: tuple[int, int]
    """Of the image."""
    likeness: float
    agreeing: str
    """In hexadecimal, a bit for each cell of the image, row by row: whether its edges are like the view's there."""

    @classmethod
    def of_itself(cls, size: tuple[int, int]) -> "Placement":
        return cls(matrix=UNMOVED, size=size, likeness=1, agreeing="f" * (PLACEMENT_CELLS**2 // 4))

    def to_image(self, point: Point) -> Point:
        (x, y), (a, b, c, d, e, f) = point, self.matrix
        return a * x + b * y + c, d * x + e * y + f

    def to_view(self, point: Point) -> Point:
        a, b, c, d, e, f = self.matrix
        x, y, determinant = point[0] - c, point[1] - f, a * e - b * d
        return round((e * x - b * y) / determinant, 1), round((a * y - d * x) / determinant, 1)

    def frames(self, point: Point, margin_px: float = 0.0) -> bool:
        """Whether a point of the view lies in the image."""
        places = zip(self.to_image(point), self.size, strict=True)
        return all(margin_px <= place + PIXEL_CENTRE < side - margin_px for place, side in places)

    def agrees_at(self, point: Point) -> bool:
        """Whether the image looks like the view around a point of the view."""
        if not self.frames(point):
            return False
        places = zip(self.to_image(point), self.size, strict=True)
        column, row = (int(PLACEMENT_CELLS * (place + PIXEL_CENTRE) / side) for place, side in places)
        byte, bit = divmod(row * PLACEMENT_CELLS + column, 8)
        return bool(bytes.fromhex(self.agreeing)[byte] >> (7 - bit) & 1)


class Possibility(Whereabouts):
    """A view that an image may show."""

    view: int
    placement: Placement
    is_sure: bool
    """The likeness is no chance, though the image may be of another bay that looks the same."""


class Recognition(Record):
    possible: tuple[Possibility, ...] = ()
    """Likeliest first."""
    view: int | None = None
    """The one whose parts were carried on to the image."""
    backdrop_c: float | None = None
    """The usual temperature of all in the image that is neither sky nor a taught part."""

    @property
    def chosen(self) -> Possibility | None:
        return next((each for each in self.possible if each.view == self.view), None)
