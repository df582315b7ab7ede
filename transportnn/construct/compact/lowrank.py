"""Sparse low-rank Chebyshev expansions, by alternating linear least squares.

The variables are split in two groups, and ``f ≈ a_0 + b_1 + Σ_k a_k b_k`` with each ``a_k`` a sparse
Chebyshev series in the first group and each ``b_k`` one in the second. In a network a coefficient costs
one weight, but a polynomial or a product costs whole squares, so terms come and go by the squared
error that they remove for each weight that they cost.
"""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from transportnn import cores
from transportnn.arrays import Array
from transportnn.construct.compact.chebyshev import Index
from transportnn.construct.compact.pruning import prune

HIGHEST_DEGREE = 400
_POLYNOMIAL_WEIGHTS, _PRODUCT_WEIGHTS = 12.0, 24.0  # For the least important ones, which set the margin.
_RIDGE = 1e-9  # Keeps the normal equations solvable where polynomials coincide on the samples.
_ROWS_AT_ONCE = 2048


class Tables:
    """``T_j`` of each variable at sample points, for any degree."""

    def __init__(self, variables: Array) -> None:
        self._rows = [np.stack([np.ones_like(z), z]) for z in variables]

    def products(self, axes: tuple[int, ...], indices: list[Index], rows: Array | slice) -> Array:
        """``Π T_index[i](z_axes[i])`` for each index, at these samples."""
        result = None
        for axis, degrees in zip(axes, np.array(indices).T, strict=True):
            table = self._rows[axis]
            if degrees.max() >= len(table):
                grown = list(table)
                while len(grown) < 1.5 * degrees.max() + 2:
                    grown.append(2 * grown[1] * grown[-1] - grown[-2])
                table = self._rows[axis] = np.array(grown)
            factor = table[: degrees.max() + 1, rows][degrees]
            result = factor if result is None else np.multiply(result, factor, out=result)
        assert result is not None
        return result


@dataclass(frozen=True, eq=False)
class Factors:
    """The series of one group of variables: a row for each polynomial, a column for each term."""

    axes: tuple[int, ...]
    indices: list[Index]
    """The first is that of the constant."""
    coefficients: Array
    unit: int
    """The column that is fixed at 1, so that its partner enters the sum without a product."""

    def values(self, tables: Tables, rows: Array | slice) -> Array:
        return self.coefficients.T @ tables.products(self.axes, self.indices, rows)

    def trimmed(self, columns: Array) -> "Factors":
        """Only these columns, and the polynomials that they use."""
        coefficients = self.coefficients[:, columns]
        used = np.flatnonzero(coefficients.any(axis=1) | (np.arange(len(coefficients)) == 0))
        return replace(self, indices=[self.indices[row] for row in used], coefficients=coefficients[used])


@dataclass(frozen=True, eq=False)
class Expansion:
    """``Σ_k first_k * second_k``."""

    first: Factors
    second: Factors

    @staticmethod
    def zero(first: tuple[int, ...], second: tuple[int, ...]) -> "Expansion":
        return Expansion(
            Factors(first, [(0,) * len(first)], np.array([[0.0, 1.0]]), 1),
            Factors(second, [(0,) * len(second)], np.array([[1.0, 0.0]]), 0),
        )

    @property
    def rank(self) -> int:
        """The number of products."""
        return self.first.coefficients.shape[1] - 2

    @property
    def unknowns(self) -> int:
        """The size of the larger of the two least-squares problems."""
        return int(max(np.count_nonzero(side.coefficients) for side in (self.first, self.second)))

    def weights(self, per_square: float) -> float:
        """About how many weights it takes."""
        sides = (self.first, self.second)
        polynomials = len({(side.axes, index) for side in sides for index in side.indices if sum(index) > 1})
        entries = sum(np.count_nonzero(side.coefficients) for side in sides)
        return float(entries + per_square * (polynomials + 2 * self.rank))

    def values(self, tables: Tables, count: int) -> Array:
        """The expansion at the first ``count`` samples."""

        def part(rows: slice) -> Array:
            return np.einsum("km,km->m", self.first.values(tables, rows), self.second.values(tables, rows))

        return np.concatenate([part(rows) for rows in cores.chunks(count, 2 * _ROWS_AT_ONCE)])


