"""The mean ``L^p`` error, with its sampling error.

Beside a jump the error lives in a strip that plain sampling would almost never hit. So the integral
is taken along lines in random directions, which cross a jump however it lies. Each is cut into cells,
a cell across which ``u`` jumps is halved again and again, and every cell gets one random point. The
estimate is unbiased, and lines are independent.
"""

from dataclasses import dataclass

import numpy as np

from transportnn.arrays import Array, Function
from transportnn.measure.measurement import Measurement, differences
from transportnn.problem.reference import Reference

STANDARD_ERRORS = 3.0
"""How many standard errors an estimate must lie below the tolerance."""

_CELLS = 96
_LENGTH = 1.5  # Of a line, in sides of the box: through time and space, and again through the parameters.
_FEWEST_LINES = 256  # Enough for the mean over lines to be close to normal.
_MOST_HALVINGS = 44  # A cell is then a few rounding errors wide.
_JUMP = 0.02  # Of the range of u. A smaller step across a cell is left to plain sampling.


@dataclass(frozen=True, eq=False)
class Quadrature:
    """A random rule for the mean over the box, with the solution at its points."""

    points: Array
    values: Array
    weights: Array
    lines: Array
    """The line that each point lies on. The weights of a line add up to 1."""
    power: float

    def norm(self, errors: Array) -> float:
        """The ``L^p`` norm of these errors, one for each point."""
        largest = float(errors.max())
        if not 0 < largest < np.inf:
            return largest
        return largest * float(np.average((errors / largest) ** self.power, weights=self.weights)) ** (
            1 / self.power
        )


def quadrature(reference: Reference, eps: float, count: int, rng: np.random.Generator) -> Quadrature:
    """A rule of about ``count`` points that resolves errors of size ``eps`` beside the jumps of ``u``."""
    problem = reference.problem
    assert problem.norm is not None
    total = max(_FEWEST_LINES, count // _CELLS)
    anchors, directions = 2 * rng.random((total, problem.d)), rng.standard_normal((total, problem.d))
    for group in (slice(1 + problem.n), slice(1 + problem.n, None)):
        directions[:, group] /= np.linalg.norm(directions[:, group], axis=1, keepdims=True) / _LENGTH

    def locate(lines: Array, fractions: Array) -> Array:
        # Reflection at the faces keeps a line continuous, and each of its points uniform in the box.
        unit = np.abs((anchors[lines] + fractions[:, None] * directions[lines]) % 2 - 1)
        return np.minimum(problem.lower + unit * (problem.upper - problem.lower), problem.upper)

    lines, nodes = np.divmod(np.arange(total * (_CELLS + 1)), _CELLS + 1)
    at_nodes = reference.unchecked(locate(lines, nodes / _CELLS))
    spread = max(float(np.ptp(at_nodes)), eps)
    narrowest = (eps / spread) ** problem.norm / 64
    lines, starts = lines[nodes < _CELLS], nodes[nodes < _CELLS] / _CELLS
    left, right, width = at_nodes[nodes < _CELLS], at_nodes[nodes > 0], 1 / _CELLS
    cells = []
    for halving in range(_MOST_HALVINGS + 1):
        jumps = (np.abs(right - left) > _JUMP * spread) & (width > narrowest and halving < _MOST_HALVINGS)
        cells.append((lines[~jumps], starts[~jumps], np.full((~jumps).sum(), width)))
        if not jumps.any():
            break
        lines, starts, left, right, width = lines[jumps], starts[jumps], left[jumps], right[jumps], width / 2
        middle = reference.unchecked(locate(lines, starts + width))
        lines, starts = np.tile(lines, 2), np.concatenate([starts, starts + width])
        left, right = np.concatenate([left, middle]), np.concatenate([middle, right])
    lines, starts, widths = map(np.concatenate, zip(*cells, strict=True))
    points = locate(lines, starts + widths * rng.random(len(lines)))
    return Quadrature(points, reference(points), widths, lines, problem.norm)


def mean_error(function: Function, rule: Quadrature) -> Measurement:
    """``(mean |function - u|^p)^(1/p)`` by this rule."""
    errors = differences(function, rule.points, rule.values)
    largest, point = float(errors.max()), tuple(rule.points[errors.argmax()].tolist())
    counts = {"random lines": int(rule.lines.max()) + 1, "points on them": len(errors)}
    if not 0 < largest < np.inf:
        return Measurement(largest, point, counts, 0.0, largest)
    by_line = np.bincount(rule.lines, rule.weights * (errors / largest) ** rule.power)
    mean, deviation = float(by_line.mean()), float(by_line.std(ddof=1)) / len(by_line) ** 0.5
    error = rule.norm(errors)
    upper = largest * (mean + STANDARD_ERRORS * deviation) ** (1 / rule.power)
    return Measurement(error, point, counts, error * deviation / (rule.power * mean), upper)
