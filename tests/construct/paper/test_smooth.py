"""Theorem 2.6: the counted size, the written-out network, and the order of convergence."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transportnn.construct.paper.polynomial import basis, basis_sizes
from transportnn.construct.paper.smooth import sawtooth_levels, smooth_network
from transportnn.network.size import Size


def waves(points):
    phase = points @ (1 + np.arange(points.shape[1]) / 3)
    return np.column_stack([np.sin(phase), np.exp(phase / 5)])


def sine(points):
    return np.sin(points.sum(axis=1, keepdims=True))


def on_cube(function, d, outputs, degree, cells, levels):
    return smooth_network(function, np.zeros(d), np.ones(d), outputs, degree, cells, levels)


def error_of(network, function, d):
    points = np.random.default_rng(0).random((20_000, d))
    return np.abs(network.realise(points) - function(points)).max()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 3), st.integers(0, 3), st.integers(1, 4), st.integers(1, 6))
def test_the_live_patches_give_the_value_and_size_of_the_written_out_network(d, degree, cells, levels):
    lower, upper = np.linspace(-1, 0.5, d), np.linspace(1, 4, d)
    network = smooth_network(waves, lower, upper, 2, degree, cells, levels)
    written = network.write()
    points = np.random.default_rng(0).uniform(lower - 1, upper + 1, (300, d))  # Outside the box too.
    np.testing.assert_allclose(network.realise(points), written.realise(points), atol=1e-11)
    assert network.size == Size.of(written)


@pytest.mark.parametrize(("d", "k"), [(1, 1), (1, 4), (2, 2), (3, 3), (4, 2)])
def test_the_error_falls_at_order_k(d, k):
    coarse, fine = (error_of(on_cube(sine, d, 1, k - 1, cells, 24), sine, d) for cells in (8, 32))
    assert math.log(coarse / fine, 4) == pytest.approx(k, abs=0.25)


@pytest.mark.parametrize(("d", "k"), [(1, 2), (2, 1), (2, 3), (3, 2), (4, 4)])
def test_the_bounds_of_the_theorem_hold_with_one_constant(d, k):
    """Every derivative of the sine is at most 1, so it lies in the unit ball of the theorem."""
    depths, weights = [], []
    for eps in (1e-1, 1e-3, 1e-5, 1e-7):
        cells = math.ceil((2 ** (d + 1) * d**k / (math.factorial(k) * eps)) ** (1 / k))  # Yarotsky's N.
        network = on_cube(sine, d, 1, k - 1, cells, sawtooth_levels(d, k - 1, eps / 4))
        assert error_of(network, sine, d) < eps
        depths.append(network.size.layers / (1 - math.log(eps)))
        weights.append(network.size.weights * eps ** (d / k) / (1 - math.log(eps)))
    assert max(depths) == depths[0]
    assert max(weights) == weights[0]


@pytest.mark.parametrize(("d", "degree"), [(1, 0), (2, 1), (3, 2), (5, 4)])
def test_polynomials_are_reproduced(d, degree):
    def polynomial(points):
        return (0.3 + points @ np.linspace(-1, 1, d))[:, None] ** degree

    assert error_of(on_cube(polynomial, d, 1, degree, 2, 26), polynomial, d) < 1e-10
    assert basis(d, degree).fit.shape == basis_sizes(d, degree)


def test_a_value_does_not_depend_on_what_else_is_asked():
    """Here the table of patches fills up and starts afresh several times."""
    points = np.random.default_rng(0).random((60_000, 4))
    crowded = on_cube(waves, 4, 2, 2, 1000, 12).realise(points)
    np.testing.assert_array_equal(on_cube(waves, 4, 2, 2, 1000, 12).realise(points[::-997]), crowded[::-997])


def test_sizes_beyond_64_bits_are_counted_exactly():
    small, large = (on_cube(sine, 4, 1, 0, cells, 5) for cells in (9, 10**9 - 1))
    assert large.size.weights > 2**64
    assert large.size.writing == 10**36 == small.size.writing * 10**32
    assert error_of(large, sine, 4) < 4**-3


def test_a_side_without_width_is_not_read():
    network = smooth_network(sine, np.array([0.0, 2.0]), np.array([1.0, 2.0]), 1, 2, 4, 12)
    assert network.size.writing == 5 * 3
    assert network(np.array([[0.5, 99.0]]))[0] == pytest.approx(math.sin(2.5), abs=1e-3)
