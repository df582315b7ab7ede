"""Where the error of Theorem 2.6 is to be expected: at the largest derivatives of its order.

In a thin layer of the flow that error can be many times what blind samples see. Finite differences
find such a layer at a small share of the cost of fitting patches, and do not depend on ``N``.
"""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from transportnn.arrays import Array, Function
from transportnn.construct.paper.bounds import Region
from transportnn.construct.paper.target import Target
from transportnn.construct.paper.work import affordable
from transportnn.measure.climb import climb
from transportnn.measure.samples import nearby_points

_STENCIL = 1 / 32  # Of a side.
_WORK, _FEWEST_POINTS, _MOST_POINTS = 2e8, 1024, 4096  # For the samples, and as much again for the climb.
_PEAKS = 32
_NEARBY = 0.05  # Of a side.


def with_rough_places(target: Target, tolerance: float, stress: Function | None) -> Region:
    """The target's region, with new points near its roughest places among the features."""
    region = target.region

    def features(count: int, rng: np.random.Generator) -> Array:
        known = [region.features(count // 2 + 1, rng)] if region.features else []
        peaks = rng.choice(_roughest(target, tolerance, stress), count // (1 + len(known)) + 1)
        return np.vstack([*known, nearby_points(peaks, _NEARBY * (region.upper - region.lower), rng)])

    return replace(region, features=features)


@lru_cache(maxsize=8)
def _roughest(target: Target, tolerance: float, stress: Function | None) -> Array:
    region, order, rng = target.region, target.order, np.random.default_rng(0)
    signs = np.array([(-1) ** step * math.comb(order, step) for step in range(order + 1)])

    def roughness(points: Array) -> Array:
        total = np.zeros(len(points))
        for axis in np.flatnonzero(region.upper > region.lower):
            low, high = region.lower[axis], region.upper[axis]
            stencils, length = np.repeat(points[None], order + 1, axis=0), _STENCIL * (high - low)
            starts = np.clip(points[:, axis] - length / 2, low, high - length)
            stencils[:, :, axis] = np.minimum(starts + np.linspace(0, length, order + 1)[:, None], high)
            values = target.values(stencils.reshape(-1, len(region.lower)), tolerance).reshape(
                order + 1, len(points), -1
            )
            total += np.abs(np.tensordot(signs, values, 1)).max(axis=1)
        return total * stress(target.values(points, tolerance)) if stress else total

    each = (region.dimension * (order + 1) + 1) * target.work(tolerance)
    count = affordable(lambda points: points * each, _WORK, _FEWEST_POINTS, _MOST_POINTS)
    points = region.sample(count, rng)
    return climb(roughness, region.lower, region.upper, points, roughness(points), rng, count)[0][:_PEAKS]
