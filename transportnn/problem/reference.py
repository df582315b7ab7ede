"""The reference solution ``u = u0(X(0)) e^(-B(0)) + ∫ f e^(-B)``, checked at every point."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from transportnn.arrays import Array
from transportnn.errors import InputError
from transportnn.problem.characteristics import Flow, nudges, trace, work_per_step
from transportnn.problem.expression import Expr, ordered
from transportnn.problem.problem import Problem
from transportnn.problem.program import compile_program

MARGIN = 100
"""How many times more accurate than a tolerance the reference solution is."""

_LOOSEST, _TIGHTEST = 1e-6, 1e-15  # Step tolerances. A looser one could miss a feature in both solves.
_REFINEMENT = 30.0  # Between two solves: enough that their difference is the coarser one's error.
_DEFAULT_ACCURACY = 1e-11  # Of the size of u.
_PILOT_POINTS = 256


@dataclass(frozen=True, eq=False)
class Reference:
    """The solution of a problem to a given accuracy."""

    problem: Problem
    accuracy: float
    tolerance: float
    """A step tolerance that reached this accuracy on a pilot sample."""
    work: float
    """The instructions that a typical characteristic takes."""

    def __call__(self, points: Array) -> Array:
        """``u``, checked at each point."""
        return _settle(self.problem, points, self.tolerance, self.accuracy)

    def precise(self, points: Array) -> Array:
        """``u`` with digits to spare, for the few points whose error is reported."""
        return _settle(self.problem, points, max(self.tolerance / MARGIN, 100 * _TIGHTEST), self.accuracy)

    def unchecked(self, points: Array) -> Array:
        """``u`` at less than half the cost, for a search whose results are checked afterwards."""
        return _solve(self.problem, points, self.tolerance)


@lru_cache(maxsize=4)
def reference_for(problem: Problem, eps: float) -> Reference:
    """The reference solution against which an error of ``eps`` can be measured."""
    points = np.random.default_rng(0).uniform(problem.lower, problem.upper, (_PILOT_POINTS, problem.d))
    tolerance, accuracy = _LOOSEST, eps / MARGIN
    values = _solve(problem, points, tolerance)
    if problem.norm is not None:  # A jump that is misplaced by δ costs δ^(1/p).
        misplacement = (eps / max(eps, float(np.ptp(values)))) ** problem.norm / MARGIN**2
        tolerance = min(tolerance, max(misplacement, 100 * _TIGHTEST))
    while tolerance > 1000 * _TIGHTEST:
        finer = _solve(problem, points, tolerance / _REFINEMENT)
        if np.abs(finer - values).max() <= accuracy / 2:
            break
        tolerance, values = tolerance / _REFINEMENT, finer
    steps = float(trace(problem, points, 0.0, tolerance).steps.mean())
    return Reference(problem, accuracy, tolerance, max(1.0, steps) * work_per_step(problem))


def solution(problem: Problem, points: Array, accuracy: float | None = None) -> Array:
    """``u`` at ``points``, to ``accuracy`` or else as well as float64 allows."""
    if accuracy is not None:
        return _settle(problem, points, min(_LOOSEST, max(accuracy, 100 * _TIGHTEST)), accuracy)
    return _settle(problem, points, _DEFAULT_ACCURACY, None)


def _settle(problem: Problem, points: Array, tolerance: float, accuracy: float | None) -> Array:
    """Solve each point again, more tightly, until two successive values agree to ``accuracy``.

    Without an ``accuracy``, or on a jump of the data, a point that never settles keeps its best value.
    """
    values = _solve(problem, points, tolerance)
    target = accuracy or _DEFAULT_ACCURACY * float(np.max(np.abs(values), initial=0))
    open_rows = np.arange(len(points))
    while len(open_rows) and tolerance > _TIGHTEST:
        tolerance /= _REFINEMENT
        finer = _solve(problem, points[open_rows], tolerance)
        change = np.maximum(np.abs(finer - values[open_rows]), np.spacing(np.abs(finer)))
        values[open_rows] = finer
        open_rows = open_rows[change > target]
    may_jump = any(expr.op == "where" for expr in ordered([problem.initial]))
    if len(open_rows) and accuracy is not None and not may_jump:
        raise InputError(
            f"{problem.place('')}: the reference solution must be good to {accuracy:.1g}, which float64 "
            f"cannot deliver at {problem.describe(points[open_rows[0]])}. Use a larger tolerance."
        )
    return values


def _solve(problem: Problem, points: Array, tolerance: float) -> Array:
    return value_along(problem, points, trace(problem, points, 0.0, tolerance))


def value_along(problem: Problem, points: Array, flow: Flow) -> Array:
    """``u`` at ``points``, given their characteristics back to time 0."""
    origins = feet(problem, points, flow)
    initial = evaluate_limits(problem, [problem.initial], origins)[0]
    with np.errstate(over="ignore", invalid="ignore"):
        values = initial * np.exp(-flow.decay) + flow.gain
    if not np.isfinite(values).all():
        row = int(np.argmin(np.isfinite(values)))
        point = problem.describe(points[row])
        if np.isfinite(initial[row]):
            raise InputError(f"{problem.place('damping')}: u overflows at {point}. Shorten the time.")
        raise InputError(
            f"{problem.place('initial')}: initial is not finite at {problem.describe(origins[row])}, "
            f"where the characteristic through {point} starts. "
            "Characteristics leave the box, so a formula must hold wherever they go."
        )
    return values


def feet(problem: Problem, points: Array, flow: Flow) -> Array:
    """The points ``(0, X(0), η)`` at which these characteristics start."""
    origins = points.copy()
    origins[:, 0], origins[:, problem.space] = 0.0, flow.position
    return origins


def evaluate_limits(problem: Problem, roots: Sequence[Expr], points: Array) -> Array:
    """Like `evaluate`, but where a formula reads 0/0 its value comes from just beside the point."""
    program = compile_program(roots, problem.d)
    values = program(points)
    for side in (1.0, -1.0):
        rows = np.flatnonzero(np.isnan(values).any(axis=0))
        if len(rows):
            values[:, rows] = program(points[rows] + side * nudges(problem))
    return values
