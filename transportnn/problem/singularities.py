"""Removable singularities, such as ``sin(r) / r``, mended for evaluation.

At the singular point such a quotient reads 0/0, and near it cancellation can take all its digits, as
in ``(1 - cos x) / x²``. Both are cured by a polynomial through values a little farther out.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.polynomial.polynomial import polyvander

from transportnn.arrays import Array
from transportnn.problem.derivative import derivative
from transportnn.problem.expression import (
    Expr,
    apply,
    linear,
    ordered,
    product,
    rebuild,
    substitute,
    variable,
    where,
)
from transportnn.problem.univariate import Dominators, Z

Sampler = Callable[[Expr, Array], Array]
"""Evaluates a formula in `Z` as it is written."""

_RADII = 2.0 ** np.arange(-70, 30, 0.5)
_OUTSIDE, _INSIDE = np.arange(1.0, 9), np.array([0.618, 0.236])  # Multiples of a radius.
_AGREEMENT = 10.0 ** np.arange(-14, -6)  # A pole or a jump never reaches any of these.
_ROUND_OFF = 2.0**-53


def mended(roots: Sequence[Expr], sample: Sampler) -> Sequence[Expr]:
    """``roots`` with each quotient of functions of one variable continued across its removable points."""
    order = ordered(roots)
    if not any(map(_is_quotient, order)):
        return roots
    dominators = Dominators()
    new: dict[Expr, Expr] = {}
    for expr in order:
        new[expr] = rebuild(expr, [new[arg] for arg in expr.args])
        if _is_quotient(new[expr]):
            groups = dominators.groups(list(zip(new[expr].args, new[expr].data, strict=True)))
            new[expr] = product((_mend(product(group), dominators, sample), 1.0) for group in groups)
    return [new[root] for root in roots]


def _is_quotient(expr: Expr) -> bool:
    return expr.op == "product" and min(expr.data) < 0 < max(expr.data)


def _mend(expr: Expr, dominators: Dominators, sample: Sampler) -> Expr:
    if not _is_quotient(expr):
        return expr
    argument, curve = dominators.template(expr)
    patched = _patched(curve, sample)
    return expr if patched is curve else substitute([patched], {Z: argument})[0]


@lru_cache(maxsize=256)
def _patched(curve: Expr, sample: Sampler) -> Expr:
    affine = [expr for expr in ordered([curve]) if expr.op == "linear" and expr.args == (Z,)]
    candidates = np.unique([0.0, *(-expr.data[0] / expr.data[1] for expr in affine)])
    result = curve
    for centre in candidates[np.isnan(sample(curve, candidates))].tolist():
        if patch := _patch(curve, centre, sample):
            radius, coefficients = patch
            local = (Z - centre) / radius
            polynomial = linear((c, local**power) for power, c in enumerate(coefficients.tolist()))
            result = where(radius - apply("abs", Z - centre), polynomial, result)
    return result


def _patch(curve: Expr, centre: float, sample: Sampler) -> tuple[float, Array] | None:
    """The radius within which rounding spoils ``curve``, and the polynomial to use there, if one fits."""

    def values(nodes: Array, formula: Expr = curve) -> Array:
        return sample(formula, (centre + np.outer(_RADII, nodes)).ravel()).reshape(len(_RADII), -1)

    sides = [side for side in (-1.0, 1.0) if np.isfinite(values(side * _INSIDE)).any()]
    if not sides:
        return None
    outside, inside = (np.concatenate([side * nodes for side in sides]) for nodes in (_OUTSIDE, _INSIDE))
    outside = outside[np.abs(outside) <= len(_OUTSIDE) // len(sides)]
    known, expected = values(outside), values(inside)
    with np.errstate(all="ignore"):
        polynomials = known @ np.linalg.inv(polyvander(outside, len(outside) - 1)).T
        misses = np.abs(polynomials @ polyvander(inside, len(outside) - 1).T - expected).max(axis=1)
        misses /= np.abs(known).max(axis=1)
        noise = values(inside, _rounding_error(curve)).max(axis=1) / np.abs(known).max(axis=1)
    # Only values that rounding spoils may be replaced. Farther out, an asymptote could pass for the curve.
    for agreement in _AGREEMENT:
        sound = np.flatnonzero(noise < agreement / 4)
        if len(sound) and misses[sound[0]] < agreement:
            return float(_RADII[sound[0]]), polynomials[sound[0]]
    return None


def _rounding_error(curve: Expr) -> Expr:
    """A first-order bound on what rounding each operation adds to the error of ``curve``."""
    free, effects = variable(1), []
    for expr in ordered([curve]):
        slope = derivative(substitute([curve], {expr: free})[0], 1)
        effects.append((_ROUND_OFF, apply("abs", expr * substitute([slope], {free: expr})[0])))
    return linear(effects)
