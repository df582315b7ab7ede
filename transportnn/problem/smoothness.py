"""How smooth a formula really is on a box.

A formula is analytic except at the zeros of its switches and of the bases of its roots and
quotients. Those zeros are searched for, and the power series on their two sides are compared.
So ``max(0, x)^2`` counts as C¹, ``tanh(r)/r`` as smooth, and a kink outside the box not at all.
"""

import math
from dataclasses import dataclass

import numpy as np

from transportnn.arrays import Array
from transportnn.problem.derivative import gradient
from transportnn.problem.expression import Expr, ordered, switch, used_inputs
from transportnn.problem.jet import expand
from transportnn.problem.program import compile_program

_STARTS = 256
_NEWTON_STEPS = 64  # At a double zero each step only halves the distance.
_ARRIVED = 1e-7  # Of the box. Round-off hides the place of a double zero to about 1e-8.
_INSPECTIONS = 192  # Zeros for all levels together, since a formula may show a kink only in places.
_SPARE_TERMS = 6  # A quotient or a root of a series loses its last terms.
_AGREEMENT = 1e-7  # Relative to the neighbouring terms: far above round-off, far below a real kink.


@dataclass(frozen=True)
class Smoothness:
    """A formula behaves at worst like ``max(0, h)^exponent``: 0 for a jump, 1 for a kink."""

    exponent: float = math.inf
    fractional: bool = False
    """Whether a power such as ``|h|^1.5`` occurs, so that the formula is not made of analytic pieces."""

    def is_class(self, k: int) -> bool:
        """Whether the formula is ``C^k``."""
        return self.exponent > k

    def order(self, most: int) -> int:
        """The largest ``s ≤ most`` for which the formula lies in ``W^(s,∞)``, as Theorem 2.6 asks."""
        return int(min(most, self.exponent))

    def __str__(self) -> str:
        if self.exponent > 1:
            return "smooth" if math.isinf(self.exponent) else f"only C^{math.ceil(self.exponent) - 1}"
        if self.exponent == 1:
            return "only Lipschitz"
        return "not Lipschitz" if self.exponent > 0 else "not continuous"


def smoothness(roots: list[Expr], lower: Array, upper: Array, most: int) -> Smoothness:
    """That of the roughest of ``roots`` on a box. An exponent above ``most`` may be given as infinite."""
    rng = np.random.default_rng(0)
    exponent, fractional = math.inf, False
    for root in roots:
        levels = _singular_levels(root)
        for level in levels:
            for zero in _zeros(level, lower, upper, rng)[: max(2, _INSPECTIONS // (4 + len(levels)))]:
                kink, rough = _inspect(root, zero, lower, upper, most, rng)
                exponent, fractional = min(exponent, kink, rough), fractional or math.isfinite(rough)
    return Smoothness(max(0.0, exponent), fractional)


def _singular_levels(root: Expr) -> list[Expr]:
    levels: list[Expr] = []
    for expr in ordered([root]):
        if (level := switch(expr)) is not None:
            levels.append(level)
        elif expr.op == "log":
            levels.append(expr.args[0])
        elif expr.op == "product":
            pairs = zip(expr.args, expr.data, strict=True)
            levels.extend(base for base, power in pairs if power < 0 or not power.is_integer())
    return list(dict.fromkeys(levels))


def _zeros(level: Expr, lower: Array, upper: Array, rng: np.random.Generator) -> Array:
    """The points of the box at which Newton's method, from random starts, finds ``level`` to vanish."""
    axes = used_inputs(level)
    program, widths = compile_program([level, *gradient(level, axes)], len(lower)), (upper - lower)[axes]
    points = rng.uniform(lower, upper, (_STARTS, len(lower)))
    points = points[program(points)[0] != 0]  # Inside a region where the level is zero, nothing switches.
    for _ in range(_NEWTON_STEPS):
        values = program(points).T
        slopes = values[:, 1:] * widths
        with np.errstate(all="ignore"):
            moves = np.where(
                values[:, :1] == 0, 0.0, values[:, :1] * slopes / (slopes**2).sum(axis=1)[:, None]
            )
        points[:, axes] -= np.where(np.isfinite(moves), moves, 0.0) * widths
        points = np.clip(points, lower, upper)
    return points[(np.abs(moves) < _ARRIVED).all(axis=1)]


def _inspect(
    root: Expr, zero: Array, lower: Array, upper: Array, most: int, rng: np.random.Generator
) -> tuple[float, float]:
    """Along a random line: the first power at which the two sides differ, and the first fractional one."""
    widths = upper - lower
    inward = 1.0 * (zero - lower < _ARRIVED * widths) - (upper - zero < _ARRIVED * widths)
    direction = (
        widths * rng.uniform(0.5, 1, len(zero)) * np.where(inward, inward, rng.choice([-1, 1], len(zero)))
    )
    sides = (1,) if inward.any() else (1, -1)
    jets = [expand(root, zero, side * direction, most + _SPARE_TERMS) for side in sides]
    series = np.array(
        [jet.series * side ** np.arange(len(jet.series)) for jet, side in zip(jets, sides, strict=True)]
    )
    rough = min(jet.rough for jet in jets)
    if not np.isfinite(series[:, 0]).all():
        return 0.0, rough
    for power in range(most + 1):
        if np.ptp(series[:, power]) > _AGREEMENT * np.abs(series[:, min(power, 1) : power + 3]).max():
            return float(power), rough
    return math.inf, rough
