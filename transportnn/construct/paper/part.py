"""One inexact part of a network, and the search for its largest error."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from transportnn.arrays import Array, Function
from transportnn.construct.paper.bounds import Region
from transportnn.construct.paper.target import Target
from transportnn.construct.paper.work import Work, affordable
from transportnn.measure.climb import climb
from transportnn.network.structured import Structured

_SEARCH_WORK = 6e7  # Instructions, where that buys more than a part's fewest points.
_MOST_POINTS = 8192
_FEWEST_TO_CLIMB = 256
_PEAKS = 12
_PHASES = (-1 / 3, 1 / 3, -1 / 3, 1 / 3, 0.0)  # The edges and centre of a plateau, where errors tend to peak.
_NEARBY = 0.01  # Of the box and of a cell.


@dataclass(frozen=True, eq=False)
class Part:
    """A network with the share of the error that the proof allows it."""

    name: str
    budget: float
    network: Structured
    region: Region
    errors: Function
    """The part's own error at points of its region."""
    work: Work
    """What it adds to the cost of evaluating the whole network."""
    search_work: Callable[[int], float]
    """The cost of ``errors`` at this many points."""
    fewest_points: int
    count: int | None = None
    """``N``: the cells along a side for Theorem 2.6, or the terms of a Riemann sum."""
    order: int = 1
    """The error falls like ``N^-order``."""
    periodic: tuple[int, ...] = ()
    """The inputs along which the error repeats, roughly, ``N`` times."""
    target: Target | None = None
    """What it approximates, if by Theorem 2.6."""


@dataclass(frozen=True, eq=False)
class Peaks:
    """The worst errors that a search found, worst first."""

    states: Array
    """Rows of a point and its phase within a cell along each periodic input. They suit any ``N``."""
    errors: Array
    evaluations: int

    @property
    def error(self) -> float:
        """The largest."""
        return float(self.errors[0])


def search(part: Part, rng: np.random.Generator, earlier: Peaks | None = None) -> Peaks:
    """Sample new points, some of them near ``earlier`` peaks, and climb from the worst.

    The error is a slowly varying envelope times a pattern that repeats in each cell. The search
    moves the cell and the phase separately, and so sees a smooth landscape however large ``N`` is.
    """
    count = affordable(part.search_work, _SEARCH_WORK, part.fewest_points, _MOST_POINTS)
    evaluations = 0

    def errors(states: Array) -> Array:
        nonlocal evaluations
        evaluations += len(states)
        return part.errors(locate(part, states))

    half = np.full(len(part.periodic), 0.5)
    lower, upper = np.append(part.region.lower, -half), np.append(part.region.upper, half)
    points = part.region.sample(count // 2, rng)
    phases = rng.choice(_PHASES, (len(points), len(half)))
    phases[::4] = rng.uniform(-half, half, phases[::4].shape)
    states = np.hstack([points, phases])
    if earlier is not None:
        nearby = np.repeat(earlier.states, 2, axis=0)
        nearby += (
            _NEARBY * (upper - lower) * rng.standard_normal(nearby.shape) * rng.random((len(nearby), 1)) ** 2
        )
        states = np.vstack([states, np.clip(nearby, lower, upper)])
    values = errors(states)
    if count >= _FEWEST_TO_CLIMB:
        states, values = climb(errors, lower, upper, states, values, rng, count // 2)
    return _worst(states, values, evaluations)


def revisit(part: Part, earlier: Peaks) -> Peaks:
    """The errors of ``part`` where a search with another ``N`` found its peaks: a cheap lower bound."""
    return _worst(earlier.states, part.errors(locate(part, earlier.states)), len(earlier.states))


def locate(part: Part, states: Array) -> Array:
    """The points that ``states`` stand for: each has its phase in the cell of its point."""
    region, axes = part.region, list(part.periodic)
    points, phases = states[:, : len(region.lower)].copy(), states[:, len(region.lower) :]
    cell = (region.upper - region.lower)[axes] / (part.count or 1)
    points[:, axes] = region.lower[axes] + cell * (np.rint((points - region.lower)[:, axes] / cell) + phases)
    return np.clip(points, region.lower, region.upper)


def _worst(states: Array, errors: Array, evaluations: int) -> Peaks:
    order = np.argsort(-errors, kind="stable")[:_PEAKS]
    return Peaks(states[order], errors[order], evaluations)
