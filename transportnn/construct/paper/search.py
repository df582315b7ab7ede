"""The search for a part's largest error.

The error is a slowly varying envelope times a pattern that repeats in each cell. The search moves
the cell and the phase within it separately, and so sees a smooth landscape however large ``N`` is.
"""

from dataclasses import dataclass

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.paper.part import Part
from transportnn.construct.paper.work import affordable
from transportnn.measure.climb import climb
from transportnn.measure.samples import nearby_points

_SEARCH_WORK = 2e8  # Instructions, where that buys more than a part's fewest points.
_MOST_POINTS = 8192
_FEWEST_TO_CLIMB = 256
_PEAKS = 12
_PHASES = np.array([-2, -2, -2, 2, 2, 2, 0, -3, 3, -6, 6]) / 6
"""In cells from a knot. Errors peak at the edges and centre of a plateau, between knots, and on faces."""
_NEARBY = 0.01  # Of the box and of a cell.


@dataclass(frozen=True, eq=False)
class Peaks:
    """The worst errors that a search found, worst first."""

    states: Array
    """Rows of a point and its phase within a cell along each periodic input. They suit any ``N``."""
    errors: Array
    evaluations: int

    @property
    def error(self) -> float:
        """The largest."""
        return float(self.errors[0])


def search(part: Part, rng: np.random.Generator, earlier: Peaks | None = None) -> Peaks:
    """Sample new points, some of them near ``earlier`` peaks, and climb from the worst."""
    count = affordable(part.search_work, _SEARCH_WORK, part.fewest_points, _MOST_POINTS)
    evaluations = 0

    def errors(states: Array) -> Array:
        nonlocal evaluations
        evaluations += len(states)
        return part.errors(locate(part, states))

    one_cell = np.ones(len(part.periodic))
    lower, upper = np.append(part.region.lower, -one_cell), np.append(part.region.upper, one_cell)
    points = part.region.sample(count // 2, rng)
    phases = rng.choice(_PHASES, (len(points), len(one_cell)))
    phases[::3] = _own_phases(part, points[::3])  # These stay where they are, such as on a kink.
    states = np.hstack([points, phases])
    if earlier is not None:
        nearby = nearby_points(np.repeat(earlier.states, 2, axis=0), _NEARBY * (upper - lower), rng)
        states = np.vstack([states, np.clip(nearby, lower, upper)])
    values = errors(states)
    if count >= _FEWEST_TO_CLIMB:
        states, values = climb(errors, lower, upper, states, values, rng, count // 2)
    return _worst(states, values, evaluations)


def revisit(part: Part, earlier: Peaks) -> Peaks:
    """The errors of ``part`` where a search with another ``N`` found its peaks: a cheap lower bound."""
    return _worst(earlier.states, part.errors(locate(part, earlier.states)), len(earlier.states))


def locate(part: Part, states: Array) -> Array:
    """The points that ``states`` stand for: each is its phase away from the nearest inner knot."""
    region, axes = part.region, list(part.periodic)
    points, phases = states[:, : len(region.lower)].copy(), states[:, len(region.lower) :]
    points[:, axes] += (
        (phases - _own_phases(part, points)) * (region.upper - region.lower)[axes] / (part.count or 1)
    )
    return np.clip(points, region.lower, region.upper)


def _own_phases(part: Part, points: Array) -> Array:
    """How many cells each point is from the nearest inner knot.

    A patch on a face is clipped and errs less, so an error that grows towards a face peaks one knot inside.
    """
    region, axes, cells = part.region, list(part.periodic), part.count or 1
    positions = cells * (points - region.lower)[:, axes] / (region.upper - region.lower)[axes]
    return positions - np.rint(positions).clip(min(1, cells - 1), cells - 1)


def _worst(states: Array, errors: Array, evaluations: int) -> Peaks:
    order = np.argsort(-errors, kind="stable")[:_PEAKS]
    return Peaks(states[order], errors[order], evaluations)
