"""What the paper claims for a problem, and whether its hypotheses hold."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from transportnn.construct.paper import flows
from transportnn.construct.paper.assembly import Assembly
from transportnn.construct.paper.data import Data, Datum, data_of
from transportnn.construct.paper.initial import pieces
from transportnn.construct.paper.ladder import climb_ladder
from transportnn.construct.paper.recipes import RECIPES
from transportnn.errors import LimitError
from transportnn.problem.expression import ZERO
from transportnn.problem.problem import Problem

_LISTING_TOLERANCE = 1e-2  # Of the size of u. A recipe asks for the same parts at any tolerance.


@dataclass(frozen=True)
class Claim:
    """A bound ``W ≤ c ε^-predicted (ln(1/ε) + 1)``. Every field is JSON-ready."""

    theorem: str | None
    """``4.3``, ``4.4``, ``4.7``, ``4.9``, ``2.6`` or ``Section 5``, or several joined by ``+``.

    It is ``None`` where the paper has no rate.
    """
    predicted: float | None
    d: int
    k: int
    r: float | None
    """That of Definition 4.1, or ``None`` for infinity."""
    failed: str | None = None
    """The hypothesis that does not hold, as a sentence."""
    note: str | None = None
    """How the parts are composed, where no single theorem covers the equation."""

    @property
    def label(self) -> str:
        """The result's name in running text, such as ``Theorem 4.4``."""
        if self.theorem is None:
            return "no theorem"
        return f"Theorem {self.theorem}" if self.theorem[0].isdigit() else self.theorem


def claim(problem: Problem, method: str, smoothness: int) -> Claim:
    """The claim about ``direct``, or for every other method that about the paper's construction."""
    if problem.norm is not None:
        failed = f"The paper gives no rate in L^{problem.norm:g}."
        return Claim(None, None, problem.d, smoothness, None, failed)
    data = data_of(problem, smoothness)
    try:
        return _direct_claim(data) if method == "direct" else _paper_claim(data)
    except LimitError:
        failed = "(H2) fails: some characteristic through the box does not exist for all times from 0 to T."
        return Claim(None, None, problem.d, smoothness, None, failed)


def orders(problem: Problem, method: str, smoothness: int, seed: int = 0) -> list[dict[str, Any]]:
    """For each use of Theorem 2.6: ``part``, ``nominal``, ``order``, ``exact`` and ``ladder``.

    The list is empty for a compact method. A ladder past the limit of work is a `LimitError`.
    """
    if method not in RECIPES:
        return []
    assembly, rng = Assembly(data_of(problem, smoothness), lambda make: make(1)), np.random.default_rng(seed)
    RECIPES[method](assembly, _LISTING_TOLERANCE * (flows.solution(problem, 1).bound or 1.0))
    return [climb_ladder(entry.part.target, rng) for entry in assembly.entries if entry.part.target]


def _direct_claim(data: Data) -> Claim:
    d, order = data.problem.d, data.solution.order(data.k)
    if order == 0:
        failed = f"Theorem 2.6 needs a Lipschitz u, which data that are {data.solution} do not assure."
        return Claim("2.6", None, d, data.k, None, failed)
    return Claim("2.6", d / order, d, data.k, None)


def _paper_claim(data: Data) -> Claim:
    problem, d, k = data.problem, data.problem.d, data.k
    exponents = {}
    if problem.source is not ZERO:
        exponents["4.7"] = (d + 1) / (k if problem.decay_rate is ZERO else data.survival.order) + 1
    if data.has_jacobian:
        exponents["4.9"] = d / (k - 1) if k > 1 else math.inf
    if problem.damping is not ZERO:
        exponents["Section 5"] = (d + 1) / k + 1
    if not exponents:
        exponents["4.3" if data.initial.smoothness.is_class(1) else "4.4"] = d / k
    r = min(piece.rate for piece in pieces(data))
    predicted = max(1 / r if r > 0 else math.inf, *exponents.values())
    return Claim(
        " + ".join(exponents),
        predicted if math.isfinite(predicted) else None,
        d,
        k,
        r if math.isfinite(r) else None,
        _failed_hypothesis(data),
        _composition(data) if len(exponents) > 1 else None,
    )


def _failed_hypothesis(data: Data) -> str | None:
    problem, k = data.problem, data.k
    if not data.velocity.is_class(k):
        return f"(H1) needs a velocity of class C^{k}, and where characteristics go it is {data.velocity}."
    if data.has_jacobian and k < 2:
        return "Theorem 4.9 needs k ≥ 2, because J has one derivative less than the velocity."
    if data.initial.order == 0:
        return f"The theorems need Lipschitz initial data, and these are {data.initial.smoothness}."
    if problem.source is not ZERO and (failed := _too_rough(data, "source", data.source)):
        return failed
    return _too_rough(data, "damping", data.damping) if problem.damping is not ZERO else None


def _too_rough(data: Data, key: str, datum: Datum) -> str | None:
    n, d = data.problem.n, data.problem.d
    parametric = datum.formula.inputs >> (1 + n)
    equation, needed = ("(4.2)", data.k) if parametric else ("(4.1)", math.ceil((n + 1) * data.k / d))
    if datum.smoothness.is_class(needed):
        return None
    return f"{equation} needs a {key} of class C^{needed}, and near characteristics it is {datum.smoothness}."


def _composition(data: Data) -> str:
    note = "No single theorem covers this equation, so the network composes their parts."
    if data.problem.source is ZERO:
        return f"{note} The exponent is the largest of theirs."
    return (
        f"{note} Each term of the source's Riemann sum is weighted by exp(-B(τ)), from Theorem 2.6 at order "
        f"{data.survival.order}. The exponent is the largest that any part has."
    )
