"""The networks of Definition 2.1."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from transportnn.arrays import Array
from transportnn.errors import InputError

if TYPE_CHECKING:
    from transportnn.network.evaluator import Evaluator


@dataclass(frozen=True, eq=False)
class Network:
    """A ReLU network with skip connections, as one sparse matrix and one bias vector.

    The matrix is in CSR form. Its rows are all neurons but the inputs, in layer order, and its
    columns are all neurons, inputs first. A row refers only to earlier layers. Every layer but
    the last applies ReLU.
    """

    layer_sizes: Array
    """``[d, N_1, …, N_L]``."""
    data: Array
    indices: Array
    indptr: Array
    bias: Array
    meta: Mapping[str, Any] = field(default_factory=dict)
    """For a built network: ``inputs``, ``ranges``, ``problem``, ``method``, ``eps``, ``error``, ``norm``."""

    @property
    def weights(self) -> int:
        """``W``, the number of non-zero matrix and bias entries."""
        return int(np.count_nonzero(self.data) + np.count_nonzero(self.bias))

    @property
    def layers(self) -> int:
        """``L``, the number of affine maps."""
        return len(self.layer_sizes) - 1

    @property
    def neurons(self) -> int:
        """``N``, the number of neurons with the inputs."""
        return int(self.layer_sizes.sum())

    def __call__(self, points: ArrayLike) -> Array:
        """The network's values, of shape ``(m,)``, at points of shape ``(m, d)``."""
        return self.realise(points)[:, 0]

    def realise(self, points: ArrayLike) -> Array:
        """The realisation ``R(Φ)`` anywhere in ``ℝᵈ``, with one column for each output."""
        points = np.ascontiguousarray(points, dtype=float)
        if points.ndim != 2 or points.shape[1] != self.layer_sizes[0]:
            raise InputError(f"Points must have shape (m, {self.layer_sizes[0]}), not {points.shape}.")
        return self._evaluator(points)

    @cached_property
    def _evaluator(self) -> Evaluator:
        from transportnn.network.evaluator import Evaluator  # Late, because it loads Numba.

        return Evaluator(self)
