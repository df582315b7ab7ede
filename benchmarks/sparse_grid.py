"""The peer that interpolates: Tasmanian's adaptive sparse grid of local polynomials, on ``u``."""

from itertools import product

import numpy as np
import Tasmanian

from benchmarks.harness import uniform_points
from transportnn.arrays import Function
from transportnn.problem.problem import Problem

_ORDERS = (1, 2, 3)
_CRITERIA = ("classic", "fds")
_START_DEPTHS = (5, 7)  # A grid that starts too coarse never sees a narrow feature.
_DEEPEST = 16  # Levels along one input, so that the nodes are not spent on a single point of a kink.
_GROWTH = 8  # Each round adds one node for so many that the grid has.
_ROUNDS = 100  # Ample to spend the nodes. A candidate whose parents are missing may never be loaded.
_NEGLIGIBLE = 1e-12  # A surplus that is only the reference solution's round-off.
_TRIAL_POINTS = 10_000


def best_grid(problem: Problem, most_nodes: int) -> tuple[Function, int]:
    """The interpolant that does best on a trial sample among several settings, and its nodes."""
    trial = uniform_points(problem, _TRIAL_POINTS)
    exact = problem.solution(trial)
    grids = [
        _adapt(problem, most_nodes, *settings) for settings in product(_ORDERS, _CRITERIA, _START_DEPTHS)
    ]
    best = min(grids, key=lambda grid: np.abs(grid.evaluateBatch(trial)[:, 0] - exact).max())
    return (lambda points: best.evaluateBatch(np.ascontiguousarray(points))[:, 0]), best.getNumLoaded()


def _adapt(problem: Problem, most_nodes: int, order: int, criterion: str, depth: int) -> Tasmanian.SparseGrid:
    """Add the nodes beside the largest surpluses, in rounds, until there are ``most_nodes``."""
    grid = Tasmanian.makeLocalPolynomialGrid(problem.d, 1, depth, order)
    grid.setDomainTransform(np.column_stack([problem.lower, problem.upper]))
    grid.loadNeededValues(problem.solution(grid.getNeededPoints())[:, None])
    grid.beginConstruction()
    for _ in range(_ROUNDS):
        room = min(most_nodes - grid.getNumLoaded(), grid.getNumLoaded() // _GROWTH)
        if room <= 0:
            break
        ranked = grid.getCandidateConstructionPointsSurplus(_NEGLIGIBLE, criterion, 0, [_DEEPEST] * problem.d)
        grid.loadConstructedPoint(ranked[:room], problem.solution(ranked[:room])[:, None])
    grid.finishConstruction()
    return grid
