"""One-sided power series of a formula along a ray, which exist at its kinks too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from transportnn.arrays import Array
from transportnn.problem.derivative import derivative
from transportnn.problem.expression import Expr, apply, ordered, variable
from transportnn.problem.program import Program, compile_program

_CANCELLATION = 1e-11  # A sum this far below its terms is round-off.
_PROBE = 1e-5  # A series is led by its largest term at this step, well beyond the error in a zero's place.
_LOGARITHM = -0.01  # The power that stands for log h, which is unbounded but milder than any pole.


@dataclass(frozen=True, eq=False)
class Jet:
    """``Σ series[j] h^j + O(h^rough)`` as ``h`` falls to 0. A pole has an infinite ``series[0]``."""

    series: Array
    rough: float = math.inf
    """The lowest power of ``h`` that a power series cannot hold."""

    @property
    def lead(self) -> int | None:
        """The power of the leading term, or ``None`` if only the rough remainder is left."""
        power = int(np.argmax(np.abs(self.series) * _PROBE ** np.arange(len(self.series))))
        return power if self.series[power] != 0 and power < self.rough else None


def expand(expr: Expr, point: Array, direction: Array, terms: int) -> Jet:
    """The first ``terms`` terms of ``expr`` at ``point + h * direction``."""
    jets: dict[Expr, Jet] = {}
    with np.errstate(all="ignore"):
        for current in ordered([expr]):
            if current.op == "input":
                axis = int(current.data[0])
                jets[current] = Jet(_padded([point[axis], direction[axis]], terms))
            elif current.op == "constant":
                jets[current] = Jet(_padded(current.data, terms))
            else:
                jets[current] = _operate(current, [jets[arg] for arg in current.args])
    return jets[expr]


def _operate(expr: Expr, args: list[Jet]) -> Jet:
    match expr.op:
        case "linear":
            return _sum(args, expr.data[1:], expr.data[0])
        case "product":
            return _product(args, expr.data)
        case "abs":
            return _choose(args[0], args[0], _sum(args, [-1.0]))
        case "max":
            return _choose(_sum(args, [1.0, -1.0]), *args)
        case "min":
            return _choose(_sum(args, [-1.0, 1.0]), *args)
        case "where":
            return _choose(*args)
        case "closed" | "shared":
            return args[0]
    return _analytic(expr.op, args[0])


def _sum(args: Sequence[Jet], scales: Sequence[float], offset: float = 0.0) -> Jet:
    rows = np.array([scale * arg.series for scale, arg in zip(scales, args, strict=True)])
    total = rows.sum(axis=0) + _padded([offset], rows.shape[1])
    total[np.abs(total) < _CANCELLATION * np.abs(rows).sum(axis=0)] = 0.0
    return Jet(total, min(arg.rough for arg in args))


def _choose(level: Jet, then: Jet, otherwise: Jet) -> Jet:
    lead = level.lead
    if lead is None:
        return Jet(otherwise.series, min(level.rough, otherwise.rough))
    return then if level.series[lead] > 0 else otherwise


def _product(bases: Sequence[Jet], powers: Sequence[float]) -> Jet:
    """Draw ``h^shift`` out of the factors, so that zeros cancel as in ``sin(h)/h``."""
    terms = len(bases[0].series)
    unit, shift, rough = _padded([1.0], terms), 0.0, math.inf
    for base, power in zip(bases, powers, strict=True):
        lead = base.lead
        if lead is None:
            shift, rough = shift + base.rough * power, 0.0
        elif np.isinf(base.series[0]):
            unit, shift, rough = unit * np.sign(base.series[0]) ** power, shift - power, 0.0
        else:
            unit = np.convolve(unit, _power(_padded(base.series[lead:], terms), power))[:terms]
            shift, rough = shift + lead * power, min(rough, base.rough - lead)
    if not shift >= 0:
        return Jet(_padded([unit[0] * math.inf], terms))
    if rough == 0 or not shift.is_integer():
        return Jet(unit * 0.0, shift)
    return Jet(_padded([0.0] * min(terms, int(shift)) + list(unit), terms), shift + rough)


def _power(series: Array, exponent: float) -> Array:
    """Miller's recurrence, for a series whose constant term is not zero."""
    result = _padded([series[0] ** exponent], len(series))
    for j in range(1, len(series)):
        factors = (exponent + 1) * np.arange(1, j + 1) - j
        result[j] = (factors * series[1 : j + 1]) @ result[j - 1 :: -1] / (j * series[0])
    return result


def _analytic(name: str, argument: Jet) -> Jet:
    terms, value = len(argument.series), argument.series[0]
    if name == "log" and argument.lead != 0:
        return Jet(np.zeros(terms), _LOGARITHM)
    taylor = _taylor(name, terms)(np.array([[value]]))[:, 0]
    if np.isinf(value):  # exp and tanh are flat at infinity; atan nears its limit like 1/z.
        return Jet(_padded(taylor[:1], terms), 1.0 if name == "atan" else math.inf)
    offset, series = np.append(0.0, argument.series[1:]), np.zeros(terms)
    for coefficient in taylor[::-1]:
        series = np.convolve(series, offset)[:terms]
        series[0] += coefficient
    return Jet(series, argument.rough)


@cache
def _taylor(name: str, terms: int) -> Program:
    coefficients = [apply(name, variable(0))]
    for j in range(1, terms):
        coefficients.append(derivative(coefficients[-1], 0) / j)
    return compile_program(coefficients, 1)


def _padded(values: Sequence[float] | Array, terms: int) -> Array:
    series = np.zeros(terms)
    series[: len(values)] = values[:terms]
    return series
