"""A problem's formulas as LaTeX, in the form in which the user wrote them.

Only commands of ``amsmath`` are used that GitHub's MathJax allows too. There is no ``|`` or ``$``, and
``\\\\`` stands only in the cases of a ``where``, so in Markdown the results belong in ``math`` fences.
"""

import re
import unicodedata
from dataclasses import dataclass

from transportnn.problem.problem import Problem
from transportnn.problem.syntax import UNARY_FUNCTIONS, Binding, Tree, parse

_GREEK = re.compile(
    "alpha|beta|[gG]amma|[dD]elta|epsilon|zeta|eta|[tT]heta|iota|kappa|[lL]ambda|mu|nu|[xX]i|[pP]i|rho|"
    "[sS]igma|tau|[uU]psilon|[pP]hi|chi|[pP]si|[oO]mega"
)  # The letters for which LaTeX has a command.
_BY_NAME = set(UNARY_FUNCTIONS) - {"sqrt", "abs"}  # The functions that have no sign of their own.
_OPERATORS = {"<=": r"\le", ">=": r"\ge", "and": r"\text{ and }", "or": r"\text{ or }"}


@dataclass(frozen=True)
class Typeset:
    """LaTeX for math mode, without delimiters. Each pair is a symbol and what it stands for."""

    inputs: tuple[tuple[str, str], ...]
    """Time, the coordinates, then the parameters, each with its interval. A family is one entry."""
    definitions: tuple[tuple[str, str], ...]
    velocity: tuple[tuple[str, str], ...]
    """Each coordinate with the component of ``V`` along it."""
    initial: str
    source: str | None
    damping: str | None
    """``None`` where the problem has no such term."""


def typeset(problem: Problem) -> Typeset:
    """The data of a problem that was read from a file or a dictionary."""
    document = problem.document
    ranges = {"t": ["0", document["time"]], **document["space"], **document.get("parameters", {})}
    return Typeset(
        inputs=tuple(_input(name, entry) for name, entry in ranges.items()),
        definitions=tuple((symbol(name), latex(text)) for name, text in document.get("define", {}).items()),
        velocity=tuple((symbol(name), latex(text)) for name, text in document["velocity"].items()),
        initial=latex(document["initial"]),
        source=latex(document["source"]) if "source" in document else None,
        damping=latex(document["damping"]) if "damping" in document else None,
    )


def latex(formula: str) -> str:
    r"""One formula as LaTeX.

    >>> print(latex("omega*x^2/2"))
    \frac{\omega x^{2}}{2}
    """
    return _render(parse(formula))


def symbol(name: str, index: str = "") -> str:
    """A name as LaTeX: ``omega`` is a Greek letter, and ``x0`` and ``k_max`` have subscripts."""
    parts = re.fullmatch(r"([^\W\d_]+)(?:(\d+)|_([^\W_]+))", name)
    base, subscripts = (parts[1], [_word(parts[2] or parts[3])]) if parts else (name, [])
    subscript = ", ".join(filter(None, [*subscripts, index]))
    return f"{_word(base)}_{{{subscript}}}" if subscript else _word(base)


def _word(word: str) -> str:
    spelt = _spell_greek(word)
    if _GREEK.fullmatch(spelt):
        return f"\\{spelt}"
    if word.isascii() and (word.isdigit() or (len(word) == 1 and word.isalpha())):
        return word
    if not word.isascii() and any(_GREEK.fullmatch(_spell_greek(char)) for char in word):
        return " ".join(map(_word, word))
    return (r"\mathrm{%s}" if word.isascii() else r"\text{%s}") % word.replace("_", r"\_")


def _spell_greek(word: str) -> str:
    match unicodedata.name(word, "").split() if len(word) == 1 else []:
        case ["GREEK", case, "LETTER", letter]:
            letter = letter.replace("LAMDA", "LAMBDA")  # Unicode's spelling.
            return letter.lower() if case == "SMALL" else letter.capitalize()
    return word


def _input(name: str, entry: list[str] | dict[str, str]) -> tuple[str, str]:
    if isinstance(entry, dict):
        symbols = rf"{symbol(name, '1')}, \dots, {symbol(name, latex(entry['count']))}"
        return symbols, _fenced(", ".join(map(latex, entry["range"])), "[", "]")
    return symbol(name), _fenced(", ".join(map(latex, entry)), "[", "]")


