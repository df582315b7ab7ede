"""The compact construction from end to end: design, tune, verify on fresh points, and try again."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from transportnn.construct.compact.reduction import reductions
from transportnn.construct.compact.spectral import Spectral
from transportnn.construct.compact.task import Design, FrontEnd, Task
from transportnn.construct.compact.tuning import Tuned, tune
from transportnn.construct.compact.unrolled import Plan, plan_unrolled
from transportnn.construct.result import Result
from transportnn.errors import LimitError
from transportnn.measure.error import SAMPLES, Yardstick, affordable
from transportnn.problem.expression import ZERO
from transportnn.problem.problem import Problem
from transportnn.problem.reference import reference_for

ACCEPTED = 0.8
"""The share of ``eps`` that a measured sup error may reach. The rest is for a worse point not found:
searches with 10 to 20 times the work have found errors up to 1.3 times the measured one."""
_THIN_SEARCH = 0.06  # A dear problem gets fewer points and so more room: 16% more with a twentieth of them.

# Shares of eps: for the network on the construction's own, smaller sample; for a design before any
# gate errs, on its samples and then after climbing; and for shortening long sums.
_GOAL = 0.72
_UNROLLED_SHARE, _SPECTRAL_SHARE = 0.55, 0.45
_CLIMBED_SHARE = 0.62
_REDUCTION_SHARES = (0.2, 0.33, 0.45)

_EFFORT = 0.2
_VERIFICATIONS, _REDESIGNS = 8, 8
_MOST_COMPETITIVE = 7  # With more variables, an expansion loses to any unrolled scheme that exists.


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A front end with its latest network, and the samples that it has been taught."""

    front_end: FrontEnd
    share: float
    task: Task
    tuned: Tuned


def build_compact(problem: Problem, eps: float, method: str, seed: int) -> Result:
    """A network by ``unrolled``, ``spectral`` or ``auto``. The caller checks whether it meets ``eps``."""
    reference, rng = reference_for(problem, eps), np.random.default_rng([seed, 0])
    yardstick = Yardstick.draw(reference, eps, _EFFORT, rng)
    aim = eps * (affordable(reference, SAMPLES) / SAMPLES) ** _THIN_SEARCH
    task = Task(reference, aim, yardstick, rng.permutation(len(yardstick.samples.points)), rng)
    accepted = aim * (ACCEPTED if problem.norm is None else 1.0)
    goal = accepted * _GOAL / ACCEPTED
    best = min(
        _candidates(task, method, goal), key=lambda c: (max(c.tuned.error, goal), c.tuned.network.weights)
    )
    for attempt in range(1, _VERIFICATIONS + 1):
        # Each verification draws points that neither the construction nor an earlier one has seen.
        fresh, network = np.random.default_rng([seed, attempt]), best.tuned.network
        measurement, peaks = Yardstick.draw(reference, eps, 1.0, fresh).measure(network, fresh)
        if measurement.meets(accepted) or attempt == _VERIFICATIONS:
            break
        task, goal = best.task.including(peaks), goal * max(0.93, min(0.98, accepted / measurement.error))
        best = replace(best, task=task, tuned=tune(task, best.tuned.design, goal, 0.8 * best.tuned.allowance))
        if best.tuned.error > goal or best.tuned.network.weights > 1.15 * network.weights:
            best = _settled(best.front_end, 0.9 * best.share, task, goal)
    design, counts = best.tuned.design, (network.weights, network.layers, network.neurons)
    details = {"summary": design.summary, "attempts": attempt}
    return Result(design.method, eps, *counts, measurement, network, network, details)


def _candidates(task: Task, method: str, goal: float) -> Iterator[_Candidate]:
    """The networks of the front ends that ``method`` allows, skipping one that cannot win."""
    problems = reductions(task, _REDUCTION_SHARES)

    @cache
    def plan(task: Task, share: float) -> Plan:
        # A shortened sum that fails at a point found later is replaced by a longer one.
        shares = [part * share / _UNROLLED_SHARE for part in _REDUCTION_SHARES]
        return plan_unrolled(task, reductions(task, shares) if task.hard else problems, share)

    def unrolled(task: Task, share: float) -> Design:
        return plan(task, share).design()

    if task.norm(np.zeros(len(task.order))) <= 0.95 * goal:
        zero = Design("unrolled" if method == "auto" else method, ZERO, "zero is close enough")
        yield _Candidate(unrolled, _UNROLLED_SHARE, task, tune(task, zero, goal))
    elif method == "unrolled":
        yield _settled(unrolled, _UNROLLED_SHARE, task, goal)
    elif method == "spectral":
        yield _settled(Spectral(problems[0]).design, _SPECTRAL_SHARE, task, goal)
    else:
        expected, weights = np.inf, np.inf
        with suppress(LimitError):
            squares = plan(task, _UNROLLED_SHARE).cost
            expected = squares * (4 + 7 * np.log10(task.contrast))  # Its weights, to within about 30%.
        with suppress(LimitError):
            spectral = Spectral(problems[0], expected + 100, _MOST_COMPETITIVE)
            found = _settled(spectral.design, _SPECTRAL_SHARE, task, goal)
            weights = found.tuned.network.weights if found.tuned.error <= goal else np.inf
            yield found
        if weights >= 0.65 * expected:
            yield _settled(unrolled, _UNROLLED_SHARE, task, goal)


def _settled(front_end: FrontEnd, share: float, task: Task, goal: float) -> _Candidate:
    """Design, and design again with the points that show the design wrong, until it can be tuned."""
    for attempt in range(1, _REDESIGNS + 1):
        design = front_end(task, share)
        measurement, peaks = task.yardstick.measure(design, task.rng)
        if measurement.error <= _CLIMBED_SHARE * task.eps or attempt == _REDESIGNS:
            tuned = tune(task, design, goal)
            if tuned.error <= goal or attempt == _REDESIGNS:
                break
            peaks = tuned.peaks
        task, share = task.including(peaks), share * (0.95 if attempt == 1 else 0.85)
    return _Candidate(front_end, share, task, tuned)
