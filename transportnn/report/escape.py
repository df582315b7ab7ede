"""Keeping a user's text as text in each format."""

import re
import unicodedata

from transportnn.problem.typeset import symbol
from transportnn.report.numbers import SUPERSCRIPTS

_LATEX = {char: f"\\{char}" for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",  # After the end of a row, a bracket or a star would be read as its option.
    "*": "{*}",
    "×": r"$\times$",
    "−": "$-$",
    "–": "--",
    "ε": r"$\varepsilon$",
}


def one_line(text: str) -> str:
    """``text`` with no line breaks and no control characters, which could drive a terminal."""
    return "".join(char if char.isprintable() else "�" for char in " ".join(text.split()))


def for_markdown(text: str) -> str:
    """For use within a line or a table's cell. GitHub takes a dollar for text only inside a ``span``."""
    return re.sub(r"[\\`*_\[\]<>|#&~]", r"\\\g<0>", one_line(text)).replace("$", "<span>$</span>")


def for_latex(text: str) -> str:
    """For text mode, with no package.

    >>> print(for_latex("5% of 10⁻³"))
    5\\% of 10$^{-3}$
    """
    escaped = "".join(map(_latex_char, one_line(text)))
    return re.sub(f"[{SUPERSCRIPTS}]+", lambda raised: f"$^{{{_lowered(raised[0])}}}$", escaped)


def for_csv(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe marks it as text."""
    return re.sub(r"^[=+\-@]", r"'\g<0>", one_line(text))


def _latex_char(char: str) -> str:
    if char not in _LATEX and unicodedata.name(char, "").startswith("GREEK"):
        return f"${symbol(char)}$"
    return _LATEX.get(char, char)


def _lowered(superscripts: str) -> str:
    return superscripts.translate(str.maketrans(SUPERSCRIPTS, "-0123456789"))
