"""From a document to a problem: names are declared, then the box is fixed, then formulas are lowered."""

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from transportnn.problem.document import Key, Origin
from transportnn.problem.expression import ZERO, Expr, constant, substitute, variable
from transportnn.problem.formula import CONSTANTS, Scope, whole_number
from transportnn.problem.problem import Problem
from transportnn.problem.syntax import FormulaError, Tree, free_names, parse
from transportnn.wording import quoted, suggestion

MAX_INPUTS = 4096  # The search for the worst point holds tens of thousands of points of this length.

_TIME = variable(0)
_UNDECLARED = {
    "e": "For Euler's number, write exp(1); for a power of it, exp(x).",
    "T": 'For the final time, declare T under define and write "time: T".',
    **dict.fromkeys(("inf", "nan"), "Every number must be finite."),
}


def assemble(document: Mapping[str, Any], name: str, origin: Origin) -> Problem:
    """The problem that a tidy ``document`` states."""
    reader = _Reader(document, origin)
    reader.define(varying=False)
    reader.add_time()
    for section in ("space", "parameters"):
        for declared, entry in document.get(section, {}).items():
            reader.add_inputs((section, declared), entry)
    reader.define(varying=True)
    lower, upper = np.array(list(reader.box.values())).T.copy()
    return Problem(
        name=name,
        inputs=tuple(reader.box),
        lower=lower,
        upper=upper,
        velocity=tuple(
            reader.formula(("velocity", axis), text) for axis, text in document["velocity"].items()
        ),
        initial=reader.initial(),
        source=reader.formula(("source",), document.get("source", "0")),
        damping=reader.formula(("damping",), document.get("damping", "0")),
        conservative=document.get("conservative", False),
        norm=reader.norm(),
        title=document.get("title", ""),
        document=document,
        places={"": origin.file} | {key: origin.place((key,)) for key in document},
    )


def _as_product(name: str, known: Collection[str]) -> str:
    """The remedy if ``name`` is two known names run together, as ``πx`` is."""
    rests = {first: name[len(first) :] for first in known if name.startswith(first)}
    products = [f"{first}*{rest}" for first, rest in rests.items() if rest in known]
    return f"For a product, write {quoted(products[0])}." if products else ""


