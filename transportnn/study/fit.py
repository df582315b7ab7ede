"""Least-squares fits of a network's size against its tolerance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from transportnn.arrays import Array

CONFIDENCE = 0.95
FEWEST_RUNS = 3
"""Two points fix a line and leave no residual from which to judge it."""


@dataclass(frozen=True)
class Fit:
    """The line ``y = intercept + slope * x``, with Student's 95% interval for its slope."""

    slope: float
    interval: tuple[float, float]
    intercept: float


def log_factor(eps: Sequence[float] | Array) -> Array:
    """``ln(1/ε) + 1``, the factor in each of the paper's bounds. It is 1 where ``ε ≥ 1``."""
    return 1 + np.maximum(0.0, -np.log(eps))


def fit_rate(eps: Sequence[float], sizes: Sequence[float], *, with_log: bool = True) -> Fit | None:
    """Fit ``size = c (1/ε)^slope (ln(1/ε) + 1)``, or the same without the logarithmic factor.

    ``None`` stands for too few distinct tolerances. Sizes must be positive.

    >>> round(fit_rate([1e-1, 1e-2, 1e-3], [10**2, 10**4, 10**6], with_log=False).slope, 9)
    2.0
    """
    logs = np.log(np.array(sizes, dtype=float))
    return _fit_line(-np.log(eps), logs - np.log(log_factor(eps)) if with_log else logs)


def fit_polylog(eps: Sequence[float], sizes: Sequence[float]) -> Fit | None:
    """Fit ``size = c ln(1/ε)^slope`` to the runs with ``ε < 1``."""
    kept = np.array(eps) < 1
    return _fit_line(np.log(-np.log(eps)[kept]), np.log(np.array(sizes, dtype=float))[kept])


def _fit_line(x: Array, y: Array) -> Fit | None:
    from scipy.special import stdtrit  # Late, and far lighter than scipy.stats.

    if len(np.unique(x)) < FEWEST_RUNS:
        return None
    offsets = x - x.mean()
    slope = float(offsets @ y / (offsets @ offsets))
    residuals = y - y.mean() - slope * offsets
    freedom = len(x) - 2
    deviation = np.sqrt(residuals @ residuals / freedom / (offsets @ offsets))
    half = float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * deviation)
    return Fit(slope, (slope - half, slope + half), float(y.mean() - slope * x.mean()))
