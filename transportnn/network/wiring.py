"""Small networks, wired neuron by neuron."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from transportnn.network.calculus import sort_layers
from transportnn.network.network import Network


@dataclass(frozen=True)
class Form:
    """An affine function of neurons: ``bias + Σ weights[neuron] * neuron``."""

    weights: Mapping[int, float]
    bias: float = 0.0

    def __add__(self, other: Form | float) -> Form:
        if not isinstance(other, Form):
            return Form(self.weights, self.bias + other)
        sums = {neuron: self.weights.get(neuron, 0.0) + weight for neuron, weight in other.weights.items()}
        return Form({**self.weights, **sums}, self.bias + other.bias)

    def __mul__(self, scale: float) -> Form:
        return Form({neuron: scale * weight for neuron, weight in self.weights.items()}, scale * self.bias)

    def __sub__(self, other: Form | float) -> Form:
        return self + other * -1.0

    __rmul__ = __mul__


class Wiring:
    """A network under construction. Each neuron goes into the first layer after all that it reads."""

    def __init__(self, inputs: int) -> None:
        self.inputs = [Form({neuron: 1.0}) for neuron in range(inputs)]
        self._forms: list[Form] = []
        self._layers = [0] * inputs

    def relu(self, form: Form) -> Form:
        """A new neuron with the value ``max(0, form)``."""
        self._forms.append(form)
        self._layers.append(1 + max((self._layers[neuron] for neuron in form.weights), default=0))
        return Form({len(self._layers) - 1: 1.0})

    def network(self, outputs: Sequence[Form]) -> Network:
        """The network of all neurons so far, with ``outputs`` as its last layer."""
        forms, inputs = [*self._forms, *outputs], len(self.inputs)
        layers = self._layers[inputs:] + [max(self._layers) + 1] * len(outputs)
        data = np.array([weight for form in forms for weight in form.weights.values()], dtype=float)
        indices = np.array([neuron for form in forms for neuron in form.weights], dtype=np.int32)
        indptr = np.cumsum([0] + [len(form.weights) for form in forms])
        rows = sparse.csr_array((data, indices, indptr), (len(forms), inputs + len(forms)))
        return sort_layers(inputs, np.array(layers), rows, np.array([form.bias for form in forms]))
