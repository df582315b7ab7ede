"""Any formula as a network, to a tolerance on a box."""

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.compact.analysis import analyse
from transportnn.construct.compact.lowering import lower
from transportnn.errors import ToleranceError
from transportnn.measure.climb import climb
from transportnn.measure.features import feature_levels, project
from transportnn.measure.samples import boundary_points, box_points
from transportnn.network.network import Network
from transportnn.problem.expression import Expr
from transportnn.problem.program import compile_program

_POINTS = 8192
_SAFETY = 0.8  # Of the tolerance: room for a worst point that the search missed.
_ATTEMPTS = 24


def compile_formula(expr: Expr, low: Array, high: Array, eps: float) -> Network:
    """A network whose measured distance from ``expr`` on the box is at most ``eps``.

    It is exact for a piecewise linear formula. Points where the formula is undefined are ignored.
    """
    rng = np.random.default_rng(0)
    points = np.concatenate([sampler(low, high, _POINTS, rng) for sampler in (box_points, boundary_points)])
    if levels := feature_levels([expr]):
        features = project(levels, points[::2], low, high, range(len(low)), rng)
        points = np.concatenate([points, np.clip(features, low, high)])
    program = compile_program([expr], len(low))
    allowance = eps / 2
    for _ in range(_ATTEMPTS):
        network = lower(analyse(expr, points, eps, eps), len(low), allowance)

        def errors(at: Array, network: Network = network) -> Array:
            return np.nan_to_num(np.abs(network.realise(at)[:, 0] - program(at)[0]))

        peaks, heights = climb(errors, low, high, points, errors(points), rng, 2 * _POINTS)
        if heights[0] <= _SAFETY * eps:
            return network
        points = np.concatenate([points, peaks[:64]])
        allowance *= min(0.8, max(0.25, _SAFETY * eps / heights[0]))
    raise ToleranceError(f"A formula could not be built to {eps:.3g}: the error stays at {heights[0]:.3g}.")
