"""The main job: every example and method, from a tolerance of 1e-1 to 1e-4."""

from benchmarks.harness import TRANSPORTNN, Budget, table, watch_process


def run(budget: Budget) -> str:
    """Its wall time, and the memory of all its processes together."""
    arguments = ("damped", "--eps", "1e-1", "--method", "auto") if budget.quick else ("--eps", "1e-1..1e-4")
    elapsed, megabytes, status = watch_process(*TRANSPORTNN, "rates", *arguments)
    row = [f"`rates {' '.join(arguments)}`", f"{elapsed:.0f}", f"{megabytes:,.0f}", status]
    return table(["Command", "Seconds", "Peak memory, MB", "Exit status"], [row])
