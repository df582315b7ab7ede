"""The error of a saved network, ours or anyone's."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from transportnn.arrays import Function
from transportnn.errors import InputError
from transportnn.exchange.runtime import OnnxModel
from transportnn.files import reading
from transportnn.measure.error import measure
from transportnn.measure.measurement import Measurement, differences
from transportnn.network.file import load_network
from transportnn.problem.problem import Problem
from transportnn.wording import listed

EFFORT = 2.0
"""Times the points of a build's own check."""

# Evenly spread points for each unit of effort: a stranger's network can be wrong where nothing points to it.
_COVER = 1_500_000
_FIRST_PASS = 1024  # Points. They understate the error, which only makes the reference more accurate.
_FINEST = 1e-7  # Of the size of u: a smaller error is resolved only if a tolerance asks for it.


def load_function(path: Path, problem: Problem) -> Function:
    """The network in a ``.npz`` or ONNX file, checked to take the inputs of ``problem``."""
    with reading(path), path.open("rb") as file:
        is_ours = path.suffix.lower() == ".npz" or zipfile.is_zipfile(file)
    if not is_ours:
        model = OnnxModel(path, str(path))
        _check_inputs(path, problem, model.d or problem.d, model.inputs)
        return model
    network = load_network(path)
    _check_inputs(path, problem, int(network.layer_sizes[0]), network.meta.get("inputs", []))
    return lambda points: network.realise(points)[:, 0]


def _check_inputs(path: Path, problem: Problem, d: int, names: Sequence[str]) -> None:
    expected = f"{problem.place('')} has {problem.d}: {listed(problem.inputs)}"
    if d != problem.d:
        raise InputError(
            f"{path}: the input dimension is wrong. The network takes {d} inputs, but {expected}."
        )
    if tuple(names) != problem.inputs and set(names) == set(problem.inputs):
        raise InputError(
            f"{path}: the network takes its inputs in the order {listed(names)}, but {expected}. "
            "Declare them in the network's order."
        )


def verify(
    problem: Problem, function: Function, eps: float | None = None, *, seed: int = 0, effort: float = EFFORT
) -> Measurement:
    """Measure ``function``, whose error may be of any size, finely enough to compare it with ``eps``."""
    points = np.random.default_rng(seed).uniform(problem.lower, problem.upper, (_FIRST_PASS, problem.d))
    values = problem.solution(points)
    errors = differences(function, points, values)
    size = float(np.abs(values).max()) or 1.0
    rough = min(size, errors.max() if problem.norm is None else errors.mean())
    finest = min(_FINEST * size, eps or np.inf)
    return measure(
        problem, function, float(max(rough, finest)), seed=seed, effort=effort, cover=int(_COVER * effort)
    )
