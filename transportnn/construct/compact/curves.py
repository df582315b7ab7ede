"""Functions of one variable as circuits of squares and ReLUs.

A curve becomes a Chebyshev series, plus hinges for what the series leaves; either may be empty. Each
choice minimises ``weights + price * error``, with the price at which a square would stop adding levels.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial.chebyshev import chebval

from transportnn.arrays import Array
from transportnn.construct.compact.chebyshev import coefficients_of, nodes, normalised, series, shared
from transportnn.errors import LimitError
from transportnn.problem.expression import ZERO, Expr, apply, linear, maximum, minimum, substitute
from transportnn.problem.program import evaluate
from transportnn.problem.univariate import Z

Curve = Callable[[Array], Array]

LEVEL_WEIGHTS = 5
"""What one more level of a square costs. It divides the square's error by 4."""

_HINGE_WEIGHTS = 3
_MOST_HINGES = 200_000
_HIGHEST_DEGREE = 256
_DEGREES = (1, 2, 4, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 96, 128, 192)  # An odd one costs as the next even.
_FLAT_SHARE = 0.2  # A flat tail shorter than this share of the range does not repay its clamp.
_SHORT_SERIES = 60  # Weights. Below them, no rewriting of a curve saves any.
_SIGN_WEIGHTS = 9  # Folding a half wave in two, and restoring its sign.


@dataclass(frozen=True)
class _Plan:
    score: float
    circuit: Expr


def sample(curve: Expr, z: Array) -> Array:
    """The values of a formula in `Z`."""
    return evaluate([curve], z[:, None])[0]


def _is_wave(curve: Expr) -> bool:
    return curve.op in ("sin", "cos") and curve.args[0] is Z


def _defined(curve: Expr) -> Curve:
    """``curve`` on ascending points, with any value that is not finite filled in from its neighbours."""

    def function(z: Array) -> Array:
        values = sample(curve, z)
        finite = np.isfinite(values)
        return values if finite.all() else np.interp(z, z[finite], values[finite])

    return function


@lru_cache(maxsize=1024)
def grid(curve: Expr, low: float, high: float) -> Array:
    """Ascending points that show all of a curve's shape."""
    if not _is_wave(curve):
        return _cells(_defined(curve), low, high, 64)[0]
    # A wave's circuit folds at multiples of π/2, and its gates take their extreme values there.
    quarters = np.unique(np.round(np.linspace(low, high, 512) / (math.pi / 2))) * (math.pi / 2)
    return np.union1d(nodes(low, high, 128), np.clip(quarters, low, high))


def approximate(curve: Expr, low: float, high: float, allowance: float) -> Expr:
    """A circuit in `Z` for ``curve`` on ``[low, high]``, if each square may err by ``allowance``."""
    if _is_wave(curve):
        return _wave(low, high, math.pi / 2 * (curve.op == "sin"), allowance).circuit
    function, z = _defined(curve), grid(curve, low, high)
    values = function(z)
    start = z[max(0, int(np.argmax(np.abs(values - values[0]) > allowance)) - 1)]
    stop = z[::-1][max(0, int(np.argmax(np.abs(values - values[-1])[::-1] > allowance)) - 1)]
    # An argument is clamped at a flat tail, and where the curve ends, as a root does at zero.
    beyond = sample(curve, np.array([low - (high - low) / 64, high + (high - low) / 64]))
    argument, flat = Z, _FLAT_SHARE * (high - low)
    if start < stop and (start - low > flat or not np.isfinite(beyond[0])):
        argument, low = maximum(argument, ZERO + start), float(start)
    if start < stop and (high - stop > flat or not np.isfinite(beyond[1])):
        argument, high = minimum(argument, ZERO + stop), float(stop)
    if curve.op == "exp" and curve.args[0] is Z:
        return _after(_exponential(low, high, allowance).circuit, argument)
    return _after(_series_and_hinges(function, low, high, allowance).circuit, argument)


def _exponential(low: float, high: float, allowance: float) -> _Plan:
    """``exp z``, as it is or as the square of ``exp(z/2)``, which needs a shorter series."""
    plain = _series_and_hinges(np.exp, low, high, allowance)
    if high - low < 1 or plain.score < _SHORT_SERIES:
        return plain
    root = _exponential(low / 2, high / 2, allowance / (2 * math.exp(high / 2)))
    score = root.score + _square_score((math.exp(high / 2) - math.exp(low / 2)) ** 2, allowance)
    return plain if plain.score <= score else _Plan(score, shared(_after(root.circuit, Z / 2)) ** 2)


def _after(circuit: Expr, argument: Expr) -> Expr:
    return substitute([circuit], {Z: shared(argument)})[0]


def _wave(low: float, high: float, crest: float, allowance: float) -> _Plan:
    """``cos(z - crest)``, folded at its crests and troughs onto at most half a period."""
    plans = []
    if high - low < math.pi:
        plans.append(_series_and_hinges(lambda z: np.cos(z - crest), low, high, allowance))
    turn = round(((low + high) / 2 - crest) / math.pi)
    centre, sign = crest + turn * math.pi, (-1.0) ** turn
    reach = max(high - centre, centre - low)
    folded, folds = shared(apply("abs", Z - centre)), 1
    while reach > math.pi:
        mirror = math.ceil(reach / (2 * math.pi)) * math.pi
        folded, reach, folds = shared(folded - 2 * maximum(folded - mirror, ZERO)), mirror, folds + 1
    half = _half_wave(math.ceil(reach / math.pi * 16) / 16 * math.pi, allowance)
    plans.append(_Plan(half.score + 4 * folds, sign * _after(half.circuit, folded)))
    return min(plans, key=lambda plan: plan.score)


