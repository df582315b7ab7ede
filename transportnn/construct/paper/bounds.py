"""The constants in the proofs' budgets, measured: ranges, largest values and Lipschitz constants."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from transportnn.arrays import Array, Function
from transportnn.measure.climb import climb
from transportnn.measure.features import feature_levels, project
from transportnn.measure.samples import boundary_points, box_points
from transportnn.problem.derivative import gradient
from transportnn.problem.expression import Expr
from transportnn.problem.program import compile_program

Sampler = Callable[[int, np.random.Generator], Array]

_SAMPLES, _CLIMBS = 4096, 768
_BESIDE = 1e-6  # Of the box. On a kink itself a derivative may read 0/0.


@dataclass(frozen=True, eq=False)
class Region:
    """A box. A side with no width stands for an input that does not matter."""

    lower: Array
    upper: Array
    features: Sampler | None = None
    """Draws points where blind sampling would miss something."""

    @property
    def dimension(self) -> int:
        """The number of sides with a width."""
        return int(np.count_nonzero(self.upper > self.lower))

    def only(self, axes: list[int]) -> "Region":
        """The box with every other side shrunk to its lower end."""
        kept = np.isin(np.arange(len(self.lower)), axes)
        return Region(self.lower, np.where(kept, self.upper, self.lower), self.features)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """About ``count`` points: inside, on the boundary, and on the features."""
        samplers = (box_points, boundary_points)
        share = max(1, count // (len(samplers) + (self.features is not None)))
        points = [sampler(self.lower, self.upper, share, rng) for sampler in samplers]
        if self.features is not None:
            points.append(np.clip(self.features(share, rng), self.lower, self.upper))
        return np.concatenate(points)


def around(formula: Expr, lower: Array, upper: Array) -> Region:
    """The box, with the kinks and narrow features of ``formula`` as its features."""
    levels = feature_levels([formula])

    def features(count: int, rng: np.random.Generator) -> Array:
        points = project(levels, box_points(lower, upper, count, rng), lower, upper, range(len(lower)), rng)
        return points + _BESIDE * (upper - lower) * rng.standard_normal(points.shape)

    return Region(lower, upper, features if levels else None)


def extent(function: Function, region: Region) -> tuple[Array, Array]:
    """The least and the largest value found of each column of ``function``."""
    rng = np.random.default_rng(0)
    points = region.sample(_SAMPLES, rng)
    values = function(points)

    def extreme(column: int, sign: float) -> float:
        def heights(at: Array) -> Array:
            return sign * function(at)[:, column]

        _, found = climb(heights, region.lower, region.upper, points, sign * values[:, column], rng, _CLIMBS)
        return sign * found[0]

    low, high = np.array([[extreme(column, sign) for column in range(values.shape[1])] for sign in (-1, 1)])
    return low, high


def steepness(formula: Expr, axes: range, inputs: int) -> Function:
    """The Euclidean norm of the gradient of ``formula`` along ``axes``, as one column."""
    program = compile_program(gradient(formula, axes), inputs)
    return lambda points: np.nan_to_num(np.linalg.norm(program(points), axis=0))[:, None]