class _Reader:
    """Holds the names of one document while its formulas are read."""

    def __init__(self, document: Mapping[str, Any], origin: Origin) -> None:
        self.document, self.origin = document, origin
        self.scope = Scope()
        self.box: dict[str, tuple[float, float]] = {}
        self.sections = self._sections()
        self.varying = {name for name, section in self.sections.items() if section != "define"}
        self.definitions = {
            name: self.parse(("define", name), text) for name, text in document.get("define", {}).items()
        }
        uses = {name: free_names(tree) for name, tree in self.definitions.items()}
        self.order = self._dependency_order(uses)
        for name in self.order:
            if not self.varying.isdisjoint(uses[name]):
                self.varying.add(name)

    def _sections(self) -> dict[str, str]:
        """The key under which each name is declared."""
        sections = {"t": "time"}
        for section in ("space", "parameters", "define"):
            for name in self.document.get(section, {}):
                if name in sections:
                    other = "the time" if name == "t" else f"declared under {sections[name]}"
                    raise self.origin.fault((section, name), f"reuses a name: {name} is {other}. Rename it.")
                sections[name] = section
        return sections

    def _dependency_order(self, uses: Mapping[str, list[str]]) -> list[str]:
        try:
            return [name for name in TopologicalSorter(uses).static_order() if name in uses]
        except CycleError as error:
            cycle = error.args[1][::-1]
            raise self.origin.fault(
                ("define", cycle[0]), f"is circular: {quoted(' → '.join(cycle))}. Give one of these a value."
            ) from None

    @contextmanager
    def blame(self, key: Key) -> Iterator[None]:
        try:
            yield
        except FormulaError as error:
            raise self.origin.fault(key, str(error)) from None

    def parse(self, key: Key, text: str) -> Tree:
        with self.blame(key):
            tree = parse(text)
        for name in free_names(tree):
            if name not in self.sections and name not in CONSTANTS:
                raise self.origin.fault(key, self._undeclared(key, name))
        return tree

    def _undeclared(self, key: Key, name: str) -> str:
        if name == "u":
            return (
                'uses the solution "u". A velocity that depends on u makes the equation nonlinear, and only '
                "linear transport is covered. A term proportional to u belongs under damping."
            )
        known = [*self.sections, *CONSTANTS]
        if key == ("norm",):
            remedy = 'Give p alone, as in "norm: 2".'
        else:
            remedy = _UNDECLARED.get(name) or _as_product(name, known) or suggestion(name, known)
        remedy = remedy or "Declare it under parameters or define."
        return f"uses {quoted(name)}, which is not declared. {remedy}"

    def lower(self, key: Key, tree: Tree) -> Expr:
        with self.blame(key):
            return self.scope.lower(tree, {})

    def formula(self, key: Key, text: str) -> Expr:
        return self.lower(key, self.parse(key, text))

    def number(self, key: Key, text: str) -> float:
        tree = self.parse(key, text)
        for name in filter(self.varying.__contains__, free_names(tree)):
            raise self.origin.fault(key, f"must be constant, but uses {quoted(name)}, which varies.")
        return self.lower(key, tree).data[0]

    def define(self, *, varying: bool) -> None:
        """Lower the constant definitions, which the box may use, or the others, which need the box."""
        for name in self.order:
            if (name in self.varying) == varying:
                self.scope.values[name] = self.lower(("define", name), self.definitions[name])

    def add_time(self) -> None:
        time = self.number(("time",), self.document["time"])
        if time <= 0:
            raise self.origin.fault(("time",), f"is the final time, and must be positive, not {time:g}.")
        self.scope.values["t"] = self._add_input("t", 0.0, time)

    def add_inputs(self, key: Key, entry: list[str] | dict[str, Any]) -> None:
        section, name = key
        ends = entry["range"] if isinstance(entry, dict) else entry
        low, high = (self.number(key, end) for end in ends)
        if low > high:
            raise self.origin.fault(key, f"has reversed bounds, {low:g} above {high:g}. Write [low, high].")
        if low == high and section == "space":
            raise self.origin.fault(key, "has equal bounds. A coordinate needs a range with low < high.")
        if math.isinf(high - low):
            raise self.origin.fault(key, "is wider than float64 can hold. Use larger units.")
        count = self._count((*key, "count"), entry["count"]) if isinstance(entry, dict) else 1
        if len(self.box) + count > MAX_INPUTS:
            raise self.origin.fault(
                key, f"takes the problem past the limit of {MAX_INPUTS:,} inputs. Use fewer."
            )
        if isinstance(entry, dict):
            self.scope.families[name] = [self._add_input(f"{name}[{j + 1}]", low, high) for j in range(count)]
        else:
            self.scope.values[name] = self._add_input(name, low, high)

    def _count(self, key: Key, text: str) -> int:
        value = self.number(key, text)
        with self.blame(key):
            count = whole_number(constant(value), "a count")
        if count < 0:
            raise self.origin.fault(key, f"must be 0 or more, not {value:g}.")
        return count

    def _add_input(self, name: str, low: float, high: float) -> Expr:
        self.box[name] = (low, high)
        return constant(low) if low == high else variable(len(self.box) - 1)

    def initial(self) -> Expr:
        """``u0``. A definition that it shares with other formulas is taken at time 0."""
        key = ("initial",)
        tree = self.parse(key, self.document["initial"])
        if "t" in free_names(tree):
            raise self.origin.fault(key, 'uses "t", but it is the solution at t = 0. Write 0 for t.')
        return substitute([self.lower(key, tree)], {_TIME: ZERO})[0]

    def norm(self) -> float | None:
        if "norm" not in self.document:
            return None
        power = self.number(("norm",), self.document["norm"])
        if power < 1:
            raise self.origin.fault(("norm",), "must be a number p ≥ 1. For the sup norm, leave it out.")
        return power