def _render(tree: Tree) -> str:
    args = tree.args
    match tree.kind:
        case "number":
            digits, _, exponent = tree.text.lower().partition("e")
            digits = re.sub(r"^\.", "0.", digits).removesuffix(".")
            power = f"10^{{{float(exponent or 0):.0f}}}"
            return digits if not exponent else power if digits == "1" else rf"{digits} \times {power}"
        case "name" | "element":
            return symbol(tree.text, *map(_render, args))
        case "call":
            return _call(tree.text, args)
        case "multiply":
            return _quotient(args, ("*", *tree.operators))
        case "power":
            return _power(*args)
        case "negate":
            return f"-{_operand(args[0], Binding.MULTIPLY, leading=False)}"
        case "not":
            return rf"\text{{not }} {_operand(args[0], Binding.ADD)}"
    tighter = _binding(tree) + 1
    pieces = [_operand(args[0], tighter)]
    for operator, arg in zip(tree.operators, args[1:], strict=True):
        pieces += [_OPERATORS.get(operator, operator), _operand(arg, tighter, leading=tree.kind != "add")]
    return " ".join(pieces)


def _binding(tree: Tree) -> Binding:
    """How tightly the typeset form of ``tree`` holds together."""
    if tree.kind == "number" and "e" in tree.text.lower():
        return Binding.MULTIPLY
    if tree.kind == "call" and tree.text in ("sum", "where", "sqrt"):
        return Binding.MULTIPLY
    return Binding.__members__.get(tree.kind.upper(), Binding.ATOM)


def _operand(tree: Tree, tightness: int, *, leading: bool = True) -> str:
    """``tree`` in parentheses if it binds too loosely, or if its sign would follow an operator."""
    text = _render(tree)
    return _fenced(text) if _binding(tree) < tightness or (not leading and text.startswith("-")) else text


def _power(base: Tree, exponent: Tree) -> str:
    """``sin(x)^2`` could be read as the sine of a square, so the power goes on the function's name."""
    raised = f"^{{{_render(exponent)}}}"
    if base.kind != "call" or base.text not in _BY_NAME:
        return _operand(base, Binding.ATOM) + raised
    if exponent.kind == "number":  # Not -1, which would name the inverse.
        return _render(base).replace(r"\left(", rf"{raised}\left(", 1)
    return _fenced(_render(base)) + raised


def _quotient(args: tuple[Tree, ...], operators: tuple[str, ...]) -> str:
    sign = "-" if args[0].kind == "negate" and args[0].args[0].kind != "negate" else ""
    factors = list(zip(operators, (args[0].args[0] if sign else args[0], *args[1:]), strict=True))
    above, below = ([arg for operator, arg in factors if operator == side] for side in "*/")
    if not below:
        return sign + _product(above)
    top, bottom = (_render(side[0]) if len(side) == 1 else _product(side) for side in (above, below))
    return rf"{sign}\frac{{{top}}}{{{bottom}}}"


def _product(factors: list[Tree]) -> str:
    """Factors side by side, with a dot where two would run together."""
    pieces: list[str] = []
    for position, factor in enumerate(factors, 1):
        text = _operand(factor, Binding.MULTIPLY, leading=False)
        if position < len(factors) and re.search(r"\\sum_|\\end", text) and not text.startswith(r"\left("):
            text = _fenced(text)  # A sum, or a list of cases, would take in the factors after it.
        words = (r"\mathrm", r"\text")
        if pieces and (
            text[0].isdigit() or text.startswith((*words, r"\frac")) or pieces[-1].startswith(words)
        ):
            pieces.append(r"\cdot")
        pieces.append(text)
    return " ".join(pieces)


def _call(name: str, args: tuple[Tree, ...]) -> str:
    if name == "sum":
        index, first, last = map(_render, args[1:])
        return rf"\sum_{{{index} = {first}}}^{{{last}}} {_operand(args[0], Binding.MULTIPLY, leading=False)}"
    texts = [_render(arg) for arg in args]
    match name:
        case "sqrt":
            return rf"\sqrt{{{texts[0]}}}"
        case "abs":
            return rf"\left\lvert {texts[0]} \right\rvert"
        case "where":
            level, then, otherwise = texts
            rows = rf"{then} & \text{{if }} {level} \\ {otherwise} & \text{{otherwise}}"
            return rf"\begin{{cases}} {rows} \end{{cases}}"
    return f"\\{'arctan' if name == 'atan' else name}{_fenced(', '.join(texts))}"


def _fenced(text: str, opening: str = "(", closing: str = ")") -> str:
    return rf"\left{opening}{text}\right{closing}"
