"""Exact operations on written-out networks: Propositions 2.2 to 2.4.

An entry that is stored stays stored even where it is zero, so that slots can be counted.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from transportnn.arrays import Array
from transportnn.network.network import Network

_INDEX = np.int32  # Enough for any network that fits in memory, at half the storage.


def affine(matrix: ArrayLike, bias: ArrayLike = 0.0) -> Network:
    """The network of one layer that realises ``matrix @ x + bias``."""
    rows = sparse.csr_array(np.atleast_2d(np.asarray(matrix, dtype=float)))
    outputs, inputs = rows.shape
    return from_rows([inputs, outputs], rows, np.broadcast_to(bias, outputs))


def select(columns: Sequence[int], inputs: int) -> Network:
    """The network of one layer that picks these ``columns`` from its ``inputs`` inputs."""
    return affine(np.eye(inputs)[list(columns)])


def concatenate(outer: Network, inner: Network) -> Network:
    """Realise ``outer ∘ inner`` exactly (Proposition 2.2).

    Each output ``y`` of ``inner`` becomes two neurons, with ``y = ReLU(y) - ReLU(-y)``. The depths
    add, and the weights are at most twice their sum.
    """
    joint = int(inner.layer_sizes[-1])
    if outer.layer_sizes[0] != joint:
        raise ValueError(f"A network of {outer.layer_sizes[0]} inputs cannot follow {joint} outputs.")
    neurons = inner.neurons + outer.neurons
    first, second = rows_of(inner, neurons), rows_of(outer)
    unread = sparse.csr_array((second.shape[0], inner.neurons - joint))
    second = sparse.hstack([unread, second[:, :joint], -second[:, :joint], second[:, joint:]], format="csr")
    return from_rows(
        [*inner.layer_sizes[:-1], 2 * joint, *outer.layer_sizes[1:]],
        sparse.vstack([first, -first[-joint:], second], format="csr"),
        np.concatenate([inner.bias, -inner.bias[-joint:], outer.bias]),
    )


def parallelise(networks: Sequence[Network]) -> Network:
    """Realise the outputs of all ``networks`` side by side, on one input (Proposition 2.3).

    Every output moves to the last layer, which skip connections make free. The depth is the
    largest, and the weights add.
    """
    inputs, depth = int(networks[0].layer_sizes[0]), max(network.layers for network in networks)
    if any(network.layer_sizes[0] != inputs for network in networks):
        raise ValueError("Networks in parallel need equally many inputs.")
    starts = np.cumsum([0] + [len(network.bias) for network in networks])
    blocks = []
    for network, start in zip(networks, starts, strict=False):
        block = rows_of(network, inputs + starts[-1])
        block.indices = np.where(block.indices < inputs, block.indices, block.indices + int(start))
        blocks.append(block)
    layers = [np.repeat([*range(1, net.layers), depth], net.layer_sizes[1:]) for net in networks]
    bias = np.concatenate([network.bias for network in networks])
    return sort_layers(inputs, np.concatenate(layers), sparse.vstack(blocks, format="csr"), bias)


def add(first: Network, second: Network) -> Network:
    """Realise the sum of two networks of one output (Proposition 2.4).

    The depth is the larger, and the weights are at most their sum.
    """
    if first.layer_sizes[-1] != 1 or second.layer_sizes[-1] != 1:
        raise ValueError("Networks in a sum need one output each.")
    both = parallelise([first, second])
    shape = (len(both.bias) - 1, both.neurons - 1)
    rows = sparse.csr_array((both.data, both.indices, np.delete(both.indptr, -2)), shape)
    rows.sum_duplicates()
    return from_rows([*both.layer_sizes[:-1], 1], rows, np.append(both.bias[:-2], both.bias[-2:].sum()))


def drop_zeros(network: Network) -> Network:
    """The same network without the stored entries that are zero."""
    rows = rows_of(network).copy()
    rows.eliminate_zeros()
    return from_rows(network.layer_sizes, rows, network.bias)


def rows_of(network: Network, columns: int | None = None) -> sparse.csr_array:
    """The matrix of a network, with a column for each neuron unless there are to be more."""
    shape = (len(network.bias), columns or network.neurons)
    indices, indptr = (array.astype(_INDEX, copy=False) for array in (network.indices, network.indptr))
    return sparse.csr_array((network.data, indices, indptr), shape)


def from_rows(layer_sizes: ArrayLike, rows: sparse.csr_array, bias: Array) -> Network:
    """The network with this matrix, whose rows are in layer order."""
    rows.sort_indices()
    sizes = np.array(layer_sizes, dtype=np.int64)
    return Network(
        sizes, rows.data, rows.indices, rows.indptr, bias + 0.0
    )  # Adding zero turns -0.0 into 0.0.


def sort_layers(inputs: int, layers: Array, rows: sparse.csr_array, bias: Array) -> Network:
    """The network in which row ``i`` is a neuron of layer ``layers[i]``, counted from 1."""
    order = np.argsort(layers, kind="stable")
    place = np.arange(inputs + len(order), dtype=rows.indices.dtype)
    place[inputs + order] = place[inputs:].copy()
    moved = sparse.csr_array((rows.data, place[rows.indices], rows.indptr), (len(order), len(place)))
    return from_rows([inputs, *np.bincount(layers)[1:]], moved[order], bias[order])
