import csv
import html
import io
import re

import pytest
from markdown_it import MarkdownIt

from transportnn.report import numbers
from transportnn.report.table import Column, Link, Table

AWKWARD = ["a|b", "$x$ and $y$", "<b>bold</b>", "[red](x)", "*_`#", "&amp;", "back\\", "~~gone~~", "5%"]


def one_column(*values):
    return Table([Column("Name", "name")], [[value] for value in values])


@pytest.mark.parametrize("text", AWKWARD)
@pytest.mark.parametrize("as_link", [False, True])
def test_text_stays_text_in_markdown(text, as_link):
    table = one_column(Link(text, f"{text}/report.md") if as_link else text)
    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(table.markdown())
    (cell,) = re.findall("<td[^>]*>(.*)</td>", rendered)
    assert cell.count("$") == cell.count("<span>$</span>")
    assert html.unescape(re.sub("</?(span|a)( [^>]*)?>", "", cell)) == text


def test_text_stays_text_in_latex():
    rows = one_column("5% & $1_{a}^b", "[red]\\", "ω", numbers.count(38_100_000)).latex().splitlines()[5:-2]
    assert rows == [
        r"5\% \& \$1\_\{a\}\textasciicircum{}b \\",
        r"{[}red]\textbackslash{} \\",
        r"$\omega$ \\",
        r"3.81$\times$10$^{7}$ \\",
    ]


def test_csv_keeps_every_digit_and_runs_no_formula():
    columns = [
        Column("Name", "name"),
        Column("W", "w", numbers.count),
        Column("95%", "low,high", numbers.interval),
    ]
    table = Table(columns, [['=1,"2"', 10**25 + 1, (-0.1, 1 / 3)], ["b", None, None]])
    assert list(csv.reader(io.StringIO(table.csv()))) == [
        ["name", "w", "low", "high"],
        ['\'=1,"2"', str(10**25 + 1), "-0.1", repr(1 / 3)],
        ["b", "", "", ""],
    ]
