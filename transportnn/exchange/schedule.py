"""A network as a list of dense steps over a small file of registers.

Tensor runtimes have no sparse product, and a dense matrix for each layer would grow with the square of
the neurons. A step instead gathers the same number of terms for each of some neurons of one layer.
Neurons of very different fan-in go to different steps, so the padding is proportional to the weights.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from transportnn.arrays import Array
from transportnn.network.network import Network

_SHORT_ROW = 8  # Rows of up to this many terms share a step: padding them costs less than another step.


@dataclass(frozen=True, eq=False)
class Step:
    """``registers[targets[i]] = bias[i] + Σ_j weights[i, j] * registers[sources[i, j]]``, before ReLU."""

    sources: Array
    weights: Array
    bias: Array
    targets: Array


def schedule(network: Network) -> list[Step]:
    """The steps in order, the last giving the output. Input ``i`` starts in register ``i``."""
    d = int(network.layer_sizes[0])
    groups = list(_groups(network))
    padded = [_padded(network, rows) for rows in groups]
    last_use = np.full(network.neurons, -1)
    for number, (columns, _) in enumerate(padded):
        last_use[columns] = number
    register = np.arange(network.neurons)
    released: defaultdict[int, list[int]] = defaultdict(list)
    free: list[int] = []
    count, steps = d, []
    for number, (rows, (columns, weights)) in enumerate(zip(groups, padded, strict=True)):
        free += released.pop(number, [])  # A step reads all its terms before it writes.
        for neuron in (rows + d).tolist():
            if not free:
                free, count = [count], count + 1
            register[neuron] = free.pop()
            released[max(last_use[neuron], number + 1)].append(register[neuron])
        steps.append(Step(register[columns], weights, network.bias[rows], register[rows + d]))
    return steps


def _groups(network: Network) -> Iterator[Array]:
    """The rows of each layer, in groups whose lengths are short or within a factor of two."""
    classes = np.ceil(np.log2(np.maximum(np.diff(network.indptr), _SHORT_ROW)))
    for start, stop in pairwise(np.cumsum(network.layer_sizes) - network.layer_sizes[0]):
        for value in np.unique(classes[start:stop]):
            yield start + np.flatnonzero(classes[start:stop] == value)


def _padded(network: Network, rows: Array) -> tuple[Array, Array]:
    """The columns and weights of ``rows`` as rectangles, filled up with zero times the first input."""
    starts, stops = network.indptr[rows, None], network.indptr[rows + 1, None]
    entries = starts + np.arange(max(1, (stops - starts).max()))
    used = entries < stops
    columns, weights = np.zeros(entries.shape, np.int64), np.zeros(entries.shape)
    columns[used], weights[used] = network.indices[entries[used]], network.data[entries[used]]
    return columns, weights
