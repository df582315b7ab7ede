"""The header of a CSV file: where it is, what separates its cells, and which column holds each input."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from transportnn.errors import InputError
from transportnn.problem.syntax import plain
from transportnn.wording import listed, quoted, suggestion

MAX_TITLE_ROWS = 50  # Above the header.

_SEPARATORS = ",;\t| "


@dataclass(frozen=True)
class Header:
    """The row that names every input."""

    row: int
    separator: str
    headings: tuple[str, ...]
    columns: tuple[int, ...]
    """The column of each input."""


def find_header(lines: Iterable[str], inputs: Sequence[str], file: str) -> Header:
    """Read ``lines`` up to the first that names every input, under any of the usual separators."""
    nearest: tuple[list[str], list[str]] = ([], list(inputs))
    for row, line in enumerate(islice(lines, MAX_TITLE_ROWS + 1), 1):
        for separator in _SEPARATORS:
            headings = _split(line, separator)
            matches = _match(headings, inputs)
            missing = [name for name in inputs if not matches[name]]
            if not missing:
                for name in (name for name in inputs if len(matches[name]) > 1):
                    raise InputError(f"{file}, row {row}: two columns are named {quoted(name)}. Rename one.")
                return Header(row, separator, tuple(headings), tuple(matches[name][0] for name in inputs))
            if len(missing) < len(nearest[1]):
                nearest = headings, missing
    headings, missing = nearest
    if not headings:
        raise InputError(f"{file}: no row names the network's inputs. Add a header with {listed(inputs)}.")
    remedy = suggestion(missing[0], set(headings) - set(inputs)) or f"The inputs are {listed(inputs)}."
    raise InputError(f"{file}: no column is named {quoted(missing[0])}. {remedy}")


def _split(line: str, separator: str) -> list[str]:
    try:
        # numpy.savetxt starts a header with "# ".
        cells = next(csv.reader([line.removeprefix("# ")], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def _match(headings: Sequence[str], inputs: Sequence[str]) -> dict[str, list[int]]:
    """The columns that could hold each input: those with its name, or else with it in another case."""
    names = set(inputs)
    exact: dict[str, list[int]] = defaultdict(list)
    folded: dict[str, list[int]] = defaultdict(list)
    for column, heading in enumerate(map(plain, headings)):
        (exact[heading] if heading in names else folded[heading.casefold()]).append(column)
    return {name: exact.get(name) or folded.pop(name.casefold(), []) for name in inputs}
