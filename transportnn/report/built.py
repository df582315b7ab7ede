"""How a command states the network that it has built."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from transportnn.construct.result import Result
from transportnn.problem.problem import Problem
from transportnn.report import numbers
from transportnn.report.escape import one_line

if TYPE_CHECKING:
    from transportnn.study.record import Run


def built_record(name: str, built: "Result | Run", seconds: float, network: Path | None) -> dict[str, Any]:
    """What ``build --json`` prints."""
    facts = {key: getattr(built, key) for key in ("method", "eps", "weights", "layers", "neurons", "error")}
    return {"problem": name, **facts, "seconds": round(seconds, 3), "network": network and str(network)}


def built_summary(problem: Problem, result: Result, network: Path | None) -> str:
    """The same for a reader."""
    found = result.measurement
    norm = "in the sup norm"
    if found.standard_error is not None:
        norm = f"in L^{problem.norm:g}, with standard error {found.standard_error:.2g}"
    sizes = {"weight": result.weights, "layer": result.layers, "neuron": result.neurons}
    lines = {
        "Problem": problem.title or problem.name,
        "Method": ": ".join(filter(None, [result.method, result.details.get("summary")])),
        "Size": ", ".join(numbers.counted(size, unit) for unit, size in sizes.items()),
        "Tolerance": f"{result.eps:g}",
        "Measured error": f"{result.error:.3g} {norm}",
        "Worst point": problem.describe(found.point) if problem.norm is None else "",
        "Network": str(network or "too large to write out; its weights count every coefficient's slot"),
    }
    return "\n".join(f"{label:<16}{one_line(text)}" for label, text in lines.items() if text)
