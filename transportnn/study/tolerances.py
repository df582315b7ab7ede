"""Tolerances as users write them: one value, a list, or a geometric range."""

import math
from collections.abc import Iterable

from transportnn.errors import InputError, LimitError

DEFAULT_RANGE = "1e-1..1e-4"
MOST_TOLERANCES = 100  # A range over all that float64 resolves has 33.

_PER_DECADE = 2
_DIGITS = 3  # Of a value inside a range, so that the number in a report is the one that was used.


def tolerance(given: str | float) -> float:
    """One positive, finite number."""
    try:
        eps = float(given)
    except (TypeError, ValueError):
        eps = math.nan
    if not 0 < eps < math.inf:
        raise InputError(f'The tolerance "{given}" is not a positive number such as 1e-3.')
    return eps


def tolerances(given: str | float | Iterable[float]) -> tuple[float, ...]:
    """The distinct tolerances in ``given``, from the largest to the smallest.

    >>> tolerances("1e-1..1e-2,1e-4")
    (0.1, 0.0316, 0.01, 0.0001)
    """
    if isinstance(given, str):
        values = {eps for part in given.split(",") for eps in _value_or_range(part)}
    else:
        values = set(map(tolerance, given if isinstance(given, Iterable) else [given]))
    if not values:
        raise InputError("Give at least one tolerance.")
    if len(values) > MOST_TOLERANCES:
        raise LimitError(f"A study may have {MOST_TOLERANCES} tolerances, and this one has {len(values)}.")
    return tuple(sorted(values, reverse=True))


def as_option(values: tuple[float, ...]) -> str:
    """Text that `tolerances` reads as exactly these values."""
    span = f"{values[0]!r}..{values[-1]!r}"
    return (
        span if len(values) > 2 and set(_value_or_range(span)) == set(values) else ",".join(map(repr, values))
    )


def _value_or_range(text: str) -> list[float]:
    first, dots, last = text.partition("..")
    if not dots:
        return [tolerance(text)]
    if last.startswith("."):  # Is 1...001 from 1 to .001, or from 1. to 001?
        raise InputError(f'The range "{text}" has three dots. Write it as in {DEFAULT_RANGE}.')
    ends = [tolerance(first), tolerance(last)]
    low, high = sorted(map(math.log10, ends))
    steps = round(_PER_DECADE * (high - low))
    return ends + [float(f"{10 ** (low + (high - low) * i / steps):.{_DIGITS}g}") for i in range(1, steps)]
