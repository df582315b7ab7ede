"""Points that blind sampling misses, found from the structure of the formulas."""

import numpy as np

from transportnn.arrays import Array
from transportnn.measure.samples import boundary_points, box_points
from transportnn.problem.characteristics import can_localise, trace
from transportnn.problem.derivative import gradient
from transportnn.problem.expression import Expr, ordered, switch
from transportnn.problem.problem import Problem
from transportnn.problem.program import compile_program, evaluate

_MOST_LEVELS = 48  # A formula with more kinks than this has a random choice of them followed.
_NEWTON_STEPS = 12  # Towards a smooth peak each step halves the distance, so this resolves 1/4000 of the box.
_CARRY_TOLERANCE = 1e-10  # Far below the width of any strip in which an error could hide.
_CARRY_ATTEMPTS = 3


def feature_points(problem: Problem, count: int, rng: np.random.Generator) -> Array:
    """Up to ``count`` points that the flow carries from the kinks and narrow features of the data.

    Half lie on a feature, and half beside one at distances of every order of magnitude.
    """
    later = [*problem.velocity, problem.source, problem.damping]
    moving = (2 << problem.n) - 1
    groups = [(feature_levels([problem.initial], moving), True), (feature_levels(later, moving), False)]
    groups = [(levels, initial) for levels, initial in groups if levels]
    found = [np.empty((0, problem.d))]
    for levels, initial in groups:
        share = count // len(groups)
        targets = box_points(problem.lower, problem.upper, share, rng)
        targets[::2] = boundary_points(problem.lower, problem.upper, len(targets[::2]), rng)
        starts = targets.copy()
        starts[:, 0] *= 0.0 if initial else rng.random(share)
        back = trace(problem, targets, starts[:, 0], _CARRY_TOLERANCE)
        starts[:, problem.space] = back.position
        starts = project(levels, starts, problem.lower, problem.upper, range(initial, 1 + problem.n), rng)
        starts[:, 0] = np.clip(starts[:, 0], 0, problem.time)
        widths = (problem.upper - problem.lower)[problem.space]
        distances = 10 ** rng.uniform(-4, -0.5, (share, 1)) * (rng.random((share, 1)) < 0.5)
        starts[:, problem.space] += distances * widths * rng.standard_normal((share, problem.n))
        found.append(_carry(problem, starts, targets, 20 + 2 * int(back.steps.max(initial=0))))
    return np.concatenate(found)


def feature_levels(roots: list[Expr], moving: int = -1) -> list[Expr]:
    """Functions that vanish, or are least, on the kinks and narrow features of ``roots``.

    Only those are kept that depend on an input whose bit is set in ``moving``.
    """
    levels: list[Expr] = []
    for expr in ordered(roots):
        if (level := switch(expr)) is not None:
            levels.append(level)
        elif can_localise(expr):
            levels.extend(expr.args)
    return [level for level in dict.fromkeys(levels) if level.inputs & moving]


def project(
    levels: list[Expr], points: Array, lower: Array, upper: Array, along: range, rng: np.random.Generator
) -> Array:
    """Move each point ``along`` these axes by Newton steps to one random level's zeros, then another's."""
    if len(levels) > _MOST_LEVELS:
        levels = [levels[index] for index in rng.permutation(len(levels))[:_MOST_LEVELS]]
    axes = slice(along.start, along.stop)
    roots = [part for level in levels for part in (level, *gradient(level, along))]
    program = compile_program(roots, len(lower))
    widths = (upper - lower)[axes]
    # A feature far beyond all the points is not worth following, and the formulas may be wild there.
    slack = 0.25 * (np.ptp(points[:, axes], axis=0) + widths)
    nearest, farthest = points[:, axes].min(axis=0) - slack, points[:, axes].max(axis=0) + slack
    points = points.copy()
    for _ in range(2):
        chosen = rng.integers(len(levels), size=len(points))
        steps = rng.integers(_NEWTON_STEPS + 1, size=len(points))
        for step in range(_NEWTON_STEPS):
            rows = np.flatnonzero(steps > step)
            values = program(points[rows]).reshape(len(levels), 1 + len(widths), len(rows))
            picked = values[chosen[rows], :, np.arange(len(rows))]
            slopes = picked[:, 1:] * widths
            with np.errstate(all="ignore"):
                moves = -picked[:, :1] * slopes / np.einsum("ij,ij->i", slopes, slopes)[:, None] * widths
            moved = points[rows, axes] + np.where(np.isfinite(moves), moves, 0)
            points[rows, axes] = np.clip(moved, nearest, farthest)
    return points


