"""The fewest variables on which a quantity along the characteristics depends.

Parameters may enter only through a few combinations. Rescaling time turns a term ``c(η) W(x)`` of the
characteristic system into ``t c(η) W(x)``, so ``t`` and ``c`` may count as one. If all terms share a
factor ``g(t)``, the same holds for ``c(η) ∫g``.
"""

from collections.abc import Sequence

import numpy as np
from numpy.polynomial.chebyshev import chebint

from transportnn.construct.compact.chebyshev import coefficients_of, nodes, normalised, series
from transportnn.construct.compact.curves import sample
from transportnn.construct.compact.reduction import separate
from transportnn.construct.compact.segments import TIME
from transportnn.problem.expression import (
    ONE,
    Expr,
    factors,
    linear,
    ordered,
    product,
    substitute,
    terms,
    used_inputs,
    variable,
)
from transportnn.problem.problem import Problem

_CLOCK_DEGREE = 64


def coordinate_sets(problem: Problem, formulas: Sequence[Expr]) -> list[tuple[list[Expr], list[Expr]]]:
    """Choices of ``(space, other)`` variables for an integral of ``formulas`` along the characteristics."""
    needed, axes = list(formulas), []
    while more := [i for i in used_inputs(*needed) if 1 <= i <= problem.n and i not in axes]:
        axes += more
        needed += [problem.velocity[axis - 1] for axis in more]
    space = [variable(axis) for axis in sorted(axes)]
    plain = [TIME, *_combinations(needed, (2 << problem.n) - 1)]
    scaled = _scaled_times(problem, needed)
    if len(scaled) > len(plain) or scaled == plain:
        return [(space, plain)]
    return [(space, scaled)] + [(space, plain)] * (len(scaled) == len(plain))


def _combinations(formulas: Sequence[Expr], moving: int) -> list[Expr]:
    """The inputs outside ``moving`` that ``formulas`` use, or the combinations of them if those are fewer."""
    found = [formula for formula in formulas if not formula.inputs & moving]
    for expr in ordered(formulas):
        fixed = [index for index, arg in enumerate(expr.args) if not arg.inputs & moving]
        if not expr.inputs & moving:
            continue
        if expr.op == "linear":
            found.append(linear((expr.data[1 + index], expr.args[index]) for index in fixed))
        elif expr.op == "product":
            found.append(product((expr.args[index], expr.data[index]) for index in fixed))
        else:
            found += [expr.args[index] for index in fixed]
    combinations = list(dict.fromkeys(_direction(expr - terms(expr)[0]) for expr in found if expr.inputs))
    parameters = [variable(index) for index in used_inputs(*formulas) if not moving >> index & 1]
    return combinations if len(combinations) < len(parameters) else parameters


def _direction(expr: Expr) -> Expr:
    """One node for all multiples of ``expr``."""
    return expr / terms(expr)[1][0][0] if expr.inputs else ONE


def _scaled_times(problem: Problem, formulas: Sequence[Expr]) -> list[Expr]:
    """The variables on which the system depends once its time is rescaled to ``[0, 1]``."""
    moving = (2 << problem.n) - 1
    parts = [pair for formula in formulas for pair in separate(formula, moving).items()]
    clocks = {product(pair for pair in factors(shape)[1] if pair[0].inputs == 1) for shape, _ in parts}
    elapsed = _integral(next(iter(clocks)), problem.time) if len(clocks) == 1 else None
    shapes = [shape / next(iter(clocks)) for shape, _ in parts]
    if elapsed is None or any(shape.inputs & 1 for shape in shapes):
        elapsed, shapes = TIME, substitute([shape for shape, _ in parts], {TIME: TIME * variable(problem.d)})
    others = _combinations(shapes, moving - 1 | 1 << problem.d)
    return list(dict.fromkeys([elapsed * _direction(rate) for _, rate in parts] + others))


def _integral(clock: Expr, end: float) -> Expr | None:
    """``∫_0^t clock`` as a Chebyshev series, if one of modest degree is exact to round-off."""
    if clock is ONE:
        return TIME
    coefficients = coefficients_of(sample(clock, nodes(0.0, end, 16 * _CLOCK_DEGREE)))
    if not np.abs(coefficients[_CLOCK_DEGREE:]).max() <= 1e-14 * np.abs(coefficients).max():
        return None
    integral = chebint(coefficients[:_CLOCK_DEGREE], lbnd=-1, scl=end / 2)
    integral[np.abs(integral) < 1e-15 * np.abs(integral).max()] = 0
    return series(normalised(TIME, 0.0, end), np.trim_zeros(integral, "b"))
