"""A parametric linear transport equation on a box."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from transportnn.arrays import Array
from transportnn.errors import InputError
from transportnn.problem.derivative import derivative
from transportnn.problem.document import Origin, tidy
from transportnn.problem.expression import ZERO, Expr, linear


@dataclass(frozen=True, eq=False)
class Problem:
    """``∂t u + V·∇u + a u = f`` with ``u(0) = u0``, or the same with ``div(V u)``.

    A point is a row ``(t, x, η)`` of ``d = 1 + n + D`` inputs, in the user's order and units.
    """

    name: str
    inputs: tuple[str, ...]
    """The name of each input: ``t``, the coordinates, then the parameters."""
    lower: Array
    upper: Array
    """The box in which the error is measured. A parameter may have equal bounds."""
    velocity: tuple[Expr, ...]
    initial: Expr
    source: Expr = ZERO
    damping: Expr = ZERO
    conservative: bool = False
    norm: float | None = None
    """``p`` for the mean ``L^p`` norm over the box, or ``None`` for the sup norm."""
    title: str = ""
    document: Mapping[str, Any] = field(default_factory=dict)
    """The problem as JSON-ready data, from which `from_dict` makes it again."""
    places: Mapping[str, str] = field(default_factory=dict)
    """Where each key stands in the user's file, such as ``"river.yaml, line 7"``."""

    @staticmethod
    def from_dict(document: Mapping[str, Any], name: str = "problem") -> Problem:
        """The problem that a file with these keys and values would state.

        >>> document = {"time": 1, "space": {"x": [0, 1]}, "velocity": {"x": 2}, "initial": "sin(x)"}
        >>> Problem.from_dict(document).inputs
        ('t', 'x')
        """
        from transportnn.problem.declarations import assemble  # Late, because it imports this module.

        origin = Origin(name)
        return assemble(tidy(document, origin), name, origin)

    @property
    def n(self) -> int:
        """The number of space coordinates."""
        return len(self.velocity)

    @property
    def d(self) -> int:
        """The number of inputs."""
        return len(self.inputs)

    @property
    def time(self) -> float:
        """The final time ``T``."""
        return float(self.upper[0])

    @property
    def space(self) -> slice:
        """The columns of a point that hold ``x``."""
        return slice(1, 1 + self.n)

    @cached_property
    def divergence(self) -> Expr:
        """``div V``."""
        return linear((1.0, derivative(speed, 1 + axis)) for axis, speed in enumerate(self.velocity))

    @cached_property
    def decay_rate(self) -> Expr:
        """The rate at which ``u`` decays along a characteristic: ``a``, plus ``div V`` if conservative."""
        return self.damping + self.divergence if self.conservative else self.damping

    def place(self, key: str) -> str:
        """Where ``key`` stands, for the start of a message."""
        return self.places.get(key) or self.places.get("", self.name)

    def describe(self, point: Iterable[float]) -> str:
        """A point as text, such as ``t = 0.5, x = 1``."""
        pairs = [f"{self.inputs[axis]} = {self.shown(axis, value)}" for axis, value in enumerate(point)]
        return ", ".join(pairs[:8]) + (", …" if len(pairs) > 8 else "")

    def shown(self, axis: int, value: float, digits: int = 6) -> str:
        """The value of an input, with further digits where the box is far from the origin."""
        low, high = self.lower[axis], self.upper[axis]
        remoteness = max(low, -high, high - low) / (high - low) if high > low else 1.0
        return f"{value:.{min(17, digits + int(np.log10(remoteness)))}g}"

    def solution(self, points: ArrayLike, tolerance: float | None = None) -> Array:
        """``u`` at points of shape ``(m, d)``, by characteristics.

        Each value is checked to be within ``tolerance``. Without one, it is as accurate as
        float64 allows, usually to ten digits or more.
        """
        from transportnn.problem.reference import solution  # Late, because it loads Numba.

        points = np.asarray(points, dtype=float)
        if points.ndim != 2 or points.shape[1] != self.d:
            raise InputError(f"{self.name}: points must have shape (m, {self.d}), not {points.shape}.")
        return solution(self, points, tolerance)
