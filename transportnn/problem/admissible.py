"""Problems and tolerances that no network can serve are refused before any work is spent on them."""

import math
from collections.abc import Iterator

import numpy as np

from transportnn.arrays import Array
from transportnn.errors import InputError
from transportnn.problem.characteristics import trace
from transportnn.problem.expression import Expr, ordered, where
from transportnn.problem.problem import Problem
from transportnn.problem.reference import MARGIN, evaluate_limits, feet, reference_for, value_along

_PILOT_POINTS = 2048
_ROUND_OFF = 2e-15  # What the solver loses to float64, as a share of the size of u.


def check_problem(problem: Problem, eps: float) -> None:
    """Raise an `InputError` if the solution does not exist, jumps, or is beyond float64 at ``eps``."""
    if not 0 < eps < math.inf:
        raise InputError(f"The tolerance must be a positive number, not {eps:g}.")
    rng = np.random.default_rng(0)
    unit = np.clip(rng.uniform(-0.15, 1.15, (_PILOT_POINTS, problem.d)), 0, 1)  # A quarter on each face.
    points = np.minimum(problem.lower + unit * (problem.upper - problem.lower), problem.upper)
    flow = trace(problem, points, 0.0, 1e-6)
    size = float(np.abs(value_along(problem, points, flow)).max())
    if eps < MARGIN * _ROUND_OFF * size:
        raise InputError(
            f"{problem.place('')}: float64 cannot deliver a tolerance of {eps:g} where u reaches {size:.3g}. "
            f"Use at least {10 ** math.ceil(math.log10(MARGIN * _ROUND_OFF * size)):g}."
        )
    reference_for(problem, eps)(points[:256])
