"""Climbing from the worst samples to the worst point.

A network's error is rough at every scale, so gradients say little. Many walkers try random moves of
all lengths, and the weaker ones hand their share of the work to the stronger.
"""

import math

import numpy as np

from transportnn import cores
from transportnn.arrays import Array, Function, largest

_ROUNDS = 24
_LAST_WALKERS = 8
_MOVES_PER_WALKER = 6  # In the first round; there are more as walkers drop out.
_SHORTEST_MOVE, _LONGEST_MOVE = 1e-6, 0.4  # Of the box.
_CORNER_DIMENSION = 8  # Above it, random moves are too slow to reach a corner.
_CORNER_SURVIVORS = (1.0, 0.7, 0.4, 0.2, 0.1)  # The share of the walkers in each round.
_CORNER_SHARES = (1.0, 0.7, 0.4, 0.2, 0.1, 0.03)
_CORNER_MOVES = 48
_NUMBERS_AT_ONCE = 1 << 21


def climb(
    errors: Function,
    lower: Array,
    upper: Array,
    points: Array,
    values: Array,
    rng: np.random.Generator,
    budget: int,
) -> tuple[Array, Array]:
    """Raise ``errors`` from ``points``, where it is ``values``, with about ``budget`` evaluations.

    Returns the points at which the walkers ended and their values, worst first.
    """
    if len(lower) > _CORNER_DIMENSION:
        budget //= 2
        corners, heights = _ascend_corners(errors, lower, upper, points, values, rng, budget)
        points, values = np.concatenate([points, corners]), np.concatenate([values, heights])
    per_round = max(_LAST_WALKERS, budget // _ROUNDS)
    starts = _starts(values, max(_LAST_WALKERS, per_round // _MOVES_PER_WALKER))
    points, values = points[starts], values[starts]
    reach = np.full(len(points), 0.03)
    for count in np.geomspace(len(points), min(len(points), _LAST_WALKERS), _ROUNDS).astype(int):
        order = np.argsort(-values, kind="stable")
        points, values, reach = points[order], values[order], reach[order]
        leaders, moves = slice(count), max(1, per_round // count)
        trials, lengths = _random_moves(lower, upper, points[leaders], reach[leaders], moves, rng)
        best, improved = _advance(errors, trials, points[leaders], values[leaders])
        reach[leaders] = np.where(improved, lengths[np.arange(len(best)), best], reach[leaders] / 2)
    order = np.argsort(-values, kind="stable")
    return points[order], values[order]


def _starts(values: Array, count: int) -> Array:
    """The worst samples, and the worst of each of many groups, in case the worst all share one peak."""
    half = min(len(values), (count + 1) // 2)
    groups = values[: len(values) // half * half].reshape(half, -1)
    winners = groups.argmax(axis=1) + np.arange(half) * groups.shape[1]
    return np.union1d(largest(values, half), winners)


def _advance(errors: Function, trials: Array, points: Array, values: Array) -> tuple[Array, Array]:
    """Move each walker, in place, to its best trial if that is better than where it stands."""
    found = errors(trials.reshape(-1, trials.shape[2])).reshape(trials.shape[:2])
    rows, best = np.arange(len(points)), found.argmax(axis=1)
    improved = found[rows, best] > values
    points[improved], values[improved] = trials[rows, best][improved], found[rows, best][improved]
    return best, improved


def _random_moves(
    lower: Array, upper: Array, points: Array, reach: Array, moves: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    shape = (len(points), moves)
    near = reach[:, None] * 4 ** rng.uniform(-1, 1, shape)
    anywhere = _LONGEST_MOVE * 1e-3 ** rng.random(shape)
    lengths = np.clip(np.where(rng.random(shape) < 0.5, near, anywhere), _SHORTEST_MOVE, _LONGEST_MOVE)
    # A move changes a few inputs or all of them, and most keep a walker on the faces that it is on.
    odds = len(lower) ** -rng.random((*shape, 1))
    on_face = ((points == lower) | (points == upper))[:, None]
    odds = np.where(on_face & (rng.random((*shape, 1)) < 0.7), 0, 2 * odds)
    steps = rng.standard_normal(odds.shape) * (rng.random(odds.shape) < odds)
    return np.clip(points[:, None] + lengths[..., None] * steps * (upper - lower), lower, upper), lengths


def _ascend_corners(
    errors: Function,
    lower: Array,
    upper: Array,
    points: Array,
    values: Array,
    rng: np.random.Generator,
    budget: int,
) -> tuple[Array, Array]:
    """Walkers that take turns to jump towards their best corner and to try random moves."""
    cost = len(lower) + 2 * len(_CORNER_SHARES) + _CORNER_MOVES
    starts = _starts(values, max(2, int(budget / (cost * sum(_CORNER_SURVIVORS)))))
    points, values = points[starts], values[starts]
    for share in _CORNER_SURVIVORS:
        order = np.argsort(-values, kind="stable")
        points, values = points[order], values[order]
        for rows in cores.chunks(math.ceil(share * len(points)), 1 + _NUMBERS_AT_ONCE // len(lower) ** 2):
            here, heights = points[rows], values[rows]
            _advance(errors, _corner_moves(errors, lower, upper, here, heights), here, heights)
            trials = _random_moves(lower, upper, here, np.full(len(here), 0.02), _CORNER_MOVES, rng)[0]
            _advance(errors, trials, here, heights)
    return points, values


def _corner_moves(errors: Function, lower: Array, upper: Array, points: Array, values: Array) -> Array:
    """Try each input at its farther bound, then send the inputs that gain most to their better bound."""
    d = len(lower)
    high = 2 * points > lower + upper
    far, near = np.where(high, lower, upper), np.where(high, upper, lower)
    probes = np.repeat(points[:, None], d, axis=1)
    probes[:, np.arange(d), np.arange(d)] = far
    gains = errors(probes.reshape(-1, d)).reshape(-1, d) - values[:, None]
    with np.errstate(invalid="ignore"):  # What is lost one way is gained the other, in proportion.
        reverse = np.nan_to_num(gains * (near - points) / (far - points))
    corners, gains = np.where(gains > reverse, far, near), np.maximum(gains, reverse)
    ranks = np.argsort(np.argsort(-gains, axis=1, kind="stable"), axis=1)
    useful = (gains > 0).sum(axis=1, keepdims=True)
    # The inputs that gain most may be the least linear, so they are also tried apart from the rest.
    chosen = [ranks < useful * share for share in _CORNER_SHARES]
    chosen += [(ranks < useful) & ~first for first in chosen[2:]] + [ranks == 0]
    return np.stack([np.where(mask, corners, points) for mask in chosen], axis=1)
