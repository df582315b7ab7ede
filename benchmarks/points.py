"""``eval`` on a large CSV file, beside merely reading and writing that file."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import polars as pl
from pyarrow import csv

from benchmarks.harness import TRANSPORTNN, Budget, run_process, seconds, table, uniform_points, watch_process
from transportnn.construct.build import build
from transportnn.points.evaluation import evaluate_file
from transportnn.problem.reading import load_problem

_COPY_SCRIPTS = {
    "Polars": "import sys, polars; polars.read_csv(sys.argv[1]).write_csv(sys.argv[2])",
    "PyArrow": "import sys; from pyarrow import csv; csv.write_csv(csv.read_csv(sys.argv[1]), sys.argv[2])",
}
_MEMORY_FACTOR = 10  # Memory is measured on a file so many times longer.


def run(budget: Budget) -> str:
    """Seconds as whole processes and as calls in a running one, then the peak memory."""
    problem = load_problem("rotation")
    network = build(problem, 1e-3).network
    assert network is not None
    frame = pl.DataFrame(uniform_points(problem, budget.rows), schema=problem.inputs)
    with tempfile.TemporaryDirectory() as folder:
        saved, source, target = (Path(folder, name) for name in ("network.npz", "points.csv", "values.csv"))
        network.save(saved)
        frame.write_csv(source)
        command = (*TRANSPORTNN, "eval", saved, source, "--out", target)
        commands = [
            command,
            *((sys.executable, "-c", text, source, target) for text in _COPY_SCRIPTS.values()),
        ]
        calls = [
            lambda: evaluate_file(network, source, target),
            lambda: pl.read_csv(source).write_csv(target),
            lambda: csv.write_csv(csv.read_csv(source), target),
        ]
        rows = []
        for label, works in (
            ("Whole process", [partial(run_process, *each) for each in commands]),
            ("Call", calls),
        ):
            ours, *peers = (seconds(work, 2 * budget.repeats) for work in works)
            cells = [cell for theirs in peers for cell in (f"{theirs:.2f}", f"{ours / theirs:.1f}×")]
            rows.append([label, f"{ours:.2f}", *cells])
        pl.concat([frame] * _MEMORY_FACTOR).write_csv(source)
        elapsed, megabytes, status = watch_process(*command)
    assert status == 0
    peer_headings = [heading for name in _COPY_SCRIPTS for heading in (f"{name}, s", f"Ours ÷ {name}")]
    return (
        f"{table([f'{budget.rows:,} rows', '`eval`, s', *peer_headings], rows)}\n\n"
        f"{_MEMORY_FACTOR * budget.rows:,} rows take {elapsed:.1f} s and at most {megabytes:.0f} MB."
    )
