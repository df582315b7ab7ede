"""One inexact part of a network."""

from collections.abc import Callable
from dataclasses import dataclass

from transportnn.arrays import Function
from transportnn.construct.paper.bounds import Region
from transportnn.construct.paper.target import Target
from transportnn.construct.paper.work import Work
from transportnn.network.structured import Structured
from transportnn.problem.expression import Expr


@dataclass(frozen=True, eq=False)
class Part:
    """A network with the share of the error that the proof allows it."""

    name: str
    budget: float
    network: Structured
    region: Region
    errors: Function
    """The part's own error at points of its region."""
    work: Work
    """What it adds to the cost of evaluating the whole network."""
    search_work: Callable[[int], float]
    """The cost of ``errors`` at this many points."""
    fewest_points: int
    count: int | None = None
    """``N``: the cells along a side for Theorem 2.6, or the terms of a Riemann sum."""
    order: int = 1
    """The error falls like ``N^-order``."""
    periodic: tuple[int, ...] = ()
    """The inputs along which the error repeats, roughly, ``N`` times."""
    target: Target | None = None
    """What it approximates, if by Theorem 2.6."""
    summand: Expr | None = None
    """The formula that it sums, if it is a Riemann sum."""
