"""Pieces of messages that repeat what a user wrote."""

from collections.abc import Iterable
from difflib import get_close_matches

_LONGEST_QUOTE = 60  # Enough to recognise, and short enough for one line.
_LONGEST_LIST = 12  # Every key of a problem file fits.


def quoted(text: str) -> str:
    """``text`` in quotation marks, cut short if it is long, with control characters spelt out."""
    shown = "".join(char if char.isprintable() else repr(char)[1:-1] for char in text[:_LONGEST_QUOTE])
    return f'"{shown}…"' if len(text) > _LONGEST_QUOTE else f'"{shown}"'


def suggestion(word: str, choices: Iterable[str]) -> str:
    """``Did you mean "omega"?`` for the choice nearest to ``word``, or nothing if none is near."""
    folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word[:_LONGEST_QUOTE].casefold(), folded, n=1)
    return f"Did you mean {quoted(folded[nearest[0]])}?" if nearest else ""


def listed(names: Iterable[str]) -> str:
    """``t, x, omega``, with the middle of a long list left out."""
    shown = list(names)
    if len(shown) > _LONGEST_LIST:
        shown[_LONGEST_LIST - 2 : -1] = ["…"]
    return ", ".join(shown)
