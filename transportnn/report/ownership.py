"""Which name an output takes, so that it replaces nothing but an earlier output for the same problem."""

import hashlib
import itertools
import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from transportnn.errors import InputError
from transportnn.network.file import load_network
from transportnn.network.network import Network
from transportnn.problem.problem import Problem

_DIGEST_DIGITS = 16  # 64 bits, to tell apart the few problems that share a name.


@dataclass(frozen=True)
class Owner:
    """The problem for which an output was written. Digests keep the user's paths out of the output."""

    content: str
    """Of the problem's document, and of what ``--set`` gave."""
    source: str
    """Of the way from the output folder to the problem's file, and of what ``--set`` gave."""

    @classmethod
    def of(cls, problem: Problem, spec: str, settings: object, out: Path) -> Self:
        """The owner of what is written into ``out`` for the problem that was read from ``spec``."""
        file, folder = Path(spec).resolve(), out.resolve()
        way = Path(os.path.relpath(file, folder)) if file.anchor == folder.anchor else file
        source = way.as_posix() if file.is_file() else problem.name
        return cls(_digest([problem.document, settings]), _digest([source, settings]))

    def is_same(self, other: Self) -> bool:
        """A problem stays the same one when its file is edited, or when it is moved."""
        return self.content == other.content or self.source == other.source


def free_path(folder: Path, stem: str, suffix: str, may_replace: Callable[[Path], bool]) -> Path:
    """The first of ``stem``, ``stem-2``, ``stem-3``, … in ``folder`` that is unused or may be replaced."""
    stem = stem.strip(".") or "problem"  # The file "...yaml" must not lead out of the folder.
    paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}{suffix}" for n in itertools.count(1))
    return next(path for path in paths if not os.path.lexists(path) or may_replace(path))


def require_writable(out: Path) -> None:
    """Refuse a folder that cannot be written, before any time is spent on what is to go there."""
    nearest = next(path for path in (out, *out.absolute().parents) if os.path.lexists(path))
    if not (os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir()):
        raise InputError(
            f"{out}: cannot write there: {nearest} is not a writable folder. Choose another --out."
        )


def save_network(network: Network, out: Path, name: str, owner: Owner) -> Path:
    """Save ``network`` in ``out`` under ``name``, with its owner in its ``meta``."""

    def may_replace(path: Path) -> bool:
        try:
            return owner.is_same(Owner(**load_network(path).meta["owner"]))
        except (InputError, KeyError, TypeError):
            return False

    path = free_path(out, name, ".npz", may_replace)
    replace(network, meta={**network.meta, "owner": asdict(owner)}).save(path)
    return path


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:_DIGEST_DIGITS]
