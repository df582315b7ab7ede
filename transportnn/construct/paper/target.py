"""A function that Theorem 2.6 is to approximate."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.paper.bounds import Region, extent
from transportnn.errors import LimitError
from transportnn.problem.expression import Expr, used_inputs
from transportnn.problem.program import compile_program

_RANGE_ACCURACY = 1e-6  # Relative. Ranges only set budgets and margins.
_BESIDE = 1e-12  # Of the region.


@dataclass(frozen=True, eq=False)
class Target:
    """A function of class ``W^(order,∞)`` on a region."""

    name: str
    region: Region
    order: int
    solve: Callable[[Array, float], Array]
    """The values, of shape ``(m, outputs)``, at points and for a relative step tolerance."""
    work: Callable[[float], float]
    """The instructions for one value at a step tolerance."""
    formula: Expr | None = None
    """The formula that it evaluates, if any."""

    def values(self, points: Array, tolerance: float) -> Array:
        """Like `solve`, but every value is finite."""
        values = self.solve(points, tolerance)
        if not np.isfinite(values).all():
            raise LimitError(
                f"The paper's construction approximates {self.name} on a whole box around the "
                "characteristics, and it is not finite everywhere on that box. Use another method."
            )
        return values

    def columns(self, name: str, outputs: list[int]) -> "Target":
        """Only these outputs, under a new name."""
        return replace(
            self, name=name, solve=lambda points, tolerance: self.solve(points, tolerance)[:, outputs]
        )

    @cached_property
    def range(self) -> tuple[Array, Array]:
        """The least and the largest value of each output, as measured."""
        return extent(lambda points: self.values(points, _RANGE_ACCURACY), self.region)

    @property
    def bound(self) -> float:
        """The largest magnitude of any output."""
        return float(np.abs(self.range).max())

    @property
    def spread(self) -> float:
        """The widest range of any output."""
        return float(np.ptp(self.range, axis=0).max())


def formula_target(name: str, formula: Expr, region: Region, order: int) -> Target:
    """``formula`` as a function of only the inputs that it uses."""
    program = compile_program([formula], len(region.lower))
    used = region.only(used_inputs(formula))

    def solve(points: Array, _: float) -> Array:
        values = program(points).T
        undefined = np.isnan(values[:, 0])  # Where the formula reads 0/0, its limit is the value beside.
        if undefined.any():
            values[undefined] = program(points[undefined] + _BESIDE * (region.upper - region.lower)).T
        return values

    return Target(name, used, order, solve, lambda _: len(program.code), formula)
