"""The theorems' verdicts, on sound constructions and on three broken ones."""

from dataclasses import replace

import numpy as np
import pytest

from transportnn.construct.paper import parts
from transportnn.construct.paper.build import build_direct, build_paper
from transportnn.construct.paper.claim import claim, orders
from transportnn.network.calculus import affine, select
from transportnn.network.structured import Structured, add, concatenate, parallelise, plain
from transportnn.problem.problem import Problem
from transportnn.problem.reading import load_problem
from transportnn.study.fit import fit_rate
from transportnn.study.verdict import judge

THREE_DECADES, TWO_DECADES = (1e-1, 1e-2, 1e-3, 1e-4), (1e-1, 3e-2, 1e-2, 3e-3, 1e-3)
C = {"c": [0.5, 1]}


def line(velocity, initial="max(0, 1 - 2*abs(x))", **keys):
    document = {"time": 1, "space": {"x": [-1, 1]}, "velocity": {"x": velocity}, "initial": initial}
    return Problem.from_dict(document | keys)


def study(problem, k=3, eps=THREE_DECADES, method="paper"):
    """The verdict, its reason and the slope."""
    construct = build_paper if method == "paper" else build_direct
    results = [construct(problem, tolerance, k, write_out=False) for tolerance in eps]
    runs = [{"eps": result.eps, "layers": result.layers, "error": result.error} for result in results]
    fit = fit_rate(eps, [result.weights for result in results])
    return *judge(method, claim(problem, method, k), runs, fit, orders(problem, method, k)), fit.slope


@pytest.mark.parametrize(
    ("name", "k", "eps", "exponent"),
    [
        ("rotation", 2, THREE_DECADES, 4 / 2),
        ("rotation", 3, THREE_DECADES, 4 / 3),
        ("rotation", 4, THREE_DECADES, 4 / 4),
        ("conservative", 2, THREE_DECADES, 3 / 1),
        ("conservative", 3, THREE_DECADES, 3 / 2),
        ("source", 3, TWO_DECADES, 4 / 3 + 1),
        ("damped", 3, TWO_DECADES, 4 / 3 + 1),
    ],
)
def test_the_examples_are_confirmed_with_a_slope_just_below_the_exponent(name, k, eps, exponent):
    problem = load_problem(name)
    verdict, reason, slope = study(problem, k, eps)
    assert claim(problem, "paper", k).predicted == pytest.approx(exponent)
    assert verdict == "confirmed", reason
    assert exponent - 0.4 < slope <= exponent + 0.1


def test_direct_approximation_suffers_the_curse_of_dimension():
    verdict, reason, slope = study(load_problem("rotation"), method="direct")
    assert verdict == "confirmed", reason
    assert slope == pytest.approx(4, abs=0.15)


@pytest.mark.parametrize("modes", [1, 2, 3])
def test_with_k_equal_to_d_the_rate_does_not_depend_on_the_dimension(modes):
    """Remark 4.5."""
    problem = load_problem("random-field", {"D": str(modes)})
    verdict, reason, slope = study(problem, k=problem.d, eps=(1e-1, 3e-3, 1e-4))
    assert verdict == "confirmed", reason
    assert slope <= 1.1


def test_data_that_are_only_c1_set_the_rate():
    """Theorem 4.3 with 1/r = 1 above d/k = 1/2."""
    problem = line("sin(x)", "abs(x)^1.5")
    claimed = claim(problem, "paper", 4)
    assert (claimed.theorem, claimed.r, claimed.predicted) == ("4.3", 1, 1)
    verdict, reason, slope = study(problem, k=4)
    assert verdict == "confirmed", reason
    assert slope > 0.5


def test_a_source_that_depends_on_the_parameters_is_confirmed():
    """Theorem 4.7 with (4.2)."""
    verdict, reason, _ = study(line("c*(1 + x/2)", source="c*cos(x + t)", parameters=C), eps=TWO_DECADES)
    assert verdict == "confirmed", reason


def test_a_velocity_of_class_ck_and_no_better_is_confirmed_at_k_and_not_applicable_above():
    problem = line("c*(0.5 + abs(sin(x))^3)", parameters=C)
    verdict, reason, _ = study(problem, k=2)
    assert verdict == "confirmed", reason
    verdict, reason, _ = study(problem, k=3, eps=THREE_DECADES[:3])
    assert (verdict, "only C^2" in reason) == ("not-applicable", True)


