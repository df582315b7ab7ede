"""The ``spectral`` front end: ``u = u0(foot) * amplitude + gain`` with the smooth maps expanded.

Each map is a low-rank Chebyshev expansion that is accurate only as far as ``u`` needs: where ``u0`` is
flat, the foot need only stay in the flat part. The network is shallow, and small while ``d`` is.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.compact.chebyshev import normalised, shared, tensor_products
from transportnn.construct.compact.coordinates import coordinate_sets
from transportnn.construct.compact.fitting import Split, Target, fit
from transportnn.construct.compact.lowrank import Expansion, Tables
from transportnn.construct.compact.task import Design, Task
from transportnn.errors import LimitError
from transportnn.measure.samples import chebyshev_points
from transportnn.problem.characteristics import trace
from transportnn.problem.expression import ONE, ZERO, Expr, linear, substitute, used_inputs, variable
from transportnn.problem.problem import Problem
from transportnn.problem.program import evaluate

MOST_VARIABLES = 24
_POOL = 900  # Samples of each kind, for each variable and each digit of accuracy.
_LANDMARKS = 192
_MEAN_TO_MAXIMUM = 2.0  # Under a mean norm, a fit's largest error may be this multiple of a uniform one.


@dataclass(frozen=True, eq=False)
class _Map:
    """An expansion, with the normalised variables that it is written in."""

    expansion: Expansion
    variables: list[Expr]

    def keys(self, side: int) -> list[tuple[tuple[Expr, int], ...]]:
        factors = (self.expansion.first, self.expansion.second)[side]
        pairs = (zip(factors.axes, index, strict=True) for index in factors.indices)
        return [tuple((self.variables[axis], degree) for axis, degree in pair if degree) for pair in pairs]


def design_spectral(task: Task, problem: Problem, share: float, ceiling: float) -> Design:
    """Expansions for ``problem`` that together err by about ``share * eps``, under ``ceiling`` weights."""
    amplitude, gain = problem.d, problem.d + 1
    integrands = {
        axis: [problem.velocity[axis - 1]] for axis in used_inputs(problem.initial) if axis <= problem.n
    }
    if problem.damping is not ZERO and problem.initial is not ZERO:
        integrands[amplitude] = [problem.damping]
    if problem.source is not ZERO:
        integrands[gain] = [problem.source, problem.damping]
    outer = problem.initial * variable(amplitude) + variable(gain)
    sets = {column: coordinate_sets(problem, formulas) for column, formulas in integrands.items()}
    dimension = max((len(a) + len(b) for choices in sets.values() for a, b in choices), default=1)
    if dimension > MOST_VARIABLES:
        raise _refusal(problem, f"would have {dimension} variables, and the limit is {MOST_VARIABLES}")
    goal = share * task.eps / max(1, len(integrands)) ** 0.6
    digits = np.log10(max(10.0, np.ptp(task.yardstick.samples.values) / task.eps))
    count = int(_POOL * min(dimension, 6) * (1 + digits))
    points = np.vstack([task.points(count), chebyshev_points(problem.lower, problem.upper, count, task.rng)])
    ends = _ends(task, problem, points)
    if problem.norm is None and (axes := [axis for axis in integrands if axis <= problem.n]):
        # Where u0 is steep on only a small part of the box, that part gets samples of its own.
        changes = sum(_shifter(outer, ends, axis)(1e-3 * np.ptp(ends[:, axis])) for axis in axes)
        steep = points[changes > 0.02 * np.max(changes)]
        if 0 < len(steep) < count:
            more = steep[task.rng.integers(len(steep), size=count - len(steep))]
            more += 0.04 * (problem.upper - problem.lower) * task.rng.standard_normal(more.shape)
            more = np.clip(more, problem.lower, problem.upper)
            points, ends = np.vstack([points, more]), np.vstack([ends, _ends(task, problem, more)])
    maps: dict[int, _Map] = {}
    # A foot is its starting point plus a displacement, which may depend on fewer variables.
    for column, choices in sets.items():
        values = ends[:, column] - (points[:, column] if column <= problem.n else 0)
        weights = _importance(task, problem, outer, ends, column, goal)
        chance = np.sqrt(weights / (weights.max() or 1)) + 0.1
        target = Target(values, weights, np.argsort(task.rng.exponential(size=len(points)) / chance))
        spent = sum(found.expansion.weights(15) for found in maps.values())
        maps[column] = _expand(problem, target, points, choices, ceiling - spent)
    replacements = {variable(amplitude): ONE, variable(gain): ZERO}
    for column, formula in zip(maps, _formulas(list(maps.values())), strict=True):
        replacements[variable(column)] = shared(formula + variable(column) * (column <= problem.n))
    ranks = ", ".join(str(found.expansion.rank) for found in maps.values()) or "0"
    return Design("spectral", substitute([outer], replacements)[0], f"Chebyshev expansions of rank {ranks}")


def _refusal(problem: Problem, reason: str) -> LimitError:
    return LimitError(f"{problem.place('')}: the spectral expansion {reason}. Use --method unrolled or auto.")


def _ends(task: Task, problem: Problem, points: Array) -> Array:
    """Rows of ``(t, foot, η, amplitude, gain)``."""
    flow = trace(problem, points, 0.0, task.reference.tolerance / 30)
    ends = np.column_stack([points, np.exp(-flow.decay), flow.gain])
    ends[:, problem.space] = flow.position
    return ends


def _shifter(outer: Expr, ends: Array, column: int) -> Callable[[float], Array]:
    """How much ``u`` changes at each row if this column is off by a given amount, either way."""
    exact, moved = evaluate([outer], ends)[0], ends.copy()

    def change(shift: float) -> Array:
        changes = []
        for sign in (1, -1):
            moved[:, column] = ends[:, column] + sign * shift
            changes.append(np.abs(evaluate([outer], moved)[0] - exact))
        return np.nan_to_num(np.fmax(*changes))

    return change


def _importance(task: Task, problem: Problem, outer: Expr, ends: Array, column: int, goal: float) -> Array:
    """One over the error that this column may have at each row, for an error of ``goal`` in ``u``."""
    span = float(np.ptp(ends[:, column])) or float(np.abs(ends[:, column]).max()) or 1.0
    samples = task.yardstick.samples
    change = _shifter(outer, ends if problem.norm is None else _ends(task, problem, samples.points), column)
    norm = np.max if problem.norm is None else samples.norm
    low, high = 1e-16 * span, span
    while high > 1.1 * low:
        middle = (low * high) ** 0.5
        low, high = (middle, high) if norm(change(middle)) <= goal else (low, middle)
    if problem.norm is not None:
        return np.full(len(ends), 1 / (_MEAN_TO_MAXIMUM * low))
    weights = change(low) / (low * goal)
    if column > problem.n:
        return np.maximum(weights, 1 / span)
    # Where u0 is flat, the foot may move by part of its distance from the places where it is steep.
    steep = np.flatnonzero(weights * span > 30)
    landmarks = task.rng.permutation(steep)[:_LANDMARKS]
    axes = [axis for axis in used_inputs(problem.initial) if axis <= problem.n]
    places = ends[:, axes] - ends[:, axes].mean(axis=0)
    places = (places / (np.ptp(places, axis=0) + 1e-300)).astype(np.float32)
    squares = (places**2).sum(axis=1)
    gaps = np.sqrt(np.abs(squares[:, None] + squares[landmarks] - 2 * places @ places[landmarks].T)) + 2e-3
    room = (0.3 * span * gaps + (1 / weights[landmarks]).astype(np.float32)).min(axis=1, initial=0.3 * span)
    return np.maximum(weights, 1 / room)


def _expand(
    problem: Problem, target: Target, points: Array, sets: list[tuple[list[Expr], list[Expr]]], ceiling: float
) -> _Map:
    choices, variables = [], []
    for space, other in sets:
        values = evaluate([*space, *other], points)
        low, high = values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True)
        bounds = zip([*space, *other], low[:, 0].tolist(), high[:, 0].tolist(), strict=True)
        scaled = [normalised(z, a, b) if a < b else ZERO for z, a, b in bounds]
        tables = Tables((2 * values - low - high) / np.where(high > low, high - low, 1))
        for split in _splits(len(space), len(scaled)):
            choices.append((tables, split))
            variables.append(scaled)
    found = fit(target, choices, ceiling)
    if found is None:
        raise _refusal(problem, "does not converge within its limit of size")
    return _Map(found[0], variables[found[1]])


def _splits(space: int, count: int) -> list[Split]:
    """Ways to put the variables in two groups. The first ``space`` of them are coordinates."""
    everything = tuple(range(count))
    import os

    if count == 1 or os.environ.get("O"):
        return [(everything, everything)]
    groups = (
        [group for size in range(1, count) for group in combinations(everything, size)] if count <= 4 else []
    )
    groups = [group for group in groups if group[0] == 0] or [
        everything[:size] for size in dict.fromkeys([space, space + 1, count // 2]) if 0 < size < count
    ]
    return [(group, tuple(axis for axis in everything if axis not in group)) for group in groups]


def _formulas(maps: list[_Map]) -> list[Expr]:
    polynomials = tensor_products(key for found in maps for side in (0, 1) for key in found.keys(side))
    formulas = []
    for found in maps:
        sides = []
        for side, factors in enumerate((found.expansion.first, found.expansion.second)):
            basis = [polynomials[key] for key in found.keys(side)]
            sides.append(
                [linear(zip(column, basis, strict=True)) for column in factors.coefficients.T.tolist()]
            )
        held = ([shared(a) if a.inputs and k > 1 else a for k, a in enumerate(side)] for side in sides)
        formulas.append(linear((1.0, a * b) for a, b in zip(*held, strict=True)))
    return formulas
