"""A formula read as a circuit: for each node, the kind of gate that computes it and from what."""

from collections import Counter
from dataclasses import dataclass

from transportnn.problem.expression import Expr, apply, constant, ordered, product, terms
from transportnn.problem.univariate import Dominators, Z

# Rough weights of a gate in units of one square, to compare circuits before either is built.
_COSTS = {"square": 1.0, "product": 2.0, "norm": 1.0, "curve": 2.2, "where": 0.3}


@dataclass(frozen=True)
class Gate:
    """One operation of a circuit.

    ``kind`` is ``square``, ``product`` (of two), ``norm`` (Euclidean, of two), ``curve`` (any
    function of one variable), or the exact operation of the node itself, such as ``linear`` or ``max``.
    """

    kind: str
    args: tuple[Expr, ...]
    curve: Expr | None = None
    """The function of a ``curve``, as a formula in `Z`."""


def gates_of(*roots: Expr) -> dict[Expr, Gate]:
    """The gate of each node that ``roots`` need, arguments first."""
    uses = Counter(
        factor
        for expr in ordered(roots)
        if expr.op == "product"
        for factor in zip(expr.args, expr.data, strict=True)
    )
    dominators = Dominators()
    found: dict[Expr, Gate] = {}
    gates: dict[Expr, Gate] = {}
    pending = list(roots)
    while pending:
        expr = pending[-1]
        if expr in found:
            gates.setdefault(pending.pop(), found[expr])
        else:
            found[expr] = _gate(expr, dominators, uses)
            pending.extend(arg for arg in reversed(found[expr].args) if arg not in gates)
    return gates


def cost_of(*roots: Expr) -> float:
    """About how many squares it takes to compute ``roots``."""
    return sum(_COSTS.get(gate.kind, 0.0) for gate in gates_of(*roots).values())


def _gate(expr: Expr, dominators: Dominators, uses: Counter[tuple[Expr, float]]) -> Gate:
    if expr.op in ("input", "constant", "linear", "shared", "closed", "abs", "max", "min", "where"):
        return Gate(expr.op, expr.args)
    if expr.op != "product":
        return Gate("curve", expr.args, apply(expr.op, Z))
    if len(expr.args) == 1:
        return _power(expr.args[0], expr.data[0])
    units: list[list[tuple[Expr, float]]] = []
    for group in dominators.groups(list(zip(expr.args, expr.data, strict=True))):
        if len(group) > 1:
            argument, curve = dominators.template(product(group))
            if min(power for _, power in group) < 0 or _is_polynomial(curve):
                if len(group) == len(expr.args):
                    return Gate("curve", (argument,), curve)
                units.append(group)
                continue
        units.extend([factor] for factor in group)
    # The factors that most products share are multiplied first, so that this is done only once.
    units.sort(key=lambda unit: -uses[unit[0]])
    return Gate("product", (product(factor for unit in units[:-1] for factor in unit), product(units[-1])))


def _power(base: Expr, exponent: float) -> Gate:
    if exponent > 0 and exponent % 2 == 0:
        return Gate("square", (base ** (exponent / 2),))
    offset, parts = terms(base)
    squares = all(scale > 0 and term.op == "product" and term.data == (2.0,) for scale, term in parts)
    if exponent == 0.5 and offset >= 0 and squares:
        scale, last = parts[-1]
        rest = base - scale * last
        return Gate(
            "norm", (rest**0.5 if len(parts) > 1 else constant(offset**0.5), scale**0.5 * last.args[0])
        )
    return Gate("curve", (base,), Z**exponent)


def _is_polynomial(curve: Expr) -> bool:
    return all(
        expr.op in ("input", "linear")
        or (expr.op == "product" and all(power > 0 and power.is_integer() for power in expr.data))
        for expr in ordered([curve])
    )
