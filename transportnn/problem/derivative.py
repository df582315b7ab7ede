"""Symbolic partial derivatives. At a kink the derivative is that of one side."""

from collections.abc import Sequence

from transportnn.problem.expression import ONE, ZERO, Expr, apply, linear, ordered, product, where


def derivative(expr: Expr, index: int) -> Expr:
    """``∂ expr / ∂ input[index]``."""
    return gradient(expr, [index])[0]


def gradient(expr: Expr, indices: Sequence[int]) -> list[Expr]:
    """The derivative of ``expr`` by each of these inputs."""
    order = ordered([expr])
    results = []
    for index in indices:
        slopes: dict[Expr, Expr] = {}
        for current in order:
            if current.inputs >> index & 1:
                slopes[current] = _chain(current, [slopes.get(arg, ZERO) for arg in current.args])
        results.append(slopes.get(expr, ZERO))
    return results


def _chain(expr: Expr, slopes: list[Expr]) -> Expr:
    """The derivative of one node, given those of its arguments."""
    args = expr.args
    match expr.op:
        case "input":
            return ONE
        case "linear":
            return linear(pair for pair in zip(expr.data[1:], slopes, strict=True) if pair[1] is not ZERO)
        case "product":
            return linear(
                (power, product([(expr, 1.0), (base, -1.0), (slope, 1.0)]))
                for base, power, slope in zip(args, expr.data, slopes, strict=True)
            )
        case "max":
            return where(args[0] - args[1], slopes[0], slopes[1])
        case "min":
            return where(args[1] - args[0], slopes[0], slopes[1])
        case "where":
            return where(args[0], slopes[1], slopes[2])
        case "abs":
            return where(args[0], slopes[0], -slopes[0])
        case "closed" | "shared":
            return slopes[0]
    return _OUTER[expr.op](args[0], expr) * slopes[0]


# The derivative of each smooth function, from its argument z and its value f.
_OUTER = {
    "sin": lambda z, f: apply("cos", z),
    "cos": lambda z, f: -apply("sin", z),
    "tan": lambda z, f: 1 + f**2,
    "exp": lambda z, f: f,
    "log": lambda z, f: 1 / z,
    "sinh": lambda z, f: apply("cosh", z),
    "cosh": lambda z, f: apply("sinh", z),
    "tanh": lambda z, f: 1 - f**2,
    "atan": lambda z, f: 1 / (1 + z**2),
}
