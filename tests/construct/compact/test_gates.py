"""Each gate keeps its stated error at its stated cost."""

import numpy as np
import pytest

from transportnn.construct.compact.chebyshev import polynomials
from transportnn.construct.compact.formula import compile_formula
from transportnn.construct.compact.lowering import norm, square
from transportnn.construct.compact.wiring import Wiring
from transportnn.problem.expression import apply, variable
from transportnn.problem.problem import Problem
from transportnn.problem.program import evaluate

X, Y = {0: 1.0}, {1: 1.0}


def squarer(low, high, allowance):
    wiring = Wiring(1)
    return wiring.assemble(square(wiring, X, low, high, allowance))


@pytest.mark.parametrize("levels", [0, 1, 4, 9])
@pytest.mark.parametrize(("low", "high"), [(0, 1), (-3, 2), (100, 101)])
def test_a_square_errs_by_an_eighth_of_its_step_squared(levels, low, high):
    bound = (high - low) ** 2 / 8 / 4**levels
    network, z = squarer(low, high, 1.01 * bound), np.linspace(low, high, 2**11 + 1)
    errors = network.realise(z[:, None])[:, 0] - z**2
    assert (errors.min(), errors.max()) == pytest.approx((-bound, bound), rel=1e-3)
    assert network.weights <= 5 * levels + 4


def test_a_square_degrades_gently_just_outside_its_range():
    z = np.array([-0.01, 1.01])
    assert squarer(0, 1, 1e-9).realise(z[:, None])[:, 0] == pytest.approx(z**2, abs=1.1e-4)


@pytest.mark.parametrize("allowance", [1e-1, 1e-4, 1e-8])
def test_a_norm_has_a_relative_error_down_to_the_origin(allowance):
    wiring, rng = Wiring(2), np.random.default_rng(0)
    network = wiring.assemble(norm(wiring, X, Y, 1.0, allowance))
    radii, angles = 10 ** rng.uniform(-4, 0, 20_000), rng.uniform(0, 2 * np.pi, 20_000)
    values = network.realise(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))[:, 0]
    assert allowance / 5 < np.abs(values / radii - 1).max() <= allowance


def test_chebyshev_polynomials_are_cosines():
    angles = np.linspace(0, np.pi, 101)
    values = evaluate(polynomials(variable(0), 25), np.cos(angles)[:, None])
    assert values == pytest.approx(np.cos(np.outer(range(26), angles)), abs=1e-11)


def compiled(formula, eps):
    space = {"x": [-2, 2], "y": [1, 3]}
    problem = Problem.from_dict({"time": 1, "space": space, "velocity": {"x": 0, "y": 0}, "initial": formula})
    network = compile_formula(problem.initial, problem.lower, problem.upper, eps)
    points = np.random.default_rng(1).uniform(problem.lower, problem.upper, (50_000, 3))
    return network, network.realise(points)[:, 0], *points.T[1:]


FORMULAS = {
    "x*y^3": lambda x, y: x * y**3,
    "x/y": lambda x, y: x / y,
    "sin(20*x) + cos(y)": lambda x, y: np.sin(20 * x) + np.cos(y),
    "tan(x/2)": lambda x, y: np.tan(x / 2),
    "exp(-400*x^2)": lambda x, y: np.exp(-400 * x**2),
    "log(y) + atan(3*x)": lambda x, y: np.log(y) + np.arctan(3 * x),
    "sinh(x) - cosh(y)*tanh(5*x)": lambda x, y: np.sinh(x) - np.cosh(y) * np.tanh(5 * x),
    "sqrt(y - 1)": lambda x, y: np.sqrt(y - 1),
    "abs(x)^1.5": lambda x, y: np.abs(x) ** 1.5,
    "y^x": lambda x, y: y**x,
    "sqrt(x^2 + (y - 2)^2)": lambda x, y: np.hypot(x, y - 2),
    "sin(x)/x": lambda x, y: np.sinc(x / np.pi),
    "where(abs(x) < 1, 1 + cos(pi*x), 0)": lambda x, y: (abs(x) < 1) * (1 + np.cos(np.pi * x)),
}


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("eps", [1e-2, 1e-5])
def test_every_function_of_the_grammar_compiles(formula, eps):
    _, values, x, y = compiled(formula, eps)
    assert np.abs(values - FORMULAS[formula](x, y)).max() <= eps


@pytest.mark.parametrize("shift", [1.0, 2.5, 3.75, 4.0])
def test_a_wave_is_accurate_at_its_folds(shift):
    network = compile_formula(apply("sin", variable(0)), np.array([-8.0]), np.array([shift]), 1e-10)
    z = np.linspace(-1e-3, 1e-3, 201)
    assert network.realise(z[:, None])[:, 0] == pytest.approx(np.sin(z), abs=1e-10)


def test_a_piecewise_linear_formula_is_exact():
    network, values, x, y = compiled("max(0, 1 - abs(x) - min(y, 2)/4)", 1e-3)
    assert values == pytest.approx(np.maximum(0, 1 - abs(x) - np.minimum(y, 2) / 4), abs=1e-13)
    assert network.weights <= 16


def test_a_product_costs_two_squares_of_five_weights_a_level():
    coarse, fine = (compiled("x*y", eps)[0].weights for eps in (4.0**-4, 4.0**-12))
    assert fine - coarse == pytest.approx(2 * 5 * 8, abs=10)
