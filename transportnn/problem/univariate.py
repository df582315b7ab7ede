"""Parts of a formula that are functions of one variable in disguise.

In ``y * sin(r) / r`` with ``r = sqrt(x² + y²)``, the last two factors are one smooth function of
``r``, although each alone is harder: that is how a removable singularity is recognised.
"""

from collections.abc import Sequence

from transportnn.problem.expression import Expr, linear, rebuild, variable

Z = variable(0)
"""The variable of a template."""


class Dominators:
    """For each node, the chain of deeper nodes of which it is a function alone."""

    def __init__(self) -> None:
        self._chains: dict[Expr, tuple[Expr, ...]] = {}

    def chain(self, expr: Expr) -> tuple[Expr, ...]:
        """From the deepest such node up to ``expr`` itself. A ``shared`` node hides what is under it."""
        if expr not in self._chains:
            pending = [expr]
            while pending:
                current = pending[-1]
                args = _variables(current)
                unknown = [arg for arg in args if arg not in self._chains]
                if unknown:
                    pending.extend(unknown)
                else:
                    self._chains[pending.pop()] = (*self._common(args), current)
        return self._chains[expr]

    def _common(self, exprs: Sequence[Expr]) -> tuple[Expr, ...]:
        levels = zip(*(self.chain(expr) for expr in exprs), strict=False)
        return tuple(level[0] for level in levels if all(link is level[0] for link in level))

    def groups(self, factors: Sequence[tuple[Expr, float]]) -> list[list[tuple[Expr, float]]]:
        """The factors of a product, gathered into those that are functions of the same variable."""
        groups: dict[Expr, list[tuple[Expr, float]]] = {}
        for factor in factors:
            groups.setdefault(self.chain(factor[0])[0], []).append(factor)
        return list(groups.values())

    def template(self, expr: Expr) -> tuple[Expr, Expr]:
        """``(argument, f)`` with ``expr = f(argument)`` and ``f`` a formula in `Z`."""
        argument = self.chain(expr)[-2]
        new = {argument: Z}

        def visit(current: Expr) -> Expr:
            if current not in new:
                if _variables(current) == [argument] and current.op == "linear" and len(current.args) > 1:
                    new[current] = current.data[0] + current.data[1] * Z
                else:
                    new[current] = rebuild(current, [visit(arg) for arg in current.args])
            return new[current]

        return argument, visit(expr)


def _variables(expr: Expr) -> list[Expr]:
    """What ``expr`` is directly a function of. Sums that differ by a scale and a shift share one."""
    if expr.op == "shared":
        return []
    if expr.op == "linear" and len(expr.args) > 1 and expr.data[:2] != (0.0, 1.0):
        ratios = (float(f"{coefficient / expr.data[1]:.15g}") for coefficient in expr.data[1:])
        return [linear(zip(ratios, expr.args, strict=True))]
    return [arg for arg in expr.args if arg.op != "constant"]
