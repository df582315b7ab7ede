"""Cells of text as numbers, with one decimal mark for a whole file."""

import polars as pl

from transportnn.arrays import Array

_GROUPED = r"^\s*[-+−]?[1-9]\d{0,2}[.,]\d{3}\s*$"  # 1,234 is a thousand to some and just over one to others.
_OTHER = {".": ",", ",": "."}


class CellError(Exception):
    """A cell that cannot be read as a number with certainty."""

    def __init__(self, row: int, column: int, reason: str) -> None:
        super().__init__(reason)
        self.row, self.column = row, column


def decimal_mark(cells: pl.DataFrame, separator: str) -> str | None:
    """The decimal mark that ``cells`` use, or ``None`` if they are all whole numbers."""
    usual = "," if separator == ";" else "."
    for mark in (usual, _OTHER[usual]):
        if _first(cells, _has(mark) & ~_has(_OTHER[mark]) & ~pl.all().str.contains(_GROUPED)):
            return mark
    if found := _first(cells, _has(_OTHER[usual]) & pl.all().str.contains(_GROUPED)):
        raise CellError(
            *found,
            f'which could have a decimal mark or a thousands separator. Give --decimal "{_OTHER[usual]}", '
            "or save the file without thousands separators.",
        )
    return usual if _first(cells, _has(usual)) else None


def to_numbers(cells: pl.DataFrame, mark: str | None) -> tuple[pl.DataFrame, Array]:
    """``cells`` spelt with decimal points, and their values."""
    numbers = cells.cast(pl.Float64, strict=False)
    if mark != "," and not any(column.has_nulls() for column in numbers):
        return cells, numbers.to_numpy(order="c")
    if mark and (found := _first(cells, _has(_OTHER[mark]))):
        raise CellError(
            *found,
            f'but the decimal mark of this file is "{mark}". Use one mark, and no thousands separators.',
        )
    cells = cells.select(pl.all().str.strip_chars().str.replace_many({",": ".", "−": "-"}))
    numbers = cells.cast(pl.Float64, strict=False)
    if found := _first(numbers, pl.all().is_null()):
        raise CellError(*found, "and must be a number. Correct it, or remove the row.")
    return cells, numbers.to_numpy(order="c")


def _has(mark: str) -> pl.Expr:
    return pl.all().str.contains(mark, literal=True)


def _first(cells: pl.DataFrame, condition: pl.Expr) -> tuple[int, int] | None:
    """The row and column of the first cell that meets ``condition``."""
    rows = cells.select(condition.arg_true().first()).row(0)
    return min(((row, column) for column, row in enumerate(rows) if row is not None), default=None)
