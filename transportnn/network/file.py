"""The network file: Definition 2.1 as a NumPy ``.npz``.

The compiled evaluator trusts its indices, so nothing leaves this module unchecked.
"""

import json
import sys
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from transportnn.arrays import Array
from transportnn.errors import InputError, LimitError
from transportnn.files import atomic_output, reading
from transportnn.network.network import Network
from transportnn.problem.declarations import MAX_INPUTS

FORMAT = 1
MAX_ENTRIES = 30_000_000  # Of each array: three times the weights of the largest network that build saves.

_MAX_ARRAY_BYTES = 8 * MAX_ENTRIES + 4096  # With room for the array's header.
_TYPES = {
    "layer_sizes": np.int64,
    "data": np.float64,
    "indices": np.int64,
    "indptr": np.int64,
    "bias": np.float64,
}
_REMEDY = "Copy the file again, or make it anew with transportnn build."


def save_network(network: Network, path: str | Path) -> None:
    """Write ``network`` to ``path``, unless `load_network` would refuse it."""
    arrays: dict[str, Any] = {name: np.asarray(getattr(network, name), kind) for name, kind in _TYPES.items()}
    if max(map(len, arrays.values())) > MAX_ENTRIES:
        raise _too_large(path)
    if flaw := _flaw(Network(**arrays, meta=network.meta)):
        raise InputError(f"{path}: this network cannot be saved: {flaw}.")
    meta = json.dumps(dict(network.meta), allow_nan=False)
    with atomic_output(path) as file:
        np.savez_compressed(file, format=np.int64(FORMAT), **arrays, meta=np.str_(meta))


def load_network(path: str | Path) -> Network:
    """Read a network that `Network.save` or ``transportnn build`` wrote."""
    with reading(path), Path(path).open("rb") as file:
        arrays = _unpack(file, path)
    version = arrays.get("format")
    if version is None or version.size != 1 or version.dtype.kind not in "iu" or version.item() < 1:
        raise InputError(f"{path}: this is not a network file: it has no format number. {_REMEDY}")
    if version.item() > FORMAT:
        raise InputError(
            f"{path}: the file has format {version.item()}, which is newer than the format {FORMAT} that "
            "this version reads. Upgrade transportnn."
        )
    try:
        network = Network(**{name: _vector(arrays, name) for name in _TYPES}, meta=_meta(arrays))
        flaw = _flaw(network)
    except InputError as error:
        flaw = str(error)
    if flaw:
        raise InputError(f"{path}: the network file is inconsistent: {flaw}. {_REMEDY}")
    return network


def _unpack(file: BinaryIO, path: str | Path) -> dict[str, Array]:
    wanted = {f"{name}.npy": name for name in ("format", *_TYPES, "meta")}
    try:
        with zipfile.ZipFile(file) as archive:
            members = {wanted[item.filename]: item for item in archive.infolist() if item.filename in wanted}
            if any(member.file_size > _MAX_ARRAY_BYTES for member in members.values()):
                raise _too_large(path)
            return {
                name: np.lib.format.read_array(archive.open(member), allow_pickle=False)
                for name, member in members.items()
            }
    except LimitError:
        raise
    except Exception:  # Damage surfaces as whatever zipfile, zlib or NumPy's header parser meets first.
        raise InputError(
            f"{path}: this is not a network file (.npz), or it is truncated or damaged. {_REMEDY}"
        ) from None


def _too_large(path: str | Path) -> LimitError:
    return LimitError(
        f"{path}: the network passes the limit of {MAX_ENTRIES:,} weights or neurons in a file."
    )


def _vector(arrays: Mapping[str, Array], name: str) -> Array:
    array, integral = arrays.get(name), _TYPES[name] is np.int64
    if array is None or array.ndim != 1 or array.dtype.kind not in ("iu" if integral else "iuf"):
        raise InputError(f"it needs {name}, a vector of {'integers' if integral else 'real numbers'}")
    if len(array) > MAX_ENTRIES:
        raise InputError(f"{name} passes the limit of {MAX_ENTRIES:,} entries")
    return array.astype(_TYPES[name], copy=False)


def _meta(arrays: Mapping[str, Array]) -> dict[str, Any]:
    try:
        meta = json.loads(arrays["meta"].item())
    except (KeyError, TypeError, ValueError, RecursionError):
        meta = None
    if not isinstance(meta, dict):
        raise InputError("it needs meta, a JSON object as text")
    return meta


def _flaw(network: Network) -> str | None:
    """What keeps this from being a network of Definition 2.1 with one output, if anything does."""
    sizes, indptr, indices = network.layer_sizes, network.indptr, network.indices
    if len(sizes) < 2 or sizes[-1] != 1 or sizes.min() < 0 or sizes.max() > MAX_ENTRIES:
        return "layer_sizes must be [d, N_1, …, N_L], with N_L = 1"
    if not 1 <= sizes[0] <= MAX_INPUTS:
        return f"it has {sizes[0]:,} inputs, and the limit is from 1 to {MAX_INPUTS:,}"
    rows = int(sizes[1:].sum())
    if len(network.bias) != rows or len(indptr) != rows + 1:
        return f"layer_sizes gives {rows:,} rows, and bias or indptr another number"
    if (
        indptr[0] != 0
        or (indptr[1:] < indptr[:-1]).any()
        or not indptr[-1] == len(indices) == len(network.data)
    ):
        return "indptr must rise from 0 to the length of indices and of data"
    layer_starts = np.cumsum(sizes)[:-1]
    entries_by_layer = np.diff(indptr[np.cumsum(sizes) - sizes[0]])
    if (indices < 0).any() or (indices >= np.repeat(layer_starts, entries_by_layer)).any():
        return "a row refers to a neuron that is not in an earlier layer"
    if not (np.isfinite(network.data).all() and np.isfinite(network.bias).all()):
        return "a weight is not finite"
    return _meta_flaw(network.meta, int(sizes[0]))


def _meta_flaw(meta: Mapping[str, Any], d: int) -> str | None:
    if "inputs" in meta:
        names = meta["inputs"]
        if not (_is_row(names, d) and all(isinstance(name, str) for name in names) and len(set(names)) == d):
            return f"meta must give {d} different names of inputs"
    if "ranges" in meta and not (_is_row(meta["ranges"], d) and all(map(_is_range, meta["ranges"]))):
        return f"meta must give {d} ranges, each [low, high]"
    for key in ("eps", "error"):
        if meta.get(key) is not None and not (_is_number(meta[key]) and meta[key] >= 0):
            return f"meta must give {key} as a number that is not negative"
    return None


def _is_row(value: Any, length: int) -> bool:
    return isinstance(value, list | tuple) and len(value) == length


def _is_range(value: Any) -> bool:
    return _is_row(value, 2) and all(map(_is_number, value)) and value[0] <= value[1]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) <= sys.float_info.max
