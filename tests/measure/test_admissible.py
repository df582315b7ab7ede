"""What no network can deliver is refused before any is built."""

import pytest

from transportnn.errors import InputError
from transportnn.measure.admissible import check_problem
from transportnn.problem.problem import Problem

BASE = {"time": 1, "space": {"x": [-1, 1]}, "velocity": {"x": "1"}, "initial": "sin(x)"}


@pytest.mark.parametrize(
    ("changes", "eps", "message"),
    [
        ({}, 0.0, "positive"),
        ({}, float("nan"), "positive"),
        ({}, 1e-16, "float64"),
        ({"initial": "1e9*sin(x)"}, 1e-6, "float64"),
        ({"initial": "where(x < 0, 1, 0)"}, 0.1, 'jumps by 1 .* "norm: 1"'),
        ({"initial": "where(abs(x - 0.123) < 1e-4, 1, 0)"}, 0.1, "jumps by 1"),
        ({"initial": "where(x < 0, 1, 0)", "norm": 10}, 0.01, "smaller norm, or a tolerance above 0.079"),
        ({"initial": "x/abs(x)"}, 0.1, "jumps by 2"),
        ({"initial": "1/(x - 0.3)"}, 0.1, "not finite"),
    ],
)
def test_the_impossible_is_refused(changes, eps, message):
    with pytest.raises(InputError, match=message):
        check_problem(Problem.from_dict(BASE | changes), eps)


def test_a_point_in_a_far_box_keeps_its_place():
    problem = Problem.from_dict(BASE | {"space": {"x": [1e6, 1e6 + 1]}})
    assert problem.describe([1 / 3, 1e6 + 1 / 3]) == "t = 0.333333, x = 1000000.33333"
