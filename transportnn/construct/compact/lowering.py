"""From an analysed circuit to neurons.

One number, the *allowance*, sets the accuracy of the whole network: each square may add that much to
the output's error. A level costs the same in every square and gains the same factor, so equal shares
are what minimises the weights for a given sum of errors.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from transportnn.construct.compact.analysis import Circuit, Range, analyse
from transportnn.construct.compact.chebyshev import nodes
from transportnn.construct.compact.curves import LEVEL_WEIGHTS, approximate, grid, sample
from transportnn.construct.compact.gates import Gate
from transportnn.construct.compact.wiring import ONE, Form, Wiring, combine
from transportnn.network.network import Network
from transportnn.problem.expression import Expr

_MOST_LEVELS = 26  # 4⁻²⁶ is the precision of float64.
_RAMP_SHARE = 1e-3  # The widest ramp of a `where`, as a share of the range of its condition.


def lower(circuit: Circuit, inputs: int, allowance: float, *, sparsify: bool = True) -> Network:
    """The network for ``circuit`` in which each square adds at most ``allowance`` to the error."""
    wiring = Wiring(inputs)
    output = _Lowering(wiring, circuit, allowance).run([{index: 1.0} for index in range(inputs)])
    return wiring.assemble(output, sparsify=sparsify)


def square(wiring: Wiring, z: Form, low: float, high: float, allowance: float) -> Form:
    """``z²`` on ``[low, high]`` by sawtooth levels, and along its tangents outside.

    With ``W = high - low``, ``m`` levels interpolate at ``2^m`` equal steps and err by ``W² / (8 · 4^m)``.
    """
    width = high - low
    levels = _levels(width**2 / 8, allowance)
    step = width / 2**levels
    folded = wiring.hold(z, low, high)
    parts = [(2 * low + step, z if len(z) < 4 else folded)]
    for level in range(1, levels + 1):
        crease = width / 2**level
        beyond = wiring.relu(combine([(1.0, folded)], -low - crease))
        parts.append((4 * crease - 2 * step, beyond))
        if level < levels:
            folded = wiring.hold(combine([(1.0, folded), (-2.0, beyond)]), low, high)
    return combine(parts, -low * (low + step) - step**2 / 8)


def norm(wiring: Wiring, x: Form, y: Form, radius: float, allowance: float) -> Form:
    """``sqrt(x² + y²)`` up to ``radius``, with a relative error of ``allowance``.

    Reflections fold the plane into an ever thinner sector, in which the norm is almost linear.
    """
    x, y = (combine([(2.0, wiring.relu(side)), (-1.0, side)]) for side in (x, y))
    angle = math.pi / 2
    for _ in range(_levels(angle**2 / 15, allowance)):
        angle /= 2
        x, y = wiring.hold(x, 0.0, radius), wiring.hold(y, 0.0, radius)
        beyond = wiring.relu(combine([(math.cos(angle), y), (-math.sin(angle), x)]))
        x = combine([(1.0, x), (2 * math.sin(angle), beyond)])
        y = combine([(1.0, y), (-2 * math.cos(angle), beyond)])
    scale = 2 / (1 + math.cos(angle / 2))
    return combine([(scale * math.cos(angle / 2), x), (scale * math.sin(angle / 2), y)])


def _levels(error: float, allowance: float) -> int:
    """How often ``error`` must be divided by 4."""
    return 0 if error <= allowance else min(_MOST_LEVELS, math.ceil(math.log(error / allowance, 4)))


@dataclass(frozen=True, eq=False)
class _Lowering:
    wiring: Wiring
    circuit: Circuit
    allowance: float

    def run(self, inputs: Sequence[Form]) -> Form:
        needed = {self.circuit.output}
        plan: list[tuple[Expr, Gate | None]] = []
        for expr, gate in reversed(self.circuit.gates.items()):
            if expr in needed:
                inexact = gate.kind in ("square", "product", "norm", "curve")
                width = self.circuit.ranges[expr].width
                harmless = inexact and gate.kind != "norm" and width / 2 <= self.allowed(expr)
                plan.append((expr, None if harmless or width == 0 else gate))
                if plan[-1][1]:
                    needed.update(self.kept(expr) if gate.kind == "linear" else gate.args)
        forms: dict[Expr, Form] = {}
        for expr, chosen in reversed(plan):
            bounds = self.circuit.ranges[expr]
            if chosen is None:
                forms[expr] = {ONE: bounds.middle}
            elif chosen.kind == "input":
                forms[expr] = inputs[int(expr.data[0])]
            else:
                forms[expr] = self.wiring.hold(self.form(expr, chosen, forms), bounds.low, bounds.high)
        return forms[self.circuit.output]

    def allowed(self, expr: Expr) -> float:
        """The error that this node may have."""
        sensitivity = self.circuit.sensitivities[expr]
        return self.allowance / sensitivity if sensitivity > 0 else math.inf

    def kept(self, expr: Expr) -> dict[Expr, float]:
        """The terms of a sum that vary enough to repay their weight."""
        least = self.allowed(expr) * 0.75 / LEVEL_WEIGHTS
        pairs = zip(expr.args, expr.data[1:], strict=True)
        return {arg: scale for arg, scale in pairs if abs(scale) * self.circuit.ranges[arg].width > 2 * least}

    def form(self, expr: Expr, gate: Gate, forms: dict[Expr, Form]) -> Form:
        wiring, ranges, allowed = self.wiring, self.circuit.ranges, self.allowed(expr)
        if gate.kind == "linear":
            kept = self.kept(expr)
            pairs = zip(expr.args, expr.data[1:], strict=True)
            rest = sum(scale * ranges[arg].middle for arg, scale in pairs if arg not in kept)
            return combine(((scale, forms[arg]) for arg, scale in kept.items()), expr.data[0] + rest)
        args, bounds = [forms[arg] for arg in gate.args], [ranges[arg] for arg in gate.args]
        match gate.kind:
            case "square":
                return square(wiring, args[0], bounds[0].low, bounds[0].high, allowed)
            case "product":
                return self.product(expr, args, bounds)
            case "norm":
                return norm(wiring, args[0], args[1], ranges[expr].high, allowed)
            case "curve":
                assert gate.curve is not None
                return self.curve(gate.curve, args[0], bounds[0], allowed)
            case "abs":
                return combine([(2.0, self.ramp(args[0], bounds[0].low, bounds[0].high)), (-1.0, args[0])])
            case "max" | "min":
                sign = 1.0 if gate.kind == "max" else -1.0
                base, other = sorted((0, 1), key=lambda side: len(args[side].keys() - {ONE}))
                ends = (bounds[other].low - bounds[base].high, bounds[other].high - bounds[base].low)
                gap = combine([(sign, args[other]), (-sign, args[base])])
                return combine(
                    [(1.0, args[base]), (sign, self.ramp(gap, *sorted(sign * end for end in ends)))]
                )
            case "where":
                return self.where(gate, args, bounds)
        return args[0]

    def ramp(self, form: Form, low: float, high: float) -> Form:
        """``max(0, form)``, which needs no neuron if the sign never changes."""
        return form if low >= 0 else {} if high <= 0 else self.wiring.relu(form)

    def product(self, expr: Expr, args: list[Form], bounds: list[Range]) -> Form:
        """``a b = ((a + c b)² - (a - c b)²) / 4c``, about the centres so that nothing large cancels."""
        scale, *diagonals = self.circuit.diagonals[expr]
        (a, b), (a_mid, b_mid) = args, (bound.middle for bound in bounds)
        if min(len(form.keys() - {ONE}) for form in args) == 0:
            return combine([(b_mid, a), (a_mid, b)], -a_mid * b_mid)
        parts = [(b_mid, a), (a_mid, b)]
        for sign, diagonal in zip((1.0, -1.0), diagonals, strict=True):
            centre = a_mid + sign * scale * b_mid
            z = combine([(1.0, a), (sign * scale, b)], -centre)
            allowed = 4 * scale * self.allowed(expr)
            squared = square(self.wiring, z, diagonal.low - centre, diagonal.high - centre, allowed)
            parts.append((sign / (4 * scale), squared))
        return combine(parts, -a_mid * b_mid)

    def curve(self, curve: Expr, z: Form, bounds: Range, allowed: float) -> Form:
        low, high = _domain(curve, bounds)
        # Rounded, so that the many copies of one curve in a circuit share their plans.
        allowed = 2 ** (math.floor(2 * math.log2(allowed) + 0.5) / 2)
        return _Lowering(self.wiring, _expanded(curve, low, high, allowed), allowed).run([z])

    def where(self, gate: Gate, args: list[Form], bounds: list[Range]) -> Form:
        """``then - otherwise`` passes where the level is positive; elsewhere a steep ramp shuts it off."""
        (level, then, otherwise), relu = args, self.wiring.relu
        size = max(bounds[1].high - bounds[2].low, bounds[2].high - bounds[1].low, 1e-300)
        ramp = min(self.allowed(gate.args[0]) / 4, _RAMP_SHARE * bounds[0].width) or 1.0
        shut = combine([(-size / ramp, relu(combine([(-1.0, level)])))])
        gap = combine([(1.0, then), (-1.0, otherwise)])
        signs = (1.0, -1.0) if gap.keys() - {ONE} else (math.copysign(1.0, gap.get(ONE, 0.0)),)
        passed = [(sign, relu(combine([(sign, gap), (1.0, shut)]))) for sign in signs]
        return combine([(1.0, otherwise), *passed])


@lru_cache(maxsize=8192)
def _domain(curve: Expr, bounds: Range) -> tuple[float, float]:
    """The range of a curve's argument, with margins that stop short of a pole or of the curve's end."""
    if curve.op in ("sin", "cos"):
        step = 2 ** math.floor(math.log2(bounds.width)) / (
            4 if bounds.width > 4 else 16
        )  # Rounded, to share plans.
        return math.floor(bounds.low / step) * step, math.ceil(bounds.high / step) * step
    inside = sample(curve, nodes(bounds.least, bounds.most, 64))
    inside = inside[np.isfinite(inside)]
    shares = np.concatenate([[0], np.geomspace(1e-9, 1, 128)])
    ends = []
    for seen, wanted in ((bounds.least, bounds.low), (bounds.most, bounds.high)):
        trials = seen + shares * (wanted - seen)
        tame = np.abs(sample(curve, trials) - (inside.max() + inside.min()) / 2) <= 2 * np.ptp(inside)
        tame[0] = True
        end = float(trials[np.logical_and.accumulate(tame).sum() - 1])
        crosses_zero = seen * wanted < 0 and not tame.all()  # Roots end at zero exactly.
        ends.append(0.0 if crosses_zero and np.isfinite(sample(curve, np.zeros(1))[0]) else end)
    return ends[0], ends[1]


@lru_cache(maxsize=4096)
def _expanded(curve: Expr, low: float, high: float, allowance: float) -> Circuit:
    points = np.concatenate([np.linspace(low, high, 383), grid(curve, low, high)])
    return analyse(approximate(curve, low, high, allowance), points[:, None], allowance, exhaustive=True)
