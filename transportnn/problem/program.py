"""Expressions as bytecode, run over blocks of points by one compiled interpreter.

Compiling machine code for each problem would cost more than a whole build. An instruction acts on
`LANES` points at once, so interpreting it costs little beside its arithmetic.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numba import uint64

from transportnn import cores
from transportnn.arrays import Array
from transportnn.kernels import kernel
from transportnn.problem.expression import TINY, Expr, ordered
from transportnn.problem.singularities import mended

LANES = 64

(FILL, AFFINE, ADD, MULTIPLY, DIVIDE, SQRT, POWER, MAX, MIN, WHERE, ABS) = range(11)
(SIN, COS, TAN, EXP, LOG, SINH, COSH, TANH, ATAN) = range(11, 20)
_CODES = {
    "max": MAX,
    "min": MIN,
    "where": WHERE,
    "abs": ABS,
    "sin": SIN,
    "cos": COS,
    "tan": TAN,
    "exp": EXP,
    "log": LOG,
    "sinh": SINH,
    "cosh": COSH,
    "tanh": TANH,
    "atan": ATAN,
}
_LARGEST_MULTIPLIED_POWER = 64

# π in three parts, the first two short enough that a multiple below 2²⁰ is exact (Cody and Waite).
_PI_HIGH, _PI_MIDDLE, _PI_LOW = 3.1415926534682512, 1.2154201012607932e-10, 4.044532497591901e-21
# Taylor coefficients of sin(r)/r in r², highest first: the remainder on [-π/2, π/2] is below 1e-17.
_SINE_SERIES = tuple((-1.0) ** j / math.factorial(2 * j + 1) for j in reversed(range(11)))
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_EXP_SERIES = tuple(1 / math.factorial(j) for j in reversed(range(14)))  # Likewise, for |r| ≤ ln(2)/2.


@dataclass(frozen=True, eq=False)
class Program:
    """Straight-line code over registers of `LANES` numbers. Register ``i < d`` holds input ``i``."""

    code: Array
    """Rows of ``(operation, target, first, second, third)``, with registers as offsets."""
    numbers: Array
    """Two constants for each row of ``code``."""
    outputs: Array
    """The offset of each result."""
    size: int
    """How many numbers the registers hold."""
    setup: int
    """The first ``setup`` rows need not run again while only the ``moving`` inputs change."""

    def __call__(self, points: Array) -> Array:
        """The results at points of shape ``(m, d)``, as an array of shape ``(results, m)``."""
        points = np.ascontiguousarray(points, dtype=float)
        results = np.empty((len(self.outputs), len(points)))

        def run(rows: slice) -> None:
            _tabulate(self.code, self.numbers, self.outputs, self.size, points[rows], results, rows.start)

        cores.each(run, cores.chunks(len(points), LANES * max(16, 20_000 // (1 + len(self.code)))))
        return results


def compile_program(roots: Sequence[Expr], inputs: int, moving: int = 0) -> Program:
    """Compile ``roots``, functions of so many ``inputs``. The bits of ``moving`` mark those that change."""
    return _cached(tuple(roots), inputs, moving)


@lru_cache(maxsize=32)
def _cached(roots: tuple[Expr, ...], inputs: int, moving: int) -> Program:
    return _compile(mended(roots, _sample_as_written), inputs, moving)


def _sample_as_written(curve: Expr, z: Array) -> Array:
    return _compile([curve], 1, 0)(z[:, None])[0]


def _compile(roots: Sequence[Expr], inputs: int, moving: int) -> Program:
    order = ordered(roots)
    fixed = [expr for expr in order if not expr.inputs & moving]
    rest = [expr for expr in order if expr.inputs & moving]
    last_use = {arg: expr for expr in fixed + rest for arg in expr.args}
    kept = {*roots, *(arg for expr in rest for arg in expr.args if not arg.inputs & moving)}
    assembler = _Assembler(inputs)
    setup = 0
    for expr in fixed + rest:
        assembler.emit(expr)
        if not expr.inputs & moving:
            setup = len(assembler.rows)
        for arg in dict.fromkeys(expr.args):
            if last_use[arg] is expr and arg not in kept and arg.op != "input":
                assembler.free.append(assembler.registers[arg])
    code = np.array(assembler.rows, dtype=np.uint64).reshape(-1, 5)
    code[:, 1:] *= np.uint64(LANES)
    outputs = np.array([assembler.registers[root] * LANES for root in roots], dtype=np.uint64)
    return Program(code, np.array(assembler.numbers).reshape(-1, 2), outputs, assembler.count * LANES, setup)


def evaluate(roots: Sequence[Expr], points: Array) -> Array:
    """``roots`` at points of shape ``(m, d)``, as an array of shape ``(len(roots), m)``."""
    return compile_program(roots, points.shape[1])(points)


class _Assembler:
    """Emits instructions whose target is never an operand, which lets the compiler vectorise them."""

    def __init__(self, inputs: int) -> None:
        self.count = inputs
        self.free: list[int] = []
        self.registers: dict[Expr, int] = {}
        self.rows: list[tuple[int, ...]] = []
        self.numbers: list[tuple[float, float]] = []
        self.scratch: list[int] = []

    def emit(self, expr: Expr) -> None:
        result = self.result(expr, [self.registers[arg] for arg in expr.args])
        self.registers[expr] = result
        self.free.extend(register for register in self.scratch if register != result)
        self.scratch.clear()

    def result(self, expr: Expr, args: list[int]) -> int:
        match expr.op:
            case "input":
                return int(expr.data[0])
            case "constant":
                return self.instruction(FILL, offset=expr.data[0])
            case "closed" | "shared":
                return self.instruction(AFFINE, args[0], offset=TINY * (expr.op == "closed"))
            case "linear":
                total = self.instruction(AFFINE, args[0], scale=expr.data[1], offset=expr.data[0])
                for scale, arg in zip(expr.data[2:], args[1:], strict=True):
                    self.rows.append((ADD, total, arg, 0, 0))
                    self.numbers.append((scale, 0.0))
                return total
            case "product":
                pairs = sorted(zip(expr.data, args, strict=True), key=lambda pair: pair[0] < 0)
                total = self.power(*pairs.pop(0)) if pairs[0][0] > 0 else self.instruction(FILL, offset=1.0)
                for power, arg in pairs:
                    operation = MULTIPLY if power > 0 else DIVIDE
                    total = self.instruction(operation, total, self.power(abs(power), arg))
                return total
        return self.instruction(_CODES[expr.op], *args)

    def power(self, exponent: float, base: int) -> int:
        if exponent == 1:
            return base
        if exponent > _LARGEST_MULTIPLIED_POWER or not (2 * exponent).is_integer():
            return self.instruction(POWER, base, scale=exponent)
        if not exponent.is_integer():
            return self.power(2 * exponent, self.instruction(SQRT, base))
        half = self.power(exponent // 2, base)
        square = self.instruction(MULTIPLY, half, half)
        return self.instruction(MULTIPLY, square, base) if exponent % 2 else square

    def instruction(self, operation: int, *args: int, scale: float = 1.0, offset: float = 0.0) -> int:
        if not self.free:
            self.free.append(self.count)
            self.count += 1
        target = self.free.pop()
        self.scratch.append(target)
        self.rows.append((operation, target, *args, 0, 0, 0)[:5])
        self.numbers.append((scale, offset))
        return target


@kernel
def _shifted_sine(x: float, shift: float) -> float:
    """``sin(x + shift π)`` without a branch or a call, so that a loop over it vectorises."""
    turns = np.floor(x * (1 / np.pi) + (shift + 0.5))
    multiple = turns - shift
    r = ((x - multiple * _PI_HIGH) - multiple * _PI_MIDDLE) - multiple * _PI_LOW
    series = 0.0
    for coefficient in _SINE_SERIES:
        series = series * (r * r) + coefficient
    return r * series * (1 - 2 * (turns - 2 * np.floor(0.5 * turns)))


@kernel
def _exponential(x: float) -> float:
    """``exp(x)``, again in a form that vectorises. It is zero below 1e-307."""
    halvings = np.floor(min(max(x, -708.0), 709.0) * (1 / np.log(2.0)) + 0.5)
    r = (x - halvings * _LN2_HIGH) - halvings * _LN2_LOW
    series = 0.0
    for coefficient in _EXP_SERIES:
        series = series * r + coefficient
    value = series * np.int64((np.int64(halvings) + 1023) << 52).view(np.float64)
    return 0.0 if x < -708 else np.inf if x > 709.78 else float(value)


@kernel
def _library_function(operation: int, x: float, exponent: float) -> float:
    if operation == LOG:
        return np.log(x)
    if operation == TANH:
        return math.tanh(x)
    if operation == ATAN:
        return math.atan(x)
    if operation == TAN:
        return math.tan(x)
    if operation == SINH:
        return math.sinh(x)
    if operation == COSH:
        return math.cosh(x)
    return x**exponent


@kernel
def execute(code: Array, numbers: Array, first: int, last: int, r: Array) -> None:
    """Run rows ``first`` to ``last - 1`` of a program on the registers ``r``."""
    lanes = uint64(LANES)  # Unsigned indices spare the test for a negative one.
    for row in range(first, last):
        operation = np.int64(code[row, 0])
        to, a, b, c = code[row, 1], code[row, 2], code[row, 3], code[row, 4]
        scale, offset = numbers[row, 0], numbers[row, 1]
        if operation == ADD:
            for i in range(lanes):
                r[to + i] += scale * r[a + i]
        elif operation == MULTIPLY:
            for i in range(lanes):
                r[to + i] = r[a + i] * r[b + i]
        elif operation == AFFINE:
            for i in range(lanes):
                r[to + i] = scale * r[a + i] + offset
        elif operation == SIN or operation == COS:  # noqa: SIM109
            shift = 0.5 if operation == COS else 0.0
            for i in range(lanes):
                r[to + i] = _shifted_sine(r[a + i], shift)
        elif operation == EXP:
            for i in range(lanes):
                r[to + i] = _exponential(r[a + i])
        elif operation == FILL:
            for i in range(lanes):
                r[to + i] = offset
        elif operation == DIVIDE:
            for i in range(lanes):
                r[to + i] = r[a + i] / r[b + i]
        elif operation == SQRT:
            for i in range(lanes):
                r[to + i] = np.sqrt(r[a + i])
        elif operation == ABS:
            for i in range(lanes):
                r[to + i] = abs(r[a + i])
        elif operation == MAX:
            for i in range(lanes):
                r[to + i] = np.maximum(r[a + i], r[b + i])
        elif operation == MIN:
            for i in range(lanes):
                r[to + i] = np.minimum(r[a + i], r[b + i])
        elif operation == WHERE:
            for i in range(lanes):
                level, then, otherwise = r[a + i], r[b + i], r[c + i]
                r[to + i] = then if level > 0 else otherwise if level <= 0 else np.nan
        else:
            for i in range(lanes):
                r[to + i] = _library_function(operation, r[a + i], scale)


@kernel
def _tabulate(
    code: Array, numbers: Array, outputs: Array, size: int, points: Array, results: Array, column: int
) -> None:
    registers = np.zeros(size)
    for start in range(0, len(points), LANES):
        count = min(LANES, len(points) - start)
        for lane in range(count):
            for axis in range(points.shape[1]):
                registers[axis * LANES + lane] = points[start + lane, axis]
        execute(code, numbers, np.int64(0), len(code), registers)
        for index in range(len(outputs)):
            for lane in range(count):
                results[index, column + start + lane] = registers[np.int64(outputs[index]) + lane]
