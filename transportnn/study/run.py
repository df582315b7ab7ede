"""The pieces of work in a study: what goes to a worker, and what comes back."""

import json
import time
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from transportnn.construct.build import build
from transportnn.construct.paper.claim import orders
from transportnn.construct.result import Result
from transportnn.errors import InputError, LimitError, ToleranceError, TransportError
from transportnn.network.network import Network
from transportnn.problem.problem import Problem
from transportnn.study.record import Gap, Run
from transportnn.study.slices import Slice, take_slice

_REFERENCE_ERROR = 0.01  # Of ε. Two measurements that differ by less than this agree.


@dataclass(frozen=True)
class Parcel:
    """A problem as text, which reaches a worker that cannot see the problem's file."""

    name: str
    document: str
    places: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, problem: Problem) -> Self:
        """Pack ``problem``."""
        return cls(problem.name, json.dumps(problem.document), tuple(problem.places.items()))


@lru_cache(maxsize=8)
def unpack(parcel: Parcel) -> Problem:
    """The problem again. It is one object for all its runs, which share what is cached for it."""
    return replace(Problem.from_dict(json.loads(parcel.document), parcel.name), places=dict(parcel.places))


@dataclass(frozen=True)
class Task:
    """A network to build and measure."""

    parcel: Parcel
    method: str
    smoothness: int
    seed: int
    eps: float
    with_slice: bool = False
    with_network: bool = False


@dataclass(frozen=True)
class Ladders:
    """A study's orders of convergence in ``N``, to be measured."""

    parcel: Parcel
    method: str
    smoothness: int
    seed: int


@dataclass(frozen=True)
class Outcome:
    """A run, with whatever else its task asked for."""

    run: Run
    seconds: float
    plane: Slice | None = None
    network: Network | None = None


def perform(task: Task) -> Outcome | Gap:
    """Build the network. One that misses its tolerance is a run like any other, for the verdict to find."""
    problem, start = unpack(task.parcel), time.perf_counter()
    try:
        result = build(
            problem, task.eps, task.method, task.smoothness, task.seed, write_out=task.with_network
        )
    except ToleranceError as error:
        if error.result is None or not np.isfinite(error.result.error):
            return _gap_from(error, problem, task.eps)
        result = error.result
    except InputError as error:
        return _gap_from(error, problem, task.eps)
    run, seconds, plane = _run_of(result), time.perf_counter() - start, None
    if task.with_slice:
        plane = take_slice(problem, result.function, run.point)
        if problem.norm is None:
            run, plane = _with_worst_of(plane, run)
    # A copy leaves the compiled evaluator behind.
    network = replace(result.network) if task.with_network and result.network and run.met else None
    return Outcome(run, seconds, plane, network)


def climb_ladders(task: Ladders) -> list[dict[str, Any]] | Gap:
    """The order of each use of Theorem 2.6."""
    problem = unpack(task.parcel)
    try:
        return orders(problem, task.method, task.smoothness, task.seed)
    except InputError as error:
        return _gap_from(error, problem, None)


def _gap_from(error: TransportError, problem: Problem, eps: float | None) -> Gap:
    """The gap that ``error`` leaves. Its reason is the message, less the path at its start."""
    reason = str(error)
    for place in sorted(problem.places.values(), key=len, reverse=True):
        reason = reason.removeprefix(f"{place}: ")
    reason = reason[:1].upper() + reason[1:]
    if isinstance(error, ToleranceError):
        return Gap(eps, "missed", reason)
    return Gap(eps, "limit" if isinstance(error, LimitError) else "refused", reason)


def _run_of(result: Result) -> Run:
    found = result.measurement
    details: dict[str, Any] = dict(result.details)
    next_step = details.get("weights_next_step")
    return Run(
        eps=result.eps,
        weights=result.weights,
        layers=result.layers,
        neurons=result.neurons,
        error=found.error,
        method=result.method,
        point=found.point,
        samples=dict(found.samples),
        standard_error=found.standard_error,
        upper=found.upper,
        step=next_step / result.weights if next_step and result.weights else None,
        details=details,
    )


def _with_worst_of(plane: Slice, run: Run) -> tuple[Run, Slice]:
    """A slice is one more sample. A report must not draw a larger error than it states."""
    error, point = plane.worst()
    if error <= run.error + _REFERENCE_ERROR * run.eps:
        return run, plane
    samples = run.samples | {"slice": plane.solution.size}
    return replace(run, error=error, point=point, samples=samples), replace(plane, point=point)
