"""The kinds of part: Theorem 2.6, a Riemann sum, a product, and a formula from the compact gates."""

from functools import lru_cache, partial

import numpy as np

from transportnn.arrays import Array, Function
from transportnn.construct.compact.formula import compile_formula
from transportnn.construct.paper.bounds import Region
from transportnn.construct.paper.part import Part
from transportnn.construct.paper.patches import MOST_DIMENSIONS
from transportnn.construct.paper.polynomial import basis_sizes
from transportnn.construct.paper.riemann import riemann_network, riemann_sum
from transportnn.construct.paper.roughness import with_rough_places
from transportnn.construct.paper.smooth import sawtooth_levels, smooth_network
from transportnn.construct.paper.target import Target
from transportnn.construct.paper.work import check_work
from transportnn.errors import LimitError
from transportnn.network.calculus import select
from transportnn.network.sawtooth import product_network
from transportnn.network.structured import Structured, concatenate, plain

ROUND_OFF = 1e-12
"""Of a function's magnitude: the smallest budget that leaves room for round-off and the solver's error."""

_SAWTOOTH_SHARE = 0.25  # Of a budget, by a bound that overstates the products' error many times.
_SOLVER_SHARE = 1e-5  # Of a budget, for one step. Now and then a step errs 1000 times its estimate.
_LOOSEST, _TIGHTEST = 1e-8, 1e-15
_MOST_NODES = 2000  # For one patch. Their Vandermonde matrix is inverted.
_WORK_PER_PRODUCT, _WORK_PER_NODE, _WORK_PER_TERM = 4, 150, 100  # Beside that of the function itself.
_FEWEST_POINTS, _FEWEST_LONG_SUMS = 640, 16  # For a search. Beyond four dimensions it gets more.
_LONG_SUM = 512  # Terms. Beyond it the peaks of the error no longer move, and need only be revisited.


def step_tolerance(target: Target, budget: float) -> float:
    """The solver's tolerance at which its error in ``target`` is negligible beside ``budget``."""
    return float(np.clip(_SOLVER_SHARE * budget / max(target.spread, budget), _TIGHTEST, _LOOSEST))


def smooth_part(target: Target, budget: float, cells: int, stress: Function | None = None) -> Part:
    """The network of Theorem 2.6 for ``target``, with ``cells`` cells along a side.

    ``stress`` maps values of the target to the factor, at most 1, with which the error there counts.
    """
    region, degree, outputs = target.region, target.order - 1, len(target.range[0])
    dimension = region.dimension
    monomials, nodes = basis_sizes(dimension, degree)
    _check_limits(target, budget, nodes)
    tolerance = step_tolerance(target, budget)
    exact = partial(target.values, tolerance=tolerance)
    live, solving = (4 / 3) ** dimension, target.work(tolerance) + _WORK_PER_NODE

    def work(points: int, terms: float) -> float:
        # The terms of a Riemann sum lie on a line, which crosses only so many cells.
        fits = min((cells + 1) ** dimension, live * points * min(terms, 1 + cells / 2))
        return fits * nodes * solving + live * points * terms * (monomials + dimension) * _WORK_PER_PRODUCT

    check_work(work(1, 1), f"Theorem 2.6 for {target.name}")
    levels = sawtooth_levels(dimension, degree, _SAWTOOTH_SHARE * budget / max(target.bound, budget))
    network = smooth_network(exact, region.lower, region.upper, outputs, degree, cells, levels)
    return Part(
        target.name,
        budget,
        network,
        with_rough_places(target, tolerance, stress),
        _distance(network, exact, stress),
        work,
        search_work=lambda points: work(points, 1) + points * solving,
        fewest_points=_FEWEST_POINTS * int(np.clip(dimension - 3, 1, 3)),
        count=cells,
        order=target.order,
        periodic=tuple(np.flatnonzero(region.upper > region.lower).tolist()),
        target=target,
    )


def riemann_part(
    name: str, integrand: Structured, exact: Target, integral: Target, bound: float, budget: float, terms: int
) -> Part:
    """The Riemann sum of ``integrand``, a network of ``(τ, t, x, η)`` whose magnitude is below ``bound``.

    Its own error is that of the sum with the ``exact`` integrand, against the ``integral``.
    """
    region = integral.region
    inputs, time = len(region.lower), float(region.upper[0])
    tolerance = step_tolerance(integral, budget)
    summing = terms / 2 * (exact.work(tolerance) + _WORK_PER_NODE)
    check_work(summing, f"{name}, with {terms:,} terms,")
    repeat_time = [0, *range(inputs)]

    def errors(points: Array) -> Array:
        sums = riemann_sum(
            lambda at: exact.values(at, tolerance)[:, 0], points[:, repeat_time], time, terms, bound
        )
        return np.abs(sums - integral.values(points, tolerance)[:, 0])

    return Part(
        name,
        budget,
        concatenate(riemann_network(integrand, time, terms, bound), plain(select(repeat_time, inputs))),
        region,
        errors,
        work=lambda points, _: points * terms / 2 * _WORK_PER_TERM,
        search_work=lambda points: points * (summing + integral.work(tolerance)),
        fewest_points=_FEWEST_POINTS // 2 if terms <= _LONG_SUM else _FEWEST_LONG_SUMS,
        count=terms,
        periodic=(0,),
        summand=exact.formula,
    )


def product_part(name: str, bounds: tuple[float, float], budget: float) -> Part:
    """The product gate of Proposition 2.5, for factors within ``bounds``."""
    region = Region(-np.array(bounds), np.array(bounds))
    return _plain_part(
        name, budget, plain(product_network(bounds, budget)), region, lambda at: at[:, :1] * at[:, 1:]
    )


@lru_cache(maxsize=8)
def gates_part(target: Target, budget: float) -> Part:
    """A formula, built from the gates of the compact construction."""
    assert target.formula is not None
    network = plain(compile_formula(target.formula, target.region.lower, target.region.upper, budget))
    return _plain_part(
        target.name, budget, network, target.region, partial(target.values, tolerance=_TIGHTEST)
    )


def _plain_part(name: str, budget: float, network: Structured, region: Region, exact: Function) -> Part:
    def work(points: int, terms: float = 1) -> float:
        return points * terms * network.size.weights / 10  # The evaluator does ten weights an instruction.

    return Part(name, budget, network, region, _distance(network, exact), work, work, _FEWEST_POINTS)


def _distance(network: Structured, exact: Function, stress: Function | None = None) -> Function:
    def errors(points: Array) -> Array:
        values = exact(points)
        return np.abs(network.realise(points) - values).max(axis=1) * (stress(values) if stress else 1.0)

    return errors


def _check_limits(target: Target, budget: float, nodes: int) -> None:
    dimension, what = target.region.dimension, f"Theorem 2.6 for {target.name}"
    if dimension > MOST_DIMENSIONS:
        raise LimitError(
            f"{what} has {dimension} dimensions, so up to 2^{dimension} patches are live at a point. "
            f"The limit is {MOST_DIMENSIONS} dimensions."
        )
    if nodes > _MOST_NODES:
        raise LimitError(
            f"{what} needs {nodes:,} nodes for each patch at order {target.order} in {dimension} dimensions. "
            f"The limit is {_MOST_NODES:,}; lower the smoothness."
        )
    if budget < ROUND_OFF * target.bound:
        raise LimitError(
            f"{what} has a budget of {budget:.1e}, which float64 cannot deliver. Use a larger tolerance."
        )
