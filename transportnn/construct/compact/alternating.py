"""One sweep of alternating linear least squares on a low-rank expansion.

In a network a coefficient costs one weight, but a polynomial or a product costs whole squares. So
terms come and go by their *worth*: the squared error that they remove for each weight that they cost.
"""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from transportnn import cores
from transportnn.arrays import Array
from transportnn.construct.compact.lowrank import Expansion, Factors, Tables
from transportnn.construct.compact.pruning import prune

HIGHEST_DEGREE = 400
_POLYNOMIAL_WEIGHTS, _PRODUCT_WEIGHTS = 12.0, 24.0  # For the least important ones, which set the margin.
_RIDGE = 1e-9  # Keeps the normal equations solvable where polynomials coincide on the samples.
_LENIENCY = 0.5  # A new product gets this far with one fitted factor, before it must show its full worth.
_NEWCOMERS = 100  # Coefficients tried in each solve, besides a third as many as there already are.
_NEWCOMER_COST = 2.5  # The best of so many fits some noise too, so it must earn more than one weight.
_MOST_NEIGHBOURS = 400  # Those of the most used polynomials come first.
_LARGE = 400  # Unknowns. Beyond them, the next sweep's first solve stands in for this one's last.
_GRAM_PARTS = 4  # Fixed, so that the sums round alike on any number of cores.


@dataclass(frozen=True, eq=False)
class _Rows:
    """The samples of one least-squares problem, with each side's polynomials on them."""

    bases: list[Array]
    target: Array
    weights: Array

    def factors(self, sides: list[Factors]) -> list[Array]:
        return [side.coefficients.T @ basis for side, basis in zip(sides, self.bases, strict=True)]

    def residual(self, factors: list[Array]) -> Array:
        return self.weights * (self.target - np.einsum("km,km->m", *factors))


