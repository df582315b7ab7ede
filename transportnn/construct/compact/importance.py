"""How accurately each smooth map is needed, point by point.

``outer`` is ``u`` as a formula in the *ends* of a characteristic: rows of ``(t, foot, η, amplitude, gain)``.
"""

from collections.abc import Callable

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.compact.task import Task
from transportnn.problem.characteristics import trace
from transportnn.problem.expression import Expr, used_inputs, variable
from transportnn.problem.problem import Problem
from transportnn.problem.program import evaluate

_LANDMARKS = 128
_ROOM = 0.3  # Of its distance from the nearest steep place: how far a foot in a flat part may stray.
_MEAN_TO_MAXIMUM = 2.0  # Under a mean norm, a fit's largest error may be this multiple of a uniform one.
_LEAST_SHARE = 0.005  # Of the largest weight. A wider spread makes the least squares ill-conditioned.
_PROBES = 4096


def outer(problem: Problem) -> Expr:
    """``u0(foot) * amplitude + gain``."""
    return problem.initial * variable(problem.d) + variable(problem.d + 1)


def ends_of(task: Task, problem: Problem, points: Array) -> Array:
    """The ends of the characteristics through ``points``."""
    flow = trace(problem, points, 0.0, task.reference.tolerance / 10)
    ends = np.column_stack([points, np.exp(-flow.decay), flow.gain])
    ends[:, problem.space] = flow.position
    return ends


def shifter(problem: Problem, ends: Array, column: int) -> Callable[[float], Array]:
    """How much ``u`` changes at each row if this column is off by a given amount, either way."""
    formula = [outer(problem)]
    exact, moved = evaluate(formula, ends)[0], ends.copy()

    def change(shift: float) -> Array:
        changes = []
        for sign in (1, -1):
            moved[:, column] = ends[:, column] + sign * shift
            changes.append(np.abs(evaluate(formula, moved)[0] - exact))
        return np.nan_to_num(np.fmax(*changes))

    return change


def importance(task: Task, problem: Problem, ends: Array, column: int, goal: float) -> Array:
    """One over the error that this column may have at each row, for an error of ``goal`` in ``u``."""
    span = float(np.ptp(ends[:, column])) or float(np.abs(ends[:, column]).max()) or 1.0
    samples = task.yardstick.samples
    if problem.norm is not None:
        change = shifter(problem, ends_of(task, problem, samples.points), column)
        shift = _largest_shift(lambda shift: samples.norm(change(shift)), span, goal)
        return np.full(len(ends), 1 / (_MEAN_TO_MAXIMUM * shift))
    probe = shifter(problem, ends[:: 1 + len(ends) // _PROBES], column)
    shift = _largest_shift(lambda shift: probe(shift).max(), span, goal)
    weights = np.maximum(shifter(problem, ends, column)(shift) / goal, _LEAST_SHARE) / shift
    steep = np.flatnonzero(weights > min(30 / span + 2 * _LEAST_SHARE / shift, weights.max() / 2))
    if column > problem.n:
        return np.maximum(weights, 1 / span)
    landmarks = task.rng.permutation(steep)[:_LANDMARKS]
    places = ends[:, [axis for axis in used_inputs(problem.initial) if axis <= problem.n]]
    places = ((places - places.mean(axis=0)) / (np.ptp(places, axis=0) + 1e-300)).T.astype(np.float32, "C")
    room = np.full(len(ends), _ROOM, dtype=np.float32)
    for landmark in landmarks:
        gaps = np.sqrt(((places - places[:, [landmark]]) ** 2).sum(axis=0))
        np.minimum(room, _ROOM * gaps + float(1 / (span * weights[landmark])), out=room)
    # The landmarks only dot the steep part.
    return np.maximum(weights, 1 / (span * (room.astype(float) + 1e-3)))


def _largest_shift(effect: Callable[[float], float], span: float, goal: float) -> float:
    low, high = 1e-16 * span, span
    while high > 1.1 * low:
        middle = (low * high) ** 0.5
        low, high = (middle, high) if effect(middle) <= goal else (low, middle)
    return low