def sweep(
    expansion: Expansion, tables: Tables, rows: Array, target: Array, weights: Array, worth: float, grow: bool
) -> Expansion:
    """Improve both groups' series for ``Σ (weights * (target - expansion))²`` over these samples.

    A term stays if it removes at least ``worth`` of that sum for each weight that it costs.
    New products are tried only if the expansion is to ``grow``.
    """
    sides = [_widened(expansion.first), _widened(expansion.second)]
    bases = [tables.products(side.axes, side.indices, rows) for side in sides]
    factors = [side.coefficients.T @ basis for side, basis in zip(sides, bases, strict=True)]
    residual = weights * (target - np.einsum("km,km->m", *factors))
    fresh = _new_terms(bases, weights * residual, grow * (1 + expansion.rank // 4))
    sides[0] = replace(sides[0], coefficients=np.pad(sides[0].coefficients, ((0, 0), (0, fresh.shape[1]))))
    sides[1] = replace(sides[1], coefficients=np.hstack([sides[1].coefficients, fresh]))
    for side, leniency in ((0, 0.3), (1, 1.0), (0, 1.0)):
        partners = sides[1 - side].coefficients.T @ bases[1 - side] * weights
        prices = _prices(sides[side], sides[1 - side])
        sides[side] = _solved(sides[side], bases[side], prices, partners, weights * target, leniency * worth)
    alive = sides[0].coefficients.any(axis=0) & sides[1].coefficients.any(axis=0)
    alive[:2] = True
    return Expansion(sides[0].trimmed(alive), sides[1].trimmed(alive))


def _widened(side: Factors) -> Factors:
    """``side`` with the polynomials next to its own. Steps of two reach past those that symmetry rules out."""
    known = np.array(side.indices)
    single = np.eye(len(side.axes), dtype=int)
    double = np.array([a + b for a, b in combinations_with_replacement(single, 2)])
    near = [known[:, None] + steps for steps in (single, 2 * single, -single)]
    if len(side.axes) == 1:
        near.append(np.arange(6 + known.max() * 3 // 2)[:, None])
    near.append(known[: None if len(side.axes) <= 3 else 1, None] + double)
    candidates = np.concatenate([part.reshape(-1, len(side.axes)) for part in near])
    candidates = candidates[(candidates >= 0).all(axis=1) & (candidates.max(axis=1) <= HIGHEST_DEGREE)]
    indices = list(dict.fromkeys([*side.indices, *map(tuple, candidates.tolist())]))
    padding = ((0, len(indices) - len(known)), (0, 0))
    return replace(side, indices=indices, coefficients=np.pad(side.coefficients, padding))


def _new_terms(bases: list[Array], pull: Array, count: int) -> Array:
    """Second factors for new products: the leading singular vectors of the residual's coefficients."""
    norms = [np.linalg.norm(basis, axis=1, keepdims=True) for basis in bases]
    correlations = (bases[0] * pull) @ bases[1].T / norms[0] / norms[1].T
    vectors = np.linalg.svd(correlations[1:, 1:], full_matrices=False)[2][:count].T
    vectors[np.abs(vectors) < 0.15 * np.abs(vectors).max(axis=0)] = 0
    return np.vstack([np.zeros(vectors.shape[1]), vectors])


def _prices(side: Factors, other: Factors) -> Array:
    """What each polynomial of ``side`` costs, given that those of ``other`` are paid for."""
    used = np.flatnonzero(other.coefficients.any(axis=1)) if side.axes == other.axes else []
    paid = {other.indices[row] for row in used}
    return _POLYNOMIAL_WEIGHTS * np.array([sum(index) > 1 and index not in paid for index in side.indices])


def _solved(
    side: Factors, basis: Array, prices: Array, partners: Array, target: Array, worth: float
) -> Factors:
    """The best sparse coefficients for one side while the other side's values, ``partners``, stay."""
    coefficients = side.coefficients.copy()
    residual = target - np.einsum("km,km->m", coefficients.T @ basis, partners)
    pulls, energies = basis @ (partners * residual).T, basis**2 @ (partners**2).T
    free = energies > 0
    free[:, side.unit] = False
    active = free & (coefficients != 0)
    coefficients[:, np.arange(len(partners)) != side.unit] *= active[:, np.arange(len(partners)) != side.unit]
    gains = np.divide(pulls**2, energies, np.zeros_like(pulls), where=free & ~active)
    gains /= _novelty(basis, np.abs(partners[1 - side.unit]), active)
    gains /= 1 + 0.3 * prices[:, None] * ~active.any(axis=1, keepdims=True)
    # A gain ignores what the other terms could give way, so it is too low: let many in, and prune exactly.
    ranked = np.argsort(-gains, axis=None, kind="stable")[: 12 + active.sum() // 3]
    active.flat[ranked[gains.flat[ranked] > 0.03 * worth]] = True
    active[0] = free[0]
    polynomial, term = np.nonzero(active)
    if not len(term):
        return side
    scales = np.sqrt(energies[polynomial, term])

    def gram(rows: slice) -> Array:
        columns = basis[polynomial, rows] * partners[term, rows]
        return columns @ columns.T

    parts = cores.chunks(len(target), max(_ROWS_AT_ONCE, len(target) // 8 + 1))
    normal = sum(cores.each(gram, parts) if len(term) > 150 else map(gram, parts)) / np.outer(scales, scales)
    root = np.linalg.inv(np.linalg.cholesky(normal + _RIDGE * np.eye(len(term))))
    inverse = root.T @ root
    solution = coefficients[polynomial, term] * scales + inverse @ (pulls[polynomial, term] / scales)
    groups = [(np.flatnonzero(term == k), _PRODUCT_WEIGHTS) for k in range(2, len(partners))]
    groups += [(np.flatnonzero(polynomial == j), prices[j]) for j in np.unique(polynomial) if prices[j]]
    costs = np.where(polynomial == 0, 1e-3, 1.0)  # A constant moves into a bias.
    coefficients[polynomial, term] = prune(solution, inverse, costs, groups, worth) / scales
    return replace(side, coefficients=coefficients)


def _novelty(basis: Array, weights: Array, active: Array) -> Array:
    """About what share of each unused polynomial the active ones of each term cannot stand in for."""
    used = active.any(axis=1)
    if not used.any():
        return np.ones(active.shape)
    rows = slice(None, None, max(1, len(weights) // (8 * used.sum() + 400)))
    columns = basis[:, rows] * weights[rows]
    columns /= np.linalg.norm(columns, axis=1, keepdims=True) + 1e-300
    overlaps = columns[used] @ columns.T
    explained = np.linalg.solve(overlaps[:, used] + 1e-9 * np.eye(used.sum()), overlaps)
    novel = np.where(used, 1.0, np.maximum(1e-6, 1 - np.einsum("ij,ij->j", explained, overlaps)))
    return novel[:, None] ** (active.sum(axis=0) / used.sum())
