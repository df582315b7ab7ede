"""Two ways to values of ``u`` with SciPy alone: sparse products for a network, and the characteristics."""

from itertools import pairwise

import numpy as np
from scipy.integrate import solve_ivp
from scipy.sparse import csr_array

from transportnn import cores
from transportnn.arrays import Array, Function
from transportnn.network.network import Network
from transportnn.problem.expression import ZERO
from transportnn.problem.problem import Problem
from transportnn.problem.program import compile_program


def layer_products(network: Network, batch: int) -> Function:
    """The network as one CSR product for each layer, on ``batch`` points at a time."""
    ends = np.cumsum(network.layer_sizes)
    d = ends[0]
    matrix = csr_array((network.data, network.indices, network.indptr), shape=(ends[-1] - d, ends[-1]))
    layers = [
        (start, stop, matrix[start - d : stop - d, :start], network.bias[start - d : stop - d, None])
        for start, stop in pairwise(ends)
    ]

    def evaluate(points: Array) -> Array:
        neurons = np.empty((ends[-1], len(points)))
        neurons[:d] = points.T
        for start, stop, weights, bias in layers:
            sums = weights @ neurons[:start]
            sums += bias
            np.maximum(sums, 0, out=neurons[start:stop])
        return sums[0]

    return _batched(evaluate, batch)


def characteristics(
    problem: Problem, method: str, first_step: float | None, tolerance: float, batch: int
) -> Function:
    """``u`` from ``solve_ivp``, with ``batch`` characteristics as one system and time rescaled to [0, 1].

    The right-hand side is our compiled interpreter, and a term that the problem lacks has no state.
    """
    n, damped, sourced = problem.n, problem.decay_rate is not ZERO, problem.source is not ZERO
    formulas = [
        *(-speed for speed in problem.velocity),
        *[problem.decay_rate] * damped,
        *[problem.source] * sourced,
    ]
    rates, initial = (compile_program(roots, problem.d) for roots in (formulas, [problem.initial]))

    def evaluate(points: Array) -> Array:
        moving, times = points.copy(), points[:, 0].copy()

        def move(s: float, flat: Array) -> Array:
            state = flat.reshape(len(formulas), -1)
            moving[:, 0], moving[:, problem.space] = times * (1 - s), state[:n].T
            return state

        def slope(s: float, flat: Array) -> Array:
            state = move(s, flat)
            change = rates(moving)
            if damped and sourced:
                change[-1] *= np.exp(-state[n])
            change *= times
            return change.ravel()

        start = np.zeros((len(formulas), len(points)))
        start[:n] = points[:, problem.space].T
        path = solve_ivp(
            slope, (0, 1), start.ravel(), method, rtol=tolerance, atol=tolerance, first_step=first_step
        )
        end = move(1.0, path.y[:, -1])
        return initial(moving)[0] * (np.exp(-end[n]) if damped else 1) + (end[-1] if sourced else 0)

    return _batched(evaluate, batch)


def _batched(function: Function, batch: int) -> Function:
    return lambda points: np.concatenate(
        [function(points[rows]) for rows in cores.chunks(len(points), batch)]
    )
