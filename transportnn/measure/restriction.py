"""A search among the strong parameters alone, for a problem with very many.

With the weak parameters at zero, long sums are short and characteristics are cheap. That buys
the many points that it takes to find a narrow peak. The weak ones then only have to raise it.
"""

from dataclasses import replace

import numpy as np

from transportnn.arrays import Array, Function, largest
from transportnn.measure.climb import climb
from transportnn.measure.measurement import differences
from transportnn.measure.samples import boundary_points
from transportnn.problem.expression import constant, substitute, variable
from transportnn.problem.problem import Problem
from transportnn.problem.reference import MARGIN, Reference, reference_for

_STRONG = (20, 48)  # Parameters in each search: the first gets more points, the second sees more peaks.
_LEAST_SAVING = 4  # The factor by which a characteristic must become cheaper.
_MOST_POINTS = 250_000
_PILOTS, _PEAKS = 16, 4


def restricted_peaks(
    function: Function, reference: Reference, worst: Array, budget: int, rng: np.random.Generator
) -> Array:
    """Peaks of the error, if any can be had for the cost of ``budget`` characteristics.

    The ``worst`` samples, worst first, show which parameters are strong.
    """
    problem = reference.problem
    parameters = np.arange(1 + problem.n, problem.d)
    if len(parameters) <= _STRONG[0]:
        return worst[:0]
    influence = sum(_influence(function, problem, point, parameters) for point in worst[:_PILOTS])
    weak = [np.delete(parameters, largest(np.asarray(influence), count)) for count in _STRONG]
    return np.vstack([_peaks(function, reference, axes, worst, budget, rng) for axes in weak if len(axes)])


def _peaks(
    function: Function, reference: Reference, weak: Array, worst: Array, budget: int, rng: np.random.Generator
) -> Array:
    problem = reference.problem
    strong, rest = np.delete(np.arange(problem.d), weak), np.clip(0.0, problem.lower, problem.upper)
    cheap = reference_for(_holding(problem, weak, rest), MARGIN * reference.accuracy)
    if reference.work < _LEAST_SAVING * cheap.work:
        return worst[:0]

    def completed(states: Array) -> Array:
        points = np.tile(rest, (len(states), 1))
        points[:, strong] = states
        return points

    def errors(states: Array) -> Array:
        points = completed(states)
        return differences(function, points, cheap.unchecked(points))

    count = int(min(_MOST_POINTS, budget * reference.work / cheap.work))
    lower, upper = problem.lower[strong], problem.upper[strong]
    states = np.vstack([worst[:, strong], boundary_points(lower, upper, count // 16, rng)])
    return completed(climb(errors, lower, upper, states, errors(states), rng, count)[0][:_PEAKS])


def _influence(function: Function, problem: Problem, point: Array, axes: Array) -> Array:
    """How much ``function`` changes as each of these inputs goes from one bound to the other."""
    ends = []
    for bounds in (problem.lower, problem.upper):
        probes = np.tile(point, (len(axes), 1))
        probes[np.arange(len(axes)), axes] = bounds[axes]
        ends.append(function(probes))
    return np.nan_to_num(np.abs(ends[1] - ends[0]))


def _holding(problem: Problem, axes: Array, values: Array) -> Problem:
    """The problem whose formulas see these inputs as constants."""
    constants = {variable(axis): constant(values[axis]) for axis in axes.tolist()}
    formulas = [problem.initial, problem.source, problem.damping, *problem.velocity]
    initial, source, damping, *velocity = substitute(formulas, constants)
    return replace(problem, initial=initial, source=source, damping=damping, velocity=tuple(velocity))
