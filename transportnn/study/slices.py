"""The solution and an approximation on a plane through one point of the box."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from transportnn.arrays import Array, Function
from transportnn.problem.problem import Problem

_NODES = 128  # Along each side: about three pixels to a cell in the figure.


@dataclass(frozen=True, eq=False)
class Slice:
    """Values on a grid, with one row for each of ``upward`` and one column for each of ``across``."""

    point: tuple[float, ...]
    """A node of the grid. The inputs that do not vary in the plane keep its values."""
    axes: tuple[int, int]
    """The inputs that vary across and upward."""
    across: Array
    upward: Array
    solution: Array
    approximation: Array

    @property
    def difference(self) -> Array:
        """The approximation less the solution."""
        return self.approximation - self.solution

    def worst(self) -> tuple[float, tuple[float, ...]]:
        """The largest absolute difference on the grid, and the point at which it occurs."""
        errors = np.abs(self.difference)
        row, column = np.unravel_index(errors.argmax(), errors.shape)
        point = np.array(self.point)
        point[list(self.axes)] = self.across[column], self.upward[row]
        return float(errors[row, column]), tuple(point.tolist())


def take_slice(problem: Problem, function: Function, point: Sequence[float]) -> Slice:
    """Sample the plane of the first two coordinates through ``point``, or that of ``x`` and ``t``."""
    axes = (1, 2) if problem.n > 1 else (1, 0)
    across, upward = (_nodes(problem.lower[axis], problem.upper[axis], point[axis]) for axis in axes)
    grid = np.tile(np.asarray(point, dtype=float), (_NODES, _NODES, 1))
    grid[:, :, axes[0]], grid[:, :, axes[1]] = np.meshgrid(across, upward)
    points = grid.reshape(-1, problem.d)
    solution, approximation = (f(points).reshape(_NODES, _NODES) for f in (problem.solution, function))
    return Slice(tuple(point), axes, across, upward, solution, approximation)


def _nodes(low: float, high: float, through: float) -> Array:
    """Even nodes, but for the nearest one, which moves to ``through`` so that a narrow peak is seen."""
    nodes = np.linspace(low, high, _NODES)
    nodes[np.argmin(np.abs(nodes - through))] = through
    return nodes
