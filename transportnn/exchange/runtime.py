"""Any ONNX model that maps ``(batch, d)`` to ``(batch, 1)``, as a function of points."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from transportnn import cores
from transportnn.arrays import Array
from transportnn.errors import InputError
from transportnn.exchange.extra import require

_REALS = {"tensor(float)": np.float32, "tensor(double)": np.float64}
_BATCH = 4096  # Points a call: a dense layer of a thousand neurons then holds 32 MB.
_ONLY_FATAL = 4  # The runtime's log level. Its errors reach the user as messages.


class OnnxModel:
    """A model run by ONNX Runtime on the CPU, in its own precision."""

    def __init__(self, model: Path | bytes, name: str) -> None:
        runtime = require("onnxruntime")
        settings = runtime.SessionOptions()
        settings.log_severity_level = _ONLY_FATAL
        settings.intra_op_num_threads = 1  # Batches go to the cores, so values do not depend on their number.
        self.name = name
        with self._failures("this is neither a network file nor an ONNX model that ONNX Runtime can load"):
            self._session = runtime.InferenceSession(model, settings, ["CPUExecutionProvider"])
            inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        if len(inputs) != 1 or len(outputs) != 1 or len(inputs[0].shape) != 2 or inputs[0].type not in _REALS:
            given = [", ".join(f"{each.type} {each.shape}" for each in side) for side in (inputs, outputs)]
            raise InputError(
                f"{name}: the model takes {given[0] or 'nothing'} and gives {given[1]}. It must have one "
                "input of shape (batch, d) and one output of shape (batch, 1), in float32 or float64."
            )
        self._input, self._real = inputs[0].name, _REALS[inputs[0].type]
        batch, d = (size if isinstance(size, int) and size > 0 else None for size in inputs[0].shape)
        self.d = d
        """The number of inputs, if the model fixes it."""
        self._fixed_batch = batch

    @property
    def inputs(self) -> list[str]:
        """The names of the inputs where the metadata has them, as that of an exported network does."""
        with suppress(KeyError, TypeError, ValueError):
            return [
                str(name) for name in json.loads(self._session.get_modelmeta().custom_metadata_map["inputs"])
            ]
        return []

    def __call__(self, points: Array) -> Array:
        """The model's values, of shape ``(m,)``, at points of shape ``(m, d)``."""
        batches = cores.chunks(len(points), _BATCH)
        return np.concatenate([np.empty(0), *cores.each(lambda rows: self._run(points[rows]), batches)])

    def _run(self, points: Array) -> Array:
        size = self._fixed_batch or len(points)
        # A model exported with a fixed batch size gets the first points again to fill its last batch.
        batches = np.resize(points.astype(self._real), (-(-len(points) // size), size, points.shape[1]))
        with self._failures(f"the model fails on points with {points.shape[1]} inputs"):
            values = [
                np.asarray(self._session.run(None, {self._input: batch})[0], float) for batch in batches
            ]
        if any(batch.shape not in ((size, 1), (size,)) for batch in values):
            raise InputError(
                f"{self.name}: for {size} points the model gives the shape {values[0].shape}. "
                "It must give one value for each, in the shape (batch, 1)."
            )
        return np.concatenate(values).ravel()[: len(points)]

    @contextmanager
    def _failures(self, what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The runtime's exceptions have no common base of their own.
            raise InputError(f"{self.name}: {what}. It says: {' '.join(str(error).split())}") from None
