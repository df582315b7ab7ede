"""Commands as whole processes: start-up, an ordinary build, tiny tolerances and many parameters."""

import json
import subprocess
from functools import partial
from pathlib import Path

from benchmarks.harness import BASIC, TRANSPORTNN, Budget, run_process, seconds, table

_EQUAL_PARAMETERS = Path(__file__).with_name("equal-parameters.yaml")
_HARD_BUILDS = [
    *((name, "--eps", "1e-8") for name in BASIC),
    *(("random-field", "--eps", "1e-2", "--set", f"D={count}") for count in (16, 256)),
    (str(_EQUAL_PARAMETERS), "--eps", "1e-2"),
]


def run(budget: Budget) -> str:
    """The wall time of each command, with the size and error of what it built."""
    _build(("rotation",), 1)  # Fills the cache of kernels.
    start_up = seconds(partial(run_process, *TRANSPORTNN, "--help"), budget.repeats)
    rows = [["`--help`", f"{start_up:.2f}", "", "", ""], _build(("rotation",), budget.repeats)]
    if not budget.quick:
        rows += [_build(arguments, 1) for arguments in _HARD_BUILDS]
    return table(["Command", "Seconds", "Method", "Weights", "Measured error"], rows)


def _build(arguments: tuple[str, ...], repeats: int) -> list[str]:
    label = f"`build {Path(arguments[0]).name} {' '.join(arguments[1:])}".strip() + "`"
    outputs = []
    try:
        elapsed = seconds(
            lambda: outputs.append(run_process(*TRANSPORTNN, "build", *arguments, "--json")), repeats
        )
    except subprocess.CalledProcessError as error:
        return [label, f"**exit status {error.returncode}**", "", "", ""]
    built = json.loads(outputs[0])
    return [label, f"{elapsed:.2f}", built["method"], f"{built['weights']:,}", f"{built['error']:.2e}"]
