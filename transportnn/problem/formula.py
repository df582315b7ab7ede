"""From a syntax tree to a node of the expression graph, with sums written out."""

import math
from collections.abc import Mapping
from functools import reduce
from itertools import pairwise

from transportnn.problem import expression
from transportnn.problem.expression import Expr, constant, linear, maximum, minimum
from transportnn.problem.syntax import FormulaError, Tree
from transportnn.wording import quoted

MAX_OPERATIONS = 400_000  # For a whole problem: a few seconds, and 100 for each of 4,000 parameters.
_TERM_COST = 0.1  # Copying one term of a long sum or product, relative to an operation.
_INTEGER_SLACK = 1e-9  # So that round-off, as in 0.1*30, does not spoil an index or a count.

CONSTANTS = {name: constant(math.pi) for name in ("pi", "π")}


class Scope:
    """What each name stands for, and how much work the problem's formulas have taken so far."""

    def __init__(self) -> None:
        self.values: dict[str, Expr] = dict(CONSTANTS)
        self.families: dict[str, list[Expr]] = {}
        self.work = 0.0

    def lower(self, tree: Tree, indices: Mapping[str, Expr]) -> Expr:
        """The node of ``tree``, inside sums whose indices have these values."""
        expr = self._lower(tree, indices)
        self._spend(1 + _TERM_COST * len(expr.args))
        if not all(map(math.isfinite, expr.data)):
            at = "".join(f" at {name} = {value.data[0]:g}" for name, value in indices.items())
            raise FormulaError(
                f"has a constant that is not a finite number{at}. Look for a division by zero, "
                "a root or logarithm of a negative number, or a value beyond 1e308."
            )
        return expr

    def _lower(self, tree: Tree, indices: Mapping[str, Expr]) -> Expr:
        match tree.kind, tree.text:
            case "number", digits:
                return constant(float(digits))
            case "name", name:
                return indices[name] if name in indices else self._value(name)
            case "element", name:
                return self._element(name, self.lower(tree.args[0], indices))
            case "call", "sum":
                return self._sum(tree, indices)
            case "call", "where":
                level = self.lower(tree.args[0], indices)
                if level.op == "constant":  # The other branch may be undefined, as eta[j - 1] is at j = 1.
                    return self.lower(tree.args[1 if level.data[0] > 0 else 2], indices)
                return expression.where(level, *[self.lower(arg, indices) for arg in tree.args[1:]])
        return _combine(tree, [self.lower(arg, indices) for arg in tree.args])

    def _value(self, name: str) -> Expr:
        if name in self.families:
            raise FormulaError(f"uses the family {quoted(name)} without an index. Write {name}[1].")
        return self.values[name]

    def _element(self, name: str, index: Expr) -> Expr:
        if name not in self.families:
            raise FormulaError(f"gives an index to {quoted(name)}, which is not a parameter with a count.")
        family = self.families[name]
        number = whole_number(index, f"an index of {name}")
        if not 1 <= number <= len(family):
            raise FormulaError(
                f"uses {name}[{number:g}], which is out of range: the index runs from 1 to {len(family)}. "
                "Check the count, and the ends of any sum."
            )
        return family[number - 1]

    def _sum(self, tree: Tree, indices: Mapping[str, Expr]) -> Expr:
        body, index, *ends = tree.args
        first, last = (whole_number(self.lower(end, indices), "an end of a sum") for end in ends)
        self._spend(min(max(last - first, 0), MAX_OPERATIONS))
        terms = [self.lower(body, {**indices, index.text: constant(j)}) for j in range(first, last + 1)]
        return linear((1.0, term) for term in terms)

    def _spend(self, operations: float) -> None:
        self.work += operations
        if self.work > MAX_OPERATIONS:
            raise FormulaError(
                f"takes the problem past the limit of {MAX_OPERATIONS:,} operations, with sums written out. "
                "Use fewer terms."
            )


def whole_number(expr: Expr, role: str) -> int:
    """The value of a node that must be a constant integer."""
    if expr.op != "constant":
        raise FormulaError(f"has {role} that varies. It must be a constant whole number.")
    if abs(expr.data[0] - round(expr.data[0])) > _INTEGER_SLACK:
        raise FormulaError(f"has {expr.data[0]:.12g} as {role}, which must be a whole number.")
    return round(expr.data[0])


def _combine(tree: Tree, args: list[Expr]) -> Expr:
    """The operation at the root of ``tree`` on its lowered arguments."""
    match tree.text or tree.kind:
        case "add":
            signs = [-1.0 if operator == "-" else 1.0 for operator in ("+", *tree.operators)]
            return linear(zip(signs, args, strict=True))
        case "multiply":
            return _quotient(args, ("*", *tree.operators))
        case "negate":
            return -args[0]
        case "power":
            if args[0].op == "constant" and args[0].data[0] <= 0 and args[1].op != "constant":
                raise FormulaError(f"raises {args[0].data[0]:g} to a power that varies. Use a positive base.")
            return args[0] ** args[1]
        case "sqrt":
            return args[0] ** 0.5
        case "compare":
            return reduce(minimum, map(_comparison, tree.operators, pairwise(args)))
        case "not":
            return expression.negation(args[0])
        case "min" | "and":
            return reduce(minimum, args)
        case "max" | "or":
            return reduce(maximum, args)
    return expression.apply(tree.text, args[0])


def _quotient(args: list[Expr], operators: tuple[str, ...]) -> Expr:
    scale, varying = 1.0, []
    for operator, arg in zip(operators, args, strict=True):
        if arg.op != "constant":
            varying.append((arg, 1.0 if operator == "*" else -1.0))
        elif operator == "*":
            scale *= arg.data[0]
        else:  # A true division: 3 times the reciprocal of 10 is not 0.3.
            scale = scale / arg.data[0] if arg.data[0] else math.nan
    return expression.product([(constant(scale), 1.0), *varying])


def _comparison(operator: str, sides: tuple[Expr, Expr]) -> Expr:
    smaller, larger = sides if operator.startswith("<") else sides[::-1]
    return expression.less(smaller, larger, or_equal=operator.endswith("="))
