"""The smooth maps that characteristics define, as targets of Theorem 2.6.

A map of ``(t, x, η)`` follows the characteristic back to time 0. A map of ``(τ, t, x, η)`` follows it
to the time ``τ``, which the proof of Theorem 4.7 lets range over all of ``[0, T]``.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.paper.bounds import Region
from transportnn.construct.paper.target import Target
from transportnn.measure.features import feature_points
from transportnn.problem.characteristics import MOST_STEPS, Flow, trace, work_per_step
from transportnn.problem.expression import ZERO, Expr, used_inputs
from transportnn.problem.problem import Problem
from transportnn.problem.reference import value_along

FOOT, PATH, JACOBIAN = "X(0)", "X(τ)", "J"

_PILOT_POINTS = 64


def foot(problem: Problem, order: int) -> Target:
    """``X(0, t, x, η)``."""
    return _target(FOOT, _decaying(problem, ZERO), order, lambda _, flow: flow.position)


def path(problem: Problem, order: int) -> Target:
    """``X(τ, t, x, η)``."""
    return _target(PATH, _decaying(problem, ZERO), order, lambda _, flow: flow.position, any_time=True)


def jacobian(problem: Problem, order: int) -> Target:
    """``J = det D_x X(0)``, which is ``exp(-∫ div V)`` by Liouville's formula."""
    return _target(
        JACOBIAN, _decaying(problem, problem.divergence), order, lambda _, flow: np.exp(-flow.decay)
    )


def survival(problem: Problem, order: int) -> Target:
    """``exp(-B(τ))``, the share of what the source adds at ``τ`` that is left at ``t``."""
    decaying = _decaying(problem, problem.decay_rate)
    return _target("exp(-B(τ))", decaying, order, lambda _, flow: np.exp(-flow.decay), any_time=True)


def integral(problem: Problem, formula: Expr) -> Target:
    """``∫_0^t formula(τ, X(τ), η) dτ``."""
    return _target("the integral", _decaying(problem, formula), 1, lambda _, flow: flow.decay)


def gain(problem: Problem) -> Target:
    """``∫_0^t f e^(-B)``, the part of ``u`` that the source makes."""
    return _target("the integral", problem, 1, lambda _, flow: flow.gain)


def solution(problem: Problem, order: int) -> Target:
    """``u`` itself."""
    target = _target("u", problem, order, lambda points, flow: value_along(problem, points, flow))
    box = Region(problem.lower, problem.upper, partial(feature_points, problem))
    return replace(target, region=box.only(_axes(problem, problem.initial)))


@lru_cache(maxsize=16)
def _decaying(problem: Problem, rate: Expr) -> Problem:
    """The problem with ``rate`` as its only term beside transport, so that nothing else is integrated."""
    return replace(problem, source=ZERO, damping=rate, conservative=False)


def _axes(problem: Problem, *others: Expr) -> list[int]:
    return [*range(1 + problem.n), *used_inputs(*problem.velocity, problem.source, problem.damping, *others)]


def _target(
    name: str, problem: Problem, order: int, read: Callable[[Array, Flow], Array], *, any_time: bool = False
) -> Target:
    region = Region(problem.lower, problem.upper).only(_axes(problem))
    if any_time:
        region = Region(np.append(0.0, region.lower), np.append(problem.time, region.upper))

    def follow(points: Array, tolerance: float) -> Flow:
        if any_time:  # Forwards in time, characteristics may fail on a problem that is otherwise sound.
            return trace(problem, points[:, 1:], points[:, 0], tolerance, give_up=MOST_STEPS)
        return trace(problem, points, 0.0, tolerance)

    def solve(points: Array, tolerance: float) -> Array:
        return read(points, follow(points, tolerance)).reshape(len(points), -1)

    @cache
    def work(tolerance: float) -> float:
        steps = follow(region.sample(_PILOT_POINTS, np.random.default_rng(0)), tolerance).steps
        return max(1.0, float(steps.mean())) * work_per_step(problem)

    return Target(name, region, order, solve, work)
