"""Climbing from the worst samples to the worst point.

A network's error is rough at every scale, so gradients say little. Many walkers try random moves of
all lengths, and the weaker ones hand their share of the work to the stronger.
"""

import numpy as np

from transportnn.arrays import Array, Function

_ROUNDS = 24
_LAST_WALKERS = 8
_MOVES_PER_WALKER = 6  # In the first round; there are more as walkers drop out.
_SHORTEST_MOVE, _LONGEST_MOVE = 1e-6, 0.4  # Of the box.
_CORNER_DIMENSION = 8  # Above it, random moves are too slow to reach a corner.
_CORNER_ROUNDS = (2, 6, 12)
_CORNER_SHARES = (1.0, 0.75, 0.5, 0.25, 0.1)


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
    per_round = max(_LAST_WALKERS, budget // _ROUNDS)
    starts = _starts(values, max(_LAST_WALKERS, per_round // _MOVES_PER_WALKER))
    points, values = points[starts], values[starts]
    reach = np.full(len(points), 0.03)
    for round_, count in enumerate(np.geomspace(len(points), min(len(points), _LAST_WALKERS), _ROUNDS)):
        order = np.argsort(-values, kind="stable")
        points, values, reach = points[order], values[order], reach[order]
        if len(lower) > _CORNER_DIMENSION and round_ in _CORNER_ROUNDS:
            leaders = slice(max(1, min(int(count), per_round // len(lower))))
            trials = _corner_moves(errors, lower, upper, points[leaders], values[leaders])
            _advance(errors, trials, points[leaders], values[leaders])
        else:
            leaders = slice(int(count))
            moves = max(1, per_round // int(count))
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
    return np.union1d(np.argpartition(-values, half - 1)[:half], winners)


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


def _corner_moves(errors: Function, lower: Array, upper: Array, points: Array, values: Array) -> Array:
    """Try each input at both its bounds, then send the inputs that gain most to their better bound."""
    d = len(lower)
    bounds = np.stack([lower, upper])
    probes = np.tile(points[:, None, None], (1, 2, d, 1))
    probes[:, :, np.arange(d), np.arange(d)] = bounds
    gains = errors(probes.reshape(-1, d)).reshape(-1, 2, d) - values[:, None, None]
    corners, gains = bounds[gains.argmax(axis=1), np.arange(d)], gains.max(axis=1)
    ranks = np.argsort(np.argsort(-gains, axis=1), axis=1)
    useful = (gains > 0).sum(axis=1, keepdims=True)
    counts = [useful * share for share in _CORNER_SHARES] + [np.minimum(useful, 1)]
    return np.stack([np.where(ranks < count, corners, points) for count in counts], axis=1)
