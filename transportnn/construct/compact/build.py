"""The compact construction from end to end: design, tune, verify on fresh points, and try again."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from transportnn.construct.compact.reduction import reduced
from transportnn.construct.compact.spectral import design_spectral
from transportnn.construct.compact.task import Design, Task
from transportnn.construct.compact.tuning import Tuned, tune
from transportnn.construct.compact.unrolled import MOST_SQUARES, plan_unrolled
from transportnn.construct.result import Result
from transportnn.errors import LimitError
from transportnn.measure.error import Yardstick
from transportnn.problem.expression import ZERO
from transportnn.problem.problem import Problem
from transportnn.problem.reference import reference_for

ACCEPTED = 0.9
"""The share of ``eps`` that a measured sup error may reach. The rest is for a worse point not found."""

_GOAL = 0.82  # Of eps, on the construction's own, smaller sample.
_REDUCTION_SHARE, _UNROLLED_SHARE, _SPECTRAL_SHARE = 0.3, 0.55, 0.42  # Of eps, before any gate errs.
_EFFORT = 0.2
_ATTEMPTS = 8
_LEAST_WEIGHTS_PER_SQUARE = 9.0


def build_compact(problem: Problem, eps: float, method: str, seed: int) -> Result:
    """A network by ``unrolled``, ``spectral`` or ``auto``. The caller checks whether it meets ``eps``."""
    reference, rng = reference_for(problem, eps), np.random.default_rng([seed, 0])
    yardstick = Yardstick.draw(reference, eps, _EFFORT, rng)
    task = Task(reference, eps, yardstick, rng.permutation(len(yardstick.samples.points)), rng)
    accepted = eps * (ACCEPTED if problem.norm is None else 1.0)
    goal, strictness = accepted * _GOAL / ACCEPTED, 1.0
    tuned = _smallest(task, method, goal, strictness)
    for attempt in range(1, _ATTEMPTS + 1):
        fresh = np.random.default_rng([seed, attempt])
        measurement, peaks = Yardstick.draw(reference, eps, 1.0, fresh).measure(tuned.network, fresh)
        if measurement.meets(accepted) or attempt == _ATTEMPTS:
            break
        task = task.including(peaks[:128])
        goal *= max(0.9, min(0.98, accepted / measurement.error))
        tuned = tune(task, tuned.design, goal, 0.8 * tuned.allowance)
        if tuned.error > goal:
            task, strictness = task.including(tuned.peaks[:128]), 0.7 * strictness
            with suppress(LimitError):
                tuned = _smallest(task, method, goal, strictness)
    network, design = tuned.network, tuned.design
    counts = (network.weights, network.layers, network.neurons)
    details = {"summary": design.summary, "attempts": attempt}
    return Result(design.method, eps, *counts, measurement, network, network, details)


def _smallest(task: Task, method: str, goal: float, strictness: float) -> Tuned:
    """The smallest network that the front ends of ``method`` give, skipping one that cannot win."""
    if task.norm(np.zeros(len(task.order))) <= 0.9 * goal:
        return tune(
            task, Design("unrolled" if method == "auto" else method, ZERO, "zero is close enough"), goal
        )
    problem = reduced(task, _REDUCTION_SHARE * strictness)

    def unrolled(ceiling: float) -> Callable[[Task, float], Design]:
        return lambda task, scale: plan_unrolled(task, problem, _UNROLLED_SHARE * scale, ceiling).design()

    def spectral(ceiling: float) -> Callable[[Task, float], Design]:
        return lambda task, scale: design_spectral(task, problem, _SPECTRAL_SHARE * scale, ceiling)

    if method == "unrolled":
        return _settled(task, unrolled(MOST_SQUARES), goal, strictness)
    if method == "spectral":
        return _settled(task, spectral(np.inf), goal, strictness)
    found = []
    try:
        squares = plan_unrolled(task, problem, _UNROLLED_SHARE * strictness, 2000).cost
    except LimitError:
        squares = np.inf
    with suppress(LimitError):
        found.append(_settled(task, spectral(squares * (10 + 5 * np.log10(1 / task.eps))), goal, strictness))
    if not found or found[0].error > goal:
        found.append(_settled(task, unrolled(MOST_SQUARES), goal, strictness))
    elif found[0].network.weights > _LEAST_WEIGHTS_PER_SQUARE * squares:
        found.append(_settled(task, unrolled(MOST_SQUARES), goal, strictness))
    return min(found, key=lambda tuned: (max(tuned.error, goal), tuned.network.weights))


def _settled(task: Task, front_end: Callable[[Task, float], Design], goal: float, strictness: float) -> Tuned:
    """Tune a front end's design. If no accuracy of the gates is enough, design it again more strictly."""
    for _ in range(4):
        tuned = tune(task, front_end(task, strictness), goal)
        if tuned.error <= goal:
            break
        task, strictness = task.including(tuned.peaks[:128]), 0.8 * strictness
    return tuned
