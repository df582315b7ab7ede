"""The size that the proofs' own constants would give, which is estimated and never built.

The budgets are those of the calibrated network. Only ``N`` changes: it comes from the bounds of
Appendix A on the derivatives of ``X``, Yarotsky's remainder estimate, and (4.6). The numbers are
too large for float64, so all of this is in logarithms.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.paper import flows
from transportnn.construct.paper.assembly import Entry
from transportnn.construct.paper.bounds import Region
from transportnn.construct.paper.data import Data
from transportnn.construct.paper.part import Part
from transportnn.problem.derivative import derivative, gradient
from transportnn.problem.expression import ZERO, Expr, used_inputs
from transportnn.problem.program import evaluate

_SAMPLES = 2048


def log10_weights(data: Data, entries: Sequence[Entry]) -> float | None:
    """``log10 W``, or ``None`` if the paper bounds the derivatives of some part nowhere."""
    sizes = []
    for entry in entries:
        part, size = entry.part, math.log(max(1, entry.weights * entry.copies))
        if part.target is not None:
            cells = _log_cells(data, part)
            if cells is None:
                return None
            size += len(part.periodic) * (np.logaddexp(cells, 0) - math.log((part.count or 0) + 1))
        riemann = entry.within if part.summand is None else part
        if riemann is not None:
            size += _log_terms(data, riemann) - math.log(riemann.count or 1)
        sizes.append(size)
    return float(np.logaddexp.reduce(sizes)) / math.log(10) if sizes else None


def _log_cells(data: Data, part: Part) -> float | None:
    """Yarotsky's ``N``, at which ``2^d d^k ‖g‖ / (k! N^k)`` is half the budget on the unit cube."""
    assert part.target is not None
    target, k, d, n = part.target, part.order, max(1, len(part.periodic)), data.problem.n
    if target.formula is not None:
        norm = math.log(_norm((target.formula,), target.region, k))
    elif target.name.startswith((flows.FOOT, flows.PATH)):
        norm = _log_flow_norm(data, k)
    elif target.name == flows.JACOBIAN:  # n! products of n factors, and the product rule.
        norm = math.lgamma(n + 1) + k * math.log(n) + n * _log_flow_norm(data, k + 1)
    else:
        return None
    stretch = k * math.log(max(1.0, float((target.region.upper - target.region.lower).max())))
    return (
        (d + 1) * math.log(2) + k * math.log(d) + norm + stretch - math.lgamma(k + 1) - math.log(part.budget)
    ) / k


def _log_terms(data: Data, riemann: Part) -> float:
    """(4.6) for any ``T``, where the sum's budget is ``ε/3``."""
    datum = data.source if riemann.summand is data.problem.source else data.damping
    time, norm = data.problem.time, _norm((datum.formula,), datum.region, 1)
    slope = math.log(norm) + np.logaddexp(0, math.log(data.problem.n) + _log_flow_norm(data, 1))
    return math.log(5 / riemann.budget) + max(
        2 * math.log(time) + slope, math.log(time * (1 + datum.target.bound))
    )


def _log_flow_norm(data: Data, k: int) -> float:
    """(A.6), with the reachable set for ``G0`` and the operator norm of ``D_x V`` in the exponent."""
    problem, reach = data.problem, data.reach
    time = max(1.0, problem.time)
    slopes = [slope for speed in problem.velocity for slope in gradient(speed, range(1, 1 + problem.n))]
    matrices = _sampled(slopes, reach).T.reshape(-1, problem.n, problem.n)
    first = max(_norm(problem.velocity, reach, 1), float(np.linalg.norm(matrices, 2, axis=(1, 2)).max()))
    growth = (2 * k - 1) * (math.log(_norm(problem.velocity, reach, k)) + time * first)
    farthest = float(np.abs([reach.lower[problem.space], reach.upper[problem.space]]).max())
    return max(math.log(farthest), k * math.log(2) + (k - 1) * math.log(time) + growth)


@lru_cache(maxsize=32)
def _norm(formulas: tuple[Expr, ...], region: Region, k: int) -> float:
    """The sampled ``C^k`` norm, or 1 if that is larger, as Appendix A assumes."""
    layer = [(formula, 0) for formula in formulas]
    derivatives = list(formulas)
    for _ in range(k):
        layer = [
            (derivative(expr, axis), axis)
            for expr, last in layer
            for axis in used_inputs(expr)
            if axis >= last
        ]
        derivatives += [expr for expr, _ in layer if expr is not ZERO]
    return max(1.0, float(np.abs(_sampled(derivatives, region)).max()))


def _sampled(formulas: list[Expr], region: Region) -> Array:
    points = Region(region.lower, region.upper).sample(_SAMPLES, np.random.default_rng(0))
    return np.nan_to_num(evaluate(formulas, points), posinf=0, neginf=0)
