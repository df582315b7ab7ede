"""Expressions as a graph in which equal subexpressions are one object.

The same graph holds a user's formulas and the circuits that are compiled from them. Build nodes
with the functions and operators here, which fold constants and keep a normal form:

=========== ========================= ===========================================================
``op``      ``args``                  value
=========== ========================= ===========================================================
constant    none                      ``data[0]``
input       none                      input number ``data[0]``
linear      terms                     ``data[0] + Σ data[i + 1] * args[i]``
product     bases                     ``Π args[i] ** data[i]``
sin, ...    one                       a function in ``FUNCTIONS``
max, min    two                       the larger, the smaller
where       level, then, otherwise    ``then`` where ``level > 0``
=========== ========================= ===========================================================

A condition is a level function that is positive where it holds, so ``and`` is ``min``.
"""

from __future__ import annotations

import math
import threading
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

TINY = 1e-300
"""Lifts a level of exactly zero above zero, and changes no level of ordinary size."""

FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "exp": np.exp,
    "log": np.log,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "atan": np.arctan,
    "abs": np.abs,
    # The level of a condition that includes its boundary.
    "closed": lambda level: level + TINY,
    # The identity. Normal forms do not look inside it, so its argument is computed once.
    "shared": lambda value: value,
}


class Expr:
    """A node of the graph. Nodes are immutable, and equal only if they are the same object."""

    __slots__ = ("__weakref__", "args", "data", "digest", "inputs", "op")
    __array_ufunc__ = None  # So that a NumPy scalar times a node is a node.

    op: str
    args: tuple[Expr, ...]
    data: tuple[float, ...]
    inputs: int
    """Bit ``i`` is set if the value depends on input ``i``."""
    digest: int
    """A hash of the structure, the same in every process. It orders terms and factors."""

    def __add__(self, other: Expr | float) -> Expr:
        return linear([(1.0, self), (1.0, _lift(other))])

    def __sub__(self, other: Expr | float) -> Expr:
        return linear([(1.0, self), (-1.0, _lift(other))])

    def __rsub__(self, other: float) -> Expr:
        return linear([(-1.0, self)], other)

    def __neg__(self) -> Expr:
        return linear([(-1.0, self)])

    def __mul__(self, other: Expr | float) -> Expr:
        return product([(self, 1.0), (_lift(other), 1.0)])

    def __truediv__(self, other: Expr | float) -> Expr:
        return product([(self, 1.0), (_lift(other), -1.0)])

    def __rtruediv__(self, other: float) -> Expr:
        return constant(other) / self

    def __pow__(self, exponent: Expr | float) -> Expr:
        exponent = _lift(exponent)
        if exponent.op == "constant":
            return product([(self, exponent.data[0])])
        return apply("exp", exponent * apply("log", self))

    __radd__ = __add__
    __rmul__ = __mul__

    def __reduce__(self) -> tuple[Any, ...]:
        return node, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        return f"Expr({self.op}, {len(self.args)} arguments, {self.data[:4]})"


_nodes: WeakValueDictionary[tuple[Any, ...], Expr] = WeakValueDictionary()
_nodes_lock = threading.Lock()


def node(op: str, args: tuple[Expr, ...] = (), data: tuple[float, ...] = ()) -> Expr:
    """The one node with this structure, taken as it is: nothing is folded or reordered."""
    key = (op, args, data)
    with _nodes_lock:
        found = _nodes.get(key)
        if found is None:
            found = _nodes[key] = Expr()
            found.op, found.args, found.data = key
            found.inputs = 1 << int(data[0]) if op == "input" else 0
            for arg in args:
                found.inputs |= arg.inputs
            text = zlib.crc32(f"{op}{data}".encode())
            found.digest = hash((text, *(arg.digest for arg in args)))
    return found


def constant(value: float) -> Expr:
    """A number. Folding may make it infinite or NaN; whoever parses a formula checks for that."""
    return node("constant", (), (float(value) + 0.0,))  # Adding zero turns -0.0 into 0.0.


def variable(index: int) -> Expr:
    """Input number ``index``: time is 0, then come the coordinates, then the parameters."""
    return node("input", (), (float(index),))


ZERO = constant(0.0)
ONE = constant(1.0)


def _lift(value: Expr | float) -> Expr:
    return value if isinstance(value, Expr) else constant(value)


def terms(expr: Expr) -> tuple[float, list[tuple[float, Expr]]]:
    """Any node as an offset and ``(coefficient, term)`` pairs; the inverse of `linear`."""
    if expr.op == "constant":
        return expr.data[0], []
    if expr.op == "linear":
        return expr.data[0], list(zip(expr.data[1:], expr.args, strict=True))
    return 0.0, [(1.0, expr)]


def factors(expr: Expr) -> tuple[float, list[tuple[Expr, float]]]:
    """Any node as a scale and ``(base, exponent)`` pairs; the inverse of `product`."""
    scale = 1.0
    if expr.op == "constant":
        return expr.data[0], []
    if expr.op == "linear" and len(expr.args) == 1 and expr.data[0] == 0:
        scale, expr = expr.data[1], expr.args[0]
    if expr.op == "product":
        return scale, list(zip(expr.args, expr.data, strict=True))
    return scale, [(expr, 1.0)]


