"""What each gate of a circuit sees on sample points: its range, and how much its error matters."""

from dataclasses import dataclass, field

import numpy as np

from transportnn import cores
from transportnn.arrays import Array
from transportnn.construct.compact.gates import Gate, gates_of
from transportnn.problem.derivative import derivative
from transportnn.problem.expression import Expr, substitute
from transportnn.problem.program import compile_program
from transportnn.problem.univariate import Z

_BATCHES = 8
_NUMBERS_AT_ONCE = 6_000_000
# Samples understate a range. It is widened by a share of itself, and by a multiple of how far
# the extreme of all batches lies beyond that of a typical one, which is large for a thin tail.
_MARGIN, _TAIL_MARGIN = 0.01, 1.5


@dataclass(frozen=True)
class Range:
    """The values seen, and wider bounds that should hold for the values not seen."""

    least: float
    most: float
    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    @property
    def width(self) -> float:
        return self.high - self.low


@dataclass(frozen=True, eq=False)
class Circuit:
    """A formula's gates, with all that is needed to choose how accurate each must be."""

    output: Expr
    gates: dict[Expr, Gate]
    ranges: dict[Expr, Range] = field(default_factory=dict)
    sensitivities: dict[Expr, float] = field(default_factory=dict)
    """The largest ``|∂ output / ∂ node|``; for a norm, whose error is relative, times the norm."""
    diagonals: dict[Expr, tuple[float, Range, Range]] = field(default_factory=dict)
    """For a product ``a b``: a scale ``c`` and the ranges of ``a + c b`` and ``a - c b``."""


