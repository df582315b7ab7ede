"""Products by sawtooth functions: Proposition 2.5, after Yarotsky (2017), Propositions 2 and 3."""

import math

from transportnn.network.network import Network
from transportnn.network.structured import Structured, concatenate, parallelise, plain
from transportnn.network.wiring import Form, Wiring


def levels_for(error: float) -> int:
    """The fewest levels ``m`` at which a product of factors up to 1 errs by ``4^-m ≤ error``."""
    return max(1, math.ceil(-math.log(error, 4)))


def square(wiring: Wiring, value: Form, levels: int) -> Form:
    """The interpolant of ``value²`` on ``2^levels`` equal pieces of ``[0, 1]``.

    It is ``value - Σ tooth_s / 4^s``, where ``tooth_s`` is the hat function applied ``s`` times.
    """
    total = tooth = wiring.relu(value)
    for level in range(1, levels + 1):
        value = 2 * tooth - 4 * wiring.relu(value - 0.5)
        tooth = wiring.relu(value) if level < levels else value
        total -= tooth * 0.25**level
    return total


def product(wiring: Wiring, first: Form, second: Form, both: Form, levels: int) -> Form:
    """``a b`` to within ``4^-levels``, given ``|a| ≤ 1``, ``|b| ≤ 1`` and ``|a + b|``.

    It is exact where a factor is 0 or 1.
    """
    a, b, mean = (square(wiring, 0.5 * magnitude, levels) for magnitude in (first, second, both))
    return 2 * (mean - a - b)


def product_network(bounds: tuple[float, float], eps: float) -> Network:
    """The product of two inputs, to within ``eps`` while their magnitudes are at most ``bounds``."""
    wiring = Wiring(2)
    a, b = (factor * (1 / bound) for factor, bound in zip(wiring.inputs, bounds, strict=True))
    size_a, size_b, size_sum = (wiring.relu(form) + wiring.relu(-1 * form) for form in (a, b, a + b))
    scale = bounds[0] * bounds[1]
    return wiring.network([scale * product(wiring, size_a, size_b, size_sum, levels_for(eps / scale))])


def multiply(first: Structured, second: Structured, bounds: tuple[float, float], eps: float) -> Structured:
    """``first ⊗ second`` (Proposition 2.5), within ``eps`` of the product of values within ``bounds``."""
    return concatenate(plain(product_network(bounds, eps)), parallelise(first, second))
