"""Given only the saved file, a separate evaluator, solver and search agree with what was reported."""

from pathlib import Path

import independent
import numpy as np
import pytest
import yaml
from random_problems import random_problem

import transportnn

EXAMPLES = Path(__file__).parents[3] / "problems"
UNSEEN = {
    "three dimensions": {
        "time": 0.5,
        "space": {name: [-1, 1] for name in "xyz"},
        "velocity": {"x": "sin(z) + cos(y)/2", "y": "sin(x)/2 + cos(z)", "z": "sin(y) + cos(x)"},
        "initial": "max(0, 1 - sqrt(x^2 + y^2 + z^2))",
    },
    "a long river": {
        "time": 20,
        "space": {"x": [0, 100]},
        "parameters": {"c": [1, 3]},
        "velocity": {"x": "c*(1 + 0.3*sin(x/15))"},
        "initial": "exp(-((x - 20)/8)^2)",
    },
    "a fast wind": {
        "time": 0.1,
        "space": {"x": [0, 10]},
        "parameters": {"w": [1, 2]},
        "velocity": {"x": "50 - x"},
        "initial": "max(0, 1 - abs(x - 1)/w)",
    },
    "every term": {
        "time": 1,
        "space": {"x": [-1, 1]},
        "parameters": {"c": [0.5, 1]},
        "velocity": {"x": "c*cos(x + t)"},
        "initial": "c*max(0, 1 - x^2)",
        "source": "exp(-x^2)*t",
        "damping": "c/(2 + x^2)",
        "conservative": True,
    },
}


def example(name):
    return yaml.safe_load((EXAMPLES / f"{name}.yaml").read_text("utf-8"))


def saved(document, eps, method, folder):
    result = transportnn.build(transportnn.Problem.from_dict(document), eps, method)
    result.network.save(folder / "network.npz")
    network = independent.SavedNetwork(folder / "network.npz")
    assert (network.weights, len(network.layers)) == (result.weights, result.layers)
    return result, network


def check(document, eps, method, folder):
    result, network = saved(document, eps, method, folder)
    assert result.error / 2 <= independent.sup_error(document, network) <= min(eps, 1.5 * result.error)
    return result


@pytest.mark.parametrize(
    ("name", "method", "eps", "most_weights"),
    [
        ("rotation", "unrolled", 1e-3, 4000),
        ("rotation", "spectral", 1e-6, 1600),
        ("source", "unrolled", 1e-2, 4000),
        ("source", "spectral", 1e-3, 2700),
        ("conservative", "unrolled", 1e-2, 2000),
        ("conservative", "spectral", 1e-4, 3300),
        ("damped", "unrolled", 1e-3, 1000),
        ("damped", "spectral", 1e-4, 900),
        ("swirl", "auto", 1e-2, 1900),
        ("double-gyre", "auto", 1e-1, 1400),
    ],
)
def test_the_examples_are_accurate_and_small(name, method, eps, most_weights, tmp_path):
    assert check(example(name), eps, method, tmp_path).weights <= most_weights


@pytest.mark.parametrize("name", UNSEEN)
@pytest.mark.parametrize("method", ["unrolled", "auto"])
def test_other_sizes_and_terms(name, method, tmp_path):
    check(UNSEEN[name], 1e-2, method, tmp_path)


@pytest.mark.parametrize("seed", range(6))
def test_random_small_problems(seed, tmp_path):
    check(random_problem(seed), 1e-2, "auto", tmp_path)


def test_the_slotted_disk_meets_its_mean_error(tmp_path):
    result, network = saved(example("slotted-disk"), 1e-3, "auto", tmp_path)
    points = np.random.default_rng(5).uniform(network.lower, network.upper, (1_000_000, 4))
    t, x, y, omega = points.T
    foot = 0.5 + 0.5j + (x - 0.5 + 1j * (y - 0.5)) * np.exp(-1j * omega * t)
    exact = (abs(foot - 0.5 - 0.75j) < 0.15) & ((abs(foot.real - 0.5) > 0.025) | (foot.imag > 0.85))
    errors = np.abs(network(points) - exact)
    assert errors.mean() <= 1e-3
    assert errors.mean() == pytest.approx(
        result.error, abs=4 * (errors.std() / 1000 + result.measurement.standard_error)
    )
