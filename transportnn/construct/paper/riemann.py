"""The network that emulates a left Riemann sum (Proposition B.1)."""

import numpy as np

from transportnn import cores
from transportnn.arrays import Array, Function
from transportnn.network import calculus
from transportnn.network.network import Network
from transportnn.network.size import Size
from transportnn.network.structured import Structured, concatenate, parallelise, plain
from transportnn.network.wiring import Wiring

_TERMS_PER_CALL = 1 << 14  # Small enough that the arrays of one call stay in cache.


def riemann_network(integrand: Structured, time: float, terms: int, bound: float) -> Structured:
    """Approximate ``(t, y) ↦ ∫_0^t integrand(τ, y) dτ`` for ``t`` in ``[0, time]``.

    Each term is a copy of ``integrand`` at a fixed ``τ``, switched on as ``t`` passes it. ``bound`` must
    bound its magnitude. The depth does not depend on the number of ``terms``.
    """
    step = time / terms

    def term(index: int) -> Structured:
        return _term(integrand, index * step, step, bound)

    def write() -> Network:
        summands = calculus.parallelise([term(index).write() for index in range(terms)])
        return calculus.concatenate(calculus.affine(np.full(terms, step)), summands)

    summands = term(0).size.beside(term(1).size, copies=terms - 1)  # Only the first has zeros for biases.
    total = Size(terms, 1, 1, hidden=0, weights=terms, reading=terms, writing=terms, through=terms)
    return Structured(
        total.after(summands),
        lambda points: riemann_sum(integrand, points, time, terms, bound)[:, None],
        write,
    )


def riemann_sum(integrand: Function, points: Array, time: float, terms: int, bound: float) -> Array:
    """What `riemann_network` realises. The terms beyond ``t`` are exactly zero, and are skipped."""
    step = time / terms
    counts = np.clip(np.ceil(points[:, 0] / step), 0, terms).astype(np.int64)
    ends, sums = np.cumsum(counts), np.zeros(len(points))
    for chunk in cores.chunks(int(counts.sum()), _TERMS_PER_CALL):
        flat = np.arange(chunk.start, chunk.stop)
        owners = np.searchsorted(ends, flat, side="right")
        shifted = points.take(owners, axis=0)
        nodes = (flat - (ends - counts)[owners]) * step
        gates = bound * (2 * np.minimum((shifted[:, 0] - nodes) / step, 1) - 1)
        shifted[:, 0] = nodes
        sums += np.bincount(
            owners, np.maximum(gates + integrand(shifted), 0) - np.maximum(gates, 0), len(sums)
        )
    return step * sums


def _term(integrand: Structured, node: float, step: float, bound: float) -> Structured:
    """Zero until ``t`` reaches ``node``, and ``integrand(node, y)`` from one step later."""
    inputs = integrand.size.inputs
    first = np.eye(inputs)[0]
    shifted = concatenate(integrand, plain(calculus.affine(np.diag(1 - first), node * first)))
    ramp = Wiring(inputs)
    elapsed = ramp.inputs[0] - node
    indicator = ramp.network([(ramp.relu(elapsed) - ramp.relu(elapsed - step)) * (1 / step)])  # (B.5)
    clip = Wiring(2)
    gate = bound * (2 * clip.inputs[0] - 1)
    clipped = clip.network([clip.relu(gate + clip.inputs[1]) - clip.relu(gate)])  # (B.6)
    return concatenate(plain(clipped), parallelise(plain(indicator), shifted))
