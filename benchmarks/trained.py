"""The peer that is trained: a dense ReLU network, fitted to exact values on one core."""

import math
import time
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch

from transportnn.arrays import Array, Function
from transportnn.measure.samples import boundary_points, box_points
from transportnn.problem.characteristics import Flow, trace
from transportnn.problem.problem import Problem
from transportnn.problem.reference import value_along

HIDDEN = (64, 64, 64, 64)  # About 13,000 weights.
_SAMPLES = 2**19
# The best of trials of 6 s and 20 s. Losses of a higher power than 2 did no better in the sup norm.
_BATCH, _PEAK_RATE = 512, 3e-3
_WARM_UP = 0.02  # Of the time.


def train_on_solution(problem: Problem, seconds: float) -> tuple[Function, int]:
    """A network for ``u``, and its weights."""
    points = _samples(problem)
    network, weights = _train(problem, points, problem.solution(points)[:, None], seconds)
    return (lambda points: network(points)[:, 0]), weights


def train_on_flow(problem: Problem, seconds: float) -> tuple[Function, int]:
    """``u0`` applied exactly to a network for the smooth maps: foot, decay and source integral."""
    points = _samples(problem)
    flow = trace(problem, points)
    maps = np.column_stack([flow.position - points[:, problem.space], flow.decay, flow.gain])
    network, weights = _train(problem, points, maps, seconds)

    def solution(points: Array) -> Array:
        maps = network(points)
        foot = points[:, problem.space] + maps[:, : problem.n]
        return value_along(problem, points, Flow(foot, maps[:, -2], maps[:, -1], np.zeros(len(points))))

    return solution, weights


def _samples(problem: Problem) -> Array:
    rng = np.random.default_rng(0)
    inside = box_points(problem.lower, problem.upper, _SAMPLES * 3 // 4, rng)
    return np.concatenate([inside, boundary_points(problem.lower, problem.upper, _SAMPLES // 4, rng)])


def _train(
    problem: Problem, points: Array, targets: Array, seconds: float
) -> tuple[Callable[[Array], Array], int]:
    """A map fitted to the columns of ``targets``. One that is constant takes no output of the network."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    centre, radius = (problem.lower + problem.upper) / 2, (problem.upper - problem.lower) / 2
    mean, varying = targets.mean(axis=0), np.ptp(targets, axis=0) > 0
    spread = targets[:, varying].std(axis=0).max()

    def scaled(points: Array) -> torch.Tensor:
        return torch.from_numpy((points - centre) / radius)

    layers = [torch.nn.Linear(*sizes) for sizes in pairwise((problem.d, *HIDDEN, int(varying.sum())))]
    model = torch.nn.Sequential(*[part for layer in layers for part in (layer, torch.nn.ReLU())][:-1])
    outputs = torch.from_numpy((targets - mean)[:, varying] / spread)
    _descend(model, scaled(points).float(), outputs.float(), seconds)
    model.double().requires_grad_(False)

    def network(points: Array) -> Array:
        values = np.tile(mean, (len(points), 1))
        values[:, varying] += spread * model(scaled(points)).numpy()
        return values

    return network, sum(parameter.numel() for parameter in model.parameters())


def _descend(model: torch.nn.Module, inputs: torch.Tensor, outputs: torch.Tensor, seconds: float) -> None:
    """Adam, with a rate that rises briefly and then falls to zero just as the CPU time runs out."""
    optimiser = torch.optim.Adam(model.parameters(), betas=(0.9, 0.99), fused=True)
    start = time.process_time()
    while (spent := (time.process_time() - start) / seconds) < 1:
        rate = _PEAK_RATE * min(1, spent / _WARM_UP) * (1 + math.cos(math.pi * spent)) / 2
        optimiser.param_groups[0]["lr"] = rate
        batch = torch.randint(len(inputs), (_BATCH,))
        optimiser.zero_grad()
        torch.linalg.vector_norm(model(inputs[batch]) - outputs[batch]).backward()
        optimiser.step()