def analyse(
    output: Expr, points: Array, eps: float, sharpness: float = 1.0, *, exhaustive: bool = False
) -> Circuit:
    """Analyse ``output`` on ``points``, for an error near ``eps``.

    ``sharpness`` is how exactly a jump must be placed, as a share of the range of its condition.
    ``exhaustive`` says that the points are dense enough to show each range in full.
    """
    gates = gates_of(output)
    nodes = list(gates)
    curves = [expr for expr in nodes if gates[expr].kind == "curve"]
    slopes = {curve: derivative(curve, 0) for curve in {gates[expr].curve for expr in curves} if curve}
    roots = nodes + [substitute([slopes[gates[c].curve or Z]], {Z: gates[c].args[0]})[0] for c in curves]
    program = compile_program(roots, points.shape[1])
    products = [expr for expr in nodes if gates[expr].kind == "product"]
    row = {expr: index for index, expr in enumerate(nodes)}
    first, second = (np.array([row[gates[expr].args[side]] for expr in products], int) for side in (0, 1))
    count = max(1 if exhaustive else _BATCHES, len(points) * len(roots) // _NUMBERS_AT_ONCE)
    batches = [points[start::count] for start in range(count)]

    def sweep(batch: Array) -> tuple[Array, Array]:
        table = program(batch)
        table[~np.isfinite(table)] = np.nan
        values = table[: len(nodes)]
        slope_of = dict(zip(curves, table[len(nodes) :], strict=True))
        with np.errstate(all="ignore"):
            return values, _reverse(gates, dict(zip(nodes, values, strict=True)), slope_of, eps, sharpness)

    def extremes(table: Array) -> Array:
        return np.stack([np.fmin.reduce(table, axis=1), np.fmax.reduce(table, axis=1)])

    pilot = np.nan_to_num(np.diff(extremes(sweep(batches[0])[0]), axis=0)[0]) if products else np.empty(0)
    scales = np.divide(
        pilot[first], pilot[second], np.ones(len(first)), where=pilot[first] * pilot[second] > 0
    )

    def summarise(batch: Array) -> tuple[Array, Array]:
        values, sensitivities = sweep(batch)
        across = scales[:, None] * values[second]
        parts = (values, values[first] + across, values[first] - across)
        return np.hstack([extremes(part) for part in parts]), sensitivities

    bounds, sensitivities = zip(*cores.each(summarise, batches), strict=True)
    ranges = _ranges(np.array(bounds))
    circuit = Circuit(output, gates)
    circuit.sensitivities.update(zip(nodes, np.max(sensitivities, axis=0).tolist(), strict=True))
    for expr, seen in zip(nodes, ranges, strict=False):
        circuit.ranges[expr] = _within(seen, *_interval(expr, gates[expr], circuit.ranges, seen))
    for index, (expr, scale) in enumerate(zip(products, scales.tolist(), strict=True)):
        a, b = (circuit.ranges[arg] for arg in gates[expr].args)
        plus, minus = ranges[len(nodes) + index :: len(products)]
        plus = _within(plus, a.low + scale * b.low, a.high + scale * b.high)
        minus = _within(minus, a.low - scale * b.high, a.high - scale * b.low)
        circuit.diagonals[expr] = (scale, plus, minus)
    return circuit


def _reverse(
    gates: dict[Expr, Gate],
    values: dict[Expr, Array],
    slopes: dict[Expr, Array],
    eps: float,
    sharpness: float,
) -> Array:
    """The largest sensitivity of each node. Values in a branch that is not taken become NaN."""
    output = next(reversed(gates))
    adjoints = {output: np.ones(len(values[output]))}
    taken: dict[Expr, Array | bool] = {output: True}
    largest = []
    for expr, gate in reversed(gates.items()):
        adjoint, here = adjoints.pop(expr), taken.pop(expr)
        args = [values[arg] for arg in gate.args]
        masks = [here] * len(args)
        match gate.kind:
            case "linear":
                parts = [scale * adjoint for scale in expr.data[1:]]
            case "square":
                parts = [2 * adjoint * args[0]]
            case "product":
                parts = [adjoint * args[1], adjoint * args[0]]
            case "norm":
                parts = [adjoint * arg / values[expr] for arg in args]
            case "curve":
                parts = [adjoint * slopes[expr]]
            case "abs":
                parts = [np.where(args[0] < 0, -adjoint, adjoint)]
            case "max" | "min":
                # The loser matters too, once its error is large enough to close the gap.
                parts = [adjoint * eps / (eps + np.abs(adjoint * (arg - values[expr]))) for arg in args]
            case "where":
                level, holds = args[0], args[0] > 0
                jump = np.fmin(eps, np.abs(adjoint * (args[1] - args[2])))
                margin = sharpness * (np.fmax.reduce(level) - np.fmin.reduce(level))
                parts = [jump / (np.abs(level) + margin), adjoint * holds, adjoint * ~holds]
                masks = [here, here & holds, here & ~holds]
            case _:
                parts = [adjoint] * len(args)
        for arg, part, mask in zip(gate.args, parts, masks, strict=True):
            if gate.kind != "linear":
                part = np.where(np.isfinite(part), part, 0.0)
            adjoints[arg] = adjoints[arg] + part if arg in adjoints else part
            taken[arg] = True if mask is True else taken.get(arg, False) | mask
        if here is not True:
            values[expr][np.logical_not(here)] = np.nan
        weight = adjoint * np.nan_to_num(values[expr]) if gate.kind == "norm" else adjoint
        largest.append(max(weight.max(), -weight.min()))
    return np.array(largest[::-1])


def _ranges(bounds: Array) -> list[Range]:
    """Ranges from the least and the greatest value in each batch, of shape ``(batches, 2, nodes)``."""
    least, most = np.nan_to_num(np.fmin.reduce(bounds[:, 0])), np.nan_to_num(np.fmax.reduce(bounds[:, 1]))
    typical = np.median(np.where(np.isnan(bounds), np.stack([least, most]), bounds), axis=0)
    low = least - _MARGIN * (most - least) - _TAIL_MARGIN * (typical[0] - least)
    high = most + _MARGIN * (most - least) + _TAIL_MARGIN * (most - typical[1])
    return [Range(*row) for row in np.stack([least, most, low, high], axis=1).tolist()]


def _within(seen: Range, low: float, high: float) -> Range:
    """``seen`` with its margins cut back to bounds that are known to hold."""
    low, high = min(seen.least, max(seen.low, low)), max(seen.most, min(seen.high, high))
    return Range(seen.least, seen.most, low, high)


def _interval(expr: Expr, gate: Gate, ranges: dict[Expr, Range], seen: Range) -> tuple[float, float]:
    """Bounds on a gate from those of its arguments, by interval arithmetic."""
    args = [ranges[arg] for arg in gate.args]
    match gate.kind:
        case "linear":
            middle = expr.data[0] + sum(c * arg.middle for c, arg in zip(expr.data[1:], args, strict=True))
            radius = sum(abs(c) * arg.width for c, arg in zip(expr.data[1:], args, strict=True)) / 2
            return middle - radius, middle + radius
        case "shared" | "closed":
            return args[0].low, args[0].high
        case "product":
            corners = [a * b for a in (args[0].low, args[0].high) for b in (args[1].low, args[1].high)]
            return min(corners), max(corners)
        case "square" | "abs":
            power = 2 if gate.kind == "square" else 1
            return max(0.0, args[0].low, -args[0].high) ** power, max(-args[0].low, args[0].high) ** power
        case "max" | "min":
            choose = max if gate.kind == "max" else min
            return choose(arg.low for arg in args), choose(arg.high for arg in args)
        case "input":
            return seen.least, seen.most
    return (-1.0, 1.0) if expr.op in ("sin", "cos", "tanh") else (seen.low, seen.high)
