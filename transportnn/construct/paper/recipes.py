"""The networks of the proofs, with the proofs' shares of the error.

Each recipe takes the tolerance that is left for it, so an equation with several terms nests them.
"""

import math
from collections.abc import Callable

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.paper import flows
from transportnn.construct.paper.assembly import Assembly, Bounded, share
from transportnn.construct.paper.bounds import Region
from transportnn.construct.paper.data import Datum
from transportnn.construct.paper.initial import initial_network
from transportnn.construct.paper.target import Target, formula_target
from transportnn.errors import LimitError
from transportnn.network.calculus import affine, select
from transportnn.network.structured import Structured, add, concatenate, parallelise, plain
from transportnn.problem.expression import ZERO, apply, variable

_RANGE_MARGIN = 0.01  # Of the measured range of an integral.


def paper(assembly: Assembly, eps: float) -> Structured:
    """``u``, by the theorem that covers the equation. With a source it is Theorem 4.7."""
    problem = assembly.data.problem
    if problem.source is ZERO:
        return (
            plain(affine(np.zeros(problem.d)))
            if problem.initial is ZERO
            else _damped(assembly, eps, 1 / 2).network
        )
    if problem.initial is ZERO:
        return _gain(assembly, eps / 2)
    return add(_damped(assembly, eps / 4, 2 / 3).network, _gain(assembly, eps / 2))


def direct(assembly: Assembly, eps: float) -> Structured:
    """``u`` by Theorem 2.6, at the smoothness that ``u`` has (Remark 4.5)."""
    data = assembly.data
    if data.solution.exponent == 0 and data.problem.norm is not None:
        raise LimitError("Theorem 2.6 needs a continuous solution, and these data jump. Use another method.")
    return assembly.smooth(flows.solution(data.problem, max(1, data.solution.order(data.k))), eps).network


def _transported(assembly: Assembly, eps: float, initial_share: float) -> Bounded:
    """``u0 ⊙ X`` (Theorems 4.3 and 4.4), with ``δ1 = initial_share * eps``."""
    data = assembly.data
    _require_lipschitz(data.initial)
    outer = initial_network(assembly, initial_share * eps)
    return _along(assembly, data.initial, outer, data.foot, (1 - initial_share) * eps)


def _conserved(assembly: Assembly, eps: float, initial_share: float) -> Bounded:
    """``(u0 ⊙ X) ⊗ J`` (Theorem 4.9)."""
    data = assembly.data
    if not data.has_jacobian:
        return _transported(assembly, eps, initial_share)
    return _weighted(assembly, lambda delta: _transported(assembly, delta, initial_share), data.jacobian, eps)


def _damped(assembly: Assembly, eps: float, initial_share: float) -> Bounded:
    """The undamped solution ``⊗ exp ⊙`` the Riemann sum of ``-a ⊙ X`` (Section 5)."""
    data = assembly.data
    if data.problem.damping is ZERO:
        return _conserved(assembly, eps, initial_share)
    exponent = flows.integral(data.problem, data.damping.formula)
    low, high = (float(end[0]) for end in exponent.range)
    growth = math.exp(high)
    undamped = _conserved(assembly, eps / (4 * growth), initial_share)
    delta = math.log1p(share(eps, 4 * growth * undamped.bound))
    integral = _integral(assembly, data.damping, None, exponent, delta)
    margin = delta + _RANGE_MARGIN * (high - low)
    interval = Region(np.array([low - margin]), np.array([high + margin]))
    exp = assembly.smooth(
        formula_target("exp", apply("exp", variable(0)), interval, data.k), share(eps, 4 * undamped.bound)
    )
    factor = Bounded(concatenate(exp.network, integral), exp.bound)
    return assembly.product("product with exp", undamped, factor, eps / 4)