def sweep(
    expansion: Expansion, tables: Tables, rows: Array, target: Array, weights: Array, worth: float, grow: bool
) -> Expansion:
    """Lower ``Σ (weights * (target - expansion))²`` over these rows, with terms of at least this worth.

    New products are tried only if the expansion is to ``grow``.
    """
    sides = [_widened(expansion.first), _widened(expansion.second)]
    samples = _Rows([tables.products(side.axes, side.indices, rows) for side in sides], target, weights)
    if grow:
        pull = weights * samples.residual(samples.factors(sides))
        fresh = _new_terms(samples.bases, pull, 1 + expansion.rank // 8)
        # Polynomials that are already paid for, but far from orthogonal under the weights.
        known = [len(side.indices) for side in (expansion.first, expansion.second)]
        whitened = _new_terms(
            [b[:n] for b, n in zip(samples.bases, known, strict=True)], pull, 1 + expansion.rank // 5, weights
        )
        fresh = np.hstack([fresh, np.pad(whitened, ((0, len(fresh) - len(whitened)), (0, 0)))])
        sides[0] = replace(
            sides[0], coefficients=np.pad(sides[0].coefficients, ((0, 0), (0, fresh.shape[1])))
        )
        sides[1] = replace(sides[1], coefficients=np.hstack([sides[1].coefficients, fresh]))
        sides[0] = _solved(sides, 0, samples, _LENIENCY * worth)
    for side in (1,) if grow and expansion.unknowns > _LARGE else (1, 0):
        sides[side] = _solved(sides, side, samples, worth)
    alive = np.logical_and(*(np.count_nonzero(side.coefficients, axis=0) for side in sides))
    alive[:2] = True
    return Expansion(sides[0].trimmed(alive), sides[1].trimmed(alive))


def compressed(expansion: Expansion, tables: Tables, rows: Array, weights: Array, worth: float) -> Expansion:
    """The same function, to well within ``worth``, with its products rotated to their singular vectors.

    Sparse sweeps cannot rotate one term into another, so without this the rank would creep up.
    """
    sides = [expansion.first, expansion.second]
    if expansion.rank < 2:
        return expansion
    share = weights / np.linalg.norm(weights)
    bases = [tables.products(side.axes, side.indices, rows) for side in sides]
    first, second = (side.coefficients.copy() for side in sides)
    # The means of the factors move into the two terms that need no product.
    means = [side[:, 2:].T @ (basis @ share**2) for side, basis in zip((first, second), bases, strict=True)]
    first[:, 0] += first[:, 2:] @ means[1]
    first[0, 2:] -= means[0]
    second[0, 2:] -= means[1]
    second[:, 1] += second[:, 2:] @ means[0]
    pairs = zip((first, second), bases, strict=True)
    r_first, r_second = (np.asarray(np.linalg.qr((c[:, 2:].T @ basis * share).T, "r")) for c, basis in pairs)
    left, sizes, right = np.linalg.svd(r_first @ r_second.T)
    # A coefficient of this size or less adds far less than `worth`, wherever the weight lies.
    negligible = 0.05 * np.sqrt(worth) / np.linalg.norm(weights)
    count = np.count_nonzero(sizes > negligible)
    a, b = first[:, 2:] @ r_second.T @ right[:count].T, second[:, 2:] @ r_first.T @ left[:, :count]
    a, b = a * (np.abs(a) > negligible), b * (np.abs(b) > negligible) / sizes[:count]
    first, second = np.hstack([first[:, :2], a]), np.hstack([second[:, :2], b])
    return Expansion(replace(sides[0], coefficients=first), replace(sides[1], coefficients=second))


def _widened(side: Factors) -> Factors:
    """``side`` with the polynomials near its own. Steps of two reach past those that symmetry rules out."""
    known = np.array(side.indices)[np.argsort(-np.count_nonzero(side.coefficients, axis=1), kind="stable")]
    single = np.eye(len(side.axes), dtype=int)
    double = np.array([a + b for a, b in combinations_with_replacement(single, 2)])
    steps = np.vstack([single, -single, double if len(side.axes) <= 3 else 2 * single])
    candidates = np.vstack([double, (known[:, None] + steps).reshape(-1, len(side.axes))])
    if len(side.axes) == 1:
        candidates = np.vstack([candidates, np.arange(24 + 2 * known.max())[:, None]])
    candidates = candidates[(candidates >= 0).all(axis=1) & (candidates.max(axis=1) <= HIGHEST_DEGREE)]
    indices = list(dict.fromkeys([*side.indices, *map(tuple, candidates.tolist())]))[
        : len(known) + _MOST_NEIGHBOURS
    ]
    padding = ((0, len(indices) - len(known)), (0, 0))
    return replace(side, indices=indices, coefficients=np.pad(side.coefficients, padding))


def _new_terms(bases: list[Array], pull: Array, count: int, weights: Array | None = None) -> Array:
    """Second factors for new products: the leading singular vectors of the residual's coefficients.

    These refer to the polynomials as they are, or made orthonormal under ``weights``.
    """
    correlations = (bases[0] * pull) @ bases[1].T
    if weights is None:
        scales = [np.sqrt(np.einsum("jm,jm->j", basis, basis)) + 1e-150 for basis in bases]
        vectors = np.linalg.svd(correlations / np.outer(*scales), full_matrices=False)[2][:count].T
        return vectors * (np.abs(vectors) >= 0.02 * np.abs(vectors).max(axis=0))
    grams = [columns @ columns.T for columns in (basis * (weights / weights.max()) for basis in bases)]
    left, right = (_inverse_root(gram / gram[0, 0], 1e-7) for gram in grams)
    return right.T @ np.linalg.svd(left @ correlations @ right.T, full_matrices=False)[2][:count].T


def _solved(sides: list[Factors], moving: int, samples: _Rows, worth: float) -> Factors:
    """The best sparse coefficients for one side while the other stays as it is."""
    side, other, basis = sides[moving], sides[1 - moving], samples.bases[moving]
    factors = samples.factors(sides)
    partners = factors[1 - moving] * samples.weights
    pulls, energies = basis @ (partners * samples.residual(factors)).T, basis**2 @ (partners**2).T
    paid = set(other.trimmed(slice(None)).indices if side.axes == other.axes else [])
    prices = _POLYNOMIAL_WEIGHTS * np.array([sum(index) > 1 and index not in paid for index in side.indices])
    # Of two polynomials that can stand in for each other, the lower is to stay.
    prices *= 0.3 + 0.1 * np.sum(side.indices, axis=1)

    free = (energies > 0) & (np.arange(len(partners)) != side.unit)
    active = free & (side.coefficients != 0)
    gains = np.divide(pulls**2, energies, np.zeros_like(pulls), where=free & ~active)
    gains /= _novelty(basis, samples.weights, active)
    gains /= 1 + 0.3 * prices[:, None] * ~active.any(axis=1, keepdims=True)
    # A gain ignores what the other terms could give way, so it is too low: let many in, and prune exactly.
    ranked = np.argsort(-gains, axis=None, kind="stable")[: _NEWCOMERS + active.sum() // 3]
    active.flat[ranked[gains.flat[ranked] > 0.003 * worth]] = True
    active[0] = free[0]
    polynomial, term = np.nonzero(active)

    scales = np.sqrt(energies[active])
    inverse = _inverse_gram(basis, partners, polynomial, term, scales)
    solution = side.coefficients[active] * scales + inverse @ (pulls[active] / scales)
    products, priced = np.arange(2, len(partners)), np.flatnonzero(prices * active.any(axis=1))
    groups = np.vstack([term == products[:, None], polynomial == priced[:, None]])
    costs = np.where(side.coefficients[active] == 0, _NEWCOMER_COST, 1.0)
    costs[polynomial == 0] = 1e-3  # A constant moves into a bias.
    prune(
        solution,
        inverse,
        costs,
        groups,
        np.append(np.full(len(products), _PRODUCT_WEIGHTS), prices[priced]),
        float(worth),
    )
    coefficients = side.coefficients * (np.arange(len(partners)) == side.unit)
    coefficients[active] = solution / scales
    return replace(side, coefficients=coefficients)


def _inverse_gram(basis: Array, partners: Array, polynomial: Array, term: Array, scales: Array) -> Array:
    """The inverse of the normal matrix for the columns ``basis[polynomial] * partners[term] / scales``."""

    def gram(rows: slice) -> Array:
        columns = basis[polynomial, rows]
        columns *= partners[term, rows]
        return columns @ columns.T

    def part(start: int) -> Array:
        return sum(map(gram, blocks[start::_GRAM_PARTS]), np.zeros((len(term), len(term))))

    blocks = cores.chunks(basis.shape[1], 512)
    normal = sum(cores.each(part, range(_GRAM_PARTS))) / np.outer(scales, scales)
    # Through the Cholesky factor, because pruning needs an inverse that is exactly symmetric.
    root = _inverse_root(normal, _RIDGE)
    return root.T @ root


def _inverse_root(gram: Array, ridge: float) -> Array:
    return _inverse_triangle(np.linalg.cholesky(gram + ridge * np.eye(len(gram))))


def _inverse_triangle(lower: Array) -> Array:
    half = len(lower) // 2
    if half < 32:
        return np.linalg.inv(lower)
    top, bottom = _inverse_triangle(lower[:half, :half]), _inverse_triangle(lower[half:, half:])
    return np.block([[top, np.zeros((half, len(bottom)))], [-bottom @ lower[half:, :half] @ top, bottom]])


def _novelty(basis: Array, weights: Array, active: Array) -> Array:
    """About what share of each unused polynomial the active ones of each term cannot stand in for."""
    used = active.any(axis=1)
    if not used.any():
        return np.ones(active.shape)
    rows = slice(None, None, max(1, len(weights) // (8 * used.sum() + 400)))
    columns = basis[:, rows] * weights[rows]
    columns /= np.linalg.norm(columns, axis=1, keepdims=True) + 1e-150
    overlaps = columns[used] @ columns.T
    explained = np.linalg.solve(overlaps[:, used] + _RIDGE * np.eye(used.sum()), overlaps)
    novel = np.where(used, 1.0, np.maximum(1e-6, 1 - np.einsum("ij,ij->j", explained, overlaps)))
    return novel[:, None] ** (active.sum(axis=0) / used.sum())
