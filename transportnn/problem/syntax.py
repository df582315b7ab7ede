"""The grammar of formulas: text in, a syntax tree out. Nothing here runs a formula as code.

From the loosest binding to the tightest: ``or``, ``and``, ``not``, comparisons, ``+ -``, ``* /``,
a sign, ``^``. Powers group from the right, so ``-x^2`` is ``-(x^2)`` and ``2^3^2`` is 512.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from transportnn.errors import InputError
from transportnn.wording import quoted, suggestion

MAX_DEPTH = 150  # Horner's rule to degree 49, and a few frames a level stay within Python's stack.

KEYWORDS = ("and", "or", "not")
UNARY_FUNCTIONS = ("sin", "cos", "tan", "exp", "log", "sqrt", "sinh", "cosh", "tanh", "atan", "abs")
_USAGE = {name: f"{name}(x)" for name in UNARY_FUNCTIONS} | {
    "min": "min(a, b)",
    "max": "max(a, b)",
    "sum": "sum(expression, j, first, last)",
    "where": "where(condition, a, b)",
}
_SYNONYMS = {"ln": "log", "arctan": "atan"}
_RECIPES = {
    "sign": "where(x < 0, -1, 1)",
    "heaviside": "where(x < 0, 0, 1)",
    "pow": "x^y",
    "log10": "log(x)/log(10)",
    "log2": "log(x)/log(2)",
}
"""For functions of other languages, whose nearest spelling here would mean something else."""
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("−–—‐", "-")
    | dict.fromkeys("·⋅×∗", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | {"≤": "<=", "≥": ">="}
)
_SUPERSCRIPT = re.compile("[⁺⁻⁽⁾⁰¹²³⁴⁵⁶⁷⁸⁹ⁱⁿ]+")
_FRACTION = re.compile("[¼-¾⅐-⅞]")
_NAME = r"[^\W\d]\w*"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|(?P<symbol>(?:{'|'.join(KEYWORDS)})\b|[<>=!]=|\*\*|[^\w\s])|(?P<name>{_NAME})|(?P<other>\S)"
)
_DECIMAL_POINT = "Write decimals with a point, as in 0.5."


class FormulaError(InputError):
    """A fault in a formula. The message continues a sentence whose subject is the formula's key."""


class Binding(IntEnum):
    """How tightly an operation holds its operands."""

    OR, AND, NOT, COMPARE, ADD, MULTIPLY, NEGATE, POWER, ATOM = range(9)


_INFIX = {
    "or": Binding.OR,
    "and": Binding.AND,
    **dict.fromkeys(("<", "<=", ">", ">="), Binding.COMPARE),
    **dict.fromkeys("+-", Binding.ADD),
    **dict.fromkeys("*/", Binding.MULTIPLY),
    **dict.fromkeys(("^", "**"), Binding.POWER),
}


@dataclass(frozen=True)
class Tree:
    """A formula as it was written, less its parentheses."""

    kind: str
    """``number``, ``name``, ``element``, ``call``, or the name of a `Binding` in lower case."""
    text: str = ""
    """The digits of a number, or the name of a variable, a family or a function."""
    args: tuple[Tree, ...] = ()
    operators: tuple[str, ...] = ()
    """Those between the ``args`` of a chain such as ``a - b + c``."""
    depth: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "depth", 1 + max((arg.depth for arg in self.args), default=0))
        _check_depth(self.depth)

    @property
    def is_condition(self) -> bool:
        """Whether this is true or false, and not a number."""
        return self.kind in ("compare", "and", "or", "not")


def parse(text: str) -> Tree:
    """The tree of a formula whose value is a number."""
    parser = _Parser(plain(text))
    tree = parser.expression(Binding.OR)
    parser.expect("")
    _check_kinds([tree], conditions=False)
    return tree


