"""Sparse low-rank Chebyshev expansions.

The variables are split in two groups, and ``f ≈ a_0 + b_1 + Σ_k a_k b_k`` with each ``a_k`` a sparse
Chebyshev series in the first group and each ``b_k`` one in the second.
"""

from dataclasses import dataclass, replace

import numpy as np

from transportnn import cores
from transportnn.arrays import Array
from transportnn.construct.compact.chebyshev import Index

_ROWS_AT_ONCE = 4096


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

    def trimmed(self, columns: Array | slice) -> "Factors":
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
        polynomials = {(side.axes, index) for side in sides for index in side.indices if sum(index) > 1}
        entries = sum(np.count_nonzero(side.coefficients) for side in sides)
        return float(entries + per_square * (len(polynomials) + 2 * self.rank))

    def values(self, tables: Tables, count: int) -> Array:
        """The expansion at the first ``count`` samples."""

        def part(rows: slice) -> Array:
            return np.einsum("km,km->m", self.first.values(tables, rows), self.second.values(tables, rows))

        return np.concatenate([part(rows) for rows in cores.chunks(count, _ROWS_AT_ONCE)])
