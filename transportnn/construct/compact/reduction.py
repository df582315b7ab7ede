"""Shorter formulas for problems with many parameters.

In a long sum ``Σ c_j(η) φ_j(t, x)`` a few of the ``φ_j`` often span the others well enough. The sum
then keeps only those, with coefficients that mix the ``c_j`` and are computed once. A term that is
too small to matter goes the same way. Terms are compared by their integrals along characteristics, in
which a fast oscillation cancels. How many are kept is decided by the measured effect on ``u``.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.compact.task import Task
from transportnn.errors import InputError
from transportnn.problem.characteristics import trace
from transportnn.problem.expression import ONE, Expr, factors, linear, ordered, product, substitute, terms
from transportnn.problem.problem import Problem
from transportnn.problem.program import evaluate
from transportnn.problem.reference import value_along

LONG_SUM = 4  # Terms.
_PATHS, _LEGS, _NODES = 512, 4, 64  # Along a path, enough nodes for a hundred oscillations.
_TRIAL_TOLERANCE = 1e-5  # Of eps, as a share of the size of u: a step tolerance that is ample for comparing.


def separate(expr: Expr, moving: int) -> dict[Expr, Expr]:
    """``expr = Σ c φ`` as ``{φ: c}``, where no ``c`` depends on an input whose bit is set in ``moving``."""
    offset, parts = terms(expr)
    sums: dict[Expr, list[tuple[float, Expr]]] = {ONE: [(offset, ONE)]} if offset else {}
    for scale, term in parts:
        pairs = factors(term)[1]
        shape = product(pair for pair in pairs if pair[0].inputs & moving)
        sums.setdefault(shape, []).append((scale, product(p for p in pairs if not p[0].inputs & moving)))
    return {shape: linear(pairs) for shape, pairs in sums.items()}


def reductions(task: Task, shares: Sequence[float]) -> list[Problem]:
    """Problems with ever shorter sums, whose solutions are within these shares of ``eps`` of the true one."""
    problem = task.reference.problem
    plain = replace(problem, damping=problem.decay_rate, conservative=False)
    roots = [*plain.velocity, plain.damping, plain.source]
    moving = (2 << problem.n) - 1
    sums = {expr: separate(expr, moving) for expr in ordered(roots) if len(expr.args) >= LONG_SUM}
    sums = {expr: parts for expr, parts in sums.items() if expr.op == "linear" and len(parts) > LONG_SUM}
    if not sums:
        return [plain]
    samples, paths = task.yardstick.samples, _paths(problem, task.points(_PATHS))
    bases = {expr: _basis(parts, paths) for expr, parts in sums.items()}
    levels = np.unique(np.concatenate([basis.residuals for basis in bases.values()]))[::-1]

    @cache
    def attempt(index: int) -> tuple[float, Problem]:
        shorter = substitute(roots, {expr: basis.shortened(levels[index]) for expr, basis in bases.items()})
        trial = replace(plain, velocity=tuple(shorter[:-2]), damping=shorter[-2], source=shorter[-1])
        try:
            flow = trace(
                trial, samples.points, 0.0, max(task.reference.tolerance, _TRIAL_TOLERANCE / task.contrast)
            )
            return task.norm(value_along(trial, samples.points, flow)), trial
        except InputError:  # So short a sum lets characteristics go where the formulas fail.
            return np.inf, trial

    def shortest(share: float) -> Problem:
        # Short sums are cheap to try, so come from that side, and then bisect.
        failed, passed = -1, len(levels)
        while passed - failed > 1 + failed // 12 * (passed < len(levels) and failed > 0):
            index = min(2 * failed + 2, (failed + passed) // 2)
            failed, passed = (failed, index) if attempt(index)[0] <= share * task.eps else (index, passed)
        return attempt(passed)[1] if passed < len(levels) else plain

    return list(dict.fromkeys(map(shortest, shares)))


@dataclass(frozen=True, eq=False)
class _Basis:
    """A pivoted QR factorisation of the shapes of one sum, each scaled by the size of its coefficient."""

    shapes: list[Expr]
    coefficients: list[Expr]
    sizes: Array
    pivots: list[int]
    triangle: Array
    residuals: Array
    """What is left out after each pivot, as a share of the whole sum."""

    def shortened(self, level: float) -> Expr:
        count = 1 + int(np.argmax(self.residuals <= level))
        kept = self.pivots[:count]
        mixing = np.linalg.solve(self.triangle[:count, kept], self.triangle[:count])
        mixing *= self.sizes[kept, None] / self.sizes
        mixing[:, kept] = np.eye(count)
        mixed = (linear(zip(row.tolist(), self.coefficients, strict=True)) for row in mixing)
        return linear((1.0, c * self.shapes[pivot]) for c, pivot in zip(mixed, kept, strict=True))


def _paths(problem: Problem, points: Array) -> Array:
    """The corners of polygons along the characteristics, of shape ``(_LEGS + 1, len(points), d)``."""
    corners = np.repeat(points[None], _LEGS + 1, axis=0)
    corners[:, :, 0] *= np.linspace(1, 0, _LEGS + 1)[:, None]
    for late, early in pairwise(corners):
        early[:, problem.space] = trace(problem, late, early[:, 0], 1e-4).position
    return corners


def _integrals(shapes: list[Expr], paths: Array) -> Array:
    """For each shape, its integrals from the start of each path to each of its corners."""
    legs = []
    for late, early in pairwise(paths):
        nodes = (late + (node + 0.5) / _NODES * (early - late) for node in range(_NODES))
        total = sum(np.nan_to_num(evaluate(shapes, at), posinf=0, neginf=0) for at in nodes)
        legs.append(total * (late - early)[:, 0] / _NODES)
    return np.hstack(list(accumulate(legs)))


def _basis(parts: dict[Expr, Expr], paths: Array) -> _Basis:
    parts = {ONE: ONE * 0} | parts  # The constant costs nothing, so it is always the first pivot.
    sizes = np.abs(evaluate(list(parts.values()), paths[0])).max(axis=1)
    sizes = np.where(sizes > 0, sizes, 1e-9 * sizes.max())
    columns = _integrals(list(parts), paths) * sizes[:, None]
    norms = np.linalg.norm(columns, axis=1)
    whole, pivot = norms.sum(), 0
    pivots: list[int] = []
    triangle, residuals = [], []
    while norms.sum() > 1e-13 * whole and len(pivots) < min(len(parts), columns.shape[1] // 8):
        direction = columns[pivot] / norms[pivot]
        pivots.append(pivot)
        triangle.append(columns @ direction)
        columns -= np.outer(triangle[-1], direction)
        norms = np.linalg.norm(columns, axis=1)
        residuals.append(norms.sum() / whole)
        pivot = int(norms.argmax())
    residuals[-1] = 0.0
    return _Basis(list(parts), list(parts.values()), sizes, pivots, np.array(triangle), np.array(residuals))
