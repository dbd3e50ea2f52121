"""Random draws for augmentation."""

import math

import numpy as np
import torch


def sample_generator() -> np.random.Generator:
    """A NumPy generator for one sample, which follows PyTorch's seed in loader workers and resumed runs."""
    return np.random.default_rng(int(torch.randint(2**62, ())))


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return low * math.pow(high / low, random.random())
