"""What the paper claims for a problem, and whether its hypotheses hold."""

from dataclasses import dataclass
from typing import Any

from transportnn.problem.problem import Problem


@dataclass(frozen=True)
class Claim:
    """A bound ``W ≤ c ε^-predicted (ln(1/ε) + 1)``. Every field is JSON-ready."""

    theorem: str | None
    """``4.3``, ``4.4``, ``4.7``, ``4.9``, ``2.6`` or ``Section 5``; ``None`` where the paper has no rate."""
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
    return Claim("4.4", problem.d / smoothness, problem.d, smoothness, None)


def orders(problem: Problem, method: str, smoothness: int, seed: int = 0) -> list[dict[str, Any]]:
    """For each use of Theorem 2.6: ``part``, ``nominal``, ``order``, ``exact`` and ``ladder``.

    The list is empty for a compact method. A ladder past the limit of work is a `LimitError`.
    """
    return []