def _gain(assembly: Assembly, eps: float) -> Structured:
    """The Riemann sum of ``f ⊙ X``. If ``u`` decays, each term is weighted as Theorem 4.9 weights ``u0``."""
    data = assembly.data
    weight = None if data.problem.decay_rate is ZERO else data.survival
    return _integral(assembly, data.source, weight, flows.gain(data.problem), eps)


def _integral(
    assembly: Assembly, datum: Datum, weight: Target | None, integral: Target, eps: float
) -> Structured:
    """A sixth of ``eps`` each for the formula and for ``X``, and two thirds for the sum: (4.4) and (4.6)."""
    data = assembly.data
    _require_lipschitz(datum)

    def along(delta: float) -> Bounded:
        return _along(assembly, datum, assembly.smooth(datum.target, delta / 2), data.path, delta / 2)

    def integrand() -> Bounded:
        delta = eps / (3 * data.problem.time)
        return along(delta) if weight is None else _weighted(assembly, along, weight, delta)

    def exact(points: Array, tolerance: float) -> Array:
        places = np.delete(points, 1, axis=1)
        if datum.lipschitz > 0:
            places[:, data.problem.space] = data.path.values(points, tolerance)
        values = datum.target.values(places, tolerance)
        return values if weight is None else values * weight.values(points, tolerance)

    def work(tolerance: float) -> float:
        return data.path.work(tolerance) + (0 if weight is None else weight.work(tolerance))

    target = Target(datum.name, data.path.region, 1, exact, work, datum.formula)
    return assembly.riemann(f"Riemann sum of {datum.name}", integrand, target, integral, 2 * eps / 3)


def _along(assembly: Assembly, datum: Datum, outer: Bounded, flow: Target, eps: float) -> Bounded:
    """``outer ⊙ P(τ, X, η)``, where the error in ``X`` may cost ``eps``."""
    d, inputs = assembly.data.problem.d, len(flow.region.lower)
    moved = [axis for axis in datum.space if datum.formula.inputs >> axis & 1]
    kept = [axis for axis in range(d) if axis not in moved]
    branches = [plain(select([axis + inputs - d if axis else 0 for axis in kept], inputs))]
    if moved:
        branches.append(_position(assembly, datum, flow, moved, eps))
    inner = concatenate(plain(select(np.argsort(kept + moved).tolist(), d)), parallelise(*branches))
    return Bounded(concatenate(outer.network, inner), outer.bound)


def _position(assembly: Assembly, datum: Datum, flow: Target, axes: list[int], eps: float) -> Structured:
    """The components of ``X`` that the formula uses, which share ``δ2 = eps / Lip``.

    Where the formula is flat, an error in ``X`` costs nothing as long as ``X`` stays there.
    """
    budget = share(eps, datum.lipschitz * math.sqrt(len(axes)), datum.leeway)
    lower, upper = datum.varying.lower[axes], datum.varying.upper[axes]

    def stress(positions: Array) -> Array:
        return np.where(((lower <= positions) & (positions <= upper)).all(axis=1), 1.0, budget / datum.leeway)

    name = flow.name if flow.name == flows.FOOT else f"{flow.name} in {datum.name}"
    return assembly.smooth(flow.columns(name, [axis - 1 for axis in axes]), budget, stress).network


def _weighted(assembly: Assembly, first: Callable[[float], Bounded], weight: Target, eps: float) -> Bounded:
    """``first ⊗ weight``, with a quarter of ``eps`` for each factor and for the product."""
    factor = first(eps / (4 * weight.bound))
    second = assembly.smooth(weight, share(eps, 4 * factor.bound))
    return assembly.product(f"product with {weight.name}", factor, second, eps / 4)


def _require_lipschitz(datum: Datum) -> None:
    if datum.order == 0:
        raise LimitError(
            f"The proofs' budgets need a Lipschitz constant, and {datum.name.lstrip('-')} is "
            f"{datum.smoothness}. Use another method."
        )


RECIPES = {"paper": paper, "direct": direct}
