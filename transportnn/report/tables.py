"""The tables of a study of rates."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from transportnn.report import numbers
from transportnn.report.table import Column, Link, Table
from transportnn.study.check import Change
from transportnn.study.record import Run, Study
from transportnn.study.verdict import PAPER_METHODS

EPS = Column("ε", "eps", numbers.tolerance)
RUN_COLUMNS = (
    Column("Measured error", "error", numbers.scientific),
    Column("Standard error", "standard_error", numbers.scientific),
    Column("Weights", "weights", numbers.count),
    Column("Layers", "layers", numbers.count),
    Column("Neurons", "neurons", numbers.count),
)
SUMMARY = "summary"
OUTCOME_KEYS = ("smoothness", "predicted", "slope", "slope_low,slope_high", "verdict", "eps", "weights")
"""The columns of the summary that fit on a page or a terminal, beside one or two that name the study."""

_SUMMARY_COLUMNS = (
    Column("Problem", "problem"),
    Column("d", "d", str),
    Column("Method", "method"),
    Column("k", "smoothness", str),
    Column("Theorem", "theorem"),
    Column("Exponent", "predicted", numbers.exponent),
    Column("Slope", "slope", numbers.exponent),
    Column("95% interval", "slope_low,slope_high", numbers.interval),
    Column("q", "q", numbers.exponent),
    Column("Verdict", "verdict"),
    Column("At ε", "eps", numbers.tolerance),
    *RUN_COLUMNS,
)


def label(study: Study | Change) -> str:
    """What tells a study from the others of its problem, such as ``paper, k = 3``."""
    return f"{study.method}, k = {study.smoothness}" if study.method in PAPER_METHODS else study.method


def finest(study: Study) -> Run | None:
    """The run with the smallest tolerance that was met."""
    return min((run for run in study.runs if run.met), key=lambda run: run.eps, default=None)


def run_values(run: Run | None) -> list[float | None]:
    """The values of `RUN_COLUMNS`."""
    return [getattr(run, column.key) if run else None for column in RUN_COLUMNS]


def summary_table(studies: Iterable[tuple[str | Link, Study]]) -> Table:
    """A row for each study of each problem, with the size of its finest network."""
    rows = []
    for problem, study in studies:
        of_paper, run = study.method in PAPER_METHODS, finest(study)
        theorem = [study.smoothness, study.theorem, study.predicted] if of_paper else [None] * 3
        fits = [study.slope, study.interval, study.polylog_fit.slope if study.polylog_fit else None]
        size = [run.eps if run else None, *run_values(run)]
        rows.append([problem, study.claim.d, study.method, *theorem, *fits, study.verdict, *size])
    return Table(_SUMMARY_COLUMNS, rows)


def summary_files(studies: Iterable[tuple[str | Link, Study]]) -> dict[str, bytes]:
    """The summary as CSV, with every column, and as LaTeX, with those that fit on a page."""
    table = summary_table(studies)
    narrow = table.only(["problem", "method", *OUTCOME_KEYS]).trimmed()
    return {f"{SUMMARY}.csv": table.csv().encode(), f"{SUMMARY}.tex": narrow.latex().encode()}


def runs_table(study: Study) -> Table:
    """A row for each run, with the slope of ``ln W`` against ``ln(1/ε)`` from the fitted run before it."""
    rates = {
        finer.eps: math.log(finer.weights / coarser.weights) / math.log(coarser.eps / finer.eps)
        for coarser, finer in pairwise(study.fitted)
    }
    # One form down the whole column.
    huge = any(run.weights >= numbers.LONGEST_COUNT for run in study.runs)
    sizes = [
        replace(column, show=numbers.scientific) if huge and column.key in ("weights", "neurons") else column
        for column in RUN_COLUMNS
    ]
    columns = (EPS, *sizes, Column("Rate", "rate", numbers.exponent), Column("Built by", "method"))
    rows = [
        [run.eps, *run_values(run), rates.get(run.eps), None if run.method == study.method else run.method]
        for run in study.runs
    ]
    return Table(columns, rows).trimmed()
