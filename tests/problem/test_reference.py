"""The reference solution against closed forms, the equation itself, and conservation of mass."""

import numpy as np
import pytest
from scipy.special import erf

from transportnn import load_problem
from transportnn.errors import InputError
from transportnn.problem.characteristics import trace
from transportnn.problem.problem import Problem
from transportnn.problem.reference import MARGIN, reference_for

BASE = {"time": 1, "space": {"x": [-1, 1]}, "parameters": {"c": [0.5, 2]}, "initial": "sin(3*x)"}


def problem_with(velocity, **changes):
    return Problem.from_dict(BASE | {"velocity": {"x": velocity}} | changes)


def inside(problem, count=4000):
    return np.random.default_rng(3).uniform(problem.lower, problem.upper, (count, problem.d))


def sine_foot(t, x, c):
    return 2 * np.arctan(np.tan(x / 2) * np.exp(-c * t))


CLOSED_FORMS = {
    "standard": (problem_with("c*sin(x)"), lambda t, x, c: np.sin(3 * sine_foot(t, x, c))),
    "unsteady": (problem_with("c*cos(9*t)"), lambda t, x, c: np.sin(3 * x - c * np.sin(9 * t) / 3)),
    "source": (
        problem_with("c", source="cos(x)"),
        lambda t, x, c: np.sin(3 * (x - c * t)) + (np.sin(x) - np.sin(x - c * t)) / c,
    ),
    "conservative": (
        problem_with("c*sin(x)", conservative=True),
        lambda t, x, c: np.sin(3 * sine_foot(t, x, c)) * np.sin(sine_foot(t, x, c)) / np.sin(x),
    ),
    "damped": (
        problem_with("c", damping="x"),
        lambda t, x, c: np.sin(3 * (x - c * t)) * np.exp(c * t**2 / 2 - x * t),
    ),
    "every term": (
        problem_with("c*x", damping=1, source=2, conservative=True),
        lambda t, x, c: (np.sin(3 * x * np.exp(-c * t)) - 2 / (1 + c)) * np.exp(-(1 + c) * t) + 2 / (1 + c),
    ),
    "a kink in the velocity": (
        problem_with("1 + max(0, x)", space={"x": [0, 1]}),
        lambda t, x, c: np.sin(3 * np.where(t < np.log1p(x), (1 + x) * np.exp(-t) - 1, np.log1p(x) - t)),
    ),
    "a square pulse in time": (
        problem_with(0, initial=0, source="where(c/3 < t < c/3 + 0.01, 100, 0)"),
        lambda t, x, c: np.clip(100 * (t - c / 3), 0, 1),
    ),
    "a smooth pulse in time": (
        problem_with(0, initial=0, source="400*exp(-(400*(t - c/3))^2)"),
        lambda t, x, c: np.pi**0.5 / 2 * (1 + erf(400 * (t - c / 3))),
    ),
    "a thin source in space": (
        problem_with(1, initial=0, source="400*exp(-(400*x)^2)"),
        lambda t, x, c: np.pi**0.5 / 2 * (erf(400 * x) - erf(400 * (x - t))),
    ),
}


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_the_solution_has_ten_digits(name):
    problem, exact = CLOSED_FORMS[name]
    points = inside(problem)
    assert np.abs(problem.solution(points) - exact(*points.T)).max() <= 1e-10


@pytest.mark.parametrize("name", CLOSED_FORMS)
@pytest.mark.parametrize("eps", [1e-1, 1e-4, 1e-7])
def test_every_point_is_a_hundred_times_better_than_the_tolerance(name, eps):
    problem, exact = CLOSED_FORMS[name]
    points = inside(problem)
    assert MARGIN >= 100
    assert np.abs(reference_for(problem, eps)(points) - exact(*points.T)).max() <= eps / MARGIN


def test_the_error_estimate_does_not_vanish_by_chance():
    problem = load_problem("source")
    points = inside(problem, 100_000)
    loose, tight = (trace(problem, points, 0.0, tolerance) for tolerance in (1e-9, 1e-13))
    assert np.abs(loose.position - tight.position).max() + np.abs(loose.gain - tight.gain).max() <= 3e-9


def test_the_solution_satisfies_the_equation():
    problem = problem_with("c*cos(x + t)", source="t*exp(-x^2)", damping="x^2", conservative=True)
    points, (along_t, along_x, _) = inside(problem, 200), 1e-4 * np.eye(3)
    points[:, 0] = 0.1 + 0.8 * points[:, 0]
    (t, x, _), u = points.T, problem.solution

    def flux(at):
        return at[:, 2] * np.cos(at[:, 1] + at[:, 0]) * u(at)

    change = u(points + along_t) - u(points - along_t) + flux(points + along_x) - flux(points - along_x)
    assert change / 2e-4 + x**2 * u(points) == pytest.approx(t * np.exp(-(x**2)), abs=1e-4)


@pytest.mark.parametrize(("conservative", "kept"), [(True, True), (False, False)])
def test_only_the_conservative_form_keeps_its_mass(conservative, kept):
    problem = problem_with("-c*sin(pi*x)/4", initial="2 + cos(pi*x)", conservative=conservative)
    x = np.linspace(-1, 1, 512, endpoint=False)  # The trapezoid rule, which is spectral on a period.
    mass = 2 * problem.solution(np.column_stack([np.ones(512), x, np.ones(512)])).mean()
    assert (mass == pytest.approx(4, abs=1e-9)) == kept


def test_a_value_does_not_depend_on_the_other_points():
    problem = CLOSED_FORMS["a thin source in space"][0]
    points = inside(problem, 300)
    assert problem.solution(points, 1e-6)[::7].tolist() == problem.solution(points[::7], 1e-6).tolist()


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (problem_with("-c*x^2"), r"through t = .*, c = .* blows up near t ="),
        (problem_with("c", initial="log(x + 1.5)"), r"initial is not finite at t = 0, x = -"),
        (problem_with("c", source="sqrt(x + 1.5)"), r"source .* x = -1.5"),
    ],
)
def test_a_solution_that_does_not_exist_is_refused_with_a_point(problem, message):
    with pytest.raises(InputError, match=message):
        problem.solution(inside(problem))
