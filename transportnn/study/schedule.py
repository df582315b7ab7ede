"""The order in which a study's pieces of work start, and the count of those that are done."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from threadpoolctl import threadpool_limits

from transportnn.study.record import Gap
from transportnn.study.run import Ladders, Task, climb_ladders, perform
from transportnn.study.verdict import PAPER_METHODS
from transportnn.study.workers import Failure, Workers

Progress = Callable[[str, int, int], None]
"""Takes a problem's name, how many of its pieces of work are done, and how many it has."""


def complete(
    tasks: Iterable[Task | Ladders], workers: Workers, progress: Progress | None = None
) -> dict[Task | Ladders, Any]:
    """For each task, what `perform` or `climb_ladders` gives. A crash leaves a `Gap` and harms no other."""
    queue = sorted(dict.fromkeys(tasks), key=_longest_first)
    totals, done = Counter(task.parcel.name for task in queue), Counter[str]()
    show = progress or (lambda name, done, total: None)
    for name in sorted(totals):
        show(name, 0, totals[name])
    results = {}
    for task, result in workers.each(_do, queue):
        eps, name = task.eps if isinstance(task, Task) else None, task.parcel.name
        results[task] = Gap(eps, "failed", result.reason) if isinstance(result, Failure) else result
        done[name] += 1
        show(name, done[name], totals[name])
    return results


def _do(task: Task | Ladders) -> Any:
    with threadpool_limits(1, "blas"):  # Its threads would compete with the other workers.
        return perform(task) if isinstance(task, Task) else climb_ladders(task)


def _longest_first(task: Task | Ladders) -> tuple[float, bool]:
    """So that no core waits at the end for one long run. Ladders cost as much as the smallest tolerance."""
    return task.eps if isinstance(task, Task) else 0.0, task.method not in PAPER_METHODS
