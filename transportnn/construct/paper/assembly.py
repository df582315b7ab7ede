"""The parts of one network, recorded as a recipe asks for them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from transportnn.arrays import Function
from transportnn.construct.paper.data import Data
from transportnn.construct.paper.part import Part
from transportnn.construct.paper.parts import gates_part, product_part, riemann_part, smooth_part
from transportnn.construct.paper.target import Target
from transportnn.network.sawtooth import multiply
from transportnn.network.structured import Structured

Choose: TypeAlias = Callable[[Callable[[int], Part]], Part]
"""Picks ``N`` for a part, given the means to make the part for any ``N``."""

_BOUND_MARGIN = 1.05  # A measured maximum may fall a little short of the true one.


@dataclass(frozen=True, eq=False)
class Bounded:
    """A network with a bound on the magnitude of its values, as products and Riemann sums need."""

    network: Structured
    bound: float


@dataclass(frozen=True, eq=False)
class Entry:
    """A part in its place in the network."""

    part: Part
    weights: int
    """Those of one copy, without the parts inside it."""
    within: Part | None = None
    """The Riemann sum that has a copy of it in each term."""

    @property
    def copies(self) -> int:
        """How often the part stands in the network."""
        return 1 if self.within is None else self.within.count or 1

    def work(self, points: int) -> float:
        """What it adds to the cost of evaluating the network. Half the terms of a sum are live on average."""
        return self.part.work(points, max(1, self.copies / 2))


class Assembly:
    """Makes parts to their budgets, and lists them."""

    def __init__(self, data: Data, choose: Choose) -> None:
        self.data, self._choose = data, choose
        self.entries: list[Entry] = []

    def smooth(self, target: Target, budget: float, stress: Function | None = None) -> Bounded:
        """``target`` by Theorem 2.6."""
        return self._approximation(self._choose(partial(smooth_part, target, budget, stress=stress)), target)

    def gates(self, target: Target, budget: float) -> Bounded:
        """A formula by the compact gates."""
        return self._approximation(gates_part(target, budget), target)

    def product(self, name: str, first: Bounded, second: Bounded, budget: float) -> Bounded:
        """``first ⊗ second`` (Proposition 2.5)."""
        bounds = (first.bound, second.bound)
        self._record(product_part(name, bounds, budget))
        return Bounded(
            multiply(first.network, second.network, bounds, budget), bounds[0] * bounds[1] + budget
        )

    def riemann(
        self, name: str, integrand: Callable[[], Bounded], exact: Target, integral: Target, budget: float
    ) -> Structured:
        """The Riemann sum (Proposition B.1) of what ``integrand`` assembles."""
        first = len(self.entries)
        term = integrand()
        part = self._choose(partial(riemann_part, name, term.network, exact, integral, term.bound, budget))
        inner = self.entries[first:] = [replace(entry, within=part) for entry in self.entries[first:]]
        self._record(part, inside=sum(entry.weights * entry.copies for entry in inner))
        return part.network

    def _approximation(self, part: Part, target: Target) -> Bounded:
        self._record(part)
        return Bounded(part.network, _BOUND_MARGIN * target.bound + part.budget)

    def _record(self, part: Part, inside: int = 0) -> None:
        self.entries.append(Entry(part, part.network.size.weights - inside))


def share(eps: float, factor: float, most: float = 1.0) -> float:
    """``eps / factor``, the budget of an error that ``factor`` amplifies, but at most ``most``.

    The cap matters because a Lipschitz constant or a bound may be zero.
    """
    return eps / factor if eps < most * factor else most
