"""The time to evaluate on one core: our evaluator, SciPy's sparse products, ONNX Runtime and solve_ivp."""

from functools import partial
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import Budget, ratio, seconds, table, uniform_points
from benchmarks.scipy_peers import characteristics, layer_products
from transportnn import cores
from transportnn.arrays import Array, Function
from transportnn.construct.build import build
from transportnn.exchange.encoding import encode
from transportnn.exchange.runtime import OnnxModel
from transportnn.network.network import Network
from transportnn.problem.problem import Problem
from transportnn.problem.reading import bundled_problems, load_problem

EPS = 1e-3
_CSR_BATCHES = (256, 1024, 4096)
_SOLVERS = list(
    product(("RK23", "RK45", "DOP853"), (None, 1.0))
)  # With SciPy's first step, or all of [0, 1].
_SOLVER_BATCH = 8192  # Its stages then stay in cache.
_SOLVER_TOLERANCES = np.logspace(0, -9, 19)
_MOST_SOLVER_INPUTS = 4
_ONNX_SHARE = 10  # The runtime gets one point in so many, to keep the benchmark short.


def run(budget: Budget) -> str:
    """Two tables of nanoseconds a point: the same network by other means, and the same error."""
    problems = [load_problem(spec) for spec in (["damped"] if budget.quick else bundled_problems())]
    networks = [build(problem, EPS).network for problem in problems]
    same_network, same_error = [], []
    cores.use(1)
    with threadpool_limits(1):
        for problem, network in zip(problems, networks, strict=True):
            assert network is not None
            points = uniform_points(problem, budget.points)
            ours = _nanoseconds(network, points, budget.repeats)
            same_network.append([problem.name, *_beside_runtimes(network, points, ours, budget)])
            if problem.d <= _MOST_SOLVER_INPUTS and problem.norm is None:
                theirs, settings = _fastest_solver(problem, points, budget)
                same_error.append(
                    [problem.name, f"{ours:,.0f}", f"{theirs:,.0f}", ratio(theirs, ours), settings]
                )
    cores.use(None)
    peers = ["SciPy CSR, ns", "÷ ours", "ONNX Runtime, ns", "÷ ours", "ONNX differs by"]
    first = table(["Problem", "Weights", "Layers", "Ours, ns", *peers], same_network)
    second = table(["Problem", "Ours, ns", "`solve_ivp`, ns", "÷ ours", "Fastest setting"], same_error)
    return f"{first}\n\n{second}"


def _nanoseconds(function: Function, points: Array, repeats: int) -> float:
    function(points[:1])  # Loads kernels and allocates.
    return 1e9 * seconds(partial(function, points), repeats) / len(points)


def _beside_runtimes(network: Network, points: Array, ours: float, budget: Budget) -> list[str]:
    few = points[: len(points) // _ONNX_SHARE]
    candidates = [layer_products(network, batch) for batch in _CSR_BATCHES]
    products = min(candidates, key=lambda function: _nanoseconds(function, few, 1))
    np.testing.assert_allclose(products(few), network(few), atol=EPS / 1000)
    model = OnnxModel(encode(network), "the exported model")
    csr, onnx = _nanoseconds(products, points, budget.repeats), _nanoseconds(model, few, budget.repeats)
    return [
        *(f"{count:,.0f}" for count in (network.weights, network.layers, ours)),
        *(cell for theirs in (csr, onnx) for cell in (f"{theirs:,.0f}", ratio(theirs, ours))),
        f"{np.abs(model(few) - network(few)).max():.0e}",
    ]


def _fastest_solver(problem: Problem, points: Array, budget: Budget) -> tuple[float, str]:
    """The best time of any solver at the loosest tolerance that keeps these points within `EPS`."""
    exact = problem.solution(points, EPS / 100)
    timed = []
    for method, first_step in _SOLVERS:
        for tolerance in _SOLVER_TOLERANCES:
            solver = characteristics(problem, method, first_step, tolerance, _SOLVER_BATCH)
            batches = cores.chunks(len(points), _SOLVER_BATCH)
            if all(np.abs(solver(points[rows]) - exact[rows]).max() <= EPS for rows in batches):
                settings = f"{method}, tolerance {tolerance:.0e}" + (", first step 1" if first_step else "")
                timed.append((_nanoseconds(solver, points, budget.repeats), settings))
                break
    return min(timed)