@lru_cache(maxsize=1024)
def _half_wave(reach: float, allowance: float) -> _Plan:
    """``cos z`` on ``[0, reach]``: as it is, as a function of ``z²``, or from its first quarter period."""
    even = _series_and_hinges(lambda w: np.cos(np.sqrt(w)), 0.0, reach**2, allowance)
    plans = [
        _series_and_hinges(np.cos, 0.0, reach, allowance),
        _Plan(even.score + _square_score(reach**2 / 2, allowance), _after(even.circuit, Z**2)),
    ]
    if reach > math.pi / 2:
        quarter, past = _half_wave(math.pi / 2, allowance), maximum(Z - math.pi / 2, ZERO)
        size = shared(_after(quarter.circuit, Z - 2 * past))
        # Past the quarter, |cos z| = sin(past) ≤ past, so the ReLU vanishes and the sign flips.
        plans.append(_Plan(quarter.score + _SIGN_WEIGHTS, 2 * maximum(size - past, ZERO) - size))
    return min(plans, key=lambda plan: plan.score)


def _price(allowance: float) -> float:
    return LEVEL_WEIGHTS / (0.75 * allowance)


def _square_score(size: float, allowance: float) -> float:
    """The score of ``size * y²`` for ``y`` in ``[0, 1]``."""
    levels = math.log(max(size / (8 * allowance), 1e-300), 4) + 0.5
    return LEVEL_WEIGHTS * levels + 5 if levels > 0.5 else _price(allowance) * size / 8


def _series_and_hinges(function: Curve, low: float, high: float, allowance: float) -> _Plan:
    price = _price(allowance)
    coefficients = coefficients_of(function(nodes(low, high, _HIGHEST_DEGREE)))
    tails = np.cumsum(np.abs(coefficients[::-1]))[::-1]
    z, _ = _cells(function, low, high, 32)
    z = np.sort(np.concatenate([z, (z[1:] + z[:-1]) / 2]))
    values, unit = function(z), (2 * z - low - high) / (high - low)
    # T_j serves the higher polynomials as well as its own term.
    scores = [_square_score(8 * (1 + j % 2) * size, allowance) + 2 * (j % 2) for j, size in enumerate(tails)]
    best = (math.inf, 0, 0)
    for degree in _DEGREES:
        score = sum(scores[2 : degree + 1])
        if score >= best[0]:
            break
        rest = values - chebval(unit, coefficients[: degree + 1])
        bend = float(np.sqrt(np.abs(rest[1::2] - (rest[:-1:2] + rest[2::2]) / 2)).sum())
        # n pieces leave an error of (bend / n)² / 2.
        pieces = max(2, round((price * bend**2 / _HINGE_WEIGHTS) ** (1 / 3)))
        hinged = _HINGE_WEIGHTS * (pieces - 1) + price * (bend / pieces) ** 2 / 2
        best = min(best, (score + price * np.abs(rest).max(), degree, 1), (score + hinged, degree, pieces))
    score, degree, pieces = best
    if pieces > _MOST_HINGES:
        raise LimitError(f"a function in the formulas is too rough: it needs {pieces:,} linear pieces.")
    kept = coefficients[: degree + 1]
    circuit = series(normalised(Z, low, high), kept)
    if pieces > 1:
        scale = 2 / (high - low)
        circuit += _hinges(lambda z: function(z) - chebval((z - low) * scale - 1, kept), low, high, pieces)
    return _Plan(score, circuit)


def _cells(function: Curve, low: float, high: float, pieces: int) -> tuple[Array, Array]:
    """Cells that each hold a small part of one of ``pieces`` equal shares of the curve's bending.

    A cell's bending is the square root of the gap to its chord, which adds up over cells.
    """
    z = nodes(low, high, 512)
    for _ in range(200):
        middles = (z[1:] + z[:-1]) / 2
        values = function(z)
        bends = np.sqrt(np.abs(function(middles) - (values[1:] + values[:-1]) / 2))
        noise = math.sqrt(1e-15 * np.abs(values).max())
        split = (bends > max(noise, bends.sum() / (4 * pieces))) & (middles > z[:-1]) & (middles < z[1:])
        if not split.any() or len(z) > 1024 + 16 * pieces:
            break
        z = np.sort(np.concatenate([z, middles[split]]))
    return z[: len(bends) + 1], bends


def _hinges(function: Curve, low: float, high: float, pieces: int) -> Expr:
    """A piecewise linear function close to the best with this many pieces."""
    z, bends = _cells(function, low, high, pieces)
    total = np.concatenate([[0], np.cumsum(bends + 1e-9 * bends.mean() + 1e-300)])
    knots = np.unique(np.interp(np.linspace(0, total[-1], pieces + 1), total, z))
    values, expected = function(z), (total[-1] / pieces) ** 2
    for _ in range(16):  # A kink has no bending of its own, so it may still need a knot.
        gaps = np.abs(values - np.interp(z, knots, function(knots)))
        if gaps.max() <= 2 * expected:
            break
        knots = np.union1d(knots, z[gaps.argmax()])
    heights = function(knots)
    sags = function((knots[1:] + knots[:-1]) / 2) - (heights[1:] + heights[:-1]) / 2
    heights = heights + (np.append(sags[0], sags) + np.append(sags, sags[-1])) / 4
    slopes = np.diff(heights) / np.diff(knots)
    turns = zip(np.diff(slopes).tolist(), knots[1:-1].tolist(), strict=True)
    hinges = [(turn, maximum(Z - knot, ZERO)) for turn, knot in turns]
    return linear([(float(slopes[0]), Z), *hinges], float(heights[0] - slopes[0] * knots[0]))
