"""The Hölder exponent of formulas whose exponent is known."""

import math

import pytest

from transportnn.problem.problem import Problem
from transportnn.problem.smoothness import smoothness

R = "sqrt(x^2 + y^2)"


def smoothness_of(formula, x=(-1, 1), most=6):
    space = {"x": list(x), "y": [-1, 1]}
    problem = Problem.from_dict(
        {"time": 1, "space": space, "velocity": {"x": 0, "y": 0}, "initial": 0, "source": formula}
    )
    return smoothness([problem.source], problem.lower, problem.upper, most)


@pytest.mark.parametrize(
    ("formula", "exponent"),
    [
        ("sin(x)*exp(y)/(2 + x)", math.inf),
        ("where(x < 0.3, 1, 0)", 0),
        ("sqrt(abs(x))", 0.5),
        ("sqrt(1 - t)", 0.5),
        ("abs(x - 0.3)", 1),
        ("1e8 + 1e-3*abs(x)", 1),
        ("max(0, 1 - 2*abs(x - 0.5) - 2*abs(y))", 1),
        (R, 1),
        ("max(0, 1 - 500*sqrt((x - 0.3)^2 + y^2))", 1),
        ("abs(x)^1.5", 1.5),
        ("max(0, 1 - x^2 - y^2)^2", 2),
        ("x*abs(x)", 2),
        (f"where({R} < 0.5, 1 + cos(2*pi*{R}), 0)", 2),
        ("abs(x)^3", 3),
        ("abs(sin(pi*x + y))^3.5", 3.5),
        (f"where({R} <= 0.5, cos(pi*{R})^4, 0)", 4),
        ("max(0, x)^5", 5),
        ("abs(x)^4", math.inf),
        ("max(x, 0) + min(x, 0)", math.inf),
        (f"cos({R})", math.inf),
        (f"tanh({R})/{R}", math.inf),
        ("where(x^2 < 0.25, exp(-1/(1 - 4*x^2)), 0)", math.inf),
        ("1/x", 0),
        ("log(abs(x))", 0),
    ],
)
def test_the_exponent(formula, exponent):
    assert smoothness_of(formula).exponent == exponent


@pytest.mark.parametrize(
    "formula", ["abs(x - 2)", "sqrt(x + 1.01)", "abs(x + 1)", "max(-5, min(x, abs(y) + 3))"]
)
def test_a_kink_that_is_not_inside_the_box_does_not_count(formula):
    assert smoothness_of(formula).exponent == math.inf


@pytest.mark.parametrize(
    ("formula", "x"), [("abs(x - 1e6)^3", (1e6 - 1, 1e6 + 2)), ("abs(x)^3", (-1e-6, 2e-6))]
)
def test_the_exponent_does_not_depend_on_the_units(formula, x):
    assert smoothness_of(formula, x).exponent == 3


def test_a_cubic_kink_is_twice_differentiable_and_has_a_bounded_third_derivative():
    found = smoothness_of("abs(x)^3")
    assert (found.is_class(2), found.is_class(3), found.order(5), found.order(2)) == (True, False, 3, 2)
    assert str(found) == "only C^2"


def test_a_cone_is_made_of_analytic_pieces_along_rays_and_a_fractional_power_is_not():
    assert not smoothness_of(R).fractional
    assert smoothness_of("abs(x)^2.5").fractional
