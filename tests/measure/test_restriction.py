import numpy as np

from transportnn.measure.restriction import restricted_peaks
from transportnn.problem.problem import Problem
from transportnn.problem.reference import reference_for


def test_a_narrow_peak_in_the_strong_parameters_is_found_among_hundreds():
    document = {
        "time": 1,
        "space": {"x": [0, 1]},
        "parameters": {"eta": {"range": [-1, 1], "count": 200}},
        "velocity": {"x": "sum(eta[j]*cos(j*t)/j^2, j, 1, 200)"},
        "initial": "x",
    }
    problem, j, rng = Problem.from_dict(document, "modes"), np.arange(1, 201), np.random.default_rng(0)
    peak = np.array([0.9, 0.4, -0.5, 0.2])

    def function(points):
        exact = points[:, 1] - (points[:, 2:] * np.sin(points[:, :1] * j) / j**3).sum(axis=1)
        return exact + 0.01 / (1 + 400 * ((points[:, :4] - peak) ** 2).sum(axis=1))

    worst = rng.uniform(problem.lower, problem.upper, (64, problem.d))
    found = restricted_peaks(function, reference_for(problem, 1e-2), worst, 500, rng)
    assert np.abs(found[0, :4] - peak).max() < 0.02
