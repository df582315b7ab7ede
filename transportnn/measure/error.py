"""The one yardstick for every network, ours or anyone's."""

from dataclasses import dataclass

import numpy as np

from transportnn.arrays import Array, Function
from transportnn.measure.mean import Quadrature, mean_error, quadrature
from transportnn.measure.measurement import Measurement
from transportnn.measure.sup import Survey, covered, sup_error, survey
from transportnn.problem.problem import Problem
from transportnn.problem.reference import Reference, reference_for

SAMPLES = 131_072
CLIMBS = 163_840
MEAN_SAMPLES = 393_216
_ORDINARY_WORK = 5_000  # Instructions for one characteristic. Dearer problems get fewer points.
_FEWEST_POINTS = 512
_STREAM = 0x6D65  # Keeps these random numbers apart from any that a construction draws from the seed.


def measure(
    problem: Problem, function: Function, eps: float, *, seed: int = 0, effort: float = 1.0, cover: int = 0
) -> Measurement:
    """The error of ``function`` in the problem's norm.

    The reference solution is 100 times more accurate than ``eps``. ``effort`` scales the number of
    points, which is about 300,000 for 1. ``cover`` further points fill the box evenly, to find a
    narrow fault that nothing in the problem points to.
    """
    rng = np.random.default_rng([seed, _STREAM])
    reference = reference_for(problem, eps)
    yardstick = Yardstick.draw(reference, eps, effort, rng)
    if cover and isinstance(yardstick.samples, Survey):
        samples = covered(yardstick.samples, function, affordable(reference, cover), rng)
        yardstick = Yardstick(samples, yardstick.climbs)
    return yardstick.measure(function, rng)[0]


@dataclass(frozen=True, eq=False)
class Yardstick:
    """Fixed samples of the solution, against which several functions can be measured."""

    samples: Survey | Quadrature
    climbs: int

    @staticmethod
    def draw(reference: Reference, eps: float, effort: float, rng: np.random.Generator) -> "Yardstick":
        """Draw new samples for the problem's norm."""
        if reference.problem.norm is not None:
            return Yardstick(quadrature(reference, eps, affordable(reference, MEAN_SAMPLES * effort), rng), 0)
        samples = survey(reference, affordable(reference, SAMPLES * effort), rng)
        return Yardstick(samples, affordable(reference, CLIMBS * effort))

    def measure(self, function: Function, rng: np.random.Generator) -> tuple[Measurement, Array]:
        """The error of ``function``, and the points at which it is worst."""
        if isinstance(self.samples, Survey):
            return sup_error(function, self.samples, self.climbs, rng)
        measurement = mean_error(function, self.samples)
        return measurement, np.array([measurement.point])


def affordable(reference: Reference, count: float) -> int:
    """``count``, or fewer where each characteristic costs more than ordinary counted work."""
    return max(_FEWEST_POINTS, int(count * min(1.0, _ORDINARY_WORK / reference.work) ** 0.6))
