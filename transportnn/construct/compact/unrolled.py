"""The ``unrolled`` front end: a Runge-Kutta scheme for the characteristic system, written out.

Its size follows the length of the formulas and not the dimension. Its depth grows with the number of
steps, as ``ε^(-1/order)``, so it is not the ``O(log 1/ε)`` of the theorems.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from transportnn.arrays import Array, largest
from transportnn.construct.compact.chebyshev import shared
from transportnn.construct.compact.rewriting import cheapest_times, stage_cost
from transportnn.construct.compact.segments import TIME, frozen, pieces, pulse_times, switch_times
from transportnn.construct.compact.task import Design, Task
from transportnn.errors import LimitError
from transportnn.problem import schemes
from transportnn.problem.characteristics import nudges, slopes_of
from transportnn.problem.expression import ZERO, Expr, apply, minimum, substitute, used_inputs, variable
from transportnn.problem.problem import Problem
from transportnn.problem.program import compile_program

MOST_SQUARES = 40_000
"""The largest circuit that is built: about a million weights."""

_SCHEMES = (
    *(schemes.CASH_KARP, schemes.DORMAND_PRINCE, schemes.CLASSICAL),
    *(schemes.RALSTON, schemes.MIDPOINT, schemes.EULER),
)
# Plans are compared on a few points. The winner is tried on all, and the worst of those join the few.
_SCREEN, _SCREEN_GROWTH = 384, 128
_GRACE = 1.03  # By which the goal eases in each such round, so that they end.


@dataclass(frozen=True, eq=False)
class _Segment:
    """The part of a piece of ``[0, T]`` that lies before ``t``, crossed backwards from ``start``."""

    start: Expr
    length: Expr
    slopes: list[Expr]
    """``length`` times the characteristic system, with ``length`` as input ``d + 2``."""
    deferred: Sequence[int]
    """The states that are mere integrals, whose slopes leave ``length`` out until the segment's end."""
    cost: float


@dataclass(frozen=True, eq=False)
class Plan:
    """A scheme, and how many of its steps each segment gets."""

    problem: Problem
    scheme: schemes.Scheme
    segments: Sequence[_Segment]
    steps: Sequence[int]

    @property
    def cost(self) -> float:
        """About how many squares the circuit has."""
        pairs = zip(self.segments, self.steps, strict=True)
        return len(self.scheme.weights) * sum(segment.cost * steps for segment, steps in pairs)

    def design(self) -> Design:
        """The plan written out as one formula."""

        def at(roots: Sequence[Expr], values: dict[int, Expr]) -> list[Expr]:
            return substitute(roots, {variable(index): value for index, value in values.items()})

        inputs = {index: variable(index) for index in range(1 + self.problem.n)}
        output = self._run(at, lambda value: shared(value) if value.inputs else value, inputs, ZERO)
        pieces_text = f" on {len(self.steps)} pieces of time" if len(self.steps) > 1 else ""
        steps = f"{sum(self.steps)} step{'s' * (sum(self.steps) > 1)}"
        return Design("unrolled", output, f"{steps} of the {self.scheme.name} scheme{pieces_text}")

    def values(self, points: Array) -> Array:
        """What the formula of `design` gives at ``points``, without writing it out."""
        table = np.hstack([points, np.zeros((len(points), 3))])

        def at(roots: Sequence[Expr], values: dict[int, Array]) -> Array:
            for index, value in values.items():
                table[:, index] = value
            return compile_program(roots, table.shape[1])(table)

        inputs = {index: points[:, index] for index in range(1 + self.problem.n)}
        with np.errstate(all="ignore"):
            return self._run(at, lambda value: value, inputs, np.zeros(len(points)))

    def _run(
        self, at: Callable[..., Any], keep: Callable[[Any], Any], inputs: dict[int, Any], zero: Any
    ) -> Any:
        """The scheme on arrays or on formulas: ``at`` evaluates, and ``keep`` names a value."""
        problem, scheme = self.problem, self.scheme
        numbers = list(slopes_of(problem))
        state = [inputs.get(number, zero) for number in numbers]

        def moved(weights: Array, stages: list[Any], steps: int) -> list[Any]:
            pairs = [
                (weight / steps, k) for weight, k in zip(weights.tolist(), stages, strict=False) if weight
            ]
            return [keep(y - sum(w * k[index] for w, k in pairs)) for index, y in enumerate(state)]

        for segment, steps in zip(self.segments, self.steps, strict=True):
            start, length = map(keep, at([segment.start, segment.length], inputs))
            before = state
            state = [zero if index in segment.deferred else y for index, y in enumerate(before)]
            for step in range(steps):
                stages: list[Any] = []
                for node, row in zip(scheme.nodes.tolist(), scheme.matrix, strict=True):
                    values = dict(zip(numbers, moved(row, stages, steps), strict=True))
                    values |= {0: keep(start - (step + node) / steps * length), problem.d + 2: length}
                    stages.append([keep(slope) for slope in at(segment.slopes, values)])
                state = moved(scheme.weights, stages, steps)
            for index in segment.deferred:
                state[index] = keep(before[index] + length * state[index])
        ends = {problem.d: zero, problem.d + 1: zero} | dict(zip(numbers, state, strict=True))
        return at([problem.initial * apply("exp", -variable(problem.d)) + variable(problem.d + 1)], ends)[0]


