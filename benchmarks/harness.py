"""Budgets, clocks and tables that the sections share."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from transportnn.arrays import Array
from transportnn.problem.problem import Problem

BASIC = ("rotation", "source", "conservative", "damped")
TRANSPORTNN = (sys.executable, "-m", "transportnn")

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Budget:
    """How much each section does."""

    quick: bool
    training_seconds: float
    points: int
    rows: int
    repeats: int


FULL = Budget(quick=False, training_seconds=60, points=100_000, rows=1_000_000, repeats=3)
QUICK = Budget(quick=True, training_seconds=1, points=2_000, rows=10_000, repeats=1)


def uniform_points(problem: Problem, count: int) -> Array:
    """The same random points of the box in every run."""
    return np.random.default_rng(0).uniform(problem.lower, problem.upper, (count, problem.d))


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The shortest of ``repeats`` runs, by the wall clock."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_process(*command: str | Path) -> str:
    """The standard output of a command that must succeed. It runs in an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def watch_process(*command: str | Path) -> tuple[float, float, int]:
    """A command's seconds, the megabytes that it and its children held at their peak, and its exit status."""
    with tempfile.TemporaryDirectory() as folder:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(_POLL_SECONDS)
        return time.perf_counter() - start, peak / 1e6, process.returncode


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table whose first column names its rows."""
    lines = [headings, ["---", *["---:"] * (len(headings) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def ratio(theirs: float, ours: float) -> str:
    """How many times smaller our figure is, in bold where we lose."""
    times = theirs / ours
    text = f"{float(f'{times:.3g}'):,g}×" if times < 1e6 else f"{times:.1e}×"
    return text if times >= 1 else f"**{text}**"
