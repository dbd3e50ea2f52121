"""Rectangles of pixels."""

from typing import NamedTuple


class Box(NamedTuple):
    """`right` and `bottom` are the first column and row outside the box."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(max(self.top, 0), max(self.bottom, 0)), slice(max(self.left, 0), max(self.right, 0))

    @property
    def transposed(self) -> "Box":
        return Box(self.top, self.left, self.bottom, self.right)

    def scaled(self, factor: float) -> "Box":
        return Box(*(round(side * factor) for side in self))

    def moved(self, x: int, y: int) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def grown(self, x: float, y: float) -> "Box":
        return Box(round(self.left - x), round(self.top - y), round(self.right + x), round(self.bottom + y))

    def within(self, shape: tuple[int, ...]) -> "Box":
        return Box(max(self.left, 0), max(self.top, 0), min(self.right, shape[1]), min(self.bottom, shape[0]))

    def gaps(self, other: "Box") -> tuple[int, int]:
        """The free space between two boxes along x and along y; negative where they overlap."""
        return (
            max(self.left, other.left) - min(self.right, other.right),
            max(self.top, other.top) - min(self.bottom, other.bottom),
        )

    def overlap(self, other: "Box") -> float:
        """The shared area, as a fraction of the smaller box."""
        gap_x, gap_y = self.gaps(other)
        return min(gap_x, 0) * min(gap_y, 0) / max(min(self.area, other.area), 1)