def plan_unrolled(task: Task, problems: Sequence[Problem], share: float) -> Plan:
    """The cheapest plan, for any of these forms of the problem, that errs by at most ``share * eps``."""
    problem = problems[0]
    samples, goal = task.yardstick.samples, share * task.eps
    screen = task.order[:_SCREEN] if problem.norm is None else slice(None)
    points = np.maximum(samples.points - nudges(problem), problem.lower)  # Off any point that reads 0/0.

    def error(plan: Plan) -> float:
        gaps = np.nan_to_num(np.abs(plan.values(points[screen]) - samples.values[screen]), nan=np.inf)
        return samples.norm(gaps)

    meshes = []
    for form in reversed(problems):
        slopes = list(slopes_of(form).values())
        switches, pulses = switch_times(form, slopes), pulse_times(form, slopes)
        for times in [switches + pulses, switches] if len(pulses) > 1 else [switches]:
            meshes.append((form, [_segment(form, slopes, *piece) for piece in pieces(form, times)]))
    while True:
        best = None
        for (form, segments), scheme in product(meshes, _SCHEMES):
            trial = Plan(form, scheme, segments, [1] * len(segments))
            best = (
                _fewest_steps(trial, error, goal, best.cost if best else MOST_SQUARES, best is None) or best
            )
        if best is None or isinstance(screen, slice):
            break
        gaps = np.nan_to_num(np.abs(best.values(points) - samples.values), nan=np.inf)
        if gaps.max() <= goal * _GRACE ** ((len(screen) - _SCREEN) // _SCREEN_GROWTH):
            break
        screen = np.append(screen, largest(gaps, _SCREEN_GROWTH))
    if best is None:
        raise LimitError(
            f"{problem.place('')}: at a tolerance of {task.eps:g} the unrolled network would need more than "
            f"{MOST_SQUARES:,} squares. Use a larger tolerance, a shorter time or smoother formulas."
        )
    return best


def _segment(problem: Problem, slopes: list[Expr], late: Expr, early: Expr) -> _Segment:
    start = TIME if late.op == "constant" and late.data[0] == problem.time else minimum(TIME, late)
    stop = early if early is ZERO else minimum(TIME, early)
    moving = [0, *slopes_of(problem)]
    slopes = frozen(problem, slopes, (late + early) / 2)
    scaled = cheapest_times(variable(problem.d + 2), slopes, moving)
    deferred: list[int] = []
    for index, number in enumerate(moving[1:]):
        plain = [*scaled[:index], slopes[index], *scaled[index + 1 :]]
        if number not in used_inputs(*slopes) and stage_cost(plain, moving) < stage_cost(scaled, moving) - 1:
            scaled, deferred = plain, [*deferred, index]
    return _Segment(start, start - stop, scaled, deferred, stage_cost(scaled, moving) + 0.5)


def _fewest_steps(
    plan: Plan, error: Callable[[Plan], float], goal: float, ceiling: float, first: bool
) -> Plan | None:
    """``plan`` with just enough steps, if that costs less than ``ceiling``.

    Unless it is the ``first`` plan, the ceiling is a rival's cost, and one trial there mostly settles it.
    """
    most = math.ceil(ceiling / plan.cost) - 1
    failed, passed, steps = 0, most + 1, 1 if first or most < 8 else most
    while passed - failed > 1 + failed // 24:
        found = error(replace(plan, steps=[steps] * len(plan.steps)))
        failed, passed = (failed, steps) if found <= goal else (steps, passed)
        if passed > most:  # A rough system converges at a lower order than the scheme's.
            order = plan.scheme.order if steps < 8 else min(2, plan.scheme.order)
            guess = steps * min(4.0, max(1.2, (found / goal) ** (1 / order)))
        else:
            guess = (failed + passed) / 2
        steps = min(passed - 1, max(failed + 1, round(guess)))
    if passed > most:
        return None
    counts = [passed] * len(plan.steps)
    for index in range(len(counts) if len(counts) > 1 else 0):  # Not every segment needs as many.
        while counts[index] > 1:
            fewer = [*counts[:index], counts[index] * 2 // 3, *counts[index + 1 :]]
            if error(replace(plan, steps=fewer)) > goal:
                break
            counts = fewer
    return replace(plan, steps=counts)
