"""Build the network of a theorem's proof, and measure it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.paper import recipes
from transportnn.construct.paper.apriori import log10_weights
from transportnn.construct.paper.assembly import Assembly, Entry
from transportnn.construct.paper.bounds import Region
from transportnn.construct.paper.calibrate import calibrate, next_step
from transportnn.construct.paper.data import data_of
from transportnn.construct.paper.part import Part, Peaks, locate, search
from transportnn.construct.paper.work import affordable, check_work
from transportnn.construct.result import Result
from transportnn.measure.error import CLIMBS, SAMPLES, measure
from transportnn.measure.features import feature_points
from transportnn.measure.measurement import Measurement
from transportnn.network.calculus import drop_zeros
from transportnn.network.structured import Structured
from transportnn.problem.problem import Problem
from transportnn.problem.reference import reference_for

MOST_WRITTEN_WEIGHTS = 10**7

_MEASURING_WORK = 3e8  # Instructions, where that buys more than the fewest points.
_WRITTEN_MEASURING_WORK = 2e9  # A network that leaves as a file deserves a longer search.
_FEWEST_POINTS, _FEWEST_PHASES = 1024, 256


def build_paper(
    problem: Problem, eps: float, smoothness: int = 3, seed: int = 0, *, write_out: bool = True
) -> Result:
    """The network of the theorem that covers ``problem``, with each ``N`` calibrated to its budget.

    With ``write_out`` and at most `MOST_WRITTEN_WEIGHTS` slots, the result has the network and counts its
    non-zeros; otherwise it counts slots. A network that misses ``eps`` is returned like any other.
    """
    return _build("paper", problem, eps, smoothness, seed, write_out)


def build_direct(
    problem: Problem, eps: float, smoothness: int = 3, seed: int = 0, *, write_out: bool = True
) -> Result:
    """Like `build_paper`, but by Theorem 2.6 on ``u`` itself."""
    return _build("direct", problem, eps, smoothness, seed, write_out)


def _build(method: str, problem: Problem, eps: float, k: int, seed: int, write_out: bool) -> Result:
    data, recipe = data_of(problem, k), recipes.RECIPES[method]
    calibrating, checking = np.random.default_rng(seed).spawn(2)
    calibrated: dict[Part, Peaks] = {}

    def choose(make: Callable[[int], Part]) -> Part:
        part, peaks = calibrate(make, calibrating)
        calibrated[part] = peaks
        return part

    recipe(Assembly(data, lambda make: make(1)), eps)  # A part that is past a limit says so before any work.
    assembly = Assembly(data, choose)
    structured = recipe(assembly, eps)
    size, entries = structured.size, assembly.entries
    written = write_out and size.weights <= MOST_WRITTEN_WEIGHTS
    allowance = _WRITTEN_MEASURING_WORK if written else _MEASURING_WORK
    measurement = _measure(problem, structured, entries, eps, allowance, seed)
    measurement = _search_phases(problem, structured, entries, calibrated, eps, measurement, checking)
    counts = iter(part.count or 1 for part in calibrated)
    details = {
        "parts": [
            _describe(entry, search(entry.part, checking, calibrated.get(entry.part))) for entry in entries
        ],
        "slots": size.weights,
        "a_priori_log10_weights": log10_weights(data, entries),
        "weights_next_step": recipe(
            Assembly(data, lambda make: make(next_step(next(counts)))), eps
        ).size.weights,
    }
    network = drop_zeros(structured.write()) if written else None
    weights = size.weights if network is None else network.weights
    return Result(method, eps, weights, size.layers, size.neurons, measurement, structured, network, details)


def _work(entries: list[Entry], points: int) -> float:
    return sum(entry.work(points) for entry in entries)


def _measure(
    problem: Problem, network: Structured, entries: list[Entry], eps: float, allowance: float, seed: int
) -> Measurement:
    """The error by the common yardstick, with as many points as ``allowance`` buys."""
    check_work(_work(entries, _FEWEST_POINTS) / _FEWEST_POINTS, "The network")
    solving, most = reference_for(problem, eps).work, SAMPLES + CLIMBS
    points = affordable(
        lambda count: _work(entries, count) + 2 * count * solving, allowance, _FEWEST_POINTS, most
    )
    return measure(problem, network, eps, seed=seed, effort=points / most)


def _search_phases(
    problem: Problem,
    network: Structured,
    entries: list[Entry],
    calibrated: dict[Part, Peaks],
    eps: float,
    found: Measurement,
    rng: np.random.Generator,
) -> Measurement:
    """``found``, or a worse error from a search that knows the cells of the outermost part on the box.

    Blind samples seldom have the worst phase within a cell along every input at once.
    """
    on_box = [part for part in calibrated if np.array_equal(part.region.lower, problem.lower)]
    if problem.norm is not None or not on_box:
        return found
    reference = reference_for(problem, eps)

    def errors(points: Array) -> Array:
        return np.abs(network(points) - reference.unchecked(points))

    whole = replace(
        on_box[-1],
        region=Region(problem.lower, problem.upper, lambda count, rng: feature_points(problem, count, rng)),
        errors=errors,
        search_work=lambda count: _work(entries, count) + count * reference.work,
        fewest_points=_FEWEST_PHASES,
    )
    peaks = search(whole, rng, calibrated[on_box[-1]])
    point = locate(whole, peaks.states[:1])
    error = float(np.abs(network(point) - reference.precise(point))[0])
    found = replace(found, samples={**found.samples, "cell phases": peaks.evaluations})
    return replace(found, error=error, point=tuple(point[0].tolist())) if error > found.error else found


def _describe(entry: Entry, peaks: Peaks) -> dict[str, Any]:
    part, weights = entry.part, entry.weights * entry.copies
    return {
        "name": part.name,
        "budget": part.budget,
        "error": peaks.error,
        "N": part.count,
        "weights": weights,
    }
