"""Ordinary problems with awkward features meet their tolerance against a closed form."""

import numpy as np
import pytest

import transportnn
from transportnn import cores
from transportnn.construct.compact import build as compact
from transportnn.errors import LimitError, ToleranceError

BASE = {"time": 1, "space": {"x": [-1, 1]}, "velocity": {"x": 1}, "initial": "max(0, 1 - abs(x))"}


def hat(x):
    return np.maximum(0, 1 - np.abs(x))


def vortex(t, x, y):
    return hat(((x + 1j * y) * np.exp(-1j * t * np.sinc(np.hypot(x, y) / np.pi))).real)


CASES = {
    "zero velocity": ({"velocity": {"x": 0}}, lambda t, x: hat(x)),
    "zero data": ({"initial": 0}, lambda t, x: 0 * x),
    "an unused parameter": ({"parameters": {"c": [0, 9]}}, lambda t, x, c: hat(x - t)),
    "equal bounds": (
        {"parameters": {"c": [2, 2]}, "velocity": {"x": "c*x"}},
        lambda t, x, c: hat(x * np.exp(-2 * t)),
    ),
    "a vortex": (
        {
            "space": {"x": [-1, 1], "y": [-1, 1]},
            "define": {"r": "sqrt(x^2 + y^2)"},
            "velocity": {"x": "-y*sin(r)/r", "y": "x*sin(r)/r"},
        },
        vortex,
    ),
    "a root that ends at T": (
        {"source": "sqrt(1 - t)"},
        lambda t, x: hat(x - t) + (1 - (1 - t) ** 1.5) / 1.5,
    ),
    "a source that stops": ({"source": "where(t < 0.3, 1, 0)"}, lambda t, x: hat(x - t) + np.minimum(t, 0.3)),
    "a short pulse": (
        {"source": "where(0.6 < t < 0.61, 100, 0)"},
        lambda t, x: hat(x - t) + np.clip(100 * (t - 0.6), 0, 1),
    ),
    "a cosine bell": (
        {"initial": "where(abs(x) < 0.5, 1 + cos(2*pi*x), 0)"},
        lambda t, x: (abs(x - t) < 0.5) * (1 + np.cos(2 * np.pi * (x - t))),
    ),
    "a far box": (
        {"space": {"x": [1e6, 1e6 + 2]}, "velocity": {"x": "x - 1e6"}, "initial": "sin(x - 1e6)"},
        lambda t, x: np.sin((x - 1e6) * np.exp(-t)),
    ),
    "a tiny box": (
        {"space": {"x": [0, 1e-6]}, "velocity": {"x": "x"}, "initial": "sin(3e6*x)"},
        lambda t, x: np.sin(3e6 * x * np.exp(-t)),
    ),
    "a huge box": (
        {"time": 1e6, "space": {"x": [0, 1e6]}, "velocity": {"x": "x/1e6"}, "initial": "sin(3e-6*x)"},
        lambda t, x: np.sin(3e-6 * x * np.exp(-t / 1e6)),
    ),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("method", ["unrolled", "auto"])
def test_the_network_matches_the_closed_form(name, method):
    changes, exact = CASES[name]
    problem = transportnn.Problem.from_dict(BASE | changes)
    result = transportnn.build(problem, 1e-3, method)
    points = np.random.default_rng(7).uniform(problem.lower, problem.upper, (100_000, problem.d))
    points[:1000], points[1000:2000, 0] = problem.upper, problem.time
    assert np.abs(result.network(points) - exact(*points.T)).max() <= min(1e-3, 1.5 * result.error + 1e-12)


def test_a_network_depends_on_the_seed_and_not_on_the_cores():
    def data(count, seed):
        cores.use(count)
        return transportnn.build(transportnn.load_problem("source"), 1e-2, seed=seed).network.data.tobytes()

    assert data(1, 0) == data(2, 0) != data(2, 1)


def test_parameters_that_no_longer_matter_add_few_weights():
    few, many = (
        transportnn.build(transportnn.load_problem("random-field", {"D": D}), 0.1) for D in (16, 128)
    )
    assert many.weights <= 1.5 * few.weights


def test_two_hundred_equal_parameters_hold_at_the_corners():
    many = {
        "parameters": {"a": {"range": [-1, 1], "count": 200}},
        "velocity": {"x": "x*sum(a[j], j, 1, 200)/200"},
    }
    network = transportnn.build(transportnn.Problem.from_dict(BASE | many), 1e-2).network
    rng = np.random.default_rng(0)
    t, x, share = rng.random((3, 20_000))
    a = np.where(rng.random((20_000, 200)) < 1.2 * share[:, None] - 0.1, 1.0, -1.0)
    assert np.abs(network(np.column_stack([t, x, a])) - hat(x * np.exp(-t * a.mean(axis=1)))).max() <= 1e-2


def test_a_network_that_misses_its_tolerance_is_a_failure(monkeypatch):
    tune = compact.tune
    monkeypatch.setattr(compact, "tune", lambda task, design, *_: tune(task, design, 10 * task.eps))
    monkeypatch.setattr(compact, "_VERIFICATIONS", 1)
    monkeypatch.setattr(compact, "_REDESIGNS", 1)
    with pytest.raises(ToleranceError, match="missed the tolerance") as caught:
        transportnn.build(transportnn.load_problem("damped"), 1e-2, "unrolled")
    assert caught.value.result.error > 1e-2


def test_too_many_variables_for_an_expansion_are_refused():
    with pytest.raises(LimitError, match="42 variables"):
        compact.Spectral(transportnn.load_problem("random-field", {"D": 40}))
