"""Propositions B.1 and B.2, for any T."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transportnn.construct.paper.riemann import riemann_network, riemann_sum
from transportnn.network.calculus import affine
from transportnn.network.size import Size
from transportnn.network.structured import plain
from transportnn.network.wiring import Wiring


def kinked():
    """``|τ - y| - 1``, which is at most ``max(1, T)`` in magnitude for ``y`` in ``[0, 1]``."""
    wiring = Wiring(2)
    gap = wiring.inputs[0] - wiring.inputs[1]
    return plain(wiring.network([wiring.relu(gap) + wiring.relu(-1 * gap) - 1]))


def sample(time):
    return np.random.default_rng(0).uniform(0, [time, 1], (500, 2))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.floats(0.1, 20), st.integers(1, 40))
def test_the_network_emulates_the_left_sum_at_fixed_depth_and_linear_size(time, terms):
    integrand, bound, points = kinked(), max(1.0, time), sample(time)
    network = riemann_network(integrand, time, terms, bound)
    written = network.write()
    np.testing.assert_allclose(network(points), written(points), atol=1e-10)
    assert network.size == Size.of(written)
    assert written.layers == integrand.size.layers + 4
    assert written.weights <= terms * (62 + 8 * integrand.size.weights + 8 * 2)
    nodes = np.arange(terms) * time / terms
    left = time / terms * ((np.abs(nodes - points[:, 1:]) - 1) * (nodes < points[:, :1])).sum(axis=1)
    assert np.abs(written(points) - left).max() <= time * bound / terms


@pytest.mark.parametrize("time", [0.5, 1, 20])
@pytest.mark.parametrize("terms", [10, 1000])
def test_the_error_is_within_the_corrected_bound(time, terms):
    points = sample(time)
    sums = riemann_sum(lambda at: np.cos(at[:, 0] + at[:, 1]), points, time, terms, 1.0)
    exact = np.sin(points.sum(axis=1)) - np.sin(points[:, 1])
    assert np.abs(sums - exact).max() <= time**2 / (2 * terms) + time / terms


def test_a_constant_is_integrated_with_the_weight_t_over_n():
    """The printed weight 1/N would give 3 here."""
    network = riemann_network(plain(affine([0.0, 0.0], 3.0)), 20.0, 7, 3.0)
    assert network.write()(np.array([[20.0, 0.0]]))[0] == pytest.approx(60)
