"""Problems and tolerances that no network can serve are refused before any work is spent on them."""

import math
from functools import lru_cache

import numpy as np

from transportnn.arrays import Array, largest
from transportnn.errors import InputError
from transportnn.measure.features import feature_points
from transportnn.measure.samples import boundary_points, box_points
from transportnn.problem.expression import Expr, ordered
from transportnn.problem.problem import Problem
from transportnn.problem.reference import MARGIN, Reference, reference_for

_POINTS = 1024
_ROUND_OFF = 2e-15  # What the solver loses to float64, as a share of the size of u.
_HALVINGS = 44  # They leave two points a few hundred rounding errors apart.
_LARGEST_JUMP = 0.5  # Of eps. A continuous network errs by at least half of a jump, and needs room besides.
_THINNEST_STRIP = 1e-11  # Of the box: a strip beside a jump that the solver can still place to a hundredth.
_UNBOUNDED = 1e6  # Times the typical size of u.


@lru_cache(maxsize=16)
def check_problem(problem: Problem, eps: float) -> None:
    """Raise an `InputError` if the solution does not exist, jumps, or is beyond float64 at ``eps``."""
    if not 0 < eps < math.inf:
        raise InputError(f"The tolerance must be a positive number, not {eps:g}.")
    rng, reference = np.random.default_rng(0), reference_for(problem, eps)
    count = _POINTS if problem.d < 64 else _POINTS // 4
    points = np.concatenate(
        [f(problem.lower, problem.upper, count, rng) for f in (box_points, boundary_points)]
    )
    sizes = np.abs(reference.unchecked(points))
    formulas = {"initial": [problem.initial], "source": [problem.source], "damping": [problem.damping]}
    formulas["velocity"] = list(problem.velocity)
    suspects = [key for key, roots in formulas.items() if any(map(_may_jump, ordered(roots)))]
    if suspects:
        point, jump = _largest_jump(reference, points, rng)
        where = f"{problem.place(suspects[0])}: u"
        if jump > _UNBOUNDED * max(eps, float(np.quantile(sizes, 0.99))):
            raise InputError(f"{where} is not finite at {problem.describe(point)}. Remove the pole there.")
        if problem.norm is None and jump > max(_LARGEST_JUMP * eps, 1e-6 * float(sizes.max())):
            raise InputError(
                f"{where} jumps by {jump:.3g} at {problem.describe(point)}, so no continuous network can "
                'meet a tolerance in the sup norm. Add "norm: 1" to measure the mean error instead.'
            )
        if problem.norm is not None and eps < (least := jump * _THINNEST_STRIP ** (1 / problem.norm)):
            raise InputError(
                f"{where} jumps by {jump:.3g}, so norm {problem.norm:g} at a tolerance of {eps:g} needs the "
                "jump placed more finely than float64 can. "
                f"Use a smaller norm, or a tolerance above {least:.2g}."
            )
    finest = MARGIN * _ROUND_OFF * float(sizes.max())
    if eps < finest:
        raise InputError(
            f"{problem.place('')}: float64 cannot deliver a tolerance of {eps:g} where u reaches "
            f"{sizes.max():.3g}. Use at least {10.0 ** math.ceil(math.log10(finest)):g}."
        )
    reference(points[::8])


def _may_jump(expr: Expr) -> bool:
    return expr.op in ("where", "tan", "log") or (expr.op == "product" and min(expr.data) < 0)


def _largest_jump(reference: Reference, points: Array, rng: np.random.Generator) -> tuple[Array, float]:
    """Bisect between pairs of points, keeping the half over which ``u`` changes more."""
    problem = reference.problem
    near = feature_points(problem, len(points), rng)
    offsets = 1e-4 * (problem.upper - problem.lower) * rng.standard_normal(near.shape)
    ends = np.stack([np.vstack([points[::4], near - offsets]), np.vstack([points[::-4], near + offsets])])
    ends = np.clip(ends, problem.lower, problem.upper)
    values = np.stack([reference.unchecked(side) for side in ends])
    for halving in range(_HALVINGS):
        if halving % 8 == 7:  # By now the pairs that straddle a jump stand out.
            keep = largest(np.abs(values[1] - values[0]), max(32, values.shape[1] // 4))
            ends, values = ends[:, keep], values[:, keep]
        middle = ends.mean(axis=0)
        found, rows = reference.unchecked(middle), np.arange(len(middle))
        nearer = np.abs(values - found).argmin(axis=0)
        ends[nearer, rows], values[nearer, rows] = middle, found
    worst = int(np.abs(values[1] - values[0]).argmax())
    return ends[0, worst], float(abs(values[1, worst] - values[0, worst]))
