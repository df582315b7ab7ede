"""A network on a file of points, a block at a time, so that memory does not grow with the file."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from transportnn.arrays import Array
from transportnn.errors import InputError
from transportnn.files import atomic_output, reading, standard_output
from transportnn.network.network import Network
from transportnn.points.block import Block
from transportnn.points.csv_file import read_csv, write_csv
from transportnn.points.npy_file import read_npy, write_npy

_OTHER_FORMATS = (".npz", ".onnx", ".ods", ".parquet", ".xls", ".xlsx")  # CSV under such a name is a mistake.


def evaluate_file(
    network: Network,
    source: Path,
    target: Path | None,
    *,
    allow_outside: bool = False,
    encoding: str = "utf-8-sig",
    decimal: str | None = None,
) -> int:
    """Write the points of ``source`` to ``target`` with the network's values, and return their number.

    A path that ends in ``.npy`` is a NumPy array, and anything else is CSV. Without a ``target`` the rows go
    to standard output. Unless ``decimal`` gives the decimal mark of a CSV ``source``, its numbers do.
    """
    if target and target.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{target}: values are written as CSV or as a NumPy array. Use .csv or .npy.")
    inputs = network.box.inputs
    blocks = read_npy(source, inputs) if _is_npy(source) else read_csv(source, inputs, encoding, decimal)
    with reading(source):
        if source.is_file():  # A thread that waits on a pipe could not be interrupted.
            blocks = _read_ahead(blocks)

    def results() -> Iterator[tuple[Block, Array]]:
        for block in blocks:
            if fault := network.box.first_fault(block.points, allow_outside, remedy="--allow-outside"):
                counting = " (counting from 0)" if _is_npy(source) else ""
                raise InputError(f"{source}, row {block.rows[fault.row]}{counting}: {fault.reason}")
            yield block, network.realise(block.points)[:, 0]

    write = write_npy if target and _is_npy(target) else write_csv
    with atomic_output(target) if target else standard_output() as file:
        return write(file, results(), inputs)


def _read_ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """``blocks``, each read while the one before it is evaluated and written."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = reader.submit(next, blocks, None)
            yield block


def _is_npy(path: Path) -> bool:
    return path.suffix.lower() == ".npy"
