"""The network for ``u0``, and the rate ``r`` of Definition 4.1 at which it converges."""

import math
from dataclasses import dataclass
from functools import lru_cache

from transportnn.construct.paper.assembly import Assembly, Bounded, share
from transportnn.construct.paper.data import Data
from transportnn.construct.paper.target import Target, formula_target
from transportnn.network.structured import add
from transportnn.problem.expression import ZERO, Expr, factors, linear, ordered, product, terms


@dataclass(frozen=True, eq=False)
class Piece:
    """A formula that is approximated in one piece."""

    target: Target
    by_gates: bool
    """Whether it has only analytic pieces, kinks and norms, which gates build at polylogarithmic cost."""

    @property
    def rate(self) -> float:
        """``r``: by Remark 4.2, the smoothness over the number of variables that the formula uses."""
        dimension = self.target.region.dimension
        return math.inf if self.by_gates or dimension == 0 else self.target.order / dimension


@lru_cache(maxsize=16)
def pieces(data: Data) -> tuple[Piece, ...]:
    """``u0`` alone, or ``ũ0``, ``κ1`` and ``κ2`` where only Theorem 2.6 applies and ``u0`` separates."""
    whole = _piece(data, "u0", data.problem.initial)
    split = None if whole.by_gates else separate(data.problem.initial, data.problem.n)
    if split is None:
        return (whole,)
    return tuple(_piece(data, name, formula) for name, formula in zip(("ũ0", "κ1", "κ2"), split, strict=True))


def initial_network(assembly: Assembly, budget: float) -> Bounded:
    """``u0`` to within ``budget``. A separable one is ``(ũ0 ⊗ κ1) ⊕ κ2``, as in Section 5."""

    def approximate(piece: Piece, budget: float) -> Bounded:
        return (assembly.gates if piece.by_gates else assembly.smooth)(piece.target, budget)

    found = pieces(assembly.data)
    if len(found) == 1:
        return approximate(found[0], budget)
    shape = approximate(found[0], share(budget / 4, found[1].target.bound, budget + found[0].target.bound))
    scale = approximate(found[1], budget / (4 * shape.bound))
    scaled = assembly.product("ũ0 ⊗ κ1", shape, scale, budget / 4)
    shift = approximate(found[2], budget / 4)
    return Bounded(add(scaled.network, shift.network), scaled.bound + shift.bound)


def separate(formula: Expr, n: int) -> tuple[Expr, Expr, Expr] | None:
    """``(ũ0, κ1, κ2)`` if ``formula`` uses parameters and is written as ``ũ0(x) κ1(η) + κ2(η)``."""
    space = (2 << n) - 2
    offset, summands = terms(formula)
    table: dict[Expr, Expr] = {}  # The function of η that multiplies each function of x.
    for coefficient, term in summands:
        bases = factors(term)[1]
        if any(base.inputs & space and base.inputs & ~space for base, _ in bases):
            return None
        if term.inputs & space:
            shape = product(pair for pair in bases if pair[0].inputs & space)
            table[shape] = table.get(shape, ZERO) + coefficient * term / shape
    multiples = {shape: factors(scale) for shape, scale in table.items()}
    scales = {product(bases) for _, bases in multiples.values()}
    if len(scales) != 1 or not formula.inputs & ~space:
        return None
    shift = linear((pair for pair in summands if not pair[1].inputs & space), offset)
    return linear((size, shape) for shape, (size, _) in multiples.items()), scales.pop(), shift


def _piece(data: Data, name: str, formula: Expr) -> Piece:
    region = data.initial.region
    smoothness = data.smoothness([formula], region)
    by_gates = not smoothness.fractional and all(node.op != "where" for node in ordered([formula]))
    return Piece(formula_target(name, formula, region, smoothness.order(data.k)), by_gates)
