"""Chebyshev polynomials as circuits, at one square each."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from transportnn.arrays import Array
from transportnn.problem.expression import ONE, Expr, apply, linear

Index = tuple[int, ...]
"""A degree for each variable."""


def shared(expr: Expr) -> Expr:
    """``expr``, computed once however often it is used."""
    return expr if expr.op in ("shared", "input") else apply("shared", expr)


def normalised(expr: Expr, low: float, high: float) -> Expr:
    """``expr`` mapped from ``[low, high]`` onto ``[-1, 1]``."""
    return shared((expr - (low + high) / 2) * (2 / (high - low)))


def polynomials(z: Expr, degree: int) -> list[Expr]:
    """``T_0(z), …, T_degree(z)``, by ``T_2j = 2 T_j² - 1`` and ``T_2j+1 = 2 T_j T_j+1 - T_1``."""
    found = {0: ONE, 1: z}
    for j in range(1, degree // 2 + 2):
        found[2 * j] = shared(2 * found[j] ** 2 - 1)
        if j > 1:
            both = (found[j - 1] + found[j]) ** 2
            found[2 * j - 1] = shared(both - (found[2 * j - 2] + found[2 * j]) / 2 - 1 - z)
    return [found[j] for j in range(degree + 1)]


def series(z: Expr, coefficients: Array) -> Expr:
    """``Σ coefficients[j] T_j(z)``."""
    return linear(zip(coefficients.tolist(), polynomials(z, len(coefficients) - 1), strict=True))


def coefficients_of(values: Array) -> Array:
    """The series that takes these values at `nodes`, by a cosine transform."""
    spectrum = np.fft.rfft(np.concatenate([values[::-1], values[1:-1]])).real / (len(values) - 1)
    spectrum[[0, -1]] /= 2
    return spectrum


def nodes(low: float, high: float, degree: int) -> Array:
    """The ``degree + 1`` Chebyshev points of the second kind, in ascending order."""
    return np.clip(low + (high - low) * np.sin(np.linspace(0, np.pi / 2, degree + 1)) ** 2, low, high)


def tensor_products(wanted: Iterable[Sequence[tuple[Expr, int]]]) -> dict[tuple[tuple[Expr, int], ...], Expr]:
    """``Π T_j(z)`` for each list of ``(z, j)``, sharing what they have in common.

    A product costs two squares, but only one, ``(a + b)²``, where ``a²`` and ``b²`` serve others too.
    """
    keys = list(dict.fromkeys(tuple(key[: end + 1]) for key in wanted for end in range(len(key))))
    highest: dict[Expr, int] = {}
    for z, degree in (key[-1] for key in keys):
        highest[z] = max(degree, highest.get(z, 0))
    tables = {z: polynomials(z, 2 * degree) for z, degree in highest.items()}
    uses = Counter(part for key in keys if len(key) > 1 for part in (key[:-1], key[-1:]))
    found: dict[tuple[tuple[Expr, int], ...], Expr] = {(): ONE}

    def square(key: tuple[tuple[Expr, int], ...]) -> Expr:
        return (tables[key[0][0]][2 * key[0][1]] + 1) / 2 if len(key) == 1 else found[key] ** 2

    def is_cheap(key: tuple[tuple[Expr, int], ...]) -> bool:
        return uses[key] > 1 or (len(key) == 1 and 2 * key[0][1] <= highest[key[0][0]])

    for key in keys:
        last = found[key[-1:]] = tables[key[-1][0]][key[-1][1]]
        if len(key) > 1 and is_cheap(key[:-1]) and is_cheap(key[-1:]):
            found[key] = shared(((found[key[:-1]] + last) ** 2 - square(key[:-1]) - square(key[-1:])) / 2)
        elif len(key) > 1:
            found[key] = shared(found[key[:-1]] * last)
    return found
