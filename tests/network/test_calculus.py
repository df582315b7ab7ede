"""Propositions 2.2 to 2.5 on random networks: the stated depth, weights and error."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_networks import from_dense

from transportnn.network import calculus
from transportnn.network.sawtooth import multiply, product_network, square
from transportnn.network.size import Size
from transportnn.network.structured import add, concatenate, parallelise, plain
from transportnn.network.wiring import Wiring

POINTS = np.random.default_rng(0).uniform(-2, 2, (50, 3))
check = settings(max_examples=40, deadline=None, derandomize=True)


@st.composite
def networks(draw, inputs=3, outputs=None):
    """Sparse networks with skip connections, from the inputs to the outputs too."""
    widths = st.integers(1, 4)
    sizes = [inputs, *draw(st.lists(widths, max_size=3)), outputs or draw(widths)]
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    layer = np.repeat(np.arange(len(sizes)), sizes)
    allowed = (layer[inputs:, None] > layer) & (rng.random((len(layer) - inputs, len(layer))) < 0.6)
    bias = rng.standard_normal(len(allowed)) * (rng.random(len(allowed)) < 0.6)
    return from_dense(sizes, rng.standard_normal(allowed.shape) * allowed, bias)


def realise(network, points):
    """Definition 2.1, layer by layer. A row that read its own layer would fail here."""
    matrix, values = calculus.rows_of(network).toarray(), points
    ends = np.cumsum(network.layer_sizes[1:])
    for start, end in zip([0, *ends], ends, strict=False):
        assert not matrix[start:end, values.shape[1] :].any()
        sums = values @ matrix[start:end, : values.shape[1]].T + network.bias[start:end]
        values = np.hstack([values, np.maximum(sums, 0)])
    return sums


@check
@given(networks(inputs=2), networks(outputs=2))
def test_concatenation_composes_with_added_depth_and_at_most_twice_the_weights(outer, inner):
    joined = concatenate(plain(outer), plain(inner))
    written, expected = joined.write(), realise(outer, realise(inner, POINTS))
    np.testing.assert_allclose(realise(written, POINTS), expected, atol=1e-11)
    np.testing.assert_allclose(joined.realise(POINTS), expected, atol=1e-11)
    assert written.layers == outer.layers + inner.layers
    assert written.weights <= 2 * outer.weights + 2 * inner.weights
    assert joined.size == Size.of(written)


@check
@given(st.lists(networks(), min_size=1, max_size=4))
def test_parallelisation_has_the_largest_depth_and_the_summed_weights(parts):
    joined = parallelise(*map(plain, parts))
    written, expected = joined.write(), np.hstack([realise(part, POINTS) for part in parts])
    np.testing.assert_allclose(realise(written, POINTS), expected, atol=1e-11)
    np.testing.assert_allclose(joined.realise(POINTS), expected, atol=1e-11)
    assert written.layers == max(part.layers for part in parts)
    assert written.weights == sum(part.weights for part in parts)
    assert joined.size == Size.of(written)


@check
@given(networks(outputs=1), networks(outputs=1))
def test_a_sum_has_the_larger_depth_and_at_most_the_summed_weights(first, second):
    joined = add(plain(first), plain(second))
    written, expected = joined.write(), realise(first, POINTS) + realise(second, POINTS)
    np.testing.assert_allclose(realise(written, POINTS), expected, atol=1e-11)
    np.testing.assert_allclose(joined.realise(POINTS), expected, atol=1e-11)
    assert written.layers == joined.size.layers == max(first.layers, second.layers)
    assert written.weights <= joined.size.weights == first.weights + second.weights


def test_a_sum_can_have_fewer_weights_than_its_terms():
    """So the count in Proposition 2.4 is an inequality."""
    line = calculus.affine([1.0, 2.0], 3.0)
    assert calculus.add(line, line).weights == line.weights


@check
@given(networks(outputs=1), networks(outputs=1), st.floats(1e-9, 0.5))
def test_a_product_meets_its_tolerance_at_logarithmic_cost(first, second, eps):
    a, b = realise(first, POINTS), realise(second, POINTS)
    bounds = (np.abs(a).max() + 0.1, np.abs(b).max() + 0.1)
    joined = multiply(plain(first), plain(second), bounds, eps)
    written = joined.write()
    assert np.abs(realise(written, POINTS) - a * b).max() <= eps
    levels = max(1, math.log(bounds[0] * bounds[1] / eps, 4) + 1)
    assert written.layers <= max(first.layers, second.layers) + levels + 2
    assert written.weights <= 18 * levels + 24 + 2 * first.weights + 2 * second.weights
    assert joined.size == Size.of(written)


@pytest.mark.parametrize("levels", [1, 2, 5])
def test_the_square_interpolates_on_dyadic_knots(levels):
    wiring, z = Wiring(1), np.linspace(0, 1, 1001)
    knots = np.linspace(0, 1, 2**levels + 1)
    network = wiring.network([square(wiring, wiring.inputs[0], levels)])
    np.testing.assert_allclose(network(z[:, None]), np.interp(z, knots, knots**2), atol=1e-14)


def test_a_product_with_zero_is_zero():
    points = np.column_stack([np.zeros(9), np.linspace(-3, 3, 9)])
    assert np.abs(product_network((2.0, 3.0), 0.1)(points)).max() < 1e-15


def test_mismatched_dimensions_are_refused():
    two, three = calculus.affine(np.ones((2, 2))), calculus.affine(np.ones((1, 3)))
    with pytest.raises(ValueError, match="cannot follow"):
        calculus.concatenate(three, two)
    with pytest.raises(ValueError, match="equally many inputs"):
        calculus.parallelise([two, three])
    with pytest.raises(ValueError, match="one output"):
        calculus.add(two, two)
