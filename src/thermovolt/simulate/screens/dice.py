"""Random choices for drawing."""

import math
import random

Colour = tuple[int, int, int]
WHITE, BLACK = (255, 255, 255), (0, 0, 0)
_PURE = ((255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 255, 255), (255, 255, 0), (255, 0, 255), (255, 90, 50))


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def scale(self, low: float, high: float) -> float:
        """Even in the logarithm."""
        return low * math.pow(high / low, self.random())

    def grey(self, low: int, high: int) -> Colour:
        level = self.randint(low, high)
        return level, level, level

    def colour(self, low: int = 0, high: int = 255) -> Colour:
        return self.randint(low, high), self.randint(low, high), self.randint(low, high)

    def ink(self) -> Colour:
        """Mostly white, as on cameras."""
        inks = [WHITE, self.grey(170, 250), self.grey(0, 90), self.choice(_PURE), self.colour()]
        return self.choices(inks, (9, 3, 2, 5, 1))[0]

    def paper(self) -> Colour:
        papers = [WHITE, BLACK, self.grey(150, 250), self.grey(10, 90), self.colour(190, 255), self.colour(0, 110)]
        return self.choices(papers, (8, 3, 3, 2, 2, 1))[0]


def opposite(colour: Colour) -> Colour:
    """Black or white, whichever shows against the colour."""
    return BLACK if 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] > 110 else WHITE
