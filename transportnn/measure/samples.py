"""Point sets of shape ``(count, d)``. A box is two arrays of bounds."""

from functools import cache

import numpy as np

from transportnn.arrays import Array

_FEWEST_GRID_NODES = 3  # With two, a tensor grid is only the corners.


def box_points(lower: Array, upper: Array, count: int, rng: np.random.Generator, skip: int = 0) -> Array:
    """A randomly shifted Kronecker sequence, which has low discrepancy in every projection."""
    unit = np.arange(skip, skip + count)[:, None] * _irrationals(len(lower)) + rng.random(len(lower))
    return _stretch(unit - np.floor(unit), lower, upper)


def chebyshev_points(lower: Array, upper: Array, count: int, rng: np.random.Generator) -> Array:
    """Points that gather at the faces as Chebyshev nodes do, where polynomials stray most."""
    angles = box_points(np.zeros(len(lower)), np.full(len(lower), np.pi), count, rng)
    return _stretch((1 - np.cos(angles)) / 2, lower, upper)


def boundary_points(lower: Array, upper: Array, count: int, rng: np.random.Generator) -> Array:
    """Points on faces, edges and corners of every dimension."""
    unit = rng.random((count, len(lower)))
    # Each point has its own odds, so that corners such as "all high" occur in any dimension.
    pinned = rng.random(unit.shape) < 1.1 * rng.random((count, 1))
    pinned[np.arange(count), rng.integers(len(lower), size=count)] = True
    high = rng.random(unit.shape) < rng.uniform(-0.05, 1.05, (count, 1))
    return _stretch(np.where(pinned, high, unit), lower, upper)


def grid_points(lower: Array, upper: Array, count: int) -> Array:
    """A tensor grid of at most ``count`` points with the faces, or none if the dimension forbids."""
    wide = upper > lower
    nodes = int(count ** (1 / max(1, wide.sum())) + 1e-9)
    if nodes < _FEWEST_GRID_NODES:
        return np.empty((0, len(lower)))
    axes = np.meshgrid(*[np.linspace(0, 1, nodes)] * wide.sum(), indexing="ij")
    unit = np.zeros((nodes ** wide.sum(), len(lower)))
    unit[:, wide] = np.reshape(axes, (wide.sum(), len(unit))).T
    return _stretch(unit, lower, upper)


def _stretch(unit: Array, lower: Array, upper: Array) -> Array:
    return np.clip(lower + unit * (upper - lower), lower, upper)


@cache
def _irrationals(count: int) -> Array:
    """The fractional parts of the square roots of the first primes (Richtmyer's generator)."""
    prime = np.ones(16 + 20 * count, dtype=bool)
    prime[:2] = False
    for factor in range(2, int(len(prime) ** 0.5) + 1):
        prime[factor * factor :: factor] = False
    return np.sqrt(np.flatnonzero(prime)[:count]) % 1


def nearby_points(points: Array, reach: Array, rng: np.random.Generator) -> Array:
    """Each point moved at random by up to about ``reach``, and mostly far less. Some leave the box."""
    return points + reach * (rng.standard_normal(points.shape) * rng.random((len(points), 1)) ** 2)
