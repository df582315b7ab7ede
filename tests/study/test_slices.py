from dataclasses import replace

import numpy as np
import pytest

from transportnn import load_problem
from transportnn.study import run
from transportnn.study.slices import take_slice


@pytest.mark.parametrize(("name", "axes"), [("rotation", (1, 2)), ("damped", (1, 0))])
def test_a_slice_shows_a_spike_at_its_point_however_narrow(name, axes):
    problem = load_problem(name)
    point = tuple(problem.lower + (problem.upper - problem.lower) * np.linspace(0.3, 0.8, problem.d))
    plane = take_slice(problem, lambda at: problem.solution(at) - (at == point).all(axis=1), point)
    assert plane.axes == axes
    assert plane.worst() == (pytest.approx(1), point)


def test_an_error_that_only_the_slice_sees_is_the_one_reported(monkeypatch):
    def build(*arguments, real=run.build, **options):
        result = real(*arguments, **options)
        return replace(result, function=lambda at: result.function(at) + 1)

    monkeypatch.setattr(run, "build", build)
    task = run.Task(run.Parcel.of(load_problem("damped")), "unrolled", 3, 0, 0.1, with_slice=True)
    outcome = run.perform(task)
    assert outcome.run.error == np.abs(outcome.plane.difference).max() > 0.9
    assert not outcome.run.met
