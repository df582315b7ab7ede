"""Derivatives of formulas, and their values at removable singularities."""

import numpy as np
import pytest

from transportnn.problem.derivative import derivative
from transportnn.problem.problem import Problem
from transportnn.problem.program import evaluate
from transportnn.problem.syntax import UNARY_FUNCTIONS


def parsed(formula):
    return Problem.from_dict(
        {"time": 1, "space": {"x": [-1, 1]}, "velocity": {"x": formula}, "initial": 0}
    ).velocity[0]


def values(expr, x):
    return evaluate([expr], np.column_stack([np.full(len(x), 0.3), x]))[0]


@pytest.mark.parametrize(
    "formula",
    [
        *(f"{name}(x^2/2 + t)" for name in UNARY_FUNCTIONS),
        *("x^3*t/(2 + x)", "(2 + x)^x", "min(x, t)*max(x^2, t)", "where(x < t, sin(x), x^2)", "abs(x)^1.5"),
    ],
)
def test_a_derivative_is_the_limit_of_differences(formula):
    expr, x = parsed(formula), np.random.default_rng(0).uniform(-1, 1, 100)
    differences = (values(expr, x + 1e-6) - values(expr, x - 1e-6)) / 2e-6
    assert values(derivative(expr, 1), x) == pytest.approx(differences, abs=1e-7)


@pytest.mark.parametrize(
    ("formula", "series"),
    [
        ("sin(x)/x", lambda x: 1 - x**2 / 6),
        ("(1 - cos(x))/x^2", lambda x: 1 / 2 - x**2 / 24),
        ("(1 - exp(-x^2))/x^2", lambda x: 1 - x**2 / 2),
        ("(x - sin(x))/x^3", lambda x: 1 / 6 - x**2 / 120),
    ],
)
def test_a_removable_singularity_keeps_its_digits(formula, series):
    x = np.array([0, 1e-300, -1e-12, 1e-8, -1e-5, 1e-3])
    assert values(parsed(formula), x) == pytest.approx(series(x), abs=1e-9)


@pytest.mark.parametrize(("formula", "expected"), [("x/abs(x)", [-1, 1]), ("sin(x)/x^2", [-1e9, 1e9])])
def test_a_jump_or_a_pole_is_not_smoothed_over(formula, expected):
    assert values(parsed(formula), np.array([-1e-9, 1e-9])) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "exact"),
    [
        ("x^2/tanh(x^2)", lambda x: x**2 / np.tanh(x**2)),
        ("x^2/(1 - exp(-x^2))", lambda x: -(x**2) / np.expm1(-(x**2))),
        ("x/tanh(x^2)", lambda x: x / np.tanh(x**2)),
        ("abs(x)/atan(x)", lambda x: abs(x) / np.arctan(x)),
        ("x/min(x^2, 3)", lambda x: x / np.minimum(x**2, 3)),
        ("(x^2 + sin(x))/x", lambda x: x + np.sin(x) / x),
        ("log(1 + x^2)/x^2", lambda x: np.log1p(x**2) / x**2),
        ("(1 - exp(-1e12*x^2))/x^2", lambda x: -np.expm1(-1e12 * x**2) / x**2),
        ("(1 - cos(x/1e6))/x^2", lambda x: 2 * np.sin(x / 2e6) ** 2 / x**2),
    ],
)
def test_a_quotient_is_right_at_every_scale(formula, exact):
    x = np.geomspace(1e-9, 1e6, 200) * np.resize([1, -1], 200)
    assert values(parsed(formula), x) == pytest.approx(exact(x), rel=1e-10, abs=0)