def linear(pairs: Iterable[tuple[float, Expr]], offset: float = 0.0) -> Expr:
    """``offset + Σ coefficient * term``, flattened, with equal terms merged."""
    merged: dict[Expr, float] = {}
    for coefficient, expr in pairs:
        inner_offset, inner = terms(expr)
        offset += coefficient * inner_offset
        for weight, term in inner:
            merged[term] = merged.get(term, 0.0) + coefficient * weight
    kept = sorted((term for term, weight in merged.items() if weight != 0), key=lambda term: term.digest)
    if not kept:
        return constant(offset)
    if len(kept) == 1 and offset == 0 and merged[kept[0]] == 1:
        return kept[0]
    return node("linear", tuple(kept), (float(offset) + 0.0, *(float(merged[term]) for term in kept)))


def product(pairs: Iterable[tuple[Expr, float]]) -> Expr:
    """``Π base ** exponent``, flattened, with equal bases merged and constants drawn out."""
    scale = 1.0
    merged: dict[Expr, float] = {}
    for expr, exponent in pairs:
        inner_scale, inner = factors(expr)
        if inner and not float(exponent).is_integer():
            inner_scale, inner = 1.0, [(expr, 1.0)]  # (x²)^½ is not x.
        scale *= inner_scale if exponent == 1 else _fold(np.power, inner_scale, exponent)
        for base, power in inner:
            merged[base] = merged.get(base, 0.0) + power * exponent
    kept = sorted((base for base, power in merged.items() if power != 0), key=lambda base: base.digest)
    if not kept:
        return constant(scale)
    if len(kept) == 1 and merged[kept[0]] == 1:
        return linear([(scale, kept[0])])
    return linear([(scale, node("product", tuple(kept), tuple(float(merged[base]) for base in kept)))])


def apply(name: str, argument: Expr) -> Expr:
    """One of `FUNCTIONS` at ``argument``."""
    if argument.op == "constant":
        return constant(_fold(FUNCTIONS[name], argument.data[0]))
    return node(name, (argument,))


def maximum(first: Expr, second: Expr) -> Expr:
    """The larger of two values."""
    return _extreme("max", np.maximum, first, second)


def minimum(first: Expr, second: Expr) -> Expr:
    """The smaller of two values."""
    return _extreme("min", np.minimum, first, second)


def _extreme(op: str, choose: Callable[..., Any], first: Expr, second: Expr) -> Expr:
    if first is second:
        return first
    if first.op == second.op == "constant":
        return constant(choose(first.data[0], second.data[0]))
    return node(op, tuple(sorted((first, second), key=lambda arg: arg.digest)))


def less(left: Expr, right: Expr, *, or_equal: bool = False) -> Expr:
    """The condition ``left < right``, or ``left <= right``. Join conditions by `minimum` and `maximum`."""
    return apply("closed", right - left) if or_equal else right - left


def negation(level: Expr) -> Expr:
    """The condition that holds exactly where ``level`` does not."""
    return apply("closed", -level)


def where(level: Expr, then: Expr, otherwise: Expr) -> Expr:
    """``then`` where the condition holds. A branch need not be defined where it is not taken."""
    if level.op == "constant":
        return then if level.data[0] > 0 else otherwise
    return then if then is otherwise else node("where", (level, then, otherwise))


def _fold(function: Callable[..., Any], *values: float) -> float:
    with np.errstate(all="ignore"):
        value = float(function(*map(np.float64, values)))
    return math.nan if math.isnan(value) else value


def ordered(roots: Iterable[Expr], leaves: Iterable[Expr] = ()) -> list[Expr]:
    """Every node under ``roots`` once, arguments first. Nothing under ``leaves`` is visited."""
    order: list[Expr] = []
    seen: set[Expr] = set()
    closed = set(leaves)
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        current, finished = stack.pop()
        if finished:
            order.append(current)
        elif current not in seen:
            seen.add(current)
            stack.append((current, True))
            if current not in closed:
                stack.extend((arg, False) for arg in reversed(current.args) if arg not in seen)
    return order


def rebuild(expr: Expr, args: Sequence[Expr]) -> Expr:
    """The operation of ``expr`` on other arguments."""
    if tuple(args) == expr.args:
        return expr
    if expr.op == "linear":
        return linear(zip(expr.data[1:], args, strict=True), expr.data[0])
    if expr.op == "product":
        return product(zip(args, expr.data, strict=True))
    if expr.op in FUNCTIONS:
        return apply(expr.op, args[0])
    if expr.op in _BUILDERS:
        return _BUILDERS[expr.op](*args)
    return node(expr.op, tuple(args), expr.data)


_BUILDERS: dict[str, Callable[..., Expr]] = {"max": maximum, "min": minimum, "where": where}


def substitute(roots: Sequence[Expr], replacements: Mapping[Expr, Expr]) -> list[Expr]:
    """``roots`` with each key of ``replacements`` replaced by its value, all at once."""
    new = dict(replacements)
    for current in ordered(roots, replacements):
        if current not in new:
            new[current] = rebuild(current, [new[arg] for arg in current.args])
    return [new[root] for root in roots]


def used_inputs(*roots: Expr) -> list[int]:
    """The numbers of the inputs on which any of ``roots`` depends."""
    mask = 0
    for root in roots:
        mask |= root.inputs
    return [index for index in range(mask.bit_length()) if mask >> index & 1]


def switch(expr: Expr) -> Expr | None:
    """The level at whose zeros this node has a kink or a jump, if it is that kind of node."""
    if expr.op in ("abs", "where"):
        return expr.args[0]
    if expr.op in ("max", "min"):
        return expr.args[0] - expr.args[1]
    return None
