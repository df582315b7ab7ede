"""The bounds of Appendix A, and the sizes that follow from them."""

import math

import numpy as np

from transportnn.construct.paper.build import build_direct, build_paper
from transportnn.problem.characteristics import trace
from transportnn.problem.problem import Problem
from transportnn.problem.reading import load_problem


def test_the_entrywise_norm_does_not_bound_the_flows_derivative():
    """Here V and all its first derivatives are at most 1, yet D_x X grows like e^(2t) and not e^t."""
    velocity, time, step = dict.fromkeys("xy", "sin(x + y)"), 8, 1e-11
    space = {"x": [-1, 1], "y": [-1, 1]}
    problem = Problem.from_dict({"time": time, "space": space, "velocity": velocity, "initial": "x"})
    slope = trace(problem, np.array([[0, step, 0]]), time, 1e-15).position[0, 0] / step
    reach = math.sqrt(2) * (1 + time) * math.exp(math.sqrt(2) * time)  # G0 of (A.4), with C = √2.
    assert slope > max(reach, math.exp(time))


def test_the_a_priori_size_follows_the_theorems_exponent_by_definition():
    problem = load_problem("rotation")
    coarse, fine = (build_paper(problem, eps).details["a_priori_log10_weights"] for eps in (1e-2, 1e-5))
    logarithm = math.log10((1 + math.log(1e5)) / (1 + math.log(1e2)))
    assert 3 * 4 / 3 < fine - coarse < 3 * 4 / 3 + logarithm


def test_a_bound_beyond_float64_is_still_reported():
    document = {"time": 20, "space": {"x": [0, 1]}, "velocity": {"x": 50}, "initial": "abs(x)"}
    size = build_paper(Problem.from_dict(document), 0.1).details["a_priori_log10_weights"]
    assert 308 < size < math.inf


def test_the_paper_has_no_constants_for_direct_approximation():
    assert build_direct(load_problem("damped"), 0.1).details["a_priori_log10_weights"] is None
