"""The shape of a problem: its keys and what each holds, before any formula is read."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from transportnn.errors import InputError
from transportnn.problem.syntax import is_name, plain
from transportnn.wording import listed, quoted, suggestion

Key = tuple[str, ...]
"""The way to a value, such as ``("velocity", "x")``."""

_REQUIRED = {
    "time": "time: 1",
    "space": "space: {x: [0, 1]}",
    "velocity": "velocity: {x: 1}",
    "initial": "initial: exp(-x^2)",
}
_KEYS = (
    *("title", "time", "space", "parameters", "define", "velocity"),
    *("initial", "source", "damping", "conservative", "norm"),
)
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
# These could drive a terminal, or fail to encode.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_SUP_NORM = ("sup", "max", "inf", ".inf", "infinity", "∞")


@dataclass(frozen=True)
class Origin:
    """Where a document came from, for messages."""

    file: str
    places: dict[Key, str] = field(default_factory=dict)
    """Such as ``"river.yaml, line 7"``, for the keys that have a place of their own."""

    def place(self, key: Key) -> str:
        """Where ``key`` stands, or else the nearest key above it."""
        return self.places.get(key) or (self.place(key[:-1]) if key else self.file)

    def fault(self, key: Key, predicate: str) -> InputError:
        """The error whose message has ``key`` as its subject."""
        return InputError(f"{self.place(key)}: {'.'.join(key) or 'the problem'} {predicate}")


def tidy(raw: Any, origin: Origin) -> dict[str, Any]:
    """``raw`` checked and in its one spelling: known keys in a fixed order, and each formula as text."""
    given = _entries(raw, (), origin, example=_REQUIRED["time"], known=_KEYS)
    given = {key: value for key, value in given.items() if value is not None}
    for key, example in _REQUIRED.items():
        if key not in given:
            raise origin.fault((key,), f'is missing. Add it, as in "{example}".')
    document: dict[str, Any] = {}
    for key in filter(given.__contains__, _KEYS):
        value = given[key]
        match key:
            case "space" | "parameters":
                ranges = _declarations(value, key, origin, example="x: [0, 1]")
                read = _bounds if key == "space" else _parameter
                document[key] = {name: read(entry, (key, name), origin) for name, entry in ranges.items()}
            case "define":
                parts = _declarations(value, key, origin, example="c: 2*pi")
                document[key] = {name: as_text(part, (key, name), origin) for name, part in parts.items()}
            case "velocity":
                document[key] = _velocity(value, document["space"], origin)
            case "time" if isinstance(value, list):
                raise origin.fault((key,), 'is the final time alone, as in "time: 1". Time starts at 0.')
            case "conservative":
                document[key] = _truth(value, (key,), origin)
            case _:
                document[key] = as_text(value, (key,), origin)
    if document.get("norm", "").lower() in _SUP_NORM:
        del document["norm"]
    return document


def as_text(value: Any, key: Key, origin: Origin) -> str:
    """A formula, a number or a title, on one line."""
    if value is None:
        raise origin.fault(key, "has no value. Give it a number or a formula.")
    if not isinstance(value, str | Real):
        raise origin.fault(key, "must be a single value. Quote it if it starts with a bracket or a dash.")
    return " ".join(_CONTROL.sub(" ", str(value)).split())


def _entries(
    value: Any, key: Key, origin: Origin, example: str, known: Collection[str] = ()
) -> dict[str, Any]:
    """A mapping by the plain spelling of its keys, which must be among any that are ``known``."""
    if not isinstance(value, Mapping):
        raise origin.fault(key, f'must hold entries such as "{example}", each with a space after its colon.')
    entries, places = {}, {}
    for written, entry in value.items():
        name = plain(str(written)).strip()
        place = origin.place((*key, str(written)))
        if known:
            name = _known(name, known, f"{place}: {'.'.join(key) or 'the problem'}")
        if name in entries:
            raise InputError(f"{place}: {'.'.join((*key, name))} is a duplicate key. Remove one of the two.")
        entries[name] = entry
        places[(*key, name)] = place
        if isinstance(entry, Mapping) and name != written:
            places |= _respelt(origin, (*key, str(written)), (*key, name), entry)
    origin.places.update(places)
    return entries


def _respelt(origin: Origin, old: Key, new: Key, entries: Mapping[Any, Any]) -> dict[Key, str]:
    """The places of ``entries`` under the new spelling of their key."""
    return {(*new, str(name)): origin.place((*old, str(name))) for name in entries}


def _known(name: str, known: Collection[str], subject: str) -> str:
    matches = [name] if name in known else [other for other in known if other.casefold() == name.casefold()]
    if len(matches) != 1:
        remedy = suggestion(name, known) or f"It takes {listed(known)}."
        raise InputError(f"{subject} has the unknown key {quoted(name)}. {remedy}")
    return matches[0]


def _declarations(value: Any, section: str, origin: Origin, example: str) -> dict[str, Any]:
    entries = _entries({} if value == [] else value, (section,), origin, example)
    for name in entries:
        if not is_name(name):
            raise InputError(
                f"{origin.place((section, name))}: {section} declares {quoted(name)}, not a valid name. "
                'Use a letter and then letters, digits or "_", other than the words and, or, not.'
            )
    return entries


def _bounds(value: Any, key: Key, origin: Origin) -> list[str]:
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        raise origin.fault(key, "must be a range, written [low, high].")
    ends = list(value)
    if len(ends) != 2:
        remedy = " Write decimals with a point, not a comma, and quote a formula that has a comma."
        raise origin.fault(
            key, f"must be [low, high], but has {len(ends)} value(s).{remedy * (len(ends) > 2)}"
        )
    return [as_text(end, key, origin) for end in ends]


def _parameter(value: Any, key: Key, origin: Origin) -> list[str] | dict[str, Any]:
    if isinstance(value, str | Real):
        raise origin.fault(key, "must be a range, written [low, high]. A constant belongs under define.")
    if not isinstance(value, Mapping):
        return _bounds(value, key, origin)
    entries = _entries(value, key, origin, example="range: [0, 1]", known=("range", "count"))
    bounds = _bounds(entries.get("range"), (*key, "range"), origin)
    if "count" not in entries:
        return bounds
    return {"range": bounds, "count": as_text(entries["count"], (*key, "count"), origin)}


def _velocity(value: Any, coordinates: Collection[str], origin: Origin) -> dict[str, str]:
    if not coordinates:
        raise origin.fault(("space",), 'has no coordinates. Add one, as in "x: [0, 1]".')
    components = _entries(value, ("velocity",), origin, f"{next(iter(coordinates))}: 1", known=coordinates)
    for name in coordinates:
        if name not in components:
            raise origin.fault(("velocity", name), f'is missing. Add "{name}: 0" if nothing moves that way.')
    return {name: as_text(components[name], ("velocity", name), origin) for name in coordinates}


def _truth(value: Any, key: Key, origin: Origin) -> bool:
    text = as_text(value, key, origin)
    if text.lower() not in _TRUTH:
        raise origin.fault(key, f"must be true or false, not {quoted(text)}.")
    return _TRUTH[text.lower()]
