"""A problem's formulas where characteristics go: the boxes, and how smooth each formula is on them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.paper import flows
from transportnn.construct.paper.bounds import Region, around, extent, steepness
from transportnn.construct.paper.target import Target, formula_target
from transportnn.problem.expression import ZERO, Expr
from transportnn.problem.problem import Problem
from transportnn.problem.smoothness import Smoothness, smoothness

_MARGINS = (0.05, 0.01, 0.002)
"""Of the reachable set, for the error in ``X``. The first that takes in no new singularity is used."""
_NARROWEST = 0.5
"""Of the region, for the box on which a formula varies. A search could overlook a narrower one."""


@dataclass(frozen=True, eq=False)
class Datum:
    """``u0``, ``f`` or ``a`` on the box that characteristics reach, widened for the error in ``X``."""

    name: str
    formula: Expr
    region: Region
    space: range
    leeway: float
    """How far ``X`` may stray, in any coordinate, and stay well inside the region."""
    smoothness: Smoothness
    order: int
    """The order of Theorem 2.6 for it: ``k``, or less if it is less smooth."""

    @cached_property
    def target(self) -> Target:
        """The formula as a function to approximate."""
        return formula_target(self.name, self.formula, self.region, self.order)

    @cached_property
    def lipschitz(self) -> float:
        """Its Lipschitz constant in ``x``, as measured."""
        return float(extent(steepness(self.formula, self.space, len(self.region.lower)), self.region)[1][0])

    @cached_property
    def varying(self) -> Region:
        """A box with `leeway` to spare, beyond which the formula does not change with ``x``."""
        lower, upper = self.region.lower, self.region.upper
        slope = steepness(self.formula, self.space, len(lower))

        def gaps(points: Array) -> Array:
            """How far each point is from the faces; a flat point counts as a whole width from each."""
            return np.where(
                slope(points) > 0, np.hstack([points - lower, upper - points]), np.tile(upper - lower, 2)
            )

        below, above = extent(gaps, self.region)[0].reshape(2, -1)
        centre = (lower + below + upper - above) / 2
        half = np.maximum(upper - above - centre + self.leeway, _NARROWEST * (upper - lower) / 2)
        return Region(centre - half, centre + half)


class Data:
    """What the proofs need to know of one problem, for one ``k``. Each fact is found once."""

    def __init__(self, problem: Problem, k: int) -> None:
        self.problem, self.k = problem, k
        self.has_jacobian = problem.conservative and problem.divergence is not ZERO  # Remark 3.12
        self.has_integral = problem.source is not ZERO or problem.damping is not ZERO

    @cached_property
    def past(self) -> Region:
        """The box of ``(τ, X(τ), η)`` for ``τ ≤ t``, on which alone the solution depends."""
        path = flows.path(self.problem, 1)

        def backwards(points: Array, tolerance: float) -> Array:
            return path.solve(np.column_stack([points[:, :2].min(axis=1), points[:, 1:]]), tolerance)

        return self._reached(Target(path.name, path.region, 1, backwards, path.work), self.problem.time)

    @cached_property
    def reach(self) -> Region:
        """The box of all ``(τ, X(τ), η)`` that the networks approximate."""
        return (
            self._reached(flows.path(self.problem, 1), self.problem.time) if self.has_integral else self.past
        )

    @cached_property
    def velocity(self) -> Smoothness:
        """The smoothness of ``V`` on `reach`."""
        return self.smoothness(list(self.problem.velocity), self.reach)

    @cached_property
    def initial(self) -> Datum:
        """``u0`` around the feet of the characteristics."""
        return self._datum("u0", self.problem.initial, self._feet)

    @cached_property
    def source(self) -> Datum:
        """``f`` around the characteristics."""
        return self._datum("f", self.problem.source, self.reach)

    @cached_property
    def damping(self) -> Datum:
        """``-a`` around the characteristics."""
        return self._datum("-a", -self.problem.damping, self.reach)

    @cached_property
    def foot(self) -> Target:
        """``X(0)``, which is as smooth as ``V`` (Theorem 3.3)."""
        return flows.foot(self.problem, max(1, self.velocity.order(self.k)))

    @cached_property
    def path(self) -> Target:
        """``X(τ)``."""
        return flows.path(self.problem, self.foot.order)

    @cached_property
    def divergence(self) -> Smoothness:
        """The smoothness of ``div V`` on `reach`."""
        return self.smoothness([self.problem.divergence], self.reach)

    @cached_property
    def jacobian(self) -> Target:
        """``J``, which has one derivative less than ``X``."""
        return flows.jacobian(self.problem, max(1, self.divergence.order(min(self.k - 1, self.foot.order))))

    @cached_property
    def survival(self) -> Target:
        """``exp(-B(τ))``, which is as smooth as ``a`` and, in conservative form, as ``J``."""
        most = self.jacobian.order if self.has_jacobian else self.foot.order
        return flows.survival(self.problem, max(1, min(most, self.damping.order)))

    @cached_property
    def solution(self) -> Smoothness:
        """A smoothness that ``u`` is sure to have: the least of its data (Theorem 3.5)."""
        along = [*self.problem.velocity, self.problem.decay_rate, self.problem.source]
        found = (self.smoothness(along, self.past), self.smoothness([self.problem.initial], self._feet))
        return min(found, key=lambda each: each.exponent)

    def smoothness(self, formulas: list[Expr], region: Region) -> Smoothness:
        """That of the roughest of ``formulas`` on ``region``, as far as matters for this ``k``."""
        return smoothness(formulas, region.lower, region.upper, self.k + 1)

    @cached_property
    def _feet(self) -> Region:
        return self._reached(flows.foot(self.problem, 1), 0.0)

    def _reached(self, positions: Target, latest: float) -> Region:
        lower, upper = self.problem.lower.copy(), self.problem.upper.copy()
        upper[0] = latest
        lower[self.problem.space], upper[self.problem.space] = positions.range
        return Region(lower, upper)

    def _datum(self, name: str, formula: Expr, reached: Region) -> Datum:
        space = range(self.problem.d)[self.problem.space]
        widths = np.where(np.isin(np.arange(self.problem.d), space), reached.upper - reached.lower, 0.0)
        inside = self.smoothness([formula], reached)
        for margin in _MARGINS:
            region = around(formula, reached.lower - margin * widths, reached.upper + margin * widths)
            found = self.smoothness([formula], region)
            if found.exponent >= inside.exponent:
                break
        leeway = margin * float(widths[space].min()) / 2
        return Datum(name, formula, region, space, leeway, found, found.order(self.k))


@lru_cache(maxsize=16)
def data_of(problem: Problem, k: int) -> Data:
    """The one `Data` that all runs of a study share."""
    return Data(problem, k)
