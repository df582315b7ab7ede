"""Removable singularities, such as ``sin(r) / r``, mended for evaluation.

At the singular point such a quotient reads 0/0, and near it cancellation can take all its digits, as
in ``(1 - cos x) / x²``. Both are cured by a polynomial through values a little farther out.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.polynomial.polynomial import polyvander

from transportnn.arrays import Array
from transportnn.problem.expression import (
    Expr,
    apply,
    linear,
    ordered,
    product,
    rebuild,
    substitute,
    where,
)
from transportnn.problem.univariate import Dominators, Z

Sampler = Callable[[Expr, Array], Array]
"""Evaluates a formula in `Z` as it is written."""

_RADII = 2.0 ** np.arange(30, -50, -0.5)
_NODES = (np.array([-4.0, -3, -2, -1, 1, 2, 3, 4]), np.arange(1.0, 8), -np.arange(1.0, 8))
_AGREEMENT = (1e-12, 1e-10, 1e-8)  # Between the limits from two radii. A pole never reaches any.


def mended(roots: Sequence[Expr], sample: Sampler) -> Sequence[Expr]:
    """``roots`` with each quotient of functions of one variable continued across its removable points."""
    order = ordered(roots)
    if not any(map(_is_quotient, order)):
        return roots
    dominators, new = Dominators(), {}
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
    """The widest radius at which the values beyond it agree on a limit, and their polynomial."""
    for agreement in _AGREEMENT:
        for nodes in _NODES:
            values = sample(curve, (centre + np.outer(_RADII, nodes)).ravel()).reshape(len(_RADII), -1)
            with np.errstate(all="ignore"):
                polynomials = values @ np.linalg.inv(polyvander(nodes, len(nodes) - 1)).T
                agree = np.abs(np.diff(polynomials[:, 0])) < agreement * np.abs(values[1:]).max(axis=1)
                settled = np.flatnonzero(agree[:-1] & agree[1:] & (np.ptp(values[:-2], axis=1) > 0))
            if len(settled):
                return float(_RADII[settled[0] + 1]), polynomials[settled[0] + 1]
    return None
