"""The networks of Definition 2.1."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from transportnn.arrays import Array
from transportnn.errors import InputError

if TYPE_CHECKING:
    from transportnn.network.box import Box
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
    """For a built network: ``inputs``, ``ranges``, ``problem``, ``method``, ``eps``, ``error``, ``norm``,
    and the problem's ``document``."""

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

    def __call__(self, points: ArrayLike, allow_outside: bool = False) -> Array:
        """The network's values, of shape ``(m,)``, at points of shape ``(m, d)``.

        The error was measured only inside the problem's box, so a point outside it is refused
        unless ``allow_outside`` is set. A point that is not finite is always refused.
        """
        points = self._as_points(points)
        fault = self.box.first_fault(points, allow_outside, remedy="allow_outside=True")
        if fault is not None:
            raise InputError(f"Points, row {fault.row} (counting from 0): {fault.reason}")
        return self._evaluator(points)[:, 0]

    def realise(self, points: ArrayLike) -> Array:
        """The realisation ``R(Φ)`` anywhere in ``ℝᵈ``, with one column for each output."""
        return self._evaluator(self._as_points(points))

    def save(self, path: str | Path) -> None:
        """Write a ``.npz`` file, whole or not at all. Equal networks give equal bytes."""
        from transportnn.network.file import save_network  # Late, because it imports this module.

        save_network(self, path)

    @cached_property
    def box(self) -> Box:
        """The inputs and their ranges, as far as `meta` gives them."""
        from transportnn.network.box import Box  # Late, because it loads Numba.

        return Box.from_meta(self.meta, int(self.layer_sizes[0]))

    def _as_points(self, points: ArrayLike) -> Array:
        points = np.ascontiguousarray(points, dtype=float)
        if points.ndim != 2 or points.shape[1] != self.layer_sizes[0]:
            raise InputError(f"Points must have shape (m, {self.layer_sizes[0]}), not {points.shape}.")
        return points

    @cached_property
    def _evaluator(self) -> Evaluator:
        from transportnn.network.evaluator import Evaluator  # Late, because it loads Numba.

        return Evaluator(self)
