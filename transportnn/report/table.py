"""A table of values, and its forms in Markdown, LaTeX and CSV."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import quote

from transportnn.report.escape import for_csv, for_latex, for_markdown

_NOTHING = "–"


@dataclass(frozen=True)
class Link:
    """Text that Markdown shows as a link to a file."""

    text: str
    path: str

    def __str__(self) -> str:
        return self.text

    def markdown(self) -> str:
        """The link in Markdown."""
        return f"[{for_markdown(self.text)}]({quote(self.path, errors='surrogateescape')})"


@dataclass(frozen=True)
class Column:
    """How to head and show one quantity."""

    heading: str
    key: str
    """Its name in CSV. A pair of values has two names, with a comma between them."""
    show: Callable[[Any], str] | None = None
    """Formats a number, which is set flush right. ``None`` for text."""


@dataclass(frozen=True)
class Table:
    """Rows of unformatted values. ``None`` stands for no value."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]

    def only(self, keys: Iterable[str]) -> Self:
        """The columns with these keys, in this order."""
        positions = list(map([column.key for column in self.columns].index, keys))
        rows = [[row[position] for position in positions] for row in self.rows]
        return replace(self, columns=[self.columns[position] for position in positions], rows=rows)

    def trimmed(self) -> Self:
        """Without the columns that have no value."""
        filled = (i for i in range(len(self.columns)) if any(row[i] is not None for row in self.rows))
        return self.only(self.columns[i].key for i in filled)

    def cells(self, row: Sequence[Any]) -> list[str]:
        """A row as plain text."""
        pairs = zip(self.columns, row, strict=True)
        return [_NOTHING if value is None else (column.show or str)(value) for column, value in pairs]

    def markdown(self) -> str:
        """A table for GitHub."""
        lines = [
            [for_markdown(column.heading) for column in self.columns],
            ["--:" if column.show else ":--" for column in self.columns],
        ]
        for row in self.rows:
            pairs = zip(row, self.cells(row), strict=True)
            lines.append([v.markdown() if isinstance(v, Link) else for_markdown(text) for v, text in pairs])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def latex(self) -> str:
        r"""A ``tabular`` to ``\input``."""
        heading, *body = (
            " & ".join(map(for_latex, cells)) + r" \\"
            for cells in ([column.heading for column in self.columns], *map(self.cells, self.rows))
        )
        alignment = "".join("r" if column.show else "l" for column in self.columns)
        opening = [
            "% Written by transportnn. Needs the package booktabs.",
            rf"\begin{{tabular}}{{{alignment}}}",
        ]
        return "\n".join(
            [*opening, r"\toprule", heading, r"\midrule", *body, r"\bottomrule", "\\end{tabular}\n"]
        )

    def csv(self) -> str:
        """Every digit of every value."""
        names = [column.key.split(",") for column in self.columns]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(name for group in names for name in group)
        for row in self.rows:
            writer.writerow(
                f for value, group in zip(row, names, strict=True) for f in _fields(value, len(group))
            )
        return text.getvalue()

    def files(self, stem: str) -> dict[str, bytes]:
        """The CSV and LaTeX files, by name."""
        return {f"{stem}.csv": self.csv().encode(), f"{stem}.tex": self.latex().encode()}


def _fields(value: Any, count: int) -> Sequence[Any]:
    if isinstance(value, str | Link):
        return [for_csv(str(value))]
    return value if isinstance(value, tuple) else [value] * count
