"""Equal ways to write a right-hand side, of which the one with the fewest gates is taken."""

from collections.abc import Sequence

from transportnn.construct.compact.chebyshev import shared
from transportnn.construct.compact.gates import cost_of
from transportnn.problem.expression import (
    Expr,
    apply,
    linear,
    ordered,
    product,
    rebuild,
    substitute,
    terms,
    variable,
)

_MOST_WAVES = 4  # A product of more sines becomes too long a sum.


def cheapest_times(factor: Expr, slopes: Sequence[Expr], moving: Sequence[int]) -> list[Expr]:
    """``factor * slope`` for each slope, written to cost least when only the ``moving`` inputs change."""
    variants = []
    for forms in dict.fromkeys([tuple(slopes), _waves_added(slopes)]):
        variants.append([factor * form for form in forms])
        spread = ((terms(form)) for form in forms)
        variants.append([linear((c, factor * term) for c, term in parts) + a * factor for a, parts in spread])
    return min(variants, key=lambda variant: stage_cost(variant, moving))


def stage_cost(slopes: Sequence[Expr], moving: Sequence[int]) -> float:
    """About how many squares one more stage takes, with a small share of what all stages have in common."""
    moved = {variable(index): shared(variable(index) + 1) for index in moving}
    return cost_of(*slopes, *substitute(slopes, moved)) - 0.9 * cost_of(*slopes)


def _waves_added(roots: Sequence[Expr]) -> tuple[Expr, ...]:
    """``roots`` with products of sines and cosines turned into sums of them."""
    new: dict[Expr, Expr] = {}
    for expr in ordered(roots):
        rebuilt = rebuild(expr, [new[arg] for arg in expr.args])
        new[expr] = _as_sum(rebuilt) if rebuilt.op == "product" else rebuilt
    return tuple(new[root] for root in roots)


def _as_sum(expr: Expr) -> Expr:
    pairs = list(zip(expr.args, expr.data, strict=True))
    waves = [(base, power) for base, power in pairs if base.op in ("sin", "cos") and power in (1, 2, 3, 4)]
    if not 2 <= sum(power for _, power in waves) <= _MOST_WAVES:
        return expr
    # The product as Σ amplitude · e^(i phase).
    spectrum: dict[Expr, complex] = {linear([]): 1}
    for base in (base for base, power in waves for _ in range(int(power))):
        halves = (0.5, 0.5) if base.op == "cos" else (-0.5j, 0.5j)
        previous, spectrum = spectrum, {}
        for phase, amplitude in previous.items():
            for sign, half in zip((1, -1), halves, strict=True):
                key = phase + sign * base.args[0]
                spectrum[key] = spectrum.get(key, 0) + amplitude * half
    parts = []
    for phase, amplitude in spectrum.items():
        sign = -1 if terms(phase)[1] and terms(phase)[1][0][0] < 0 else 1
        parts += [
            (amplitude.real, apply("cos", sign * phase)),
            (-sign * amplitude.imag, apply("sin", sign * phase)),
        ]
    return linear(parts) * product(pair for pair in pairs if pair not in waves)
