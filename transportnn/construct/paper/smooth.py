"""The network of Theorem 2.6, after Yarotsky (2017), Theorem 1.

It is a sum over ``(N + 1)^d`` patches of a product of trapezoids and a local polynomial, multiplied
out by sawtooth products. Its layers are:

1. and 2. for each axis and knot, a *window*: the trapezoid, and the coordinate within the patch;
3. onwards, for each patch, the product of its trapezoids, and that product times each monomial;
4. last, the sum of all those terms, with the fitted coefficients as weights.

Yarotsky multiplies each term out on its own. Here a term reuses the one of next lower degree, and
all outputs use the same terms, which removes only repeated subnetworks.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy import sparse

from transportnn.arrays import Array, Function
from transportnn.construct.paper.patches import Patches, coefficients, support
from transportnn.construct.paper.polynomial import basis
from transportnn.network.calculus import affine, rows_of, sort_layers
from transportnn.network.network import Network
from transportnn.network.sawtooth import levels_for, product
from transportnn.network.size import Size
from transportnn.network.structured import Structured, concatenate, plain
from transportnn.network.wiring import Form, Wiring

_WINDOW_LAYERS, _WINDOW_NEURONS, _WINDOW_WEIGHTS, _WINDOW_READS = 2, 5, 11, 3


def smooth_network(
    function: Function, lower: Array, upper: Array, outputs: int, degree: int, cells: int, levels: int
) -> Structured:
    """Approximate ``function``, whose values have shape ``(m, outputs)``, on a box.

    There are ``cells`` cells along each side that has a width; the other inputs are not read.
    """
    axes = np.flatnonzero(upper > lower)
    if not len(axes):
        return plain(affine(np.zeros((outputs, len(lower))), function(lower[None])[0]))
    widths = (upper - lower)[axes]

    def on_cube(unit: Array) -> Array:
        points = np.tile(lower, (len(unit), 1))
        points[:, axes] += unit * widths
        return function(points)

    @cache
    def patches() -> Patches:
        return Patches(on_cube, basis(len(axes), degree), outputs, cells, levels)

    shape = (len(axes), outputs, degree, cells, levels)
    cube = Structured(_size(*shape), lambda unit: patches()(unit), lambda: _write(on_cube, *shape))
    return concatenate(cube, plain(affine(np.eye(len(lower))[axes] / widths[:, None], -lower[axes] / widths)))


def sawtooth_levels(dimension: int, degree: int, relative_error: float) -> int:
    """The levels at which products cost at most ``relative_error`` times the sum of a patch's coefficients.

    Up to ``2^d`` patches are live, and a term has up to ``d - 1 + degree`` products.
    """
    return levels_for(relative_error / (2**dimension * max(1, dimension - 1 + degree)))


@lru_cache(maxsize=32)
def _patch(dimension: int, degree: int, levels: int) -> Network:
    """One patch. It reads the trapezoid and the coordinate of each axis, and each output is one term."""
    wiring = Wiring(2 * dimension)

    def times(a: Form, b: Form) -> Form:
        return wiring.relu(product(wiring, a, b, a + b, levels))

    terms = [wiring.inputs[0]]
    for trapezoid in wiring.inputs[2::2]:
        terms[0] = times(terms[0], trapezoid)
    monomials = basis(dimension, degree)
    for parent, axis in zip(monomials.parents[1:], monomials.axes[1:], strict=True):
        terms.append(times(terms[parent], wiring.inputs[2 * axis + 1]))
    return wiring.network(terms)


def _size(dimension: int, outputs: int, degree: int, cells: int, levels: int) -> Size:
    patch = Size.of(_patch(dimension, degree, levels))
    windows, patches = dimension * (cells + 1), (cells + 1) ** dimension
    slots = patches * outputs * patch.outputs
    return Size(
        dimension,
        outputs,
        _WINDOW_LAYERS + patch.layers,
        hidden=windows * _WINDOW_NEURONS + patches * patch.hidden,
        weights=windows * _WINDOW_WEIGHTS + patches * (patch.weights - patch.writing) + slots,
        reading=windows * _WINDOW_READS,
        writing=slots,
    )


def _windows(dimension: int, cells: int) -> Network:
    """The trapezoid and the local coordinate, for each axis and then each knot, as outputs."""
    wiring, results = Wiring(dimension), []
    for position in (cells * coordinate for coordinate in wiring.inputs):
        for knot, (low, high) in enumerate(zip(*support(np.arange(cells + 1), cells), strict=True)):
            beyond = wiring.relu(3 * (position - knot) - 1) + wiring.relu(-3 * (position - knot) - 1)
            remaining = wiring.relu((position - high) * (-1 / (high - low)))
            results += [wiring.relu(-1 * beyond + 1), wiring.relu(-1 * remaining + 1)]
    return wiring.network(results)


def _write(function: Function, dimension: int, outputs: int, degree: int, cells: int, levels: int) -> Network:
    """The windows, a copy of the model patch for each knot, and the coefficients as the last layer."""
    windows, patch = _Body.of(_windows(dimension, cells)), _Body.of(_patch(dimension, degree, levels))
    knots = np.indices((cells + 1,) * dimension).reshape(dimension, -1).T
    copies, first = len(knots), dimension + len(windows.bias)
    own = first + np.arange(copies * len(patch.bias)).reshape(copies, -1)
    read = windows.ends.reshape(dimension, cells + 1, 2)[np.arange(dimension), knots].reshape(copies, -1)
    places = np.hstack([read, own]).astype(np.int32)  # Where each copy's neurons stand in the whole.
    fitted = coefficients(function, basis(dimension, degree), cells, knots).transpose(1, 0, 2)

    data = [windows.rows.data, np.tile(patch.rows.data, copies), fitted]
    columns = [
        windows.rows.indices,
        places[:, patch.rows.indices],
        np.tile(places[:, patch.ends].ravel(), outputs),
    ]
    lengths = np.r_[
        0,
        np.diff(windows.rows.indptr),
        np.tile(np.diff(patch.rows.indptr), copies),
        [fitted[0].size] * outputs,
    ]
    bias = np.r_[windows.bias, np.tile(patch.bias, copies), np.zeros(outputs)]
    last = _WINDOW_LAYERS + patch.layers.max(initial=0) + 1
    layers = np.r_[windows.layers, np.tile(_WINDOW_LAYERS + patch.layers, copies), [last] * outputs]
    entries = (np.concatenate(data, None), np.concatenate(columns, None), np.cumsum(lengths, dtype=np.int32))
    return sort_layers(dimension, layers, sparse.csr_array(entries, (len(bias), dimension + len(bias))), bias)


@dataclass(frozen=True, eq=False)
class _Body:
    """The hidden neurons of a network whose outputs each copy one neuron."""

    rows: sparse.csr_array
    bias: Array
    layers: Array
    ends: Array
    """The neuron that each output copies."""

    @staticmethod
    def of(network: Network) -> "_Body":
        layers = np.repeat(np.arange(1, network.layers), network.layer_sizes[1:-1])
        hidden = len(layers)
        return _Body(
            rows_of(network)[:hidden],
            network.bias[:hidden],
            layers,
            network.indices[network.indptr[hidden] :],
        )
