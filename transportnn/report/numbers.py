"""Numbers as a reader wants them. CSV files and ``rates.json`` keep every digit."""

import re

SUPERSCRIPTS = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = str.maketrans("-0123456789", SUPERSCRIPTS)
LONGEST_COUNT = 10**7
"""Beyond this, digits are harder to compare than exponents."""


def power_of_ten(exponent: float) -> str:
    """``10⁻³``, for the whole number nearest to ``exponent``."""
    return "10" + str(round(exponent)).translate(_RAISED)


def scientific(value: float) -> str:
    """Three digits and a power of ten.

    >>> scientific(0.000812)
    '8.12×10⁻⁴'
    """
    digits, _, exponent = f"{value:.2e}".partition("e")
    return f"{digits}×{power_of_ten(int(exponent))}" if exponent and int(exponent) else f"{value:z.3g}"


def tolerance(eps: float) -> str:
    """Like `scientific`, with no zeros to spare: ``10⁻³``, ``2.5×10⁻³``."""
    return re.sub(r"\.?0+×", "×", scientific(eps)).removeprefix("1×")


def count(number: int) -> str:
    """``2,307``, or ``3.81×10⁷``."""
    return f"{number:,}" if number < LONGEST_COUNT else scientific(number)


def counted(number: int, unit: str) -> str:
    """``1 layer``, ``2,307 weights``."""
    return f"{count(number)} {unit}{'' if number == 1 else 's'}"


def exponent(value: float) -> str:
    """Two decimals, with a true minus sign."""
    return f"{value:z.2f}".replace("-", "−")


def interval(ends: tuple[float, float]) -> str:
    """``1.02 to 1.28``."""
    return " to ".join(map(exponent, ends))