@pytest.mark.parametrize(
    ("problem", "theorem", "predicted", "r"),
    [
        (line("abs(x + 10)/10"), "4.4", 2 / 3, None),
        (line("sin(x)", "exp(-x^2)"), "4.3", 2 / 3, None),
        (line("sin(x)", "where(abs(x) < 0.5, 1 + cos(2*pi*x), 0)"), "4.3", 2 / 3, 2),
        (line("sin(x)", "abs(x - c)^1.5", parameters=C | {"b": [0, 1]}), "4.3", 2, 1 / 2),
        (line("sin(x)", "abs(x)^1.5*c + 2*c*x + c^2", parameters=C), "4.3", 1, 1),
        (line("t", conservative=True), "4.4", 2 / 3, None),
        (line("sin(x)", source="abs(x)^3", parameters=C), "4.7", 4 / 3 + 1, None),
        (line("sin(x)", damping="x", conservative=True), "4.9 + Section 5", 2, None),
        (line("sin(x)", source="x", conservative=True), "4.7 + 4.9", 3 / 2 + 1, None),
    ],
)
def test_the_claim(problem, theorem, predicted, r):
    claimed = claim(problem, "paper", 3)
    assert (claimed.theorem, claimed.r, claimed.failed) == (theorem, r, None)
    assert claimed.predicted == pytest.approx(predicted)
    assert (claimed.note is not None) == ("+" in theorem)


@pytest.mark.parametrize(
    ("problem", "k", "reason"),
    [
        (line("1 + abs(x)"), 1, "(H1)"),
        (line("x^2", source="x", space={"x": [0, 2]}), 3, "(H2)"),
        (line("sin(x)", conservative=True), 1, "k ≥ 2"),
        (line("sin(x)", "sqrt(abs(x))"), 3, "not Lipschitz"),
        (line("sin(x)", source="x*abs(x)", parameters=C), 3, "(4.1) needs a source of class C^2"),
        (line("sin(x)", damping="c*abs(x)^3", parameters=C), 3, "(4.2) needs a damping of class C^3"),
        (line("sin(x)", norm=1), 3, "L^1"),
    ],
)
def test_a_hypothesis_that_fails_is_named(problem, k, reason):
    assert reason in claim(problem, "paper", k).failed


def test_a_polynomial_degree_one_too_low_is_violated(monkeypatch):
    sound = parts.smooth_network

    def too_low(function, lower, upper, outputs, degree, cells, levels):
        return sound(function, lower, upper, outputs, degree - 1, cells, levels)

    monkeypatch.setattr(parts, "smooth_network", too_low)
    verdict, reason, _ = study(load_problem("rotation"))
    assert (verdict, "converges at order 2.0" in reason) == ("violated", True), reason


def test_a_sawtooth_depth_that_does_not_grow_is_violated(monkeypatch):
    monkeypatch.setattr(parts, "sawtooth_levels", lambda *_: 5)
    verdict, reason, _ = study(load_problem("rotation"))
    assert (verdict, "the measured error is" in reason) == ("violated", True), reason


def test_riemann_terms_in_series_are_violated(monkeypatch):
    sound = parts.riemann_network

    def in_series(integrand, time, terms, bound):
        """The same function, but each term waits for the running sum, which passes on with the inputs."""
        inputs, whole = integrand.size.inputs, sound(integrand, time, terms, bound)
        carried = plain(select(range(inputs), inputs + 1))
        term = concatenate(sound(integrand, time, 1, bound), carried)
        stage = parallelise(carried, add(term, plain(select([inputs], inputs + 1))))
        size = plain(affine(np.eye(inputs + 1, inputs))).size
        for _ in range(terms):
            size = stage.size.after(size)
        return Structured(replace(size, outputs=1), whole.realise, whole.write)

    monkeypatch.setattr(parts, "riemann_network", in_series)
    verdict, reason, _ = study(line("1 + sin(x)/2", source="cos(x)"), eps=TWO_DECADES)
    assert (verdict, "The depth grows" in reason) == ("violated", True), reason
