"""Points in CSV files: read as spreadsheets save them, and written in one plain dialect."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TextIO

import polars as pl

from transportnn.arrays import Array
from transportnn.errors import InputError, LimitError
from transportnn.files import reading
from transportnn.points.block import Block
from transportnn.points.decimals import CellError, decimal_mark, to_numbers
from transportnn.points.header import Header, find_header
from transportnn.wording import quoted

MAX_ROW = 1_000_000  # Characters: ten times what 4,096 inputs take.

_BLOCK = 4_000_000  # Characters. More would be quicker, but rows of single digits would then pass 500 MB.
_ROW, _SPARE = "row", "spare"  # The file's own columns are known by their numbers.


def read_csv(path: Path, inputs: Sequence[str], encoding: str, decimal: str | None) -> Iterator[Block]:
    """The points in ``path``. Rows count from 1 at the top of the file, as a spreadsheet shows them."""
    try:
        with reading(path), path.open(encoding=encoding) as file:
            header = find_header(iter(lambda: _line(file, path), ""), inputs, str(path))
            yield from _blocks(file, path, header, inputs, decimal)
    except UnicodeError:
        raise InputError(
            f"{path}: this is not {encoding.removesuffix('-sig')} text. Save it as CSV in UTF-8, or name "
            "its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None


def _blocks(
    file: TextIO, path: Path, header: Header, inputs: Sequence[str], decimal: str | None
) -> Iterator[Block]:
    names = [str(column) for column in header.columns]
    first_row = header.row + 1
    for text in _whole_rows(file, path):
        table = _split(text, path, header, first_row)
        first_row += len(table)
        table = _filled_rows(table, path, header)
        rows, cells = table[_ROW].to_numpy(), table.select(names)
        try:
            decimal = decimal or decimal_mark(cells, header.separator)
            cells, points = to_numbers(cells, decimal)
        except CellError as error:
            cell = cells.item(error.row, error.column)
            raise InputError(
                f"{path}, row {rows[error.row]}: {inputs[error.column]} is "
                f"{quoted(cell) if cell else 'empty'}, {error}"
            ) from None
        yield Block(points, rows, table.drop(_ROW, _SPARE).with_columns(cells), header.headings)


def _line(file: TextIO, path: Path) -> str:
    line = file.readline(MAX_ROW)
    if len(line) == MAX_ROW:
        raise LimitError(f"{path}: a row passes the limit of {MAX_ROW:,} characters. Is this a CSV file?")
    return line


def _whole_rows(file: TextIO, path: Path) -> Iterator[bytes]:
    """The rest of ``file`` in pieces that end with a row, and so never inside quotes."""
    text = file.read(_BLOCK)
    while True:
        pieces = [text, _line(file, path)]
        quotes, length = sum(piece.count('"') for piece in pieces if '"' in piece), 0
        while quotes % 2 and pieces[-1] and length < MAX_ROW:
            pieces.append(_line(file, path))
            quotes, length = quotes + pieces[-1].count('"'), length + len(pieces[-1])
        yield "".join(pieces).encode()
        if not (text := file.read(_BLOCK)):
            return


def _split(text: bytes, path: Path, header: Header, first_row: int) -> pl.DataFrame:
    """The cells of ``text``, with a spare column that catches any beyond the header's."""
    names = header.separator.join([*map(str, range(len(header.headings))), _SPARE])
    try:
        table = pl.read_csv(f"{names}\n".encode() + text, separator=header.separator, infer_schema=False)
    except pl.exceptions.ComputeError:  # It names no row, so a slower reader looks for one that is too long.
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(text.decode()), delimiter=header.separator, strict=True)
            for row, cells in enumerate(rows, first_row):
                if len(cells) > len(header.headings) + 1:
                    raise _too_long(path, row, header) from None
        raise InputError(
            f"{path}: the quotation marks do not pair up, in row {first_row} or later. "
            'A quoted cell starts and ends with ", and doubles any " inside it.'
        ) from None
    return table.with_row_index(_ROW, first_row)


def _filled_rows(table: pl.DataFrame, path: Path, header: Header) -> pl.DataFrame:
    """``table`` without its empty rows. No row may be longer than the header."""
    # The usual case is quick to tell: no spare cell, and each row has one that starts like a number.
    numeric = table[str(header.columns[0])].is_between(pl.lit("+"), pl.lit(":"))
    if table[_SPARE].null_count() == numeric.sum() == len(table):
        return table
    for row in table.filter(_is_filled(pl.col(_SPARE)))[_ROW]:
        raise _too_long(path, row, header)
    return table.filter(pl.any_horizontal(_is_filled(pl.exclude(_ROW))))


def _too_long(path: Path, row: int, header: Header) -> InputError:
    remedy = {
        ",": "If the numbers have decimal commas, separate the cells with semicolons.",
        " ": "Put a single space between cells, and none before the first.",
    }.get(header.separator, "Give each column a heading.")
    return InputError(
        f"{path}, row {row}: there are more cells than the header's {len(header.headings)}. {remedy}"
    )


def _is_filled(cells: pl.Expr) -> pl.Expr:
    return (cells.str.strip_chars_start() != "").fill_null(False)


def write_csv(file: BinaryIO, results: Iterable[tuple[Block, Array]], inputs: Sequence[str]) -> int:
    """Write each block's rows with their values, in UTF-8 with commas and decimal points. Count the rows."""
    count = 0
    for number, (block, values) in enumerate(results):
        text = io.BytesIO()
        if number == 0:
            pl.DataFrame([_headings(block, inputs)], orient="row").write_csv(text, include_header=False)
        block.cells.with_columns(pl.Series("value", values)).write_csv(text, include_header=False)
        file.write(text.getbuffer())
        count += len(values)
    return count


def _headings(block: Block, inputs: Sequence[str]) -> list[str | None]:
    """The file's headings and ``u``. A column of earlier values gives up that name, but an input does not."""
    if "u" in inputs:
        return [*(heading or None for heading in block.headings), "u_network"]
    names = (f"u_given_{n}" if n > 1 else "u_given" for n in itertools.count(1))
    given = next(name for name in names if name not in block.headings)
    return [*(given if heading == "u" else heading or None for heading in block.headings), "u"]
