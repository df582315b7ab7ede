"""The ``spectral`` front end: ``u = u0(foot) * amplitude + gain`` with the smooth maps expanded.

Each map is a low-rank Chebyshev expansion that is accurate only as far as ``u`` needs: where ``u0`` is
flat, the foot need only stay in the flat part. The network is shallow, and small while ``d`` is.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.compact.chebyshev import normalised, shared, tensor_products
from transportnn.construct.compact.coordinates import coordinate_sets
from transportnn.construct.compact.fitting import Target, fit
from transportnn.construct.compact.importance import ends_of, importance, outer, shifter
from transportnn.construct.compact.lowrank import Expansion, Tables
from transportnn.construct.compact.task import Design, Task
from transportnn.errors import LimitError
from transportnn.measure.samples import chebyshev_points
from transportnn.problem.expression import (
    ONE,
    ZERO,
    Expr,
    linear,
    ordered,
    substitute,
    switch,
    used_inputs,
    variable,
)
from transportnn.problem.problem import Problem
from transportnn.problem.program import evaluate

MOST_VARIABLES = 24
MOST_WORK = 2e12
"""Rows times unknowns squared, over all rounds of one fit: a few minutes, and under 2 GB."""

_ROUGH_WORK = 1.5e10
_POOL = 900  # Samples of each kind, for each variable and each digit of accuracy.


@dataclass(frozen=True, eq=False)
class _Map:
    """An expansion, with the variables on ``[-1, 1]`` that it is written in."""

    expansion: Expansion
    variables: tuple[Expr, ...]

    def keys(self, side: int) -> list[tuple[tuple[Expr, int], ...]]:
        factors = (self.expansion.first, self.expansion.second)[side]
        pairs = (zip(factors.axes, index, strict=True) for index in factors.indices)
        return [tuple((self.variables[axis], degree) for axis, degree in pair if degree) for pair in pairs]


class Spectral:
    """The expansions for one problem. Each call of `design` goes on from those of the last."""

    def __init__(
        self, problem: Problem, ceiling: float = np.inf, most_variables: int = MOST_VARIABLES
    ) -> None:
        """``ceiling`` is the number of weights beyond which the expansions are of no interest."""
        self.problem, self.ceiling = problem, ceiling
        feet = [axis for axis in used_inputs(problem.initial) if axis <= problem.n]
        integrands = {
            axis: [problem.velocity[axis - 1]] for axis in feet if problem.velocity[axis - 1] is not ZERO
        }
        if problem.damping is not ZERO and problem.initial is not ZERO:
            integrands[problem.d] = [problem.damping]
        if problem.source is not ZERO:
            integrands[problem.d + 1] = [problem.source, problem.damping]
        self.coordinates = {column: coordinate_sets(problem, roots) for column, roots in integrands.items()}
        self.dimension = max(
            (len(a) + len(b) for sets in self.coordinates.values() for a, b in sets), default=1
        )
        if self.dimension > most_variables:
            raise self._refusal(f"would have {self.dimension} variables, and the limit is {most_variables}")
        roots = [root for formulas in integrands.values() for root in formulas] + list(problem.velocity)
        # A kink in the system leaves only algebraic convergence, which more work does not repay.
        self.most_work = MOST_WORK if all(switch(expr) is None for expr in ordered(roots)) else _ROUGH_WORK
        self.maps: dict[int, _Map] = {}
        self.pool = np.empty((0, problem.d)), np.empty((0, problem.d + 2))

    def design(self, task: Task, share: float) -> Design:
        """Expansions that together err by about ``share * eps`` on the task's samples and on their own."""
        problem = self.problem
        points, ends = self._samples(task)
        goal = share * task.eps / max(1, len(self.coordinates)) ** 0.6
        spent = 0.0
        for left, column in zip(reversed(range(len(self.coordinates))), self.coordinates, strict=True):
            # A foot is expanded as a displacement, which may depend on fewer variables.
            values = ends[:, column] - (points[:, column] if column <= problem.n else 0)
            weights = importance(task, problem, ends, column, goal)
            chance = np.sqrt(weights / weights.max()) + 0.1
            target = Target(values, weights, np.argsort(task.rng.exponential(size=len(points)) / chance))
            starts = [self.maps[column]] if column in self.maps else list(self._starts(column, points))
            tables = {
                z: Tables(evaluate(z, points)) for z in dict.fromkeys(start.variables for start in starts)
            }
            ceiling = (self.ceiling - spent) / (1 + 0.4 * left)  # The maps still to come need some too.
            found = fit(
                target,
                [(tables[start.variables], start.expansion) for start in starts],
                ceiling,
                self.most_work,
            )
            if found is None:
                raise self._refusal("does not converge within its limit of size")
            self.maps[column] = replace(starts[found.choice], expansion=found.expansion)
            spent += found.weights
        replacements = {variable(problem.d): ONE, variable(problem.d + 1): ZERO}
        for column, formula in zip(self.maps, _formulas(list(self.maps.values())), strict=True):
            replacements[variable(column)] = shared(formula + variable(column) * (column <= problem.n))
        ranks = ", ".join(str(found.expansion.rank) for found in self.maps.values()) or "0"
        output = substitute([outer(problem)], replacements)[0]
        return Design("spectral", output, f"Chebyshev expansions of rank {ranks}")

    def _samples(self, task: Task) -> tuple[Array, Array]:
        """The points to fit and their ends: a pool that is drawn once, and the task's hard points."""
        problem = self.problem
        if not len(self.pool[0]):
            digits = max(1.0, np.log10(task.contrast))
            count = int(_POOL * min(self.dimension, 6) * (1 + digits))
            points = chebyshev_points(problem.lower, problem.upper, count, task.rng)
            self._extend(task, np.vstack([task.points(count), points]))
            if problem.norm is None and (feet := [axis for axis in self.coordinates if axis <= problem.n]):
                # Where u0 is steep on only a small part of the box, that part gets samples of its own.
                points, ends = self.pool
                changes = sum(shifter(problem, ends, axis)(1e-3 * np.ptp(ends[:, axis])) for axis in feet)
                steep = points[changes > 0.02 * np.max(changes)]
                if 0 < len(steep) < count:
                    more = steep[task.rng.integers(len(steep), size=count - len(steep))]
                    more += 0.04 * (problem.upper - problem.lower) * task.rng.standard_normal(more.shape)
                    self._extend(task, np.clip(more, problem.lower, problem.upper))
        hard = task.points(task.hard)
        return np.vstack([self.pool[0], hard]), np.vstack([self.pool[1], ends_of(task, problem, hard)])

    def _extend(self, task: Task, points: Array) -> None:
        ends = ends_of(task, self.problem, points)
        self.pool = np.vstack([self.pool[0], points]), np.vstack([self.pool[1], ends])

    def _starts(self, column: int, points: Array) -> Iterator[_Map]:
        """A zero expansion for each choice of variables and each way to split them."""
        for space, other in self.coordinates[column]:
            pairs = zip([*space, *other], evaluate([*space, *other], points), strict=True)
            variables = tuple(normalised(z, v.min(), v.max()) if np.ptp(v) else ZERO for z, v in pairs)
            for group in _groups(len(space), len(variables)):
                rest = tuple(axis for axis in range(len(variables)) if axis not in group)
                yield _Map(Expansion.zero(group, rest or group), variables)

    def _refusal(self, reason: str) -> LimitError:
        return LimitError(f"{self.problem.place('')}: the spectral expansion {reason}. Use --method auto.")


def _groups(space: int, count: int) -> list[tuple[int, ...]]:
    """First groups for ``count`` variables, of which the first ``space`` are coordinates."""
    if count <= 4:
        return [
            (0, *rest) for size in range(max(1, count - 1)) for rest in combinations(range(1, count), size)
        ]
    return [tuple(range(size)) for size in dict.fromkeys([space, space + 1, count // 2]) if 0 < size < count]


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
