"""The values of the network of Theorem 2.6, from only those patches that are live at each point.

A product with a zero factor is exactly zero, so every other patch contributes nothing. A patch's
coefficients are fitted when it is first needed, and do not depend on what was asked for.
"""

import math
import threading

import numpy as np
from numba import uint64

from transportnn import cores
from transportnn.arrays import Array, Function
from transportnn.construct.paper.polynomial import Basis
from transportnn.kernels import kernel

HALF_SUPPORT = 2 / 3
"""A trapezoid is 1 within a third of a cell of its knot, and 0 beyond two thirds."""

MOST_DIMENSIONS = 12
"""Up to ``2^d`` patches are live at one point."""

_TABLE_BITS = 21  # The table holds about 2²¹ coefficients, 16 MB, and starts afresh when it is full.
_PAIRS = 1 << 16  # Of a point and a patch, in one pass.
_LANES = 64
_NODES_PER_CALL = 1 << 16


def support(knots: Array, cells: int) -> tuple[Array, Array]:
    """The ends of the patches at these knots, in cells, clipped to the cube."""
    return np.maximum(knots - HALF_SUPPORT, 0), np.minimum(knots + HALF_SUPPORT, cells)


def coefficients(function: Function, basis: Basis, cells: int, knots: Array) -> Array:
    """The local polynomials of ``function`` on the unit cube, of shape ``(patches, outputs, monomials)``."""
    fitted = []
    for rows in cores.chunks(len(knots), max(1, _NODES_PER_CALL // len(basis.nodes))):
        low, high = support(knots[rows, None], cells)
        nodes = (low + (high - low) * basis.nodes) / cells
        values = function(nodes.reshape(-1, knots.shape[1])).reshape(*nodes.shape[:2], -1)
        # Unlike a matrix product, einsum rounds each patch alike in any batch.
        fitted.append(np.einsum("pon,mn->pom", np.ascontiguousarray(values.transpose(0, 2, 1)), basis.fit))
    return np.concatenate(fitted)


class Patches:
    """The realisation on the unit cube, with a hash table of the patches fitted so far."""

    def __init__(self, function: Function, basis: Basis, outputs: int, cells: int, levels: int) -> None:
        self._function, self._basis, self._cells, self._pieces = function, basis, cells, 2.0 ** (levels - 1)
        monomials, dimension = len(basis.parents), basis.nodes.shape[1]
        rows = 1 << max(MOST_DIMENSIONS + 1, _TABLE_BITS - (outputs * monomials + dimension).bit_length())
        self._knots = np.empty((rows, dimension), dtype=np.int64)
        self._coefficients = np.empty((rows, outputs, monomials))
        self._slots = np.zeros(2 * rows, dtype=np.int32)
        self._count = 0
        self._lock = threading.Lock()

    def __call__(self, points: Array) -> Array:
        positions = np.ascontiguousarray(points * self._cells)
        values = np.zeros((len(points), self._coefficients.shape[1]))
        with self._lock:
            done = 0
            while done < len(points):
                pairs, done = self._live_pairs(positions, done)
                table = (self._knots, self._coefficients, self._basis.parents, self._basis.axes)
                _add_patches(positions, pairs, self._cells, self._pieces, *table, values)
        return values

    def _live_pairs(self, positions: Array, start: int) -> tuple[Array, int]:
        """Rows of (point, patch) for as many points as fit, with every such patch fitted."""
        if self._count + 2**MOST_DIMENSIONS > len(self._knots):
            self._slots[:], self._count = 0, 0
        known, pairs = self._count, np.empty((_PAIRS, 2), dtype=np.int64)
        self._count = len(
            self._knots
        )  # Should the fit fail, the next call finds the table full and clears it.
        stop, found, count = _locate(positions, start, self._cells, self._slots, self._knots, known, pairs)
        if count > known:
            new = self._knots[known:count]
            self._coefficients[known:count] = coefficients(self._function, self._basis, self._cells, new)
        self._count = count
        return pairs[:found], stop


@kernel
def _locate(
    positions: Array, start: int, cells: int, slots: Array, knots: Array, count: int, pairs: Array
) -> tuple[int, int, int]:
    """List the live patches, and enter new ones in the table. Returns the points, pairs and rows reached."""
    dimension, found = positions.shape[1], 0
    first, last, knot = (
        np.empty(dimension, np.int64),
        np.empty(dimension, np.int64),
        np.empty(dimension, np.int64),
    )
    for point in range(start, len(positions)):
        live = 1
        for axis in range(dimension):
            first[axis] = max(0, math.ceil(positions[point, axis] - HALF_SUPPORT))
            last[axis] = min(cells, math.floor(positions[point, axis] + HALF_SUPPORT))
            knot[axis] = first[axis]
            live *= max(0, last[axis] - first[axis] + 1)
        if found + live > len(pairs) or count + live > len(knots):
            return point, found, count
        for _ in range(live):
            slot = 0
            for axis in range(dimension):
                slot = (slot + knot[axis]) * 0x2545F4914F6CDD1D
            slot = (slot >> 32) & (len(slots) - 1)
            while slots[slot]:
                differences = 0
                for axis in range(dimension):
                    differences |= knots[slots[slot] - 1, axis] ^ knot[axis]
                if differences == 0:
                    break
                slot = (slot + 1) & (len(slots) - 1)
            if slots[slot] == 0:
                for axis in range(dimension):
                    knots[count, axis] = knot[axis]
                count += 1
                slots[slot] = count
            pairs[found, 0], pairs[found, 1] = point, slots[slot] - 1
            found += 1
            for axis in range(dimension):  # On to the next knot, as an odometer turns.
                if knot[axis] < last[axis]:
                    knot[axis] += 1
                    break
                knot[axis] = first[axis]
    return len(positions), found, count


@kernel
def sawtooth_product(a: float, b: float, pieces: float) -> float:
    """What `sawtooth.product` realises on ``[0, 1]²``, in closed form, for ``pieces = 2^(levels - 1)``."""
    alpha, beta = a * pieces - np.floor(a * pieces), b * pieces - np.floor(b * pieces)
    return a * b - (alpha * beta - max(0.0, alpha + beta - 1)) * (1 / (pieces * pieces))


@kernel
def _add_patches(
    positions: Array,
    pairs: Array,
    cells: int,
    pieces: float,
    knots: Array,
    coefficients: Array,
    parents: Array,
    axes: Array,
    values: Array,
) -> None:
    """Add each pair's patch to its point's values. The products of `_LANES` pairs run side by side."""
    lanes, dimension = uint64(_LANES), positions.shape[1]
    at, knot = np.zeros(_LANES), np.zeros(_LANES)
    local, terms = np.zeros((dimension, _LANES)), np.zeros((len(parents), _LANES))
    for start in range(0, len(pairs), _LANES):
        block = pairs[start : start + _LANES]
        terms[0] = 1.0
        for axis in range(dimension):
            for i in range(len(block)):
                at[i], knot[i] = positions[block[i, 0], axis], knots[block[i, 1], axis]
            for i in range(lanes):
                low, high = max(knot[i] - HALF_SUPPORT, 0.0), min(knot[i] + HALF_SUPPORT, cells)
                local[axis, i] = min(1.0, max(0.0, (at[i] - low) / (high - low)))
                trapezoid = min(1.0, max(0.0, 2 - 3 * abs(at[i] - knot[i])))
                terms[0, i] = sawtooth_product(terms[0, i], trapezoid, pieces)
        for monomial in range(1, len(parents)):
            term, parent, factor = terms[monomial], terms[parents[monomial]], local[axes[monomial]]
            for i in range(lanes):
                term[i] = sawtooth_product(parent[i], factor[i], pieces)
        for i in range(len(block)):
            point, patch = uint64(block[i, 0]), uint64(block[i, 1])
            for output in range(values.shape[1]):
                total = 0.0
                for monomial in range(len(parents)):
                    total += coefficients[patch, output, monomial] * terms[monomial, i]
                values[point, output] += total
