"""Problem files: finding them, and reading their YAML with the line of each key."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from transportnn.errors import InputError, LimitError
from transportnn.files import reading
from transportnn.problem.declarations import assemble
from transportnn.problem.document import Key, Origin, as_text, tidy
from transportnn.problem.problem import Problem
from transportnn.problem.syntax import plain
from transportnn.wording import quoted, suggestion

MAX_BYTES = 500_000  # Of the file, and of its text with aliases written out: 100 for each of 4,096 inputs.
MAX_VALUES = 40_000  # Keys and values, aliases written out: 4,096 inputs declared one by one take half.
MAX_NESTING = 20  # A problem needs five levels.

_NULLS = ("", "~", "null", "Null", "NULL")
_INDENT_OR_TAB = re.compile(r"(^[ \t]*[^\s#\0])|\t", re.MULTILINE)
_PLAIN_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map", "int", "float", "bool")}


def load_problem(spec: str | Path, settings: Mapping[str, str | float] | None = None) -> Problem:
    """Read a problem from a YAML file, or a bundled one by its name.

    Each of ``settings`` replaces the entry of that name under ``define``.

    >>> load_problem("random-field", {"D": 2}).inputs
    ('t', 'x', 'eta[1]', 'eta[2]')
    """
    path = _locate(spec)
    origin = Origin(str(path))
    document = tidy(_read(path, origin), origin)
    definitions = document.get("define", {})
    for written, value in (settings or {}).items():
        name = plain(written).strip()
        if name not in definitions:
            remedy = suggestion(name, definitions) or "Only a name under define can be set."
            raise InputError(f"{path}: cannot set {quoted(name)}, which is not under define. {remedy}")
        origin.places["define", name] = f"{path}, --set {name}"
        definitions[name] = as_text(value, ("define", name), origin)
    return assemble(document, path.stem, origin)


def bundled_problems() -> list[Path]:
    """The example problems: inside the package when it is installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    folder = package / "problems" if (package / "problems").is_dir() else package.parent / "problems"
    return sorted(folder.glob("*.yaml"))


def _locate(spec: str | Path) -> Path:
    path = Path(spec)
    with reading(path):
        if path.exists() and not path.is_dir():
            return path
    bundled = {example.stem: example for example in bundled_problems()}
    # The manual's "problems/NAME.yaml" also works away from a checkout.
    as_in_checkout = path == Path("problems", f"{path.stem}.yaml") and not path.parent.exists()
    if path.stem in bundled and (str(spec) == path.stem or as_in_checkout):
        return bundled[path.stem]
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a problem file in it.")
    beside = [str(file) for file in sorted(path.parent.glob("*.y*ml")) if file.stem == path.stem]
    remedy = f"Did you mean {quoted(beside[0])}?" if beside else suggestion(path.stem, bundled)
    remedy = remedy or f"The bundled problems are {', '.join(bundled)}."
    raise InputError(f"{path}: there is no such file or bundled problem. {remedy}")


def _read(path: Path, origin: Origin) -> Any:
    with reading(path), path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise LimitError(f"{path}: a problem file may have at most {MAX_BYTES:,} bytes. Shorten it with sum.")
    try:
        loader = _Loader(content, origin)
        root = loader.get_single_node()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, path) from None
    except yaml.reader.ReaderError as error:
        raise InputError(
            f"{path}: this is not UTF-8 text ({error.reason} at position {error.position}). Save it as UTF-8."
        ) from None
    if root is None:
        raise InputError(f"{path}: the file is empty. A problem needs time, space, velocity and initial.")
    return loader.contents(root, ())


def _syntax_error(error: yaml.MarkedYAMLError, path: Path) -> InputError:
    # An unclosed bracket or quote is noticed lines after it opens, so both lines are named.
    lines = sorted({mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark})
    cause = ", ".join(filter(None, (error.context, error.problem)))
    since = f" (from line {lines[0]})" if len(lines) > 1 else ""
    return InputError(
        f"{path}, line {lines[-1]}: this is not valid YAML: {cause}{since}. Indent with spaces, close each "
        'bracket, and quote a value that holds ": " or starts with a symbol.'
    )


class _Loader(yaml.BaseLoader):
    """Keeps every scalar as text, so that ``no`` can be a name, and counts what it reads."""

    def __init__(self, content: bytes, origin: Origin) -> None:
        super().__init__(content)  # Decodes all of it into the buffer.
        self.buffer = self.buffer.replace("\N{NO-BREAK SPACE}", " ")  # As pasted from a web page.
        # PyYAML refuses tabs, but only in an indentation is their meaning in doubt.
        self.buffer = _INDENT_OR_TAB.sub(lambda match: match[1] or " ", self.buffer)
        self.origin = origin
        self.nesting = self.composed = self.expanded = self.characters = 0

    def fetch_more_tokens(self) -> None:
        try:
            super().fetch_more_tokens()
        except (ValueError, OverflowError):  # PyYAML lets these escape, as from the escape "\UFFFFFFFF".
            raise yaml.MarkedYAMLError(
                problem="a number is too large", problem_mark=self.get_mark()
            ) from None

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.nesting += 1
        self.composed += 1
        self._check(self.peek_event().start_mark, self.nesting, self.composed)
        node = super().compose_node(parent, index)
        self.nesting -= 1
        return node

    def contents(self, node: yaml.Node, key: Key, nesting: int = 0) -> Any:
        """``node`` as dictionaries, lists and text, with the place of each key noted in the origin."""
        self.expanded += 1
        self.characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        self._check(node.start_mark, nesting, self.expanded)
        if node.tag not in _PLAIN_TAGS:
            raise InputError(f"{self._place(node.start_mark)}: remove the YAML tag {quoted(node.tag)}.")
        if isinstance(node, yaml.ScalarNode):
            return None if node.style is None and node.value in _NULLS else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self.contents(item, key, nesting + 1) for item in node.value]
        entries = {}
        for name, value in node.value:
            place = self._place(name.start_mark)
            if not isinstance(name, yaml.ScalarNode):
                raise InputError(f"{place}: a key must be a plain name, without brackets.")
            inner = (*key, name.value)
            if name.value in entries:
                raise InputError(f"{place}: {'.'.join(inner)} is a duplicate key. Remove one of the two.")
            self.origin.places[inner] = place
            entries[name.value] = self.contents(value, inner, nesting + 1)
        return entries

    def _place(self, mark: Any) -> str:
        return f"{self.origin.file}, line {mark.line + 1}"

    def _check(self, mark: Any, nesting: int, values: int) -> None:
        for count, limit, unit in (
            (nesting, MAX_NESTING, "levels of nesting"),
            (values, MAX_VALUES, "values"),
            (self.characters, MAX_BYTES, "characters"),
        ):
            if count > limit:
                raise LimitError(
                    f"{self._place(mark)}: with any aliases written out, the file passes the limit of "
                    f"{limit:,} {unit}. Use define for repeated formulas, and count for many parameters."
                )
