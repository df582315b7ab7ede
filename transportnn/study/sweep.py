"""Weights against one constant of a problem, usually its number of parameters, at a fixed tolerance."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from transportnn.construct.paper.claim import claim
from transportnn.measure.admissible import check_problem
from transportnn.measure.samples import box_points
from transportnn.network.network import Network
from transportnn.problem.problem import Problem
from transportnn.study.fit import log_factor
from transportnn.study.record import Gap, Run
from transportnn.study.run import Outcome, Parcel, Task
from transportnn.study.schedule import Progress, complete
from transportnn.study.workers import Workers

_RANGE_SAMPLES = 512  # The range of u is wanted to one digit.


@dataclass(frozen=True)
class Step:
    """The problem with one value of the constant, and what came of it."""

    value: float
    problem: Problem
    result: Outcome | Gap
    direct_log10_weights: float | None
    """The estimate of `estimate_direct`. Nothing is built or measured for it."""

    @property
    def run(self) -> Run | None:
        """The run, if one was made."""
        return self.result.run if isinstance(self.result, Outcome) else None

    @property
    def network(self) -> Network | None:
        """The network, if it met the tolerance and could be written out."""
        return self.result.network if isinstance(self.result, Outcome) else None

    @property
    def failed(self) -> bool:
        """Whether there is no network within the tolerance."""
        return self.run is None or not self.run.met


@dataclass(frozen=True)
class Sweep:
    """The settings of a sweep."""

    constant: str
    eps: float
    method: str
    smoothness: int
    seed: int
    settings: Mapping[str, str]
    """The other constants that were set."""


def carry_out(
    sweep: Sweep, problems: Mapping[float, Problem], workers: Workers, progress: Progress | None = None
) -> list[Step]:
    """Build a network for the problem at each value of the constant."""
    for problem in problems.values():
        check_problem(problem, sweep.eps)
    tasks = {
        value: Task(
            Parcel.of(problem), sweep.method, sweep.smoothness, sweep.seed, sweep.eps, with_network=True
        )
        for value, problem in problems.items()
    }
    longest_first = sorted(problems, key=lambda value: -problems[value].d)
    results = complete([tasks[value] for value in longest_first], workers, progress)
    return [
        Step(value, problem, results[tasks[value]], estimate_direct(problem, sweep.eps, sweep.smoothness))
        for value, problem in problems.items()
    ]


def estimate_direct(problem: Problem, eps: float, smoothness: int) -> float | None:
    """``log10`` of the bound ``(U/ε)^(d/s) (ln(U/ε) + 1)`` of Theorem 2.6 on ``u``, with its constant as 1.

    ``U`` is the sampled range of ``u``, and ``s`` its smoothness. ``None`` stands for no such bound.
    """
    claimed = claim(problem, "direct", smoothness)
    if claimed.predicted is None:
        return None
    points = box_points(problem.lower, problem.upper, _RANGE_SAMPLES, np.random.default_rng(0))
    relative = eps / max(eps, float(np.ptp(problem.solution(points))))
    return -claimed.predicted * math.log10(relative) + math.log10(log_factor([relative])[0])
