"""The assembled networks: written out, within their budgets, and refused where they must be."""

import json

import numpy as np
import pytest

from transportnn import cores
from transportnn.construct.paper.assembly import Assembly
from transportnn.construct.paper.build import MOST_WRITTEN_WEIGHTS, build_direct, build_paper
from transportnn.construct.paper.calibrate import STEPS, calibrate
from transportnn.construct.paper.data import data_of
from transportnn.construct.paper.parts import smooth_part
from transportnn.construct.paper.recipes import paper
from transportnn.errors import LimitError
from transportnn.network.size import Size
from transportnn.problem.problem import Problem
from transportnn.problem.reading import load_problem

HAT = "max(0, 1 - 2*abs(x))"
C = {"c": [0.5, 1]}


def line(velocity, initial=HAT, **keys):
    document = {"time": 1, "space": {"x": [-1, 1]}, "velocity": {"x": velocity}, "initial": initial}
    return Problem.from_dict(document | keys)


def sample(problem, count):
    return np.random.default_rng(1).uniform(problem.lower, problem.upper, (count, problem.d))


EVERY_TERM = line("-sin(x)", source="cos(x + t)", damping="1 + x^2/4", conservative=True)
SEPARABLE = line("c*sin(x)", "abs(x)^1.5*(1 + c^2) + sin(c)", parameters=C)


@pytest.mark.parametrize(
    "problem",
    [*map(load_problem, ("rotation", "source", "conservative", "damped")), EVERY_TERM, SEPARABLE],
    ids=["standard", "source", "conservative", "damped", "every-term", "separable"],
)
def test_the_written_out_network_is_the_structured_one(problem):
    structured = paper(Assembly(data_of(problem, 3), lambda make: make(3)), 0.1)
    written, points = structured.write(), sample(problem, 200)
    assert np.abs(written(points) - structured(points)).max() < 1e-10
    assert Size.of(written) == structured.size


def test_a_small_network_is_written_out_and_matches_the_closed_form():
    problem = load_problem("rotation")
    result, points = build_paper(problem, 0.1), sample(problem, 500)
    t, x, y, omega = points.T
    foot = (x + 1j * y) * np.exp(-1j * omega * t)
    exact = np.maximum(0, 1 - 2 * abs(foot.real - 0.5) - 2 * abs(foot.imag))
    assert np.abs(result.network(points) - exact).max() <= result.error <= 0.1
    assert result.weights == result.network.weights <= result.details["slots"] <= MOST_WRITTEN_WEIGHTS
    assert (result.layers, result.neurons) == (result.network.layers, result.network.neurons)


def test_a_large_network_is_counted_and_not_written_out():
    result = build_paper(load_problem("rotation"), 1e-3)
    assert result.network is None
    assert MOST_WRITTEN_WEIGHTS < result.weights < result.details["weights_next_step"] < 2 * result.weights
    assert 10 ** result.details["a_priori_log10_weights"] > 1e6 * result.weights


@pytest.mark.parametrize("construct", [build_paper, build_direct])
@pytest.mark.parametrize(
    "problem",
    [
        line(0),
        line("sin(x)", 0),
        line("sin(x)", 0, source="cos(x + t)"),
        line("sin(x)", "c^2", parameters=C),
        line("c*sin(x) + b", parameters={"c": [1, 1], "b": [0, 1], "unused": [0, 1]}),
        line("c*(2 + sin(x/10))", "max(0, 1 - abs(x - 50)/10)", space={"x": [0, 100]}, time=20, parameters=C),
        line("1 + sin(3*x)/2", "max(0, 1 - 2*abs(x - 1e6))", space={"x": [1e6 - 1, 1e6 + 1]}),
        line("1e-6*cos(1e6*x)", "max(0, 1 - 2e6*abs(x))", space={"x": [-1e-6, 1e-6]}),
        line("-x/2", "log(x)", space={"x": [0.1, 10]}),
        line("1 + sin(x)/2", source="sin(x)/x", time=3),
        line(1, source="exp(-((t - 0.5)/0.01)^2)"),
        line(1, damping="-cos(x)"),
        line("sin(x)", norm=2),
        EVERY_TERM,
        SEPARABLE,
    ],
    ids=lambda problem: json.dumps(list(problem.document.values())[2:]),
)
def test_the_network_and_each_part_meet_their_tolerances(problem, construct):
    eps = 0.03
    result, points = construct(problem, eps, write_out=False), sample(problem, 300)
    assert result.measurement.meets(eps)
    assert np.abs(result.function(points) - problem.solution(points)).max() <= eps
    parts = result.details["parts"]
    assert all(part["error"] <= part["budget"] for part in parts)
    assert sum(part["weights"] for part in parts) <= result.weights


def test_the_budgets_are_those_of_theorem_4_7():
    """With T = 2, Lip u0 = 2 and Lip f = 3."""
    eps = 0.06
    result = build_paper(line("sin(x)", source="sin(3*x)", time=2), eps, write_out=False)
    budgets = {part["name"]: part["budget"] / eps for part in result.details["parts"]}
    expected = {"u0": 1 / 6, "X(0)": 1 / 24, "f": 1 / 24, "X(τ) in f": 1 / 72, "Riemann sum of f": 1 / 3}
    assert budgets == pytest.approx(expected, rel=1e-3)


def test_the_separable_form_is_built_from_three_functions_of_few_variables():
    names = [part["name"] for part in build_paper(SEPARABLE, 0.1, write_out=False).details["parts"]]
    assert names == ["ũ0", "κ1", "ũ0 ⊗ κ1", "κ2", "X(0)"]


def test_calibration_finds_nearly_the_smallest_n():
    target, budget = data_of(line("sin(2*x)"), 2).foot, 1e-3
    part, _ = calibrate(lambda cells: smooth_part(target, budget, cells), np.random.default_rng(0))
    smaller = smooth_part(target, budget, STEPS[STEPS.index(part.count) - 3])
    points = np.random.default_rng(1).uniform(target.region.lower, target.region.upper, (200_000, 2))
    assert part.errors(points).max() <= budget < smaller.errors(points).max()


def test_the_result_does_not_depend_on_the_cores():
    results = []
    for count in (1, 2):
        cores.use(count)
        result = build_paper(load_problem("conservative"), 1e-2)
        results.append(json.dumps([result.weights, result.error, result.details]))
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("construct", "problem", "eps", "reason"),
    [
        (build_paper, load_problem("random-field"), 0.1, "18 dimensions"),
        (build_direct, load_problem("random-field"), 0.1, "18 dimensions"),
        (build_paper, load_problem("slotted-disk"), 0.1, "u0 is not continuous"),
        (build_direct, load_problem("slotted-disk"), 0.1, "data jump"),
        (build_paper, line(1, source="where(t < 0.5, 1, 0)"), 0.1, "f is not continuous"),
        (build_paper, line("sin(x)"), 1e-13, "float64"),
        (build_paper, line(1, source="cos(t)"), 1e-9, "instructions for each point"),
    ],
)
def test_what_is_past_a_limit_is_refused_with_the_reason(construct, problem, eps, reason):
    with pytest.raises(LimitError, match=reason):
        construct(problem, eps)


def test_calibration_finds_a_thin_layer_that_blind_samples_miss():
    # The foot errs most near the wall y = 1, where N = 137 is 20% over budget. Elsewhere 103 would do.
    result = build_paper(load_problem("double-gyre"), 1e-4, seed=2)
    assert result.details["parts"][-1]["N"] > 137
