"""Studies of weights against the tolerance: which runs to make, and making them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from transportnn import __version__
from transportnn.construct.paper.claim import Claim, claim
from transportnn.errors import InputError
from transportnn.measure.admissible import check_problem
from transportnn.problem.problem import Problem
from transportnn.study.conclusion import conclude
from transportnn.study.record import Gap, Record, Study
from transportnn.study.run import Ladders, Outcome, Parcel, Task
from transportnn.study.schedule import Progress, complete
from transportnn.study.tolerances import DEFAULT_RANGE, tolerances
from transportnn.study.verdict import PAPER_METHODS
from transportnn.study.workers import Workers


@dataclass(frozen=True)
class Plan:
    """The studies to make of one problem."""

    problem: Problem
    eps: tuple[float, ...]
    studies: tuple[tuple[str, int], ...]
    """The method and smoothness of each."""
    seed: int = 0
    settings: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Findings:
    """What came of a plan."""

    problem: Problem
    record: Record
    pictured: tuple[Outcome | None, ...]
    """For each study, the run whose slice the report shows."""


@dataclass(frozen=True)
class _Outline:
    """A study before its runs."""

    method: str
    smoothness: int
    claim: Claim
    tasks: Sequence[Task | Ladders]


def rates(
    problem: Problem,
    eps: str | float | Iterable[float] = DEFAULT_RANGE,
    method: str = "paper",
    smoothness: int = 3,
    seed: int = 0,
    *,
    scheduler: str | None = None,
) -> Study:
    """Build a network for each tolerance, fit the growth of the weights, and judge the theorem by it.

    ``eps`` is a list, or text as for ``--eps``. The runs go to local processes, or to the Dask
    cluster at the address ``scheduler``. No file is written.
    """
    if smoothness < 1:
        raise InputError(f"The smoothness must be at least 1, not {smoothness}.")
    plan = Plan(problem, tolerances(eps), ((method, smoothness),), seed)
    with Workers(scheduler) as workers:
        (study,) = carry_out([plan], workers, with_slices=False)[0].record.studies
    if study.refusal:
        raise InputError(study.refusal)
    return study


def studies_of(methods: Iterable[str], smoothness: Sequence[int]) -> tuple[tuple[str, int], ...]:
    """A study for each method and ``k``. A compact method makes no use of ``k``, so it has only the first."""
    pairs = ((method, k) for method in methods for k in smoothness[: None if method in PAPER_METHODS else 1])
    return tuple(dict.fromkeys(pairs))


def carry_out(
    plans: Sequence[Plan], workers: Workers, progress: Progress | None = None, *, with_slices: bool
) -> list[Findings]:
    """Make all runs of all plans. Bad input is refused before the first one starts."""
    for plan in plans:
        check_problem(plan.problem, min(plan.eps))
    outlines = [[_outline(plan, *study, with_slices) for study in plan.studies] for plan in plans]
    tasks = [task for group in outlines for outline in group for task in outline.tasks]
    results = complete(tasks, workers, progress)
    return [_findings(plan, group, results) for plan, group in zip(plans, outlines, strict=True)]


def _outline(plan: Plan, method: str, smoothness: int, with_slices: bool) -> _Outline:
    claimed, parcel = claim(plan.problem, method, smoothness), Parcel.of(plan.problem)
    of_paper = method in PAPER_METHODS
    if of_paper and claimed.predicted is None:  # With no bound there is no proof to follow.
        return _Outline(method, smoothness, claimed, [])
    # Beyond the largest tolerance, the patches of Theorem 2.6 are finer than a picture shows.
    sliced = {plan.eps[0], plan.eps[0 if of_paper else -1]} if with_slices else set()
    tasks: list[Task | Ladders] = [
        Task(parcel, method, smoothness, plan.seed, eps, with_slice=eps in sliced) for eps in plan.eps
    ]
    if of_paper and claimed.failed is None:
        tasks.append(Ladders(parcel, method, smoothness, plan.seed))
    return _Outline(method, smoothness, claimed, tasks)


def _findings(plan: Plan, outlines: Sequence[_Outline], results: Mapping[Task | Ladders, Any]) -> Findings:
    studies, pictured = [], []
    for outline in outlines:
        found = [results[task] for task in outline.tasks]
        outcomes = [result for result in found if isinstance(result, Outcome)]
        gaps = [result for result in found if isinstance(result, Gap)]
        orders = next((result for result in found if isinstance(result, list)), [])
        runs = [outcome.run for outcome in outcomes]
        studies.append(conclude(outline.method, outline.smoothness, outline.claim, runs, gaps, orders))
        pictured.append(next((outcome for outcome in reversed(outcomes) if outcome.plane), None))
    record = Record(
        format=1,
        problem=plan.problem.name,
        version=__version__,
        seed=plan.seed,
        eps=plan.eps,
        settings=dict(plan.settings),
        document=dict(plan.problem.document),
        studies=tuple(studies),
    )
    return Findings(plan.problem, record, tuple(pictured))
