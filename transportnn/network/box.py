"""The box inside which a network's error was measured, and the check that points lie in it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from transportnn.arrays import Array
from transportnn.kernels import kernel

_DIGITS_SLACK = 1e-14  # Of a bound's size: spreadsheets keep 15 digits.
_WIDTH_SLACK = 1e-10  # Of a side's length: round-off that a long computation of the points has gathered.
_LARGEST = float(np.finfo(float).max)


class Fault(NamedTuple):
    """A point that cannot be evaluated."""

    row: int
    reason: str


@dataclass(frozen=True, eq=False)
class Box:
    """The name and range of each input."""

    inputs: tuple[str, ...]
    lower: Array
    upper: Array

    @staticmethod
    def from_meta(meta: Mapping[str, Any], d: int) -> Box:
        """The box that ``meta`` records. Without one, the inputs are ``x1``, ``x2``, … and unbounded."""
        inputs = meta.get("inputs", [f"x{axis + 1}" for axis in range(d)])
        lower, upper = np.array(meta.get("ranges", [[-np.inf, np.inf]] * d), dtype=float).T
        return Box(tuple(inputs), lower, upper)

    def first_fault(self, points: Array, allow_outside: bool, remedy: str) -> Fault | None:
        """The first point that is not finite, or is outside by more than round-off and not allowed to be.

        ``remedy`` names the option that allows such points.
        """
        size = np.maximum(np.abs(self.lower), np.abs(self.upper))
        slack = np.inf if allow_outside else _DIGITS_SLACK * size + _WIDTH_SLACK * (self.upper - self.lower)
        floor, ceiling = np.maximum(self.lower - slack, -_LARGEST), np.minimum(self.upper + slack, _LARGEST)
        row, axis = _first_outside(points, floor, ceiling)
        if row < 0:
            return None
        name, value = self.inputs[axis], float(points[row, axis])
        if not np.isfinite(value):
            return Fault(row, f"{name} is {value}, and must be a finite number.")
        return Fault(
            row,
            f"{name} = {value} is outside [{self.lower[axis]}, {self.upper[axis]}], where the error was "
            f"measured. Use {remedy} to evaluate there all the same.",
        )


@kernel
def _first_outside(points: Array, floor: Array, ceiling: Array) -> tuple[int, int]:
    # In NumPy, comparing rows this short would cost as much as evaluating a small network.
    for row in range(points.shape[0]):
        for axis in range(points.shape[1]):
            if not floor[axis] <= points[row, axis] <= ceiling[axis]:
                return row, axis
    return -1, -1
