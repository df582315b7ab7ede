"""Networks that are described by their structure, and may be far too large to write out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from transportnn.arrays import Array
from transportnn.network import calculus
from transportnn.network.network import Network
from transportnn.network.size import Size


@dataclass(frozen=True, eq=False)
class Structured:
    """A network of Definition 2.1 that can count itself, evaluate itself and write itself out."""

    size: Size
    realise: Callable[[Array], Array]
    """The written-out network's values, of shape ``(m, outputs)``, at points of shape ``(m, inputs)``."""
    write: Callable[[], Network]

    def __call__(self, points: Array) -> Array:
        """The first output, of shape ``(m,)``."""
        return self.realise(np.asarray(points, dtype=float))[:, 0]


def plain(network: Network) -> Structured:
    """A network that is written out already."""
    return Structured(Size.of(network), network.realise, lambda: network)


def concatenate(outer: Structured, inner: Structured) -> Structured:
    """``outer ⊙ inner`` (Proposition 2.2)."""
    return Structured(
        outer.size.after(inner.size),
        lambda points: outer.realise(inner.realise(points)),
        lambda: calculus.concatenate(outer.write(), inner.write()),
    )


def parallelise(*networks: Structured) -> Structured:
    """``P(networks)`` (Proposition 2.3)."""
    return Structured(
        reduce(Size.beside, (network.size for network in networks)),
        lambda points: np.hstack([network.realise(points) for network in networks]),
        lambda: calculus.parallelise([network.write() for network in networks]),
    )


def add(first: Structured, second: Structured) -> Structured:
    """``first ⊕ second`` (Proposition 2.4)."""
    return Structured(
        first.size.plus(second.size),
        lambda points: first.realise(points) + second.realise(points),
        lambda: calculus.add(first.write(), second.write()),
    )
