"""The sup error at equal size: our network, two trained networks and a sparse grid."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks.harness import BASIC, Budget, ratio, table
from benchmarks.sparse_grid import best_grid
from benchmarks.trained import train_on_flow, train_on_solution
from transportnn import cores
from transportnn.construct.build import build
from transportnn.errors import TransportError
from transportnn.exchange.verify import verify
from transportnn.problem.reading import load_problem

_GRID_NODES = 13_000  # One coefficient each, so as many numbers as a trained network holds.
_PEERS = ("on u", "on the flow", "grid")
_DIGITS = (2.0, 14.0)  # The tolerances between which ours is sought, as powers of 0.1.
_HALVINGS = 5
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
        ours = _ours(name, min(trained.size, _GRID_NODES), 1 if budget.quick else _HALVINGS)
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


def _ours(name: str, most_weights: int, halvings: int) -> Entry:
    """The network at the smallest tolerance that bisection finds to need at most ``most_weights``."""
    problem = load_problem(name)
    fits, too_many = _DIGITS
    best = build(problem, 0.1**fits)
    for _ in range(halvings):
        digits = (fits + too_many) / 2
        try:
            result = build(problem, 0.1**digits)
        except TransportError:  # Beyond what float64 delivers.
            result = None
        if result is not None and result.weights <= most_weights:
            best, fits = result, digits
        else:
            too_many = digits
    return Entry(verify(problem, best.function, best.eps, seed=_JUDGE_SEED).error, best.weights)
