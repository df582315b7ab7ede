"""What the stages of one compact build share."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from transportnn.arrays import Array
from transportnn.measure.error import Yardstick
from transportnn.measure.sup import Survey
from transportnn.problem.expression import Expr
from transportnn.problem.program import evaluate
from transportnn.problem.reference import Reference


@dataclass(frozen=True, eq=False)
class Task:
    """A tolerance, and the samples of the solution that the construction may look at."""

    reference: Reference
    eps: float
    yardstick: Yardstick
    order: Array
    """The samples' rows: those found to be hard first, then the rest at random. Any prefix is fair."""
    rng: np.random.Generator
    hard: int = 0
    """How many samples were added because an earlier attempt went wrong there."""

    def points(self, most: int) -> Array:
        """At most this many of the sample points."""
        return self.yardstick.samples.points[self.order[:most]]

    def norm(self, values: Array) -> float:
        """The distance from the solution of these values, one for each sample."""
        samples = self.yardstick.samples
        return samples.norm(np.nan_to_num(np.abs(values - samples.values), nan=np.inf))

    @property
    def contrast(self) -> float:
        """The range of the solution over the tolerance, and at least 1."""
        return max(1.0, float(np.ptp(self.yardstick.samples.values)) / self.eps)

    def including(self, points: Array) -> "Task":
        """The task with further samples, at which an earlier attempt went wrong."""
        samples = self.yardstick.samples
        if not isinstance(samples, Survey):
            return self
        order = np.concatenate([len(self.order) + np.arange(len(points)), self.order])
        yardstick = replace(self.yardstick, samples=samples.including(points))
        return replace(self, yardstick=yardstick, order=order, hard=self.hard + len(points))


@dataclass(frozen=True, eq=False)
class Design:
    """A formula for ``u`` from a front end, in exact arithmetic."""

    method: str
    output: Expr
    summary: str

    def __call__(self, points: Array) -> Array:
        return evaluate([self.output], points)[0]


FrontEnd = Callable[[Task, float], Design]
"""Makes a design whose error on a task's samples is about the given share of the tolerance."""
