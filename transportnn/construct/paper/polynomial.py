"""The local polynomial of a patch, fitted to values at fixed nodes of the unit cube."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from transportnn.arrays import Array


@dataclass(frozen=True, eq=False)
class Basis:
    """The monomials up to a total degree. After the first, each is an earlier one times a coordinate."""

    parents: Array
    axes: Array
    nodes: Array
    """Where a function is sampled, of shape ``(nodes, dimension)``."""
    fit: Array
    """The matrix from those samples to the coefficients of the monomials."""


def basis_sizes(dimension: int, degree: int) -> tuple[int, int]:
    """How many monomials and nodes `basis` has, without making it."""
    return math.comb(dimension + degree, degree), math.comb(dimension + degree + 1, degree + 1) - dimension


@cache
def basis(dimension: int, degree: int) -> Basis:
    """A near-best fit: interpolate in Chebyshev polynomials one degree higher, and drop that degree.

    To leading order this is least squares on the tensor grid of Chebyshev nodes, but it needs only
    the nodes whose indices sum to at most ``degree + 1``: 78 of 729 for quadratics in six variables.
    """
    indices = sorted(_indices(dimension, degree + 1, degree), key=sum)
    count = basis_sizes(dimension, degree)[0]
    powers = np.array(indices)
    nodes = _chebyshev_nodes(degree + 1)[powers]
    vandermonde = np.cos(np.arccos(2 * nodes - 1)[:, None] * powers).prod(axis=2)
    expansions = np.zeros((degree + 1, degree + 1))
    for j in range(degree + 1):
        expansions[: j + 1, j] = Chebyshev.basis(j, [0, 1]).convert(kind=Polynomial).coef
    to_monomials = expansions[powers[:count, None], powers[:count]].prod(axis=2)
    axes = (powers[:count] > 0).argmax(axis=1)
    lowered = powers[:count] - np.eye(dimension, dtype=int)[axes]
    parents = np.array([0] + [indices.index(tuple(row)) for row in lowered[1:].tolist()])
    return Basis(parents, axes, nodes, to_monomials @ np.linalg.inv(vandermonde)[:count])


def _indices(dimension: int, total: int, largest: int) -> list[tuple[int, ...]]:
    if dimension == 0:
        return [()]
    firsts = range(min(total, largest) + 1)
    return [(first, *rest) for first in firsts for rest in _indices(dimension - 1, total - first, largest)]


def _chebyshev_nodes(count: int) -> Array:
    """On ``[0, 1]``: the middle one, then the rest from the ends inwards, so the first few are far apart."""
    rest = sorted(set(range(count)) - {count // 2}, key=lambda j: (min(j, count - 1 - j), j))
    return (1 - np.cos(np.pi * (np.array([count // 2, *rest]) + 0.5) / count)) / 2
