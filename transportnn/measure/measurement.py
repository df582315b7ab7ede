"""What a measurement of an error found."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from transportnn.arrays import Array, Function


@dataclass(frozen=True)
class Measurement:
    """An error in the problem's norm. It is sampled, so it is measured and not proved."""

    error: float
    point: tuple[float, ...]
    """Where the difference was largest."""
    samples: Mapping[str, int]
    """How many points of each kind were tried, such as ``{"grid": 4096, "climb": 20000}``."""
    standard_error: float | None = None
    """The sampling error of an ``L^p`` estimate; ``None`` under the sup norm."""
    upper: float | None = None
    """An ``L^p`` estimate with its sampling error allowed for; ``None`` under the sup norm."""

    def meets(self, eps: float) -> bool:
        """Whether the error is at most ``eps``, with any sampling error allowed for."""
        return (self.error if self.upper is None else self.upper) <= eps


def differences(function: Function, points: Array, values: Array) -> Array:
    """``|function - values|``. A value that is not a number is infinitely wrong."""
    return np.nan_to_num(np.abs(function(points) - values), nan=np.inf, posinf=np.inf)
