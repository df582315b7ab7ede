"""Where to cut ``[0, T]`` so that the right-hand side is smooth in time on each piece."""

from itertools import pairwise

import numpy as np

from transportnn.construct.compact.chebyshev import coefficients_of, nodes
from transportnn.construct.compact.curves import sample
from transportnn.problem.characteristics import can_localise
from transportnn.problem.derivative import derivative
from transportnn.problem.expression import (
    ZERO,
    Expr,
    constant,
    maximum,
    minimum,
    ordered,
    rebuild,
    substitute,
    switch,
    variable,
)
from transportnn.problem.problem import Problem

TIME = variable(0)
_GRID = 4096  # Cells in which a switch is looked for: a pulse of 0.1% of T still has a node.
_PULSE_DEGREE, _PULSE_ACCURACY = 6, 2e-3  # A piece is what one or two Runge-Kutta steps resolve.
_MOST_KNOTS = 200


def switch_times(problem: Problem, slopes: list[Expr]) -> list[Expr]:
    """The times, which may depend on the parameters, at which a formula has a kink or a jump."""
    conditions = {join for expr in ordered(slopes) if expr.op == "where" for join in _joins(expr.args[0])}
    levels = [switch(expr) for expr in ordered(slopes) if expr not in conditions]
    atoms = [atom for level in levels if level is not None for atom in _atoms(level)]
    times: list[Expr] = []
    for atom in dict.fromkeys(atoms):
        if atom.inputs == 1:
            times += map(constant, _zeros(atom, problem.time))
        elif _is_timed(problem, atom):
            times.append(-substitute([atom], {TIME: ZERO})[0] / derivative(atom, 0))
    return list(dict.fromkeys(times))[:_MOST_KNOTS]


def pulse_times(problem: Problem, slopes: list[Expr]) -> list[Expr]:
    """Times that isolate the short smooth pulses of a formula."""
    curves = [expr for expr in ordered(slopes) if expr.inputs == 1 and can_localise(expr)]
    curves = [expr for expr in curves if all(switch(part) is None for part in ordered([expr]))]
    grid = np.linspace(0, problem.time, _GRID + 1)
    sizes = [np.ptp(np.nan_to_num(sample(curve, grid), posinf=0, neginf=0)) for curve in curves]

    def is_resolved(low: float, high: float) -> bool:
        tails = (coefficients_of(sample(curve, nodes(low, high, 512)))[_PULSE_DEGREE:] for curve in curves)
        return all(
            np.abs(tail).sum() <= _PULSE_ACCURACY * size for tail, size in zip(tails, sizes, strict=True)
        )

    knots = [0.0]
    while len(knots) < _MOST_KNOTS and not is_resolved(knots[-1], problem.time):
        low, high = knots[-1] + problem.time / _GRID, problem.time
        for _ in range(12):
            middle = (low + high) / 2
            low, high = (middle, high) if is_resolved(knots[-1], middle) else (low, middle)
        if low >= problem.time:
            break
        knots.append(low)
    return [constant(knot) for knot in knots[1:]]


def pieces(problem: Problem, times: list[Expr]) -> list[tuple[Expr, Expr]]:
    """The intervals between ``times``, from ``T`` back to 0, whatever order the parameters put them in."""
    knots = [constant(time) for time in sorted(time.data[0] for time in times if not time.inputs)]
    for time in (time for time in times if time.inputs):
        rising = minimum(maximum(time, ZERO), constant(problem.time))
        for index, knot in enumerate(knots):
            knots[index], rising = minimum(knot, rising), maximum(knot, rising)
        knots.append(rising)
    return list(pairwise([constant(problem.time), *reversed(knots), ZERO]))


def frozen(problem: Problem, slopes: list[Expr], time: Expr) -> list[Expr]:
    """``slopes`` with each condition on time decided as it is at ``time``, the middle of a piece."""

    def decide(level: Expr) -> Expr:
        if level not in _joins(level):
            return substitute([level], {TIME: time})[0] if _is_timed(problem, level) else level
        args = [decide(arg) for arg in level.args]
        for decided, other in (args, args[::-1]) if level.op in ("min", "max") else ():
            if decided.op == "constant":
                return other if (decided.data[0] > 0) == (level.op == "min") else decided
        return rebuild(level, args)

    new: dict[Expr, Expr] = {}
    for expr in ordered(slopes):
        args = [new[arg] for arg in expr.args]
        new[expr] = rebuild(expr, [decide(args[0]), *args[1:]] if expr.op == "where" else args)
    return [new[slope] for slope in slopes]


def _is_timed(problem: Problem, level: Expr) -> bool:
    """Whether the zeros of ``level`` are times that can be written down."""
    if level.inputs & (2 << problem.n) - 1 != 1:
        return False
    return level.inputs == 1 or derivative(level, 0).op == "constant"


def _joins(level: Expr) -> list[Expr]:
    """The nodes that stand for ``and``, ``or`` and ``not`` in a condition."""
    negated = level.op == "linear" and level.data == (0.0, -1.0) and bool(_joins(level.args[0]))
    if level.op in ("min", "max", "closed") or negated:
        return [level, *(join for arg in level.args for join in _joins(arg))]
    return []


def _atoms(level: Expr) -> list[Expr]:
    """The comparisons that a condition joins."""
    joins = _joins(level)
    return [arg for join in joins for arg in join.args if arg not in joins] if joins else [level]


def _zeros(level: Expr, end: float) -> list[float]:
    grid = np.linspace(0, end, _GRID + 1)
    positive = sample(level, grid) > 0
    cells = np.flatnonzero(positive[1:] != positive[:-1])
    low, high = grid[cells], grid[cells + 1]
    for _ in range(48 if len(cells) else 0):
        middle = (low + high) / 2
        before = (sample(level, middle) > 0) == positive[cells]
        low, high = np.where(before, middle, low), np.where(before, high, middle)
    return [float(f"{zero:.14g}") for zero in high if 1e-12 < zero / end < 1 - 1e-12]
