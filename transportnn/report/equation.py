"""A problem as typeset mathematics in Markdown."""

from collections.abc import Sequence

from transportnn.problem.problem import Problem
from transportnn.problem.typeset import typeset

_LINE = 200  # Characters of LaTeX that usually fit the width of a page on GitHub.


def equation_blocks(problem: Problem) -> list[str]:
    """The equation, its data and its box, as ``math`` fences."""
    parts = typeset(problem)
    # A user's own name keeps its letter.
    declared = dict(parts.inputs + parts.definitions)
    u, v, a, f = (rf"\hat{{{letter}}}" if letter in declared else letter for letter in "uVaf")
    transport = rf"\nabla \cdot ({v} {u})" if problem.conservative else rf"{v} \cdot \nabla {u}"
    left = rf"\partial_t {u} + {transport}" + (f" + {a} {u}" if parts.damping else "")
    equation = [f"{left} = {f if parts.source else 0}", rf"{u}(0, \cdot) = {parts.initial}"]
    data = [f"{v}_{{{coordinate}}} = {speed}" for coordinate, speed in parts.velocity]
    data += [f"{name} = {term}" for name, term in ((a, parts.damping), (f, parts.source)) if term]
    data += [f"{name} = {value}" for name, value in parts.definitions]
    box = [rf"{name} \in {interval}" for name, interval in parts.inputs]
    return [f"```math\n{line}\n```" for group in (equation, data, box) for line in _lines(group)]


def _lines(statements: Sequence[str]) -> list[str]:
    lines = [statements[0]]
    for statement in statements[1:]:
        if len(lines[-1]) + len(statement) > _LINE:
            lines.append(statement)
        else:
            lines[-1] += rf", \qquad {statement}"
    return lines
