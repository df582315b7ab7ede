"""The sup error at equal size: our network, two trained networks and a sparse grid."""

import math
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks.harness import BASIC, Budget, ratio, table
from benchmarks.sparse_grid import best_grid
from benchmarks.trained import train_on_flow, train_on_solution
from transportnn import cores
from transportnn.construct.build import build
from transportnn.exchange.verify import verify
from transportnn.problem.reading import load_problem

_GRID_NODES = 13_000  # One coefficient each, so as many numbers as a trained network holds.
_PEERS = ("on u", "on the flow", "grid")
_FIRST_DIGITS, _MOST_DIGITS = 4.0, 9.0  # Our tolerance, as a power of 0.1. Finer builds take minutes.
_AIM = 0.95  # Of the weights allowed, so that an extrapolated tolerance usually fits.
_BUILDS = 4
_JUDGE_SEED = 1  # Not the seed with which a build checks itself.


class Entry(NamedTuple):
    """One approximation of one problem."""

    error: float
    size: int

    def __str__(self) -> str:
        return f"{self.error:.2e} ({self.size:,})"


def run(budget: Budget) -> str:
    """Each cell is the measured sup error, with the weights or nodes in parentheses."""
    names = BASIC[-1:] if budget.quick else BASIC
    with ProcessPoolExecutor(cores.available(), get_context("spawn"), _use_one_core) as pool:
        peers = {name: [pool.submit(_peer, name, kind, budget) for kind in _PEERS] for name in names}
        entries = {name: [future.result() for future in futures] for name, futures in peers.items()}
    rows = []
    for name, (on_u, on_flow, grid) in entries.items():
        trained = min(on_u, on_flow)
        ours = _ours(name, min(trained.size, _GRID_NODES), 1 if budget.quick else _BUILDS)
        gains = ratio(trained.error, ours.error), ratio(grid.error, ours.error)
        rows.append([name, ours, on_u, on_flow, grid, *gains])
    columns = ["Ours", "Trained on u", "Trained on the flow", "Sparse grid"]
    return table(["Problem", *columns, "Better trained ÷ ours", "Grid ÷ ours"], rows)


def _use_one_core() -> None:
    cores.use(1)
    threadpool_limits(1)


def _peer(name: str, kind: str, budget: Budget) -> Entry:
    problem = load_problem(name)
    if kind == "grid":
        function, size = best_grid(problem, _GRID_NODES)
    else:
        function, size = (train_on_solution if kind == "on u" else train_on_flow)(
            problem, budget.training_seconds
        )
    return Entry(verify(problem, function, seed=_JUDGE_SEED).error, size)


def _ours(name: str, most_weights: int, builds: int) -> Entry:
    """The most accurate of a few networks that has at most ``most_weights``."""
    problem = load_problem(name)
    digits, results = _FIRST_DIGITS, {}
    for _ in range(builds):
        if digits not in results:
            results[digits] = build(problem, 0.1**digits)
        fitting = max(tried for tried, result in results.items() if result.weights <= most_weights)
        too_fine = min((tried for tried in results if tried > fitting), default=math.inf)
        # The weights grow about as the square of the digits.
        aim = fitting * (_AIM * most_weights / results[fitting].weights) ** 0.5
        digits = min(_MOST_DIGITS, aim if aim < too_fine else (fitting + too_fine) / 2)
    best = results[fitting]
    return Entry(verify(problem, best.function, best.eps, seed=_JUDGE_SEED).error, best.weights)
