"""Spending the slack: the largest allowance at which a design still meets its goal, by measurement.

The errors of many squares seldom peak together, so this gives smaller networks than their summed bound.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.compact.analysis import analyse
from transportnn.construct.compact.lowering import lower
from transportnn.construct.compact.reduction import LONG_SUM
from transportnn.construct.compact.task import Design, Task
from transportnn.network.network import Network
from transportnn.problem.expression import ordered
from transportnn.problem.program import evaluate

_ANALYSIS_POINTS = 8192
_MOST_TRIALS = 14
_CLOSE, _CLOSE_SIZE = 0.95, 0.98  # An error this near its goal, or a size this near a failing one, is final.


@dataclass(frozen=True, eq=False)
class Tuned:
    """A design as a network, with its error on the construction's own samples."""

    design: Design
    network: Network
    error: float
    allowance: float
    peaks: Array


def tune(task: Task, design: Design, goal: float, start: float | None = None) -> Tuned:
    """The smallest network for ``design`` whose error is at most ``goal``, or else the most accurate."""
    problem = task.reference.problem
    sharpness = task.contrast ** -(problem.norm or 1) / 8
    circuit = analyse(design.output, _stress_points(task, design), task.eps, sharpness)
    inexact = sum(gate.kind in ("square", "product", "norm", "curve") for gate in circuit.gates.values())
    allowance = start or 0.3 * goal / (1 + inexact) ** 0.55
    samples = task.yardstick.samples
    gain = 1.15  # How far climbing raises the error of the samples alone.
    passed: Tuned | None = None
    failed: Tuned | None = None
    misses: list[tuple[float, float]] = []
    for trial_number in range(_MOST_TRIALS):
        network = lower(circuit, problem.d, allowance, sparsify=False)
        sampled = task.norm(network(samples.points))
        trial = Tuned(design, network, gain * sampled, allowance, samples.points[:0])
        # Climbing is dear, so the first trials only find the right neighbourhood.
        if trial_number < 2 and inexact and not 0.8 < trial.error / goal < 1.1:
            allowance *= _change(goal, trial.error)
            continue
        if sampled <= goal or not passed:
            measurement, peaks = task.yardstick.measure(network, task.rng)
            trial = replace(trial, error=measurement.upper or measurement.error, peaks=peaks)
            gain = min(1.5, trial.error / sampled) if sampled else gain
        if trial.error <= goal:
            stagnant = (
                passed and network.weights >= passed.network.weights and allowance > 8 * passed.allowance
            )
            passed = trial
            if stagnant or not inexact or trial.error > _CLOSE * goal:
                break
        elif not passed and any(allowance < a / 2 and trial.error > 0.88 * error for a, error in misses):
            break  # The gates' accuracy is not what is wrong.
        else:
            failed = trial
            misses.append((allowance, trial.error))
        if not (passed and failed):
            allowance *= _change(goal, trial.error)
        elif failed.network.weights > _CLOSE_SIZE * passed.network.weights or math.isclose(
            failed.allowance, passed.allowance, rel_tol=0.08
        ):
            break
        else:
            share = (goal - passed.error) / (failed.error - passed.error)
            allowance = passed.allowance * (failed.allowance / passed.allowance) ** min(0.7, max(0.3, share))
    best = passed or trial
    return replace(best, network=lower(circuit, problem.d, best.allowance))


def _stress_points(task: Task, design: Design) -> Array:
    """Samples, and copies of some at the corners where a long sum of parameters is least and greatest."""
    problem, points = task.reference.problem, task.points(_ANALYSIS_POINTS)
    first = 1 + problem.n
    sums = [e for e in ordered([design.output]) if len(e.args) > LONG_SUM and not e.inputs % (1 << first)]
    if not sums:
        return points
    raised, lowered = (np.where(np.eye(problem.d), end, points[-1]) for end in (problem.upper, problem.lower))
    rising = evaluate(sums, raised) > evaluate(sums, lowered)
    corners = np.where(np.vstack([rising, ~rising]), problem.upper, problem.lower)
    corners = np.repeat(corners, 1 + _ANALYSIS_POINTS // (4 * len(corners)), axis=0)
    corners[:, :first] = np.resize(points[:, :first], (len(corners), first))
    return np.vstack([points, corners])


def _change(goal: float, error: float) -> float:
    """The factor on the allowance that should bring ``error`` to ``goal``, though part of it is fixed."""
    factor = min(10.0, max(0.2, (goal / max(error, goal / 10)) ** 1.7))
    return max(factor, 1.15) if error <= goal else min(factor, 0.8)
