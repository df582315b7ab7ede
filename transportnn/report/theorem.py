"""The part of a report that shows how a theorem's network is made up."""

from collections.abc import Mapping, Sequence
from typing import Any

from transportnn.report import numbers
from transportnn.report.table import Column, Table
from transportnn.report.tables import EPS
from transportnn.study.record import Run

_PART_COLUMNS = (
    Column("Part", "name"),
    Column("Budget", "budget", numbers.scientific),
    Column("Measured error", "error", numbers.scientific),
    Column("N", "N", numbers.count),
    Column("Nominal order", "nominal", str),
    Column("Measured order", "order", str),
    Column("Share of weights", "share", lambda share: f"{share:.1%}" if share >= 0.001 else "under 0.1%"),
)
_SIZE_COLUMNS = (
    EPS,
    Column("Calibrated weights (counted)", "weights", numbers.scientific),
    Column("A-priori weights (estimated)", "a_priori", numbers.power_of_ten),
)
_PARTS = (
    "N is the number of cells along a side for Theorem 2.6, or of terms in a Riemann sum. It was raised "
    "until the part met its budget with a little to spare, and the error was then measured at new points. "
    "Any other weights join the parts."
)
_FLOW = (
    "X(τ) is the characteristic's position at time τ. Its error counts in full only where the formula that "
    "reads it is not flat. The budgets follow the proof."
)
_ORDERS = "Each order is measured in a series of N of its own, which `rates.json` lists, from the last two."
_A_PRIORI = (
    "The proofs choose N from the bounds of Appendix A in place of a measurement. With the same budgets, "
    "that would give the sizes on the right. They are estimates, and those networks were not built."
)


def theorem_section(runs: Sequence[Run], orders: Sequence[Mapping[str, Any]]) -> list[str]:
    """The parts of a study's finest network, and the a-priori sizes."""
    runs = [run for run in runs if run.details.get("parts")]
    if not runs:
        return []
    finest = min(runs, key=lambda run: run.eps)
    notes = [_FLOW] if finest.method == "paper" else []
    notes += [_PARTS, _ORDERS] if orders else [_PARTS]
    blocks = [
        f"### The parts at ε = {numbers.tolerance(finest.eps)}",
        _parts_table(finest, orders).markdown(),
        " ".join(notes),
    ]
    sizes = [[run.eps, run.weights, run.details["a_priori_log10_weights"]] for run in runs]
    if all(size[-1] is not None for size in sizes):
        blocks += ["### The proofs' own constants", _A_PRIORI, Table(_SIZE_COLUMNS, sizes).markdown()]
    return blocks


def _parts_table(run: Run, orders: Sequence[Mapping[str, Any]]) -> Table:
    ladders = {ladder["part"]: [ladder["nominal"], _measured_order(ladder)] for ladder in orders}
    rows = [
        [
            *(part[key] for key in ("name", "budget", "error", "N")),
            *ladders.get(part["name"], [None, None]),
            part["weights"] / max(1, run.details["slots"]),
        ]
        for part in run.details["parts"]
    ]
    return Table(_PART_COLUMNS, rows).trimmed()


def _measured_order(ladder: Mapping[str, Any]) -> str:
    if ladder["order"] is not None:
        return numbers.exponent(ladder["order"])
    return "exact" if ladder["exact"] else "below round-off"