def _carry(problem: Problem, starts: Array, targets: Array, most_steps: int) -> Array:
    """Follow each start to its target's time. One that is then outside the box gets a better time."""
    arrived = []
    times = np.maximum(targets[:, 0], starts[:, 0])
    widths = (problem.upper - problem.lower)[problem.space]
    for _ in range(_CARRY_ATTEMPTS):
        ends = starts.copy()
        ends[:, 0] = times
        ends[:, problem.space] = trace(problem, starts, times, _CARRY_TOLERANCE, give_up=most_steps).position
        inside = ((ends >= problem.lower) & (ends <= problem.upper)).all(axis=1)
        arrived.append(ends[inside])
        again = ~inside & np.isfinite(ends).all(axis=1)
        starts, targets, ends = starts[again], targets[again], ends[again]
        speeds = evaluate(problem.velocity, ends).T / widths
        gaps = (targets - ends)[:, problem.space] / widths
        with np.errstate(all="ignore"):
            delays = np.nan_to_num((gaps * speeds).sum(axis=1) / (speeds**2).sum(axis=1))
        times = np.clip(ends[:, 0] + delays, starts[:, 0], problem.time)
    return np.concatenate(arrived)


def extreme_points(problem: Problem, count: int, rng: np.random.Generator) -> Array:
    """Points at the corners of the parameter box that push one formula as far as it goes.

    With hundreds of parameters, random corners cancel; these are the few that add up.
    """
    parameters = range(1 + problem.n, problem.d)
    formulas = [*problem.velocity, problem.source, problem.damping, problem.initial]
    long_sums = [expr for expr in ordered(formulas) if expr.op == "linear" and len(expr.args) > 4]
    chosen = [expr for expr in dict.fromkeys(formulas + long_sums) if expr.inputs >> parameters.start]
    found = [np.empty((0, problem.d))]
    for expr in chosen[:_MOST_LEVELS]:
        points = boundary_points(problem.lower, problem.upper, count // min(len(chosen), _MOST_LEVELS), rng)
        points[::2, 0] = problem.time
        feet = trace(problem, points, 0.0, 1e-4).position
        program = compile_program(gradient(expr, parameters), problem.d)
        # Push at one place on the way to the foot, or over a stretch of that way.
        centres, spreads = rng.random((2, len(points), 1))
        slopes = np.zeros((len(points), len(parameters)))
        for offset in np.linspace(-1, 1, 5):
            way = np.clip(centres + offset * spreads**2, 0, 1)
            along = points.copy()
            along[:, :1] *= 1 - way
            along[:, problem.space] += way * (feet - points[:, problem.space])
            slopes += np.nan_to_num(program(along).T, posinf=0, neginf=0)
        slopes *= rng.choice([-1, 1], (len(points), 1))
        columns = slice(parameters.start, None)
        corners = np.where(slopes > 0, problem.upper[columns], problem.lower[columns])
        # Some go only part of the way, to fill the space between the typical and the extreme.
        pushed = (rng.random(slopes.shape) < 2 * rng.random((len(points), 1))) & (slopes != 0)
        points[:, columns] = np.where(pushed, corners, points[:, columns])
        found.append(points)
    return np.concatenate(found)
