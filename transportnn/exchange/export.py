"""Writing a network as ONNX."""

from dataclasses import replace
from pathlib import Path

from transportnn.errors import InputError, ToleranceError
from transportnn.exchange.encoding import encode
from transportnn.exchange.runtime import OnnxModel
from transportnn.files import write_atomically
from transportnn.network.network import Network
from transportnn.problem.problem import Problem


def export(network: Network, path: str | Path, *, float32: bool = False, seed: int = 0) -> float | None:
    """Write ``network`` to ``path`` as ONNX, and return the measured error of that model, if it is known.

    In float32 the error is measured again, on the model as ONNX Runtime runs it. If it then misses the
    network's tolerance, nothing is written and `ToleranceError` is raised.
    """
    if float32:
        network = replace(network, meta={**network.meta, "error": _float32_error(network, str(path), seed)})
    write_atomically(path, encode(network, float32=float32))
    return network.meta.get("error")


def _float32_error(network: Network, name: str, seed: int) -> float:
    from transportnn.measure.error import measure  # Late, because it loads Numba.

    eps = network.meta.get("eps")
    if not eps or "document" not in network.meta:
        raise InputError(
            "The network does not record its problem and tolerance, so its error in float32 cannot be "
            "measured. Export it in float64, or make it with transportnn build."
        )
    problem = Problem.from_dict(network.meta["document"], "The network's record of its problem")
    measurement = measure(problem, OnnxModel(encode(network, float32=True), name), eps, seed=seed)
    if not measurement.meets(eps):
        raise ToleranceError(
            f"In float32 the measured error is {measurement.error:.6g}, which does not meet the tolerance "
            f"{eps:g}, so {name} was not written. Export in float64, or build for a larger tolerance."
        )
    return measurement.error
