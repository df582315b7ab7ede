"""The yardstick finds errors of known size and place."""

import numpy as np
import pytest

from transportnn.measure.error import measure
from transportnn.problem.problem import Problem

DRIFT = {"time": 1, "space": {"x": [0, 1], "y": [0, 1]}, "velocity": {"x": 0.3, "y": "0.2"}}


def drift(initial, **changes):
    return Problem.from_dict(DRIFT | {"initial": initial} | changes)


def zero(points):
    return np.zeros(len(points))


def test_a_smooth_peak_is_climbed_to_its_top():
    place = np.array([0.3, 0.6, 0.9])
    found = measure(
        drift(0), lambda points: np.exp(-50 * ((points - place) ** 2).sum(axis=1)), 0.1, effort=0.1
    )
    assert found.error == pytest.approx(1, abs=1e-6)
    assert found.point == pytest.approx(place, abs=1e-3)


@pytest.mark.parametrize("shape", ["exp(-1e7*r^2)", "max(0, 1 - 3000*r)"])
def test_a_feature_that_blind_samples_miss_is_followed_from_the_data(shape):
    problem = drift(shape, define={"r": "sqrt((x - 0.31)^2 + (y - 0.47)^2)"})
    assert measure(problem, zero, 0.1, effort=0.1).error == pytest.approx(1, abs=0.02)


def test_the_worst_corner_of_three_hundred_parameters_is_reached():
    problem = drift(0, parameters={"a": {"range": [-1, 1], "count": 300}})
    signs = np.random.default_rng(0).choice([-1, 1], 300)
    assert measure(
        problem, lambda points: points[:, 3:] @ signs / 300, 0.1, effort=0.2
    ).error == pytest.approx(1)


def test_a_value_that_is_not_a_number_is_infinitely_wrong():
    found = measure(drift(0), lambda points: np.where(points[:, 1] > 0.99, np.nan, 0), 0.1, effort=0.05)
    assert found.error == np.inf
    assert not found.meets(1e300)


def test_a_measurement_is_repeatable():
    first, again, other = (measure(drift("sin(9*x*y)"), zero, 0.1, seed=s, effort=0.05) for s in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("shift", [1e-2, 1e-6])
def test_the_mean_error_of_a_misplaced_jump_is_its_strip(power, shift):
    """The jump is parallel to the y axis, so that a line along that axis would never meet it."""
    problem, exact = drift("where(x < 0.5, 1, 0)", norm=power), shift ** (1 / power)
    found = measure(problem, lambda p: 1.0 * (p[:, 1] - 0.3 * p[:, 0] < 0.5 + shift), exact)
    assert abs(found.error - exact) <= 4 * found.standard_error
    assert found.standard_error <= 0.1 * exact
    assert not found.meets(found.error)


def test_a_jump_across_a_parameter_is_resolved_too():
    problem = drift("where(c < 0.4, 1, 0)", parameters={"c": [0, 1]}, norm=1)
    assert measure(problem, lambda p: 1.0 * (p[:, 3] < 0.4 + 1e-6), 1e-6).error == pytest.approx(
        1e-6, rel=0.1
    )
