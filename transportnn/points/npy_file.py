"""Points in NumPy's ``.npy`` files, whose columns are the network's inputs in order."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tokenize import TokenError
from typing import BinaryIO

import numpy as np
import polars as pl

from transportnn import cores
from transportnn.arrays import Array
from transportnn.errors import InputError
from transportnn.files import reading
from transportnn.points.block import Block
from transportnn.wording import listed

_BLOCK = 500_000  # Numbers: four megabytes.


def read_npy(path: Path, inputs: Sequence[str]) -> Iterator[Block]:
    """The points in ``path``. Rows count from 0, as NumPy's do."""
    array = _map(path)
    if array.ndim != 2 or array.shape[1] != len(inputs) or array.dtype.kind not in "iuf":
        raise InputError(
            f"{path}: the array holds {array.dtype} in the shape {array.shape}. It must hold real numbers "
            f"in the shape (m, {len(inputs)}), with the columns {listed(inputs)}."
        )
    for rows in cores.chunks(len(array), _BLOCK // len(inputs)) or [slice(0, 0)]:
        # Mapped anew for each block, since the pages that a map has touched stay in memory with it.
        points = np.array(_map(path)[rows], dtype=float, order="C")
        cells = pl.DataFrame(points, orient="row")
        yield Block(points, np.arange(rows.start, rows.stop), cells, tuple(inputs))


def _map(path: Path) -> Array:
    with reading(path):
        try:
            return np.lib.format.open_memmap(path, mode="r")
        except (ValueError, OverflowError, SyntaxError, TokenError):
            raise InputError(
                f"{path}: this is not a .npy array of numbers, or it is truncated. Write it with numpy.save."
            ) from None


def write_npy(file: BinaryIO, results: Iterable[tuple[Block, Array]], inputs: Sequence[str]) -> int:
    """Write an array with a column for each input and a last one for the values. Count the rows."""

    def write_header(rows: int) -> None:
        shape = (rows, len(inputs) + 1)
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})

    count = 0
    write_header(count)
    for block, values in results:
        file.write(np.column_stack([block.points, values]).astype("<f8", copy=False).tobytes())
        count += len(values)
    file.seek(0)
    write_header(count)  # NumPy pads a header so that its length does not depend on the number of rows.
    return count
