"""The error of a whole structured network, within a budget of counted work."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from transportnn.construct.paper.assembly import Entry
from transportnn.construct.paper.bounds import Region
from transportnn.construct.paper.part import Part
from transportnn.construct.paper.search import Peaks, locate, search
from transportnn.construct.paper.work import affordable, check_work
from transportnn.measure.error import CLIMBS, SAMPLES, measure
from transportnn.measure.features import feature_points
from transportnn.measure.measurement import Measurement
from transportnn.network.structured import Structured
from transportnn.problem.problem import Problem
from transportnn.problem.reference import reference_for

_FEWEST_POINTS, _FEWEST_PHASES = 1024, 256
_PHASES_WORK = 1.5e9  # Instructions. In many dimensions a climb needs more than the fewest points.
_STREAM = 0x7068  # Keeps these random numbers apart from those of the calibration.


def measure_structured(
    problem: Problem,
    network: Structured,
    entries: Sequence[Entry],
    peaks: Mapping[Part, Peaks],
    eps: float,
    allowance: float,
    seed: int,
) -> Measurement:
    """The worse of two searches at new points: the common one, and one that knows the cells.

    The first has as many points as ``allowance`` buys. Its samples seldom have the worst phase along
    every input at once, so the second follows the outermost part on the box, from near its ``peaks``.
    """
    reference = reference_for(problem, eps)

    def work(points: int) -> float:
        return sum(entry.work(points) for entry in entries) + 2 * points * reference.work

    check_work(work(_FEWEST_POINTS) / _FEWEST_POINTS, "The network")
    effort = affordable(work, allowance, _FEWEST_POINTS, SAMPLES + CLIMBS) / (SAMPLES + CLIMBS)
    found = measure(problem, network, eps, seed=seed, effort=effort)
    on_box = [part for part in peaks if np.array_equal(part.region.lower, problem.lower)]
    if problem.norm is not None or not on_box:
        return found
    whole = replace(
        on_box[-1],
        region=Region(problem.lower, problem.upper, partial(feature_points, problem)),
        errors=lambda points: np.abs(network(points) - reference.unchecked(points)),
        search_work=work,
        fewest_points=affordable(work, _PHASES_WORK, _FEWEST_PHASES, 2 * on_box[-1].fewest_points),
    )
    worst = search(whole, np.random.default_rng([seed, _STREAM]), peaks[on_box[-1]])
    point = locate(whole, worst.states[:1])
    error = float(np.abs(network(point) - reference.precise(point))[0])
    found = replace(found, samples={**found.samples, "cell phases": worst.evaluations})
    return replace(found, error=error, point=tuple(point[0].tolist())) if error > found.error else found
