"""Characteristics, by the Dormand-Prince scheme of order 8 with a step size for each point.

A solver that controls one norm over a batch lets a single hard trajectory go wrong. Here each
point has its own steps, so its result does not depend on which other points are asked for.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numba import uint64

from transportnn import cores
from transportnn.arrays import Array
from transportnn.errors import InputError
from transportnn.kernels import kernel
from transportnn.problem.derivative import gradient
from transportnn.problem.expression import ONE, ZERO, Expr, apply, linear, ordered, switch, variable, where
from transportnn.problem.problem import Problem
from transportnn.problem.program import LANES, Program, compile_program, execute
from transportnn.problem.schemes import DORMAND_PRINCE, DORMAND_PRINCE_ERRORS

MOST_STEPS = 20_000
"""For one characteristic. An ordinary one takes between 1 and 200."""

PULSE_STEPS = 40
"""The fewest steps over ``T`` where a formula could hide a pulse.

The scheme's nodes are at most 0.27 steps apart, so one falls inside any pulse that lasts 0.7% of ``T``.
"""

_SMALLEST_STEP = 1e-15  # Of T. Below it, time no longer advances in float64.
_ARGUMENT_PER_STEP = 6.0  # Between nodes, an exponential then changes by at most a factor of 5.
_HIGHEST_PLAIN_POWER = 4  # Higher powers, such as sin(t)^100, can be pulses.
_DONE, _NOT_FINITE, _STALLED = range(3)
_TASK = 16 * LANES


@dataclass(frozen=True, eq=False)
class Flow:
    """Where characteristics through ``(t, x)`` are at the time ``s``, and what they met on the way."""

    position: Array
    """``X(s)``, of shape ``(m, n)``."""
    decay: Array
    """``B(s) = ∫_s^t (a [+ div V])``."""
    gain: Array
    """``∫_s^t f e^(-B)``."""
    steps: Array
    """How many steps each characteristic took: the counted work."""


def trace(
    problem: Problem,
    points: Array,
    end: Array | float = 0.0,
    tolerance: float = 1e-11,
    *,
    give_up: int | None = None,
) -> Flow:
    """Follow the characteristic through each point, backwards or forwards, to the time ``end``.

    ``tolerance`` bounds the error of one step, relative to the box and to the size of ``u``. A
    characteristic that cannot be followed is an `InputError`, or NaN after ``give_up`` steps if that is set.
    """
    system = _system(problem)
    points = np.asarray(points, dtype=float)
    end = np.broadcast_to(np.asarray(end, dtype=float), len(points))
    order = np.argsort(np.abs(end - points[:, 0]), kind="stable")  # So that a block finishes together.
    starts, ends = np.ascontiguousarray(points[order]), end[order]
    states = np.zeros((len(points), 1 + len(system.registers)))
    status, steps = np.zeros((2, len(points)), dtype=np.int64)
    # A tighter tolerance moves the nodes too, so that two solves can check each other.
    longest = problem.time / max(1.0, system.fewest_steps * (1 - np.log10(tolerance) / 64))
    program, nudge = system.program, nudges(problem)
    bounds = np.array([_SMALLEST_STEP * problem.time, longest, tolerance**0.1, give_up or MOST_STEPS])

    def run(rows: slice) -> None:
        _integrate(
            *(program.code, program.numbers, program.setup, program.size, program.outputs, system.registers),
            *(DORMAND_PRINCE.matrix, DORMAND_PRINCE.weights, DORMAND_PRINCE_ERRORS),
            *(tolerance * system.scales, bounds, nudge),
            *(starts[rows], ends[rows], states[rows], status[rows], steps[rows]),
        )

    # The first block goes alone, so that a problem which cannot be solved is refused at once.
    for tasks in ([slice(0, LANES)], [slice(at, at + _TASK) for at in range(LANES, len(points), _TASK)]):
        cores.each(run, tasks)
        if give_up is None and status.any():
            first = int(np.flatnonzero(status)[0])
            raise _failure(problem, starts[first], states[first], status[first])
    states[status != _DONE] = np.nan
    states[order], steps[order] = states.copy(), steps.copy()
    decay = states[:, 1 + problem.n] if problem.decay_rate is not ZERO else np.zeros(len(points))
    gain = states[:, -1] if problem.source is not ZERO else np.zeros(len(points))
    return Flow(states[:, problem.space], decay, gain, steps)


def nudges(problem: Problem) -> Array:
    """A step along each input, too small to matter, that leaves a point where a formula reads 0/0."""
    irregular = 1 + np.sqrt(np.arange(problem.d) + 2.0) % 1  # So that it leaves x = y too.
    return 1e-12 * (problem.upper - problem.lower) * irregular + 4 * np.spacing(np.abs(problem.upper))


def work_per_step(problem: Problem) -> int:
    """The instructions that one step costs, for budgets of counted work."""
    system = _system(problem)
    evaluation = len(system.program.code) - system.program.setup
    return len(DORMAND_PRINCE.weights) * (evaluation + 6 * len(system.registers))


@dataclass(frozen=True, eq=False)
class _System:
    """The right-hand side for the states ``X``, ``B`` and the gain, then a signature of its switches."""

    program: Program
    registers: Array
    """The input register that holds each state."""
    scales: Array
    fewest_steps: float


def slopes_of(problem: Problem) -> dict[int, Expr]:
    """The characteristic system: for each state's input number, its derivative in ``s``.

    The states are ``X``, then ``B`` as input ``d`` and the gain as input ``d + 1``, where these vary.
    """
    slopes = dict(enumerate(problem.velocity, 1))
    if problem.decay_rate is not ZERO:
        slopes[problem.d] = -problem.decay_rate
    if problem.source is not ZERO:
        survival = apply("exp", -variable(problem.d)) if problem.d in slopes else ONE
        slopes[problem.d + 1] = -problem.source * survival
    return slopes


@lru_cache(maxsize=16)
def _system(problem: Problem) -> _System:
    registers, slopes = zip(*slopes_of(problem).items(), strict=True)
    scales = np.append(problem.upper - problem.lower, [1.0, _source_scale(problem)])[list(registers)]
    moving = sum(1 << index for index in (0, *registers))
    changing = [expr for expr in ordered(slopes) if expr.inputs & moving]
    levels = [level for level in map(switch, changing) if level is not None]
    signature = linear((np.sqrt(2.0 + index), where(level, ONE, ZERO)) for index, level in enumerate(levels))
    program = compile_program([*slopes, signature], problem.d + 2, moving)
    offsets = np.array(registers, dtype=np.uint64) * np.uint64(LANES)
    return _System(program, offsets, scales, _fewest_steps(problem))


def _fewest_steps(problem: Problem) -> float:
    """How many steps over ``T`` it takes to be sure that no pulse falls between the nodes."""
    given = ordered([*problem.velocity, problem.damping, problem.source])
    local = [expr for expr in given if expr.inputs & (2 << problem.n) - 1 and can_localise(expr)]
    if any(expr.op not in ("exp", "tanh", "atan", "sinh", "cosh") for expr in local):
        return PULSE_STEPS
    # These functions have no detail finer than one unit of their argument.
    slopes = (gradient(expr.args[0], range(1 + problem.n)) for expr in local)
    rates = [linear((1.0, v * g) for v, g in zip((ONE, *problem.velocity), s, strict=True)) for s in slopes]
    fastest = np.abs(compile_program(rates, problem.d)(_pilot(problem))).max(initial=0)
    return float(np.fmin(PULSE_STEPS, problem.time * fastest / _ARGUMENT_PER_STEP))


def _pilot(problem: Problem) -> Array:
    return np.random.default_rng(0).uniform(problem.lower, problem.upper, (2048, problem.d))


def _source_scale(problem: Problem) -> float:
    """The size of what the source adds, so that tolerances hold in any units."""
    sizes = np.abs(compile_program([problem.source], problem.d)(_pilot(problem))[0])
    mean = float(np.mean(np.where(np.isfinite(sizes), sizes, 0)))
    return max(mean, 1e-3 * float(np.max(sizes, initial=0, where=np.isfinite(sizes)))) * problem.time or 1.0


def can_localise(expr: Expr) -> bool:
    """Whether a node can be negligible except on a short stretch, which an error estimate would miss."""
    if expr.op == "product":
        return not all(power.is_integer() and 0 < power <= _HIGHEST_PLAIN_POWER for power in expr.data)
    return expr.op not in ("input", "linear", "sin", "cos")


def _failure(problem: Problem, start: Array, state: Array, status: int) -> InputError:
    reached = start.copy()
    reached[: 1 + problem.n] = state[: 1 + problem.n]
    through = f"the characteristic through {problem.describe(start)}"
    there = problem.describe(reached)
    formulas = {"velocity": linear((1.0, speed**2) for speed in problem.velocity)}
    formulas |= {"damping": problem.damping, "source": problem.source}
    sizes = np.abs(compile_program(list(formulas.values()), problem.d)(reached[None])[:, 0])
    far = np.abs(reached - start)[problem.space] > 1e4 * (problem.upper - problem.lower)[problem.space]
    if far.any():
        return InputError(
            f"{problem.place('velocity')}: {through} blows up near t = {reached[0]:.6g}. "
            "Shorten the time, shrink the box, or let the velocity grow at most linearly."
        )
    key = list(formulas)[int(np.argmax(np.where(np.isfinite(sizes), sizes, np.inf)))]
    if status == _NOT_FINITE:
        return InputError(
            f"{problem.place(key)}: {key} is not finite at {there}, on {through}. "
            "Characteristics leave the box, so a formula must hold wherever they go."
        )
    return InputError(
        f"{problem.place(key)}: {through} cannot be followed past {there}: "
        f"{key} is singular or varies too fast there. Smooth it, or shorten the time."
    )


@kernel
def _integrate(
    code: Array,
    numbers: Array,
    setup: int,
    size: int,
    outputs: Array,
    registers: Array,
    matrix: Array,
    weights: Array,
    errors: Array,
    tolerances: Array,
    bounds: Array,
    nudge: Array,
    points: Array,
    ends: Array,
    results: Array,
    status: Array,
    steps: Array,
) -> None:
    """Fill ``results`` with the time and the states that each point reaches.

    ``bounds`` holds the shortest step, the longest, the first as a share of the way, and the most steps.
    """
    states, stages, lanes = len(registers), len(weights), uint64(LANES)
    r = np.zeros(size)
    y, k = np.zeros((states, LANES)), np.zeros((stages, states + 1, LANES))
    time, end, step, h = np.zeros(LANES), np.zeros(LANES), np.zeros(LANES), np.zeros(LANES)
    total, low, high, error = np.zeros(LANES), np.zeros(LANES), np.zeros(LANES), np.zeros(LANES)
    recent = np.zeros((states, LANES))
    new, switched, broken = np.zeros((states, LANES)), np.zeros(LANES), np.zeros(LANES)
    for start in range(0, len(points), LANES):
        count = min(LANES, len(points) - start)
        for lane in range(LANES):
            row = start + min(lane, count - 1)
            for axis in range(points.shape[1] + 2):
                r[axis * LANES + lane] = points[row, axis] if axis < points.shape[1] else 0.0
            for state in range(states):
                y[state, lane] = r[np.int64(registers[state]) + lane]
            time[lane], end[lane] = points[row, 0], ends[row]
            step[lane] = min(bounds[1], bounds[2] * abs(end[lane] - time[lane]) + 1e6 * bounds[0])
            for state in range(states):
                recent[state, lane] = 0.0
        execute(code, numbers, np.int64(0), setup, r)
        running = count
        while running:
            for lane in range(LANES):
                left = end[lane] - time[lane]
                h[lane] = max(-step[lane], min(step[lane], left))
            for stage in range(stages):
                node = 0.0
                for earlier in range(stage):
                    node += matrix[stage, earlier]
                for i in range(lanes):  # Round-off must not carry a stage beyond the end.
                    r[i] = min(max(time[i] + node * h[i], min(time[i], end[i])), max(time[i], end[i]))
                for state in range(states):
                    _combine(matrix[stage], k, stage, state, total)
                    target = registers[state]
                    for i in range(lanes):
                        r[target + i] = y[state, i] + h[i] * total[i]
                # Where a formula reads 0/0, or sqrt(-1e-17), take its value from just beside the point.
                for attempt in range(3):
                    execute(code, numbers, setup, len(code), r)
                    failures = 0
                    for state in range(states + 1):
                        source = outputs[state]
                        for i in range(lanes):
                            k[stage, state, i] = r[source + i]
                            failures += r[source + i] * 0.0 != 0.0
                    if failures == 0 or attempt == 2:
                        break
                    for lane in range(LANES):
                        finite = True
                        for state in range(states + 1):
                            finite &= np.isfinite(k[stage, state, lane])
                        for axis in range(0 if finite else len(nudge)):
                            if axis == 0 or (axis <= states and registers[axis - 1] == axis * LANES):
                                r[axis * LANES + lane] += nudge[axis] * (1.0 if attempt == 0 else -2.0)
            for i in range(lanes):
                error[i] = switched[i] = broken[i] = 0.0
            for stage in range(1, stages):
                for i in range(lanes):
                    switched[i] += abs(k[stage, states, i] - k[0, states, i])
            for state in range(states):
                _combine(weights, k, stages, state, total)
                _combine(errors[0], k, stages, state, high)
                _combine(errors[1], k, stages, state, low)
                for i in range(lanes):
                    new[state, i] = y[state, i] + h[i] * total[i]
                    broken[i] += new[state, i] * 0.0
                    # Hairer's blend of the estimates of order 5 and 3 assumes a smooth step, and it fails
                    # where the former happens to cross zero. So that one has two floors: the last step's
                    # estimate, and the size that the estimate of order 3 makes likely.
                    power = abs(h[i]) ** 5 + 1e-300
                    root = np.sqrt(abs(low[i]) / (abs(low[i]) + abs(total[i]) + abs(k[0, state, i]) + 1e-300))
                    likely = 0.1 * abs(low[i]) * root * np.sqrt(root)
                    fifth = max(abs(high[i]), 0.5 * recent[state, i] * power, likely)
                    recent[state, i] = abs(high[i]) / power if switched[i] == 0 and broken[i] == 0 else 0.0
                    smooth = fifth**2 / (np.sqrt(fifth**2 + 0.01 * low[i] ** 2) + 1e-300)
                    estimate = smooth if switched[i] == 0 else abs(high[i]) + abs(low[i])
                    allowed = tolerances[state] + 4e-16 * abs(y[state, i])
                    error[i] = max(error[i], abs(h[i]) * estimate / allowed)
            running = 0
            for lane in range(count):
                row = start + lane
                if time[lane] == end[lane]:
                    continue
                steps[row] += 1
                finite = broken[lane] == 0
                shortest = abs(h[lane]) <= bounds[0]
                if finite and (error[lane] <= 1 or (shortest and switched[lane] != 0)):
                    time[lane] = end[lane] if h[lane] == end[lane] - time[lane] else time[lane] + h[lane]
                    for state in range(states):
                        y[state, lane] = new[state, lane]
                elif shortest:
                    status[row] = _STALLED if finite else _NOT_FINITE
                    if not finite:  # Report the stage at which the formula failed.
                        for state in range(states):
                            at = y[state, lane] + h[lane] * k[0, state, lane]
                            y[state, lane] = at if np.isfinite(at) else y[state, lane]
                if steps[row] >= bounds[3] and time[lane] != end[lane]:
                    status[row] = _STALLED
                if status[row] != _DONE:
                    end[lane] = time[lane]
                factor = 0.85 / np.sqrt(np.sqrt(np.sqrt(error[lane] + 1e-300))) if finite else 0.1
                step[lane] = min(bounds[1], max(bounds[0], abs(h[lane]) * min(5.0, max(0.1, factor))))
                running += time[lane] != end[lane]
            for lane in range(count, LANES):
                end[lane] = time[lane]
        for lane in range(count):
            results[start + lane, 0] = time[lane]
            for state in range(states):
                results[start + lane, 1 + state] = y[state, lane]


@kernel
def _combine(coefficients: Array, k: Array, stages: int, state: int, total: Array) -> None:
    """``total = Σ coefficients[stage] * k[stage, state]``."""
    for i in range(uint64(LANES)):
        total[i] = 0.0
    for stage in range(stages):
        coefficient = coefficients[stage]
        if coefficient != 0:
            for i in range(uint64(LANES)):
                total[i] += coefficient * k[stage, state, i]
