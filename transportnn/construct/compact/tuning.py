"""Spending the slack: the largest allowance at which a design still meets its goal, by measurement.

The errors of many squares seldom peak together, so this gives smaller networks than their summed bound.
"""

import math
from dataclasses import dataclass

import numpy as np

from transportnn.arrays import Array
from transportnn.construct.compact.analysis import analyse
from transportnn.construct.compact.lowering import lower
from transportnn.construct.compact.task import Design, Task
from transportnn.network.network import Network

_ANALYSIS_POINTS = 8192
_MOST_TRIALS = 14
_CLOSE = 0.97  # An error this near its goal, or a size this near a failing one, ends the search.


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
    size = max(task.eps, float(np.ptp(task.yardstick.samples.values)))
    sharpness = (task.eps / size) ** (problem.norm or 1) / 8
    circuit = analyse(design.output, task.points(_ANALYSIS_POINTS), task.eps, sharpness)
    inexact = sum(gate.kind in ("square", "product", "norm", "curve") for gate in circuit.gates.values())
    allowance = start or 0.3 * goal / (1 + inexact) ** 0.55
    passed: Tuned | None = None
    failed: Tuned | None = None
    for _ in range(_MOST_TRIALS):
        network = lower(circuit, problem.d, allowance)
        measurement, peaks = task.yardstick.measure(network, task.rng)
        trial = Tuned(design, network, measurement.upper or measurement.error, allowance, peaks)
        if trial.error <= goal:
            if passed and network.weights >= passed.network.weights and allowance > 8 * passed.allowance:
                break
            passed = trial
        elif (
            failed and not passed and trial.error > 0.9 * failed.error and allowance < failed.allowance / 2.5
        ):
            return min(failed, trial, key=lambda tuned: tuned.error)  # The gates are not what is wrong.
        else:
            failed = trial
        if passed and (passed.error > _CLOSE * goal or not inexact):
            break
        if passed and failed:
            if failed.network.weights > (1 + _CLOSE) / 2 * passed.network.weights:
                break
            share = (goal - passed.error) / (failed.error - passed.error)
            allowance = passed.allowance * (failed.allowance / passed.allowance) ** min(0.7, max(0.3, share))
            if math.isclose(failed.allowance, passed.allowance, rel_tol=0.05):
                break
        else:
            allowance *= min(10.0, max(0.2, (goal / max(trial.error, 1e-300)) ** 1.7))
    return passed or failed or trial
