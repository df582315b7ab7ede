"""The sup error: sample widely, then climb from the worst samples."""

from dataclasses import dataclass, replace

import numpy as np

from transportnn import cores
from transportnn.arrays import Array, Function, largest
from transportnn.measure.climb import climb
from transportnn.measure.features import extreme_points, feature_points
from transportnn.measure.measurement import Measurement, differences
from transportnn.measure.restriction import restricted_peaks
from transportnn.measure.samples import boundary_points, box_points, grid_points
from transportnn.problem.problem import Problem
from transportnn.problem.reference import Reference

_CHECKED_PEAKS = 32
_NUMBERS_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class Survey:
    """Points of every kind that finds large errors, with the solution at each."""

    reference: Reference
    points: Array
    values: Array
    counts: dict[str, int]

    def norm(self, errors: Array) -> float:
        """The largest of these errors, one for each point."""
        return float(errors.max())

    def including(self, points: Array) -> "Survey":
        """The survey with further points at its end."""
        values = np.concatenate([self.values, self.reference(points)])
        return replace(self, points=np.concatenate([self.points, points]), values=values)


def survey(reference: Reference, count: int, rng: np.random.Generator) -> Survey:
    """About ``count`` points with their checked solution."""
    problem = reference.problem
    kinds = {
        "grid": grid_points(problem.lower, problem.upper, count // 8),
        "low-discrepancy": box_points(problem.lower, problem.upper, count * 3 // 8, rng),
        "boundary": boundary_points(problem.lower, problem.upper, count // 4, rng),
        "features": feature_points(problem, count // 4, rng),
        "extremes": extreme_points(problem, count // 4 * has_many_parameters(problem), rng),
    }
    points = np.concatenate(list(kinds.values()))
    counts = {kind: len(found) for kind, found in kinds.items() if len(found)}
    return Survey(reference, points, reference(points), counts)


def covered(samples: Survey, function: Function, count: int, rng: np.random.Generator) -> Survey:
    """``samples`` with the worst of ``count`` further low-discrepancy points."""
    problem, shift, worst = samples.reference.problem, rng.integers(2**63), []
    for rows in cores.chunks(count, _NUMBERS_AT_ONCE // problem.d):
        # The same shift in every part, so that together they are one sequence.
        points = box_points(
            problem.lower, problem.upper, rows.stop - rows.start, np.random.default_rng(shift), rows.start
        )
        errors = differences(function, points, samples.reference.unchecked(points))
        worst.append(points[largest(errors, _CHECKED_PEAKS)])
    counts = samples.counts | {"low-discrepancy": samples.counts["low-discrepancy"] + count}
    return replace(samples.including(np.concatenate(worst)), counts=counts)


def has_many_parameters(problem: Problem) -> bool:
    """Whether the parameter box has too many corners for random ones to visit each."""
    return problem.d - problem.n - 1 > 4


def sup_error(
    function: Function, samples: Survey, budget: int, rng: np.random.Generator
) -> tuple[Measurement, Array]:
    """The largest error found with ``budget`` further evaluations, and the peaks that were climbed."""
    reference, problem = samples.reference, samples.reference.problem
    climbed = 0

    def errors(points: Array) -> Array:
        nonlocal climbed
        climbed += len(points)
        return differences(function, points, reference.unchecked(points))

    sampled = differences(function, samples.points, samples.values)
    starts, heights = samples.points, sampled
    if len(found := restricted_peaks(function, reference, starts[largest(sampled, 256)], budget, rng)):
        starts, heights = np.concatenate([starts, found]), np.concatenate([heights, errors(found)])
    peaks, _ = climb(errors, problem.lower, problem.upper, starts, heights, rng, budget)
    finalists = np.concatenate([peaks[:_CHECKED_PEAKS], samples.points[[sampled.argmax()]]])
    checked = differences(function, finalists, reference.precise(finalists))
    point = tuple(finalists[checked.argmax()].tolist())
    return Measurement(float(checked.max()), point, samples.counts | {"climb": climbed}), peaks
