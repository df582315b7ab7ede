"""What passes from a reader of points to a writer of values."""

from dataclasses import dataclass

import polars as pl

from transportnn.arrays import Array


@dataclass(frozen=True, eq=False)
class Block:
    """Consecutive points of a file. A file without points is one empty block."""

    points: Array
    """Of shape ``(m, d)``, with the inputs in the network's order."""
    rows: Array
    """The number by which the user knows each point's row."""
    cells: pl.DataFrame
    """The rows with all the file's columns, in the file's order."""
    headings: tuple[str, ...]
    """One for each column of ``cells``. Those of columns that are not inputs may repeat."""
