import numpy as np
import pytest
from small_networks import drift_network, drift_solution, random_network

from transportnn.errors import InputError


def test_round_off_beyond_the_box_is_accepted():
    points = np.array([[0.3 - 0.1 - 0.2, np.nextafter(2, 3), 2000 * (1 + 5e-15)]])
    np.testing.assert_allclose(drift_network()(points), drift_solution(*points.T))


def test_a_point_outside_is_refused_by_its_row_unless_it_is_allowed():
    points = np.array([[0, 0, 0], [1, 2.000001, 0], [5, 0, 0]])
    with pytest.raises(InputError, match=r"row 1 .*x = 2\.000001 is outside \[-2\.0, 2\.0\].*allow_outside"):
        drift_network()(points)
    np.testing.assert_allclose(drift_network()(points, allow_outside=True), drift_solution(*points.T))


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("allow_outside", [False, True])
def test_a_point_that_is_not_finite_is_always_refused(value, allow_outside):
    with pytest.raises(InputError, match=r"row 0 .*c is .* finite"):
        drift_network()([[0, 0, value]], allow_outside)


def test_a_network_without_ranges_takes_any_finite_point():
    assert random_network([2, 4, 1], seed=0)([[1e9, -1e9]]).shape == (1,)
