"""Otsu's threshold by population searches, as published. `otsu.otsu_threshold` is exact and far quicker.

From "Optimized OTSU Segmentation Algorithm-Based Temperature Feature Extraction Method for Infrared Images of
Electrical Equipment", sections 2.2 and 4. It sets the population and the rounds, and names its three rivals without
their settings, so those have the usual ones.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from thermovolt.palettes import LEVELS, grey_histogram
from thermovolt.records.base import ByteArray
from thermovolt.records.errors import InputError

Population = NDArray[np.float64]
"""Candidate thresholds, fittest first."""
Move = Callable[[Population, Population, float, Generator], Population]
"""Takes the population, the three best so far and the share of the rounds that has passed, to the next population."""

POPULATION = 80
ROUNDS = 50

_LEADERS = 3
_PRODUCER_SHARE = 0.2
_SENTRY_SHARE = 0.1
_SAFETY = 0.8
_GENE_BITS = 8
_CROSSOVER_RATE = 0.8
_MUTATION_RATE = 0.02


def search_threshold(grey: ByteArray, search: str, seed: int = 0) -> int:
    """The threshold that one of `SEARCHES` finds. Levels above it are foreground."""
    if search not in SEARCHES:
        raise InputError(f"there is no search '{search}'; choose from {', '.join(SEARCHES)}")
    histogram = grey_histogram(grey)
    random = np.random.default_rng(seed)
    population = random.uniform(0, LEVELS - 1, POPULATION)
    leaders, leaders_fitness = np.empty(0), np.empty(0)
    for round_number in range(ROUNDS):
        fitness = criterion(histogram, population.round())
        contenders, contenders_fitness = np.append(leaders, population), np.append(leaders_fitness, fitness)
        best = np.argsort(-contenders_fitness, kind="stable")[:_LEADERS]
        leaders, leaders_fitness = contenders[best], contenders_fitness[best]
        moved = SEARCHES[search](population[np.argsort(-fitness)], leaders, round_number / ROUNDS, random)
        population = np.clip(moved, 0, LEVELS - 1)
    return round(float(leaders[0]))


def criterion(histogram: NDArray[np.float64], thresholds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Equation 7, the between-class variance, worked out afresh for each threshold."""
    shares = histogram / max(histogram.sum(), 1)
    moments = shares * np.arange(LEVELS)
    background = (np.arange(LEVELS) <= thresholds[:, None]).astype(np.float64)
    weight, moment = background @ shares, background @ moments
    other_weight = (1 - background) @ shares
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = weight * other_weight * (moment / weight - (moments.sum() - moment) / other_weight) ** 2
    return np.where((weight > 0) & (other_weight > 0), variance, 0.0)


def _grey_wolves(wolves: Population, leaders: Population, progress: float, random: Generator) -> Population:
    """Each wolf goes to the mean of three places, one round each leader, in circles that tighten."""
    stride = 2 * (1 - progress) * random.uniform(-1, 1, (len(wolves), _LEADERS))
    pull = random.uniform(0, 2, stride.shape)
    return np.asarray((leaders - stride * np.abs(pull * leaders - wolves[:, None])).mean(axis=1))


def _whales(whales: Population, leaders: Population, progress: float, random: Generator) -> Population:
    """Half spiral in on the best. The rest encircle it or, while strides are long, another whale."""
    count = len(whales)
    stride = 2 * (1 - progress) * random.uniform(-1, 1, count)
    target = np.where(np.abs(stride) < 1, leaders[0], random.choice(whales, count))
    encircling = target - stride * np.abs(random.uniform(0, 2, count) * target - whales)
    turn = random.uniform(-1, 1, count)
    spiralling = leaders[0] + np.abs(leaders[0] - whales) * np.exp(turn) * np.cos(2 * np.pi * turn)
    return np.where(random.random(count) < 0.5, encircling, spiralling)


def _sparrows(sparrows: Population, leaders: Population, progress: float, random: Generator) -> Population:
    """The fittest forage, the next follow them, the worse half fly off, and a few sentries flee towards the best."""
    count = len(sparrows)
    rank = np.arange(1, count + 1)
    if random.random() < _SAFETY:
        foraging = sparrows * np.exp(-rank / ((1 - random.random(count)) * ROUNDS))
    else:
        foraging = sparrows + random.standard_normal(count)
    following = foraging[0] + np.abs(sparrows - foraging[0]) * random.choice((-1, 1), count)
    starving = random.standard_normal(count) * np.exp((sparrows[-1] - sparrows) / np.maximum(rank, count / 2) ** 2)
    moved = np.select([rank <= _PRODUCER_SHARE * count, rank <= count / 2], [foraging, following], starving)
    sentries = random.choice(count, round(_SENTRY_SHARE * count), replace=False)
    moved[sentries] = leaders[0] + random.standard_normal(len(sentries)) * np.abs(sparrows[sentries] - leaders[0])
    return np.asarray(moved)


def _genes(parents: Population, leaders: Population, progress: float, random: Generator) -> Population:
    """Eight-bit genes, with tournaments of two, crossover at one point, and mutation."""
    count = len(parents)
    mothers, fathers = parents[random.integers(count, size=(2, 2, count)).min(axis=0)].round().astype(np.int64)
    crossed = ((1 << random.integers(1, _GENE_BITS, count)) - 1) * (random.random(count) < _CROSSOVER_RATE)
    mutations = (random.random((count, _GENE_BITS)) < _MUTATION_RATE) @ (1 << np.arange(_GENE_BITS))
    return np.asarray((mothers & ~crossed | fathers & crossed) ^ mutations, np.float64)


SEARCHES: dict[str, Move] = {"wolf": _grey_wolves, "sparrow": _sparrows, "whale": _whales, "genetic": _genes}
