"""The reference solution ``u = u0(X(0)) e^(-B(0)) + ∫ f e^(-B)``, checked at every point."""

from collections.abc import Sequence

import numpy as np

from transportnn.arrays import Array
from transportnn.errors import InputError
from transportnn.problem.characteristics import Flow, nudges, trace
from transportnn.problem.expression import Expr
from transportnn.problem.problem import Problem
from transportnn.problem.program import compile_program

_LOOSEST, _TIGHTEST = 1e-6, 1e-15  # Step tolerances. A looser one could miss a feature in both solves.
_REFINEMENT = 30.0  # Between two solves: enough that their difference is the coarser one's error.
_DEFAULT_ACCURACY = 1e-11  # Of the size of u.


def solution(problem: Problem, points: Array, accuracy: float | None = None) -> Array:
    """``u`` at ``points``. Each is solved again, more tightly, until two values agree to ``accuracy``.

    Without an ``accuracy``, and for discontinuous data, a point that never settles keeps its best value.
    """
    tolerance = _DEFAULT_ACCURACY if accuracy is None else min(_LOOSEST, max(accuracy, 1e-13))
    values = solve(problem, points, tolerance)
    target = accuracy or _DEFAULT_ACCURACY * float(np.max(np.abs(values), initial=0))
    open_rows = np.arange(len(points))
    while len(open_rows) and tolerance > _TIGHTEST:
        tolerance /= _REFINEMENT
        finer = solve(problem, points[open_rows], tolerance)
        change = np.maximum(np.abs(finer - values[open_rows]), np.spacing(np.abs(finer)))
        values[open_rows] = finer
        open_rows = open_rows[change > target]
    if len(open_rows) and accuracy is not None and problem.norm is None:
        raise InputError(
            f"{problem.place('')}: float64 cannot deliver the solution to {accuracy:.1g} at "
            f"{problem.describe(points[open_rows[0]])}. Use a larger tolerance."
        )
    return values


def solve(problem: Problem, points: Array, tolerance: float) -> Array:
    """``u`` at ``points`` from one unchecked solve with this step tolerance."""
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
