"""The size of a network that need not be written out, and how Propositions 2.2 to 2.4 change it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from transportnn.network.network import Network


@dataclass(frozen=True)
class Size:
    """Counts in Python integers, which do not overflow.

    ``weights`` counts slots: a fitted coefficient has one even where it happens to be zero, so the
    count bounds the non-zeros from above. A concatenation doubles the slots at the joint, so those
    at either end are counted too.
    """

    inputs: int
    outputs: int
    layers: int
    hidden: int
    """The neurons that are neither inputs nor outputs."""
    weights: int
    reading: int
    """The slots that read an input."""
    writing: int
    """The slots of the last layer, with its biases."""
    through: int = 0
    """The slots that are both: from an input straight to an output."""

    @staticmethod
    def of(network: Network) -> Size:
        """The size of a written-out network."""
        inputs, outputs = int(network.layer_sizes[0]), int(network.layer_sizes[-1])
        reads, last = network.indices < inputs, int(network.indptr[-1 - outputs])
        return Size(
            inputs,
            outputs,
            network.layers,
            hidden=network.neurons - inputs - outputs,
            weights=len(reads) + int(np.count_nonzero(network.bias)),
            reading=int(reads.sum()),
            writing=len(reads) - last + int(np.count_nonzero(network.bias[-outputs:])),
            through=int(reads[last:].sum()),
        )

    @property
    def neurons(self) -> int:
        """All neurons, with the inputs."""
        return self.inputs + self.hidden + self.outputs

    def after(self, inner: Size) -> Size:
        """The size of this network concatenated with ``inner`` (Proposition 2.2)."""
        return Size(
            inner.inputs,
            self.outputs,
            self.layers + inner.layers,
            hidden=self.hidden + inner.hidden + 2 * inner.outputs,
            weights=self.weights + self.reading + inner.weights + inner.writing,
            reading=inner.reading + inner.through,
            writing=self.writing + self.through,
        )

    def beside(self, other: Size, copies: int = 1) -> Size:
        """The size of this network in parallel with ``copies`` of ``other`` (Proposition 2.3)."""
        counts = ("outputs", "hidden", "weights", "reading", "writing", "through")
        totals = {name: getattr(self, name) + copies * getattr(other, name) for name in counts}
        return replace(self, layers=max(self.layers, other.layers), **totals)

    def plus(self, other: Size) -> Size:
        """The size of a sum (Proposition 2.4). Two slots merge where both outputs read the same thing."""
        return replace(self.beside(other), outputs=1)
