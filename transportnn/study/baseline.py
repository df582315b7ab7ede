"""Finding the recorded studies that `check` runs again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from transportnn.errors import InputError
from transportnn.problem.problem import Problem
from transportnn.problem.reading import load_problem
from transportnn.study.rates import Plan
from transportnn.study.record import RATES_FILE, REPORT_FILE, Record, read_json
from transportnn.study.tolerances import tolerances


@dataclass(frozen=True)
class Baseline:
    """A record of studies, and the problem on which to run them again."""

    path: Path
    record: Record
    problem: Problem

    @property
    def plan(self) -> Plan:
        """The recorded studies with their own settings."""
        studies = tuple((study.method, study.smoothness) for study in self.record.studies)
        return Plan(
            self.problem, tolerances(self.record.eps), studies, self.record.seed, self.record.settings
        )

    @property
    def edited(self) -> bool:
        """Whether the problem is no longer the recorded one."""
        return self.problem.document != self.record.document


def find_baselines(reports: Path, specs: Sequence[str] = ()) -> list[Baseline]:
    """The baselines under ``reports``: all of them, or those of ``specs``.

    A spec is a problem's name, or its file. A file is run as it now stands, so that an edit shows.
    """
    # A report that has lost its record counts too, so that reading the record fails.
    folders = sorted(
        {path.parent for name in (RATES_FILE, REPORT_FILE) for path in reports.glob(f"*/{name}")}
    )
    if not folders:
        raise InputError(
            f'{reports}: there is no */{RATES_FILE} to check. Record one with "transportnn rates".'
        )
    if not specs:
        return [_recorded(folder) for folder in folders]
    return [baseline for spec in dict.fromkeys(specs) for baseline in _of_spec(spec, reports, folders)]


def _of_spec(spec: str, reports: Path, folders: Sequence[Path]) -> list[Baseline]:
    is_name = any(folder.name == spec for folder in folders) and not Path(spec).is_file()
    found = list(_named(spec if is_name else Path(spec).stem, folders))
    if not found:
        raise InputError(
            f'{reports}: there is no baseline for "{spec}". Record one with "transportnn rates".'
        )
    if is_name:
        return found
    current = [Baseline(old.path, old.record, load_problem(spec, old.record.settings)) for old in found]
    # Among problems of one name, the file's own baseline is the one that records it.
    return [baseline for baseline in current if not baseline.edited] or current


def _named(name: str, folders: Sequence[Path]) -> Iterator[Baseline]:
    """A folder has its problem's name, with a number after it if another problem had that name first."""
    for folder in folders:
        if re.fullmatch(rf"{re.escape(name)}(-\d+)?", folder.name):
            baseline = _recorded(folder)
            if name in (baseline.record.problem, folder.name):
                yield baseline


def _recorded(folder: Path) -> Baseline:
    path = folder / RATES_FILE
    record = read_json(path, Record)
    try:
        return Baseline(path, record, Problem.from_dict(record.document, record.problem))
    except InputError as error:
        raise InputError(f"{path}: the recorded problem cannot be read. {error}") from None
