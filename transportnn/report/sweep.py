"""The report of a sweep: its page, figure, table and data."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from transportnn import __version__
from transportnn.network.network import Network
from transportnn.report import numbers, sections
from transportnn.report.built import built_record
from transportnn.report.escape import for_markdown
from transportnn.report.folder import write_folder
from transportnn.report.ownership import Owner
from transportnn.report.sweep_figure import sweep_figure
from transportnn.report.table import Column, Table
from transportnn.report.tables import RUN_COLUMNS, run_values
from transportnn.study.record import SWEEP_PAGE, Gap, as_data, as_json
from transportnn.study.run import Outcome
from transportnn.study.sweep import Step, Sweep

_FIGURE = "weights.png"


def publish_sweep(sweep: Sweep, steps: Sequence[Step], owner: Owner, out: Path) -> Path:
    """Write the folder of a sweep, with its networks. Returns the folder."""
    problem, table = steps[0].problem, sweep_table(sweep, steps)
    files: dict[str, bytes | Network] = {
        SWEEP_PAGE: _page(sweep, steps, table),
        "sweep.json": as_json(_record(sweep, steps)),
        **sections.problem_file(problem),
        **table.files("sweep"),
        **{_network_name(sweep, step): step.network for step in steps if step.network},
    }
    if any(step.run for step in steps):
        files[_FIGURE] = sweep_figure(sweep, steps)
    return write_folder(out, f"{problem.name}-sweep", owner, files)


def built_records(sweep: Sweep, steps: Sequence[Step], folder: Path) -> list[dict[str, Any]]:
    """Each run as ``build --json`` prints it, with its ``value``."""
    records = []
    for step in steps:
        if isinstance(outcome := step.result, Outcome):
            network = folder / _network_name(sweep, step) if outcome.network else None
            record = built_record(step.problem.name, outcome.run, outcome.seconds, network)
            records.append({**record, "value": step.value})
    return records


def sweep_table(sweep: Sweep, steps: Sequence[Step]) -> Table:
    """A row for each value."""
    columns = (
        Column(sweep.constant, "value", str),
        Column("Inputs", "d", str),
        Column("Method", "method"),
        *RUN_COLUMNS,
        Column("direct (estimate)", "direct_estimate_log10_weights", numbers.power_of_ten),
    )
    rows = [
        [
            step.value,
            step.problem.d,
            step.run and step.run.method,
            *run_values(step.run),
            step.direct_log10_weights,
        ]
        for step in steps
    ]
    return Table(columns, rows).trimmed()


def complaints(sweep: Sweep, steps: Sequence[Step]) -> list[str]:
    """A sentence for each step that has no network within the tolerance."""
    return [f"{sweep.constant} = {step.value}: {_fault(step.result)}" for step in steps if step.failed]


def _fault(result: Outcome | Gap) -> str:
    return sections.gap_sentence(result) if isinstance(result, Gap) else "The tolerance was missed."


def _network_name(sweep: Sweep, step: Step) -> str:
    return f"{sweep.constant}-{step.value}.npz"


def _record(sweep: Sweep, steps: Sequence[Step]) -> dict[str, Any]:
    return {
        "format": 1,
        "problem": steps[0].problem.name,
        "version": __version__,
        **as_data(sweep),
        "runs": [
            {
                "value": step.value,
                "direct_estimate_log10_weights": step.direct_log10_weights,
                **as_data(step.run),
            }
            for step in steps
            if step.run
        ],
        "gaps": [{"value": step.value, **as_data(step.result)} for step in steps if step.run is None],
    }


def _page(sweep: Sweep, steps: Sequence[Step], table: Table) -> bytes:
    problem, constant = steps[0].problem, for_markdown(sweep.constant)
    runs = [step.run for step in steps if step.run]
    blocks = [
        *sections.opening(problem, f": weights against {sweep.constant}"),
        f"Above, {constant} has the first of its values. {_finding(sweep, steps)}",
        "\n".join(f"- **{for_markdown(complaint)}**" for complaint in complaints(sweep, steps)),
        table.markdown(),
        f"![Weights against the constant]({_FIGURE})" if runs else "",
    ]
    if any(step.direct_log10_weights is not None for step in steps):
        blocks.append(
            "**The numbers for `direct` are an estimate: no such network was built.** Theorem 2.6 of "
            f"{sections.PAPER}, applied to the solution itself, bounds the weights by "
            r"$`c\,(U/\varepsilon)^{d/s}\,(\ln(U/\varepsilon) + 1)`$ for d inputs and smoothness s. "
            "The estimate takes c = 1, and the sampled range of the solution for U."
        )
    if len({step.problem.d for step in steps}) > 1:
        blocks.append(
            "Where the velocity is smooth enough for k = d, the paper frees the exponent of 1/ε from the "
            "dimension (Remark 4.5), but not the constant. The table shows what more inputs cost at one ε."
        )
    options = ["--eps", repr(sweep.eps), "--method", sweep.method]
    options += ["--smoothness", str(sweep.smoothness), "--seed", str(sweep.seed)]
    values = {sweep.constant: ",".join(str(step.value) for step in steps)}
    blocks += sections.sampling(problem, {sweep.method: runs})
    blocks += sections.reproduction(problem, "sweep", options, {**values, **sweep.settings})
    blocks.append(
        f"[sweep.json](sweep.json) holds every number. The table is also in {sections.downloads('sweep')}."
    )
    return sections.page(blocks)


def _finding(sweep: Sweep, steps: Sequence[Step]) -> str:
    met = [(step.value, step.run.weights) for step in steps if step.run and step.run.met]
    if not met:
        return "**No network met the tolerance.**"
    ends = (
        f"{numbers.counted(weights, 'weight')} at {for_markdown(sweep.constant)} = {value}"
        for value, weights in dict([met[0], met[-1]]).items()
    )
    return f"**For ε = {numbers.tolerance(sweep.eps)}, the network has {' and '.join(ends)}.**"
