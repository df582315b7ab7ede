"""The problems that a command's SPEC arguments stand for."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from transportnn.errors import InputError
from transportnn.problem.problem import Problem
from transportnn.problem.reading import bundled_problems, load_problem


def default_specs() -> list[str]:
    """``problems/*.yaml``, or the bundled problems where there is no such folder."""
    folder = Path("problems")
    paths = sorted(folder.glob("*.yaml")) if folder.is_dir() else bundled_problems()
    if not paths:
        raise InputError(f'{folder}: this folder has no .yaml file. Name a problem, such as "rotation".')
    return [str(path) for path in paths]


def load_for_report(spec: str, settings: Mapping[str, str]) -> Problem:
    """The problem, with ``_`` for each byte of its file's name that is not text and so fits no report."""
    problem = load_problem(spec, settings)
    return replace(problem, name=re.sub("[\udc80-\udcff]", "_", problem.name))
