"""Build the network of a theorem's proof, and measure it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from transportnn.construct.paper.apriori import log10_weights
from transportnn.construct.paper.assembly import Assembly, Entry
from transportnn.construct.paper.calibrate import calibrate, next_step
from transportnn.construct.paper.data import Data, data_of
from transportnn.construct.paper.measuring import measure_structured
from transportnn.construct.paper.part import Part
from transportnn.construct.paper.recipes import RECIPES
from transportnn.construct.paper.search import Peaks, search
from transportnn.construct.result import Result
from transportnn.network.calculus import drop_zeros
from transportnn.problem.problem import Problem

MOST_WRITTEN_WEIGHTS = 10**7

_MEASURING_WORK = 3e8  # Instructions, where that buys more than the fewest points.
_WRITTEN_MEASURING_WORK = 2e9  # A network that leaves as a file deserves a longer search.
_DIRECT_SHARES = (0.8, 0.6, 0.4)
"""Of ``ε``, for each attempt at ``direct``. Its error peaks where a kink passes midway between two knots,
on a thin set that calibration can miss by a third, and no other part has slack to make up for that."""


def build_paper(
    problem: Problem, eps: float, smoothness: int = 3, seed: int = 0, *, write_out: bool = True
) -> Result:
    """The network of the theorem that covers ``problem``, with each ``N`` calibrated to its budget.

    With ``write_out`` and at most `MOST_WRITTEN_WEIGHTS` slots, the result has the network and counts its
    non-zeros; otherwise it counts slots. A network that misses ``eps`` is returned like any other.
    """
    return _build("paper", data_of(problem, smoothness), eps, eps, seed, write_out)


def build_direct(
    problem: Problem, eps: float, smoothness: int = 3, seed: int = 0, *, write_out: bool = True
) -> Result:
    """Like `build_paper`, but by Theorem 2.6 on ``u`` itself."""
    for attempt, share in enumerate(_DIRECT_SHARES):
        result = _build("direct", data_of(problem, smoothness), eps, share * eps, seed + attempt, write_out)
        if result.measurement.meets(eps):
            break
    return result


def _build(method: str, data: Data, eps: float, budget: float, seed: int, write_out: bool) -> Result:
    recipe, rng = RECIPES[method], np.random.default_rng(seed)
    peaks: dict[Part, Peaks] = {}

    def calibrated(make: Callable[[int], Part]) -> Part:
        part, peaks[part] = calibrate(make, rng)
        return part

    recipe(Assembly(data, lambda make: make(1)), budget)  # A part past a limit says so before any work.
    assembly = Assembly(data, calibrated)
    structured = recipe(assembly, budget)
    size, entries = structured.size, assembly.entries
    written = write_out and size.weights <= MOST_WRITTEN_WEIGHTS
    allowance = _WRITTEN_MEASURING_WORK if written else _MEASURING_WORK
    measurement = measure_structured(data.problem, structured, entries, peaks, eps, allowance, seed)
    next_steps = (next_step(part.count or 1) for part in peaks)
    larger = recipe(Assembly(data, lambda make: make(next(next_steps))), budget)
    details = {
        "parts": [_describe(entry, peaks.get(entry.part) or search(entry.part, rng)) for entry in entries],
        "slots": size.weights,
        "a_priori_log10_weights": log10_weights(data, entries),
        "weights_next_step": larger.size.weights,
    }
    network = drop_zeros(structured.write()) if written else None
    weights = size.weights if network is None else network.weights
    return Result(method, eps, weights, size.layers, size.neurons, measurement, structured, network, details)


def _describe(entry: Entry, peaks: Peaks) -> dict[str, Any]:
    part, weights = entry.part, entry.weights * entry.copies
    return {
        "name": part.name,
        "budget": part.budget,
        "error": peaks.error,
        "N": part.count,
        "weights": weights,
    }