def plain(text: str) -> str:
    """``text`` with the typography of a paper, such as ``−``, ``·`` and ``²``, as it would be typed."""
    grouped = _FRACTION.sub(r"(\g<0>)", _SUPERSCRIPT.sub(r"^(\g<0>)", text))
    return unicodedata.normalize("NFKC", grouped).translate(_TYPOGRAPHY)


def is_name(text: str) -> bool:
    """Whether a formula can refer to ``text``."""
    return re.fullmatch(_NAME, text) is not None and text not in KEYWORDS


def free_names(tree: Tree) -> list[str]:
    """The names that ``tree`` uses and does not bind in a ``sum``, in order of appearance."""
    if tree.kind == "call" and tree.text == "sum":
        body, index, first, last = tree.args
        names = [name for name in free_names(body) if name != index.text]
        names += free_names(first) + free_names(last)
    else:
        names = [tree.text] if tree.kind in ("name", "element") else []
        names += [name for arg in tree.args for name in free_names(arg)]
    return list(dict.fromkeys(names))


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


class _Parser:
    """Precedence climbing. A chain at one level is one node, so a long sum does not nest."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = (
            _Token(str(match.lastgroup), match[0], match.start()) for match in _TOKEN.finditer(text)
        )
        self.last = self.next = _Token("start", "", 0)
        self.depth = 0
        self.take()

    def take(self) -> _Token:
        self.last, self.next = self.next, next(self.tokens, _Token("end", "", len(self.text)))
        return self.last

    def expect(self, text: str) -> None:
        if self.next.text != text:
            raise self.misplaced(text)
        self.take()

    def expression(self, loosest: int) -> Tree:
        self.depth += 1
        _check_depth(self.depth)
        tree = self.operand()
        while (binding := _INFIX.get(self.next.text)) is not None and binding >= loosest:
            operands, operators = [tree], []
            while _INFIX.get(self.next.text) is binding:
                operators.append(self.take().text)
                operands.append(self.expression(binding if binding is Binding.POWER else binding + 1))
            tree = _operation(binding, operands, operators)
        self.depth -= 1
        return tree

    def operand(self) -> Tree:
        if self.next.kind not in ("number", "name") and self.next.text not in ("(", "+", "-", "not"):
            where = f"has {quoted(self.next.text)}{self.context()}" if self.next.text else "ends"
            raise FormulaError(f'{where} where a number, a name or "(" should come.{self.remedy()}')
        token = self.take()
        if token.text == "(":
            tree = self.expression(Binding.OR)
            self.expect(")")
            return tree
        if token.text == "+":
            return self.expression(Binding.NEGATE)
        if token.kind == "symbol":
            binding = Binding.NOT if token.text == "not" else Binding.NEGATE
            return _operation(binding, [self.expression(binding)], [])
        if token.kind == "name" and self.next.text == "(":
            return self.call(token.text)
        if token.kind == "name" and self.next.text == "[":
            self.take()
            index = self.expression(Binding.ADD)
            self.expect("]")
            _check_kinds([index], conditions=False)
            return Tree("element", token.text, (index,))
        return Tree(token.kind, token.text)

    def call(self, written: str) -> Tree:
        name = _SYNONYMS.get(written.lower(), written.lower())
        if name in _RECIPES:
            raise FormulaError(f"calls {quoted(written)}, which is not a function. Write {_RECIPES[name]}.")
        if name not in _USAGE:
            remedy = suggestion(name, _USAGE) or f"The functions are {', '.join(_USAGE)}."
            raise FormulaError(
                f"calls {quoted(written)}, which is not a function. {remedy} A product needs a *."
            )
        start = self.take().start
        args = [self.expression(Binding.OR)]
        while self.next.text == ",":
            self.take()
            args.append(self.expression(Binding.OR))
        self.expect(")")
        _check_call(name, args, self.text[start : self.last.start])
        return Tree("call", name, tuple(args))

    def misplaced(self, expected: str) -> FormulaError:
        """The fault when a complete operand is followed by neither an operator nor ``expected``."""
        if not self.next.text:
            return FormulaError(f'ends without a closing "{expected}". Add one.')
        if self.last.text in _USAGE:
            return FormulaError(f"has {self.last.text} without parentheses. Write {_USAGE[self.last.text]}.")
        raised = re.search(r"\b(\w+)(\^|\*\*)[(\d)]+ *$", self.text[: self.next.start][-20:])
        if raised and raised[1] in UNARY_FUNCTIONS:
            return FormulaError(f"has a power before the argument of {raised[1]}. Write {raised[1]}(x)^2.")
        if self.next.text == "(" or (self.next.kind in ("number", "name") and self.next.text != "if"):
            pair = self.text[self.last.start : self.next.start] + self.next.text
            product = f"{self.last.text}*{self.next.text}"
            return FormulaError(
                f"lacks an operator in {quoted(pair)}. For a product, write {quoted(product)}."
            )
        return FormulaError(f"has an unexpected {quoted(self.next.text)}{self.context()}.{self.remedy()}")

    def context(self) -> str:
        before = self.text[: self.next.start].strip()
        return f" after {quoted(before[-20:])}" if before else ""

    def remedy(self) -> str:
        remedies = {
            ",": f" {_DECIMAL_POINT}",
            "|": " Write abs(x) for |x|, and join conditions with the word or.",
            "&": " Join conditions with the word and.",
            "√": " Write sqrt(x).",
            "if": " Write where(condition, a, b).",
            **dict.fromkeys(".\\", " A name takes no prefix: write exp(x), not np.exp(x) or \\exp(x)."),
            **dict.fromkeys(("=", "==", "!="), " Give only the value; conditions use <, <=, > and >=."),
            **dict.fromkeys("[]{}", " Group with parentheses."),
            ")": " Check that the parentheses pair up.",
        }
        return remedies.get(self.next.text, "")


def _operation(binding: Binding, operands: list[Tree], operators: list[str]) -> Tree:
    _check_kinds(operands, conditions=binding <= Binding.NOT)
    return Tree(binding.name.lower(), "", tuple(operands), tuple(operators))


def _check_call(name: str, args: list[Tree], written: str) -> None:
    usage = _USAGE[name]
    needed = usage.count(",") + 1
    between_digits = re.search(r"\d,\d+", written)
    split_number = re.search(r"[(,]-?\d+,\d+(,|$)", written) and any(map(free_names, args))
    if len(args) > needed and between_digits and (split_number or re.search(r", |[-+*/] ?0,\d", written)):
        # min and max take any number of arguments, so they would misread max(0, 1 - 0,5*x) and min(x,0,5).
        raise FormulaError(
            f"has {quoted(between_digits[0])} in {name}, which looks like a decimal comma. "
            f"{_DECIMAL_POINT} Between arguments, put a space after the comma."
        )
    if len(args) < needed or (len(args) > needed and name not in ("min", "max")):
        remedy = f" {_DECIMAL_POINT}" if between_digits and len(args) > needed else ""
        raise FormulaError(f"gives {name} {len(args)} argument(s), but its form is {usage}.{remedy}")
    if name == "sum" and args[1].kind != "name":
        raise FormulaError(f"needs the name of an index as the second argument of sum: {usage}.")
    conditions = 1 if name == "where" else 0
    _check_kinds(args[:conditions], conditions=True)
    _check_kinds(args[conditions:], conditions=False)


def _check_kinds(trees: list[Tree], *, conditions: bool) -> None:
    if all(tree.is_condition == conditions for tree in trees):
        return
    if conditions:
        raise FormulaError("has a number where a condition should be. Compare it, as in x > 0.")
    raise FormulaError("uses a condition as a number. Write where(condition, 1, 0).")


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise FormulaError(f"nests deeper than the limit of {MAX_DEPTH} levels. Name its parts under define.")
