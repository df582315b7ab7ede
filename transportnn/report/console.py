"""Progress and summaries for a terminal or a pipe."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import rich.box
import rich.progress
import rich.table
from rich.console import Console
from rich.text import Text

from transportnn.report import numbers
from transportnn.report.escape import one_line
from transportnn.report.table import Column, Table
from transportnn.report.tables import EPS, OUTCOME_KEYS, label, summary_table
from transportnn.study.check import Comparison
from transportnn.study.record import Record, Study
from transportnn.study.schedule import Progress
from transportnn.study.verdict import PAPER_METHODS

_VERDICT_STYLES = {"confirmed": "green", "violated": "bold red", "inconclusive": "yellow"}


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each problem on standard error. A log gets a line as each problem is done."""
    console = _console(stderr=True)
    bars = rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    tasks: dict[str, rich.progress.TaskID] = {}

    def show(name: str, done: int, total: int) -> None:
        if name not in tasks:
            tasks[name] = bars.add_task(one_line(name), total=total)
        bars.update(tasks[name], completed=done)
        if done == total and not console.is_terminal:
            console.print(f"{one_line(name)}: {done} of {total} done")

    with bars:
        yield show


def print_rates(record: Record, page: str) -> None:
    """The outcome of each study of one problem, with the reason where it is not the expected one."""
    summary = summary_table((record.problem, study) for study in record.studies)
    print_table(
        f"{record.problem}: {page}", summary.only(["method", *OUTCOME_KEYS]), [*_remarks(record.studies)]
    )


def print_check(comparison: Comparison) -> None:
    """Whether one report still holds. Regressions show old beside new."""
    hints = ["The problem's file has changed since the report was written."] if comparison.edited else []
    if comparison.smaller:
        hints.append(f"Networks that are now smaller: {comparison.smaller}. Run rates to refresh the report.")
    if not comparison.regressions:
        _console().print(one_line(" ".join([f"{comparison.report}: passed.", *hints])))
        return
    columns = (
        Column("Study", "study"),
        Column("Quantity", "quantity"),
        EPS,
        Column("Old", "old"),
        Column("New", "new"),
    )
    rows = [
        [label(change), change.quantity, change.eps, _shown(change.old), _shown(change.new)]
        for change in comparison.regressions
    ]
    print_table(f"{comparison.report}: regressed", Table(columns, rows), hints)


def print_table(heading: str, table: Table, remarks: Sequence[str] = ()) -> None:
    """A table on standard output that fits 80 columns."""
    grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, padding=(0, 1, 0, 0), pad_edge=False, show_edge=False)
    for column in table.columns:
        grid.add_column(
            Text(one_line(column.heading)), justify="right" if column.show else "left", overflow="fold"
        )
    for row in table.rows:
        grid.add_row(*(Text(one_line(cell), _VERDICT_STYLES.get(cell, "")) for cell in table.cells(row)))
    console = _console()
    console.print(one_line(heading), style="bold", soft_wrap=True)
    console.print(grid)
    for remark in remarks:
        console.print(one_line(remark))
    console.print()


def _remarks(studies: Sequence[Study]) -> Iterator[str]:
    for study in studies:
        plain = study.verdict == "confirmed" or (
            study.verdict == "not-applicable" and study.method not in PAPER_METHODS
        )
        if not plain:
            yield f"{label(study)}: {study.reason}"
        if study.runs and (absent := [numbers.tolerance(gap.eps) for gap in study.gaps if gap.eps]):
            yield f"{label(study)}: there is no run at ε = {', '.join(absent)}."


def _shown(value: str | float | None) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"


def _console(*, stderr: bool = False) -> Console:
    """Brackets and colons in a user's text are not Rich's markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
